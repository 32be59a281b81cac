#pragma once

#include <functional>
#include <list>
#include <memory>
#include <span>
#include <utility>

#include "coordinator/gltf/accessor.h"

namespace bakefarm::gltf {

// An accessor whose values need not be in memory.
class LazyAccessor {
 public:
  explicit LazyAccessor(Accessor values);  // Spills them.
  LazyAccessor(Accessor form, size_t count, std::function<std::string()> read)
      : form_(std::move(form)), count_(count), read_(std::move(read)) {}

  size_t Count() const { return count_; }
  Accessor Load() const;

 private:
  Accessor form_;  // With no values.
  size_t count_;
  std::function<std::string()> read_;
};

// Keeps the accessors that were last used, as thousands of primitives may share one large set of vertices.
class AccessorCache {
 public:
  explicit AccessorCache(std::span<const LazyAccessor> accessors) : accessors_(accessors) {}

  // Valid until the next call.
  const Accessor& Get(size_t index);

 private:
  std::span<const LazyAccessor> accessors_;
  std::list<std::pair<size_t, Accessor>> held_;  // The newest first.
  size_t held_bytes_ = 0;
};

}  // namespace bakefarm::gltf
