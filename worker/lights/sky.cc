#include "worker/lights/sky.h"

#include <algorithm>
#include <span>

namespace bakefarm {
namespace {

// Turns weights into a cumulative distribution, in place. Returns their sum.
double Accumulate(std::span<float> weights) {
  double total = 0;
  for (float& weight : weights) weight = static_cast<float>(total += weight);
  if (total > 0) {
    for (float& weight : weights) weight /= static_cast<float>(total);
  }
  return total;
}

}  // namespace

Sky::Sky(Image radiance, float rotation_rad)
    : radiance_(std::move(radiance)),
      turns_(rotation_rad / (2 * kPi) - std::floor(rotation_rad / (2 * kPi))),
      column_cdf_(radiance_.rect) {
  const auto [width, height] = radiance_.Size();
  for (int y = 0; y <= height; ++y) {
    row_heights_.push_back(static_cast<float>(std::cos(std::numbers::pi * y / height)));
  }
  const auto solid_angle = [&](int y) {
    return 2 * std::numbers::pi / width * (row_heights_[y] - row_heights_[y + 1]);
  };

  double mean = 0;
  radiance_.rect.ForEach(
      [&](Int2 p) { mean += Brightness(radiance_[p]) * solid_angle(p.y) / (4 * std::numbers::pi); });
  threshold_ = static_cast<float>(mean * 1.001);  // Rounding must not make a uniform sky look uneven.

  radiance_.rect.ForEach([&](Int2 p) { column_cdf_[p] = Excess(p); });
  for (int y = 0; y < height; ++y) {
    row_cdf_.push_back(
        static_cast<float>(Accumulate(std::span(&column_cdf_[{0, y}], width)) * solid_angle(y)));
  }
  total_excess_ = static_cast<float>(Accumulate(row_cdf_));
  if (total_excess_ == 0) row_cdf_.clear();
}

}  // namespace bakefarm
