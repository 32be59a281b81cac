#include "common/texture/bc6h.h"

#include <algorithm>

#include "common/texture/bc6h_search.h"

namespace bakefarm {

void FillBlockGutters(MipLevel& level) {
  constexpr Int2 kSide{kBc6hBlockSide, kBc6hBlockSide};
  Rect{{}, level.light.Size() / kSide}.ForEach([&](Int2 at) {
    const Rect block{at * kSide, at * kSide + kSide};
    std::vector<Int2> sources;
    const auto collect = [&](const Rect& rect) {
      rect.Clipped(level.used.rect).ForEach([&](Int2 p) {
        if (level.used[p] != 0) sources.push_back(p);
      });
    };
    collect(block);
    const bool empty = sources.empty();
    if (empty) collect(block.Grown(1));
    block.ForEach([&](Int2 p) {
      if (level.used[p] != 0) return;
      const Int2 from = empty ? block.low + Int2{1, 1} : p;
      const auto nearest = std::ranges::min_element(
          sources, {}, [&](Int2 source) { return Dot(source - from, source - from); });
      level.light[p] = nearest == sources.end() ? Rgb{} : level.light[*nearest];
    });
  });
}

std::string CompressBc6h(const MipLevel& level) {
  std::string bytes;
  bytes.reserve(level.light.cells.size());
  Rect{{}, level.light.Size() / Int2{kBc6hBlockSide, kBc6hBlockSide}}.ForEach([&](Int2 at) {
    std::array<bc6h::Texel, bc6h::kTexels> texels;
    for (int i = 0; i < bc6h::kTexels; ++i) {
      const Int2 p = at * kBc6hBlockSide + Int2{i % kBc6hBlockSide, i / kBc6hBlockSide};
      texels[i] = {level.light[p], level.used[p] != 0};
    }
    bc6h::BestBlock(texels).AppendTo(bytes);
  });
  return bytes;
}

}  // namespace bakefarm
