#pragma once

#include "common/atlas/finish_window.h"

namespace bakefarm {

// Takes the noise out of sampled light. No light crosses a broken link or a chart's edge.
void Denoise(const Grid<TexelFlags>& flags, Denoiser denoiser, Image& light);

}  // namespace bakefarm
