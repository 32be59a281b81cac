#pragma once

#include <functional>
#include <stop_token>

namespace bakefarm {

// Runs a command, prints what it throws, and ends the process where it stands: joining its threads would
// mean waiting for tasks that nobody needs. The status is 0, 2 for InputError, or 1 for any other failure.
[[noreturn]] void RunAndExit(const std::function<void()>& command);

// From the first call on, Ctrl-C and SIGTERM only request this stop. A second signal ends the process.
std::stop_token StopSignal();

}  // namespace bakefarm
