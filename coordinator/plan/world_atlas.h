#pragma once

#include "common/atlas/layout.h"
#include "common/blob/stored_blob.h"

namespace bakefarm {

// A layout, with what placing it needs at hand.
struct StoredLayout {
  Stored<MeshLayout> layout;
  std::vector<Int2> sheet_sizes;
  // So that it can be packed again if an edit uncovers a chart. Empty for a mesh's own UVs.
  Stored<Charts> charts;
  std::vector<uint8_t> buried;  // For each chart.

  static auto Fields(auto& self) { return std::tie(self.layout, self.sheet_sizes, self.charts, self.buried); }
};

// The atlas of a whole world. Workers get an Atlas of just the part that they light.
using WorldAtlas = AtlasOf<StoredLayout>;

// Where one sheet of an instance lies.
struct Sheet {
  uint32_t page = 0;
  Rect rect;
};

template <typename Layout>
std::vector<Sheet> SheetsOf(const AtlasOf<Layout>& atlas, uint32_t instance) {
  const auto [layout, first_placement] = atlas.instances[instance];
  std::vector<Sheet> sheets;
  if (layout == kNone) return sheets;
  for (const Int2 size : atlas.layouts[layout].sheet_sizes) {
    const Placement& placement = atlas.placements[first_placement + sheets.size()];
    sheets.push_back({placement.page, {placement.offset, placement.offset + size}});
  }
  return sheets;
}

}  // namespace bakefarm
