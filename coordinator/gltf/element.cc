#include "coordinator/gltf/element.h"

#include <absl/strings/str_cat.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace bakefarm::gltf {

namespace {

// Puts the steps from `from` to `target` before `path`, if there are any.
bool Retrace(const Json& from, const Json* target, std::string& path) {
  if (&from == target) return true;
  if (!from.is_structured()) return false;
  for (auto child = from.begin(); child != from.end(); ++child) {
    if (!Retrace(*child, target, path)) continue;
    if (from.is_object()) {
      path.insert(0, "." + child.key());
    } else {
      const bool named = child->contains("name") && child->at("name").is_string();
      path.insert(
          0, fmt::format("[{}]{}", child - from.begin(), named ? "(" + child->at("name").dump() + ")" : ""));
    }
    return true;
  }
  return false;
}

}  // namespace

std::string Element::Path() const {
  std::string path = beyond_;
  Retrace(*root_, nearest_, path);
  return path.empty() ? "the document" : path.substr(path[0] == '.' ? 1 : 0);
}

const Json& Element::Required() const {
  if (!*this) Fail("is missing");
  return *nearest_;
}

Element Element::operator[](std::string_view key) const {
  if (*this) {
    if (!nearest_->is_object()) Fail("must be an object");
    if (const auto found = nearest_->find(key); found != nearest_->end()) return {root_, &*found};
  }
  return {root_, nearest_, absl::StrCat(beyond_, ".", key)};
}

Element Element::At(size_t index) const {
  if (index < Count()) return {root_, &(*nearest_)[index]};
  return {root_, nearest_, absl::StrCat(beyond_, "[", index, "]")};
}

size_t Element::Count() const {
  if (!*this) return 0;
  if (!nearest_->is_array()) Fail("must be an array");
  return nearest_->size();
}

std::vector<Element> Element::Items() const {
  std::vector<Element> items;
  items.reserve(Count());
  for (size_t i = 0; i < Count(); ++i) items.push_back(At(i));
  return items;
}

std::vector<std::string> Element::Keys() const {
  if (!Required().is_object()) Fail("must be an object");
  std::vector<std::string> keys;
  for (const auto& item : nearest_->items()) keys.push_back(item.key());
  return keys;
}

double Element::Number() const {
  if (!Required().is_number()) Fail("must be a number");
  return nearest_->get<double>();
}

float Element::Within(float low, float high, float fallback) const {
  if (!*this) return fallback;
  const double number = Number();
  if (number < low || number > high) Fail("is {}, but must be between {} and {}", number, low, high);
  return static_cast<float>(number);
}

uint64_t Element::Whole() const {
  const double number = Number();
  if (number < 0 || number > 0x1p48 || number != std::floor(number)) {
    Fail("is {}, but must be a whole number from 0", number);
  }
  return static_cast<uint64_t>(number);
}

uint32_t Element::IndexInto(const Element& array) const {
  const uint64_t index = Whole();
  if (index >= array.Count()) Fail("is {}, but there are only {} {}", index, array.Count(), array.Path());
  return index;
}

Vec3 Element::Color(double fallback) const {
  const auto [r, g, b] = Numbers<3>({fallback, fallback, fallback});
  if (std::min({r, g, b}) < 0 || std::max({r, g, b}) > 1e6) Fail("must hold numbers between 0 and a million");
  return DVec3{r, g, b}.As<float>();
}

bool Element::Flag() const {
  if (!*this) return false;
  if (!nearest_->is_boolean()) Fail("must be true or false");
  return nearest_->get<bool>();
}

std::string Element::Text() const {
  if (!Required().is_string()) Fail("must be a string");
  return nearest_->get<std::string>();
}

}  // namespace bakefarm::gltf
