#pragma once

#include <algorithm>
#include <vector>

namespace bakefarm {

// 0 if there are no values.
inline float Median(std::vector<float> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace bakefarm
