#pragma once

#include "common/atlas/finish_window.h"

namespace bakefarm {

// Denoises a window, adds the key light, mends the texels at walls and fills the gutters.
FinishedTexels Finish(FinishWindow window);

}  // namespace bakefarm
