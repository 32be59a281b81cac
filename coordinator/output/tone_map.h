#pragma once

#include "common/image/image_codec.h"

namespace bakefarm {

// Exposes a picture automatically, rolls off its highlights and encodes it as sRGB.
ByteImage ToneMap(const Image& radiance);

}  // namespace bakefarm
