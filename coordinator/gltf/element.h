#pragma once

#include <fmt/format.h>
#include <array>
#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "common/errors.h"
#include "common/math/vec.h"

namespace bakefarm::gltf {

using Json = nlohmann::json;

// A place in a glTF file's JSON, which may be absent. Each complaint names the element at fault.
class Element {
 public:
  explicit Element(const Json& root) : root_(&root), nearest_(&root) {}

  explicit operator bool() const { return beyond_.empty(); }
  // The child of an absent element is absent too.
  Element operator[](std::string_view key) const;
  Element At(size_t index) const;
  Element Extension(std::string_view name) const { return (*this)["extensions"][name]; }
  // Of an array, or 0 if it is absent.
  size_t Count() const;
  std::vector<Element> Items() const;
  std::vector<std::string> Keys() const;

  const Json& Raw() const { return Required(); }

  // The forms with no fallback require the element.
  double Number() const;
  double Number(double fallback) const { return *this ? Number() : fallback; }
  float Within(float low, float high, float fallback) const;
  uint64_t Whole() const;
  uint64_t Whole(uint64_t fallback) const { return *this ? Whole() : fallback; }
  uint32_t IndexInto(const Element& array) const;
  Vec3 Color(double fallback) const;  // Three numbers, none negative.
  bool Flag() const;                  // False if absent.
  std::string Text() const;
  std::string Text(std::string_view fallback) const { return *this ? Text() : std::string(fallback); }

  template <size_t N>
  std::array<double, N> Numbers(std::array<double, N> fallback) const {
    if (!*this) return fallback;
    if (Count() != N) Fail("must have {} numbers, but has {}", N, Count());
    for (size_t i = 0; i < N; ++i) fallback[i] = At(i).Number();
    return fallback;
  }

  template <typename... Args>
  [[noreturn]] void Fail(fmt::format_string<Args...> cause, Args&&... args) const {
    throw InputError("{} {}", Path(), fmt::format(cause, std::forward<Args>(args)...));
  }

 private:
  Element(const Json* root, const Json* nearest, std::string beyond = {})
      : root_(root), nearest_(nearest), beyond_(std::move(beyond)) {}
  const Json& Required() const;
  // Searches the whole document, which spares each element that is not at fault the cost of a path.
  std::string Path() const;

  const Json* root_;
  const Json* nearest_;  // The value, or else its last ancestor that is there.
  std::string beyond_;   // The steps from that ancestor.
};

}  // namespace bakefarm::gltf
