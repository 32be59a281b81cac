#include "coordinator/output/tone_map.h"

#include <algorithm>

namespace bakefarm {
namespace {

// Puts the median on mid grey, unless that would burn out much of the picture.
float Exposure(const Image& radiance) {
  constexpr size_t kStride = 13;
  std::vector<float> levels;
  for (size_t i = 0; i < radiance.cells.size(); i += kStride) {
    if (!IsBlack(radiance.cells[i])) levels.push_back(Brightness(radiance.cells[i]));
  }
  if (levels.empty()) return 1;
  const auto quantile = [&](double share) {
    const auto at = levels.begin() + static_cast<ptrdiff_t>(share * static_cast<double>(levels.size()));
    std::ranges::nth_element(levels, at);
    return std::max(*at, 1e-20F);
  };
  return std::min(0.25F / quantile(0.5), 1.5F / quantile(0.9));
}

}  // namespace

ByteImage ToneMap(const Image& radiance) {
  const float exposure = Exposure(radiance);
  const auto encode = [&](float value) {
    const float exposed = std::min(value * exposure, 1e6F);
    return ToSrgbByte(exposed / std::sqrt(1 + Square(exposed)));
  };
  ByteImage picture(radiance.rect);
  std::ranges::transform(radiance.cells, picture.cells.begin(),
                         [&](Rgb c) { return Rgba8{encode(c.x), encode(c.y), encode(c.z), 255}; });
  return picture;
}

}  // namespace bakefarm
