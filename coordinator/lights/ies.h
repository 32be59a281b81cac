#pragma once

#include <string_view>

#include "common/scene/light_profile.h"

namespace bakefarm {

// Reads the text of an IES LM-63 file of any edition. Throws InputError with the cause.
LightProfile ParseIes(std::string_view text);

}  // namespace bakefarm
