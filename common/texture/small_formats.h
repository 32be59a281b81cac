#pragma once

#include <string>

#include "common/settings/settings.h"
#include "common/texture/mips.h"

namespace bakefarm {

inline bool IsBc6h(int format) { return format == v1::FORMAT_BC6H_DDS || format == v1::FORMAT_BC6H_KTX2; }

// The file of one page in one of the formats of `--format`. It stores the light divided by `intensity`.
std::string EncodeSmall(MipLevel page, v1::Format format, int mips, float intensity);

}  // namespace bakefarm
