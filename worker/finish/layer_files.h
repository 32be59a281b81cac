#pragma once

#include <string>
#include <vector>

#include "common/atlas/layer_source.h"
#include "common/image/grid.h"

namespace bakefarm {

// The bytes of the files, as docs/layers.md describes them. `images` are those that the source names.
std::vector<std::string> EncodeLayerFiles(const LayerSource& source, std::vector<Image> images);

}  // namespace bakefarm
