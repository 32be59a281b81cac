#include "coordinator/gltf/lazy_accessor.h"

#include <algorithm>

#include "common/blob/stored_blob.h"

namespace bakefarm::gltf {
namespace {

constexpr size_t kLeastCachedAccessors = 12;  // Those of one primitive, however large.
constexpr size_t kMostCachedAccessors = 128;
constexpr size_t kCachedAccessorBytes = size_t{32} << 20U;

}  // namespace

LazyAccessor::LazyAccessor(Accessor values)
    : form_(values.EmptyLike()),
      count_(values.Count()),
      read_([stored = Spill(Blob(std::move(values.bytes)))] { return std::string(stored.Load().Bytes()); }) {}

Accessor LazyAccessor::Load() const {
  Accessor accessor = form_;
  accessor.bytes = read_();
  return accessor;
}

const Accessor& AccessorCache::Get(size_t index) {
  if (const auto found = std::ranges::find(held_, index, &std::pair<size_t, Accessor>::first);
      found != held_.end()) {
    held_.splice(held_.begin(), held_, found);
    return found->second;
  }
  while (held_.size() >=
         (held_bytes_ > kCachedAccessorBytes ? kLeastCachedAccessors : kMostCachedAccessors)) {
    held_bytes_ -= held_.back().second.bytes.size();
    held_.pop_back();
  }
  const Accessor& loaded = held_.emplace_front(index, accessors_[index].Load()).second;
  held_bytes_ += loaded.bytes.size();
  return loaded;
}

}  // namespace bakefarm::gltf
