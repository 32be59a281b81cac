#pragma once

#include <cstdint>
#include <string_view>

namespace bakefarm {

inline constexpr std::string_view kVersion = BAKEFARM_VERSION;

// Part of every task's key, and what a worker must share with its coordinator. Raise it when a task, a
// blob's layout or the worker API changes.
inline constexpr uint32_t kTaskRevision = 4;

}  // namespace bakefarm
