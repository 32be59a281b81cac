#pragma once

// Values as people type them. Whatever throws here throws InputError.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/math/color.h"
#include "common/time.h"

namespace bakefarm {

// As in 2GiB, 500 MB or 4096. Every unit is a power of 1,024.
uint64_t ParseSize(std::string_view text);
std::string SizeText(uint64_t bytes);

// As in 500ms, 10s, 1h30m or 7d.
Duration ParseDuration(std::string_view text);

// As in true, off or 1.
bool ParseSwitch(std::string_view text);

// The value of `sky` that is neither a colour nor a file.
bool IsDaylight(std::string_view text);

// Three numbers from 0 up, with commas between.
std::optional<Rgb> ParseColor(std::string_view text);

}  // namespace bakefarm
