#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "common/image/grid.h"
#include "common/sampling/warp.h"

namespace bakefarm {

struct SkySample {
  Vec3 direction;
  Rgb radiance;
  float pdf_per_sr = 0;
};

// Equirectangular radiance: +Y is the top row, +X the middle column, and +Z lies to its right.
class Sky {
 public:
  // The image is turned by `rotation_rad` about +Y.
  explicit Sky(Image radiance, float rotation_rad = 0);

  // Only what is brighter than the mean is sampled directly, as cosine-weighted bounces find the rest.
  // So a uniform sky needs no sampling of its own.
  HOST_DEVICE bool HasBrightParts() const { return !row_cdf_.empty(); }
  HOST_DEVICE SkySample Sample(Vec2 u) const;
  // The radiance from a direction, and the density with which Sample() chooses it.
  HOST_DEVICE SkySample Toward(Vec3 direction) const {
    return radiance_.cells.size() == 1 ? SkySample{direction, radiance_.cells[0]}
                                       : AtPixel(PixelToward(direction), direction);
  }

  static auto Fields(auto& self) {
    return std::tie(self.radiance_, self.turns_, self.row_heights_, self.threshold_, self.total_excess_,
                    self.row_cdf_, self.column_cdf_);
  }

 private:
  // Chooses a bin, and rescales `u` to its place within that bin.
  HOST_DEVICE static int Choose(std::span<const float> cdf, float& u) {
    // NOLINTNEXTLINE(modernize-use-ranges): a GPU cannot call those.
    const auto bin = static_cast<int>(std::upper_bound(cdf.begin(), cdf.end(), u) - cdf.begin());
    const float low = bin == 0 ? 0 : cdf[bin - 1];
    u = BelowOne((u - low) / (cdf[bin] - low));
    return bin;
  }

  HOST_DEVICE Int2 PixelToward(Vec3 direction) const;
  HOST_DEVICE SkySample AtPixel(Int2 pixel, Vec3 direction) const;
  HOST_DEVICE float Excess(Int2 pixel) const {
    return std::max(0.0F, Brightness(radiance_[pixel]) - threshold_);
  }

  Image radiance_;
  float turns_;                     // From 0 to 1.
  std::vector<float> row_heights_;  // y at the top of each row, and at the bottom of the last.
  float threshold_ = 0;
  float total_excess_ = 0;
  std::vector<float> row_cdf_;
  Grid<float> column_cdf_;
};

HOST_DEVICE inline Int2 Sky::PixelToward(Vec3 direction) const {
  const float u = 0.5F + std::atan2(direction.z, direction.x) / (2 * kPi) + turns_;
  const Vec2 uv{u > 1 ? u - 1 : u, std::acos(std::clamp(direction.y, -1.0F, 1.0F)) / kPi};
  return radiance_.Clamp(TexelAt(uv * radiance_.Size().As<float>()));
}

HOST_DEVICE inline SkySample Sky::AtPixel(Int2 pixel, Vec3 direction) const {
  return {direction, radiance_[pixel], HasBrightParts() ? Excess(pixel) / total_excess_ : 0};
}

HOST_DEVICE inline SkySample Sky::Sample(Vec2 u) const {
  const int width = radiance_.Size().x;
  const int row = Choose({row_cdf_.data(), row_cdf_.size()}, u.y);
  const int column = Choose(std::span(&column_cdf_[{0, row}], width), u.x);
  const float y = Lerp(row_heights_[row], row_heights_[row + 1], u.y);
  const float radius = std::sqrt(std::max(0.0F, 1 - y * y));
  const float angle =
      2 * kPi * ((static_cast<float>(column) + u.x) / static_cast<float>(width) - 0.5F - turns_);
  return AtPixel({column, row}, {radius * std::cos(angle), y, radius * std::sin(angle)});
}

}  // namespace bakefarm
