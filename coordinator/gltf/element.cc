#include "coordinator/gltf/element.h"

#include <cmath>
#include <nlohmann/json.hpp>

namespace bakefarm::gltf {

const Json& Element::Required() const {
  if (value_ == nullptr) Fail("is missing");
  return *value_;
}

Element Element::operator[](std::string_view key) const {
  std::string path = path_.empty() ? std::string(key) : fmt::format("{}.{}", path_, key);
  if (value_ == nullptr) return {nullptr, std::move(path)};
  if (!value_->is_object()) Fail("must be an object");
  const auto found = value_->find(key);
  return {found == value_->end() ? nullptr : &*found, std::move(path)};
}

Element Element::At(size_t index) const {
  const Json* item = index < Count() ? &(*value_)[index] : nullptr;
  const bool named = item != nullptr && item->contains("name") && item->at("name").is_string();
  return {item,
          fmt::format("{}[{}]{}", path_, index, named ? fmt::format("({})", item->at("name").dump()) : "")};
}

size_t Element::Count() const {
  if (value_ == nullptr) return 0;
  if (!value_->is_array()) Fail("must be an array");
  return value_->size();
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
  for (const auto& item : value_->items()) keys.push_back(item.key());
  return keys;
}

double Element::Number() const {
  if (!Required().is_number()) Fail("must be a number");
  return value_->get<double>();
}

float Element::Within(float low, float high, float fallback) const {
  if (value_ == nullptr) return fallback;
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
  if (index >= array.Count()) Fail("is {}, but there are only {} {}", index, array.Count(), array.path_);
  return index;
}

Vec3 Element::Color(double fallback) const {
  const auto [r, g, b] = Numbers<3>({fallback, fallback, fallback});
  if (std::min({r, g, b}) < 0 || std::max({r, g, b}) > 1e6) Fail("must hold numbers between 0 and a million");
  return DVec3{r, g, b}.As<float>();
}

bool Element::Flag() const {
  if (value_ == nullptr) return false;
  if (!value_->is_boolean()) Fail("must be true or false");
  return value_->get<bool>();
}

std::string Element::Text() const {
  if (!Required().is_string()) Fail("must be a string");
  return value_->get<std::string>();
}

}  // namespace bakefarm::gltf
