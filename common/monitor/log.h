#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>

namespace bakefarm {

enum class Level : uint8_t { kInfo, kWarning, kError };

// From now on, Log() writes a line of JSON to standard error. Until then it writes nothing.
void StartLogging();

void Log(Level level, std::string_view event,
         std::initializer_list<std::pair<std::string_view, std::string_view>> fields = {});

}  // namespace bakefarm
