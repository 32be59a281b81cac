#pragma once

#include "common/atlas/finish_window.h"

namespace bakefarm {

// The sampled light without its noise. No light crosses a broken link or a chart's edge.
Image Denoise(const Grid<TexelFlags>& flags, const BlockSums& sums, Denoiser denoiser);

// The same for each of a window's sampled layers. `sums` are the window's, unpacked.
std::vector<Image> DenoiseLayers(const FinishWindow& window, const BlockSums& sums);

// From now on the network runs on the first CUDA device, if this build of Open Image Denoise can.
void DenoiseOnGpu();

}  // namespace bakefarm
