#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "common/math/host_device.h"

namespace bakefarm {

// Values grouped under the keys 0, 1, 2..., in two flat arrays. A group keeps its values' order.
template <typename T>
class Groups {
 public:
  using Entries = std::vector<std::pair<uint32_t, T>>;

  Groups() = default;
  Groups(size_t key_count, const Entries& entries) : starts_(key_count + 1), values_(entries.size()) {
    for (const auto& entry : entries) ++starts_[entry.first + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    std::vector<uint32_t> next = starts_;
    for (const auto& [key, value] : entries) values_[next[key]++] = value;
  }

  HOST_DEVICE std::span<const T> operator[](size_t key) const {
    return {values_.data() + starts_[key], starts_[key + 1] - starts_[key]};
  }

  static auto Fields(auto& self) { return std::tie(self.starts_, self.values_); }

 private:
  std::vector<uint32_t> starts_ = {0};
  std::vector<T> values_;
};

}  // namespace bakefarm
