#pragma once

#include <optional>

#include "common/image/grid.h"
#include "common/scene/lamp.h"

namespace bakefarm {

// If a sky has a small source that far outshines its surroundings, takes that light out of the image and
// returns it as a sun. A sun's shadows have no noise, and the denoiser does not blur them.
std::optional<Lamp> ExtractSun(Image& sky);

}  // namespace bakefarm
