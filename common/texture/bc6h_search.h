#pragma once

#include "common/math/color.h"
#include "common/texture/bc6h_block.h"

namespace bakefarm::bc6h {

struct Texel {
  Rgb light;
  bool used = false;
};

// Makes each used texel's error small beside that texel's own light. Harder blocks get a longer search.
Block BestBlock(const std::array<Texel, kTexels>& texels);

}  // namespace bakefarm::bc6h
