#pragma once

#include <string>
#include <vector>

#include "common/scene/lamp.h"

namespace bakefarm {

inline constexpr uint32_t kMaskChannels = 4;

// Gives the `masked` lamps channels that differ wherever their light may meet. If it cannot, it throws
// InputError with their `names`.
void AssignMaskChannels(const std::vector<uint32_t>& masked, const std::vector<std::string>& names,
                        std::vector<Lamp>& lamps);

}  // namespace bakefarm
