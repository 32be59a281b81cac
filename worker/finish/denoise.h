#pragma once

#include "common/atlas/finish_window.h"

namespace bakefarm {

// The sampled light without its noise. No light crosses a broken link or a chart's edge.
Image Denoise(const Grid<TexelFlags>& flags, const BlockSums& sums, Denoiser denoiser);

}  // namespace bakefarm
