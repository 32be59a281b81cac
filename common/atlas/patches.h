#pragma once

#include <cstdint>
#include <vector>

#include "common/atlas/texels.h"
#include "common/math/disjoint_sets.h"

namespace bakefarm {

// Groups the texels that are linked to one another within each square of a grid. The texels of a patch
// see much the same light, so they can pool what their samples have shown.
struct Patches {
  // Patches of fewer than `least_texels` are left out.
  Patches(const Grid<TexelFlags>& flags, int side, uint32_t least_texels) : of_texel(flags.rect, kNone) {
    DisjointSets sets(flags.cells.size());
    const auto width = static_cast<uint32_t>(flags.Size().x);
    flags.rect.ForEach([&](Int2 p) {
      const auto i = static_cast<uint32_t>(flags.IndexOf(p));
      if (flags[p].link_right && (p.x + 1) % side != 0 && p.x + 1 < flags.rect.high.x) sets.Join(i, i + 1);
      if (flags[p].link_down && (p.y + 1) % side != 0 && p.y + 1 < flags.rect.high.y) sets.Join(i, i + width);
    });
    std::vector<uint32_t> sizes(flags.cells.size());
    for (uint32_t i = 0; i < sizes.size(); ++i) sizes[sets.Find(i)] += flags.cells[i].used ? 1 : 0;
    for (uint32_t i = 0; i < sizes.size(); ++i) {
      const uint32_t first = sets.Find(i);
      if (sizes[first] >= least_texels) of_texel.cells[i] = first == i ? count++ : of_texel.cells[first];
    }
  }

  Grid<uint32_t> of_texel;  // None for a texel in no patch.
  uint32_t count = 0;
};

}  // namespace bakefarm
