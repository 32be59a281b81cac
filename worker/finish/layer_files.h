#pragma once

#include <string>
#include <vector>

#include "common/atlas/layer_source.h"

namespace bakefarm {

// The bytes of the files, as docs/layers.md describes them.
std::vector<std::string> EncodeLayerFiles(LayerSource source);

}  // namespace bakefarm
