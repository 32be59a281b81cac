#include "common/texture/mips.h"

#include <algorithm>

namespace bakefarm {
namespace {

// Alpha counts the used texels, and the colour is their sum.
using UsedSums = Grid<Rgba>;
constexpr Rgba kNoTexels{{}, 0};

Rgba SumOver(const UsedSums& sums, const Rect& window) {
  Rgba total = kNoTexels;
  window.Clipped(sums.rect).ForEach([&](Int2 p) { total = total + sums[p]; });
  return total;
}

}  // namespace

MipLevel TopLevel(Image light, const ByteImage& inspection) {
  Grid<uint8_t> used(inspection.rect);
  std::ranges::transform(inspection.cells, used.cells.begin(),
                         [](Rgba8 texel) { return texel[3] == kUnusedTexel ? 0 : 1; });
  return {std::move(light), std::move(used)};
}

std::vector<MipLevel> MakeMips(MipLevel top, int count) {
  std::vector<MipLevel> levels;
  levels.push_back(std::move(top));
  if (count == 0) return levels;
  UsedSums finer(levels[0].light.rect);
  std::ranges::transform(levels[0].light.cells, levels[0].used.cells, finer.cells.begin(),
                         [](Rgb light, uint8_t used) { return used != 0 ? Rgba{light, 1} : kNoTexels; });
  for (int m = 1; m <= count; ++m) {
    UsedSums sums(finer.Size() / Int2{2, 2});
    MipLevel level{Image(sums.rect), Grid<uint8_t>(sums.rect)};
    sums.rect.ForEach([&](Int2 p) {
      const Rect square{p * 2, p * 2 + Int2{2, 2}};
      sums[p] = SumOver(finer, square);
      const Rgba found = sums[p].alpha > 0 ? sums[p] : SumOver(finer, square.Grown(1));
      level.used[p] = found.alpha > 0 ? 1 : 0;
      level.light[p] = found.alpha > 0 ? found.rgb / found.alpha : levels.back().light[square.low];
    });
    levels.push_back(std::move(level));
    finer = std::move(sums);
  }
  return levels;
}

}  // namespace bakefarm
