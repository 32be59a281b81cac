#pragma once

#include <tuple>
#include <vector>

#include "common/blob/blob.h"
#include "common/math/vec.h"

namespace bakefarm {

// The part of a page's FinishedTexels that some of its files are made from.
struct LayerSource {
  enum class Output : uint8_t {
    kDirectional,  // From the light, the four layers of directions and the normal.
    kSh,           // Likewise.
    kShadowmask,   // From up to four masks.
    kOcclusion,    // From its two layers.
    kPlain,        // One layer as it is.
  };

  Output output = Output::kPlain;
  Int2 size;
  float intensity = 1;         // Divides the values.
  std::vector<Digest> images;  // Each of an Image.

  size_t FileCount() const { return output == Output::kSh ? 4 : 1; }

  static auto Fields(auto& self) { return std::tie(self.output, self.size, self.intensity, self.images); }
};

}  // namespace bakefarm
