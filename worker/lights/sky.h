#pragma once

#include <vector>

#include "common/image/grid.h"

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
  bool HasBrightParts() const { return !row_cdf_.empty(); }
  SkySample Sample(Vec2 u) const;
  // The radiance from a direction, and the density with which Sample() chooses it.
  SkySample Toward(Vec3 direction) const {
    return radiance_.cells.size() == 1 ? SkySample{direction, radiance_.cells[0]}
                                       : AtPixel(PixelToward(direction), direction);
  }

 private:
  Int2 PixelToward(Vec3 direction) const;
  SkySample AtPixel(Int2 pixel, Vec3 direction) const;
  float Excess(Int2 pixel) const { return std::max(0.0F, Brightness(radiance_[pixel]) - threshold_); }

  Image radiance_;
  float turns_;                     // From 0 to 1.
  std::vector<float> row_heights_;  // y at the top of each row, and at the bottom of the last.
  float threshold_ = 0;
  float total_excess_ = 0;
  std::vector<float> row_cdf_;
  Grid<float> column_cdf_;
};

}  // namespace bakefarm
