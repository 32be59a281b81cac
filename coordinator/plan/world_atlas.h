#pragma once

#include "common/atlas/layout.h"
#include "common/blob/stored_blob.h"

namespace bakefarm {

// A layout, with what placing it needs at hand.
struct StoredLayout {
  Stored<MeshLayout> layout;
  std::vector<Int2> sheet_sizes;
};

// The atlas of a whole world. Workers get an Atlas of just the part that they light.
using WorldAtlas = AtlasOf<StoredLayout>;

}  // namespace bakefarm
