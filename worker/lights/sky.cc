#include "worker/lights/sky.h"

#include <algorithm>
#include <span>

#include "common/sampling/warp.h"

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

// Chooses a bin, and rescales `u` to its place within that bin.
int Choose(std::span<const float> cdf, float& u) {
  const auto bin = static_cast<int>(std::ranges::upper_bound(cdf, u) - cdf.begin());
  const float low = bin == 0 ? 0 : cdf[bin - 1];
  u = std::min((u - low) / (cdf[bin] - low), kBelowOne);
  return bin;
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

Int2 Sky::PixelToward(Vec3 direction) const {
  const float u = 0.5F + std::atan2(direction.z, direction.x) / (2 * kPi) + turns_;
  const Vec2 uv{u > 1 ? u - 1 : u, std::acos(std::clamp(direction.y, -1.0F, 1.0F)) / kPi};
  return radiance_.Clamp(TexelAt(uv * radiance_.Size().As<float>()));
}

SkySample Sky::AtPixel(Int2 pixel, Vec3 direction) const {
  return {direction, radiance_[pixel], HasBrightParts() ? Excess(pixel) / total_excess_ : 0};
}

SkySample Sky::Sample(Vec2 u) const {
  const int width = radiance_.Size().x;
  const int row = Choose(row_cdf_, u.y);
  const int column = Choose(std::span(&column_cdf_[{0, row}], width), u.x);
  const float y = Lerp(row_heights_[row], row_heights_[row + 1], u.y);
  const float radius = std::sqrt(std::max(0.0F, 1 - y * y));
  const float angle =
      2 * kPi * ((static_cast<float>(column) + u.x) / static_cast<float>(width) - 0.5F - turns_);
  return AtPixel({column, row}, {radius * std::cos(angle), y, radius * std::sin(angle)});
}

}  // namespace bakefarm
