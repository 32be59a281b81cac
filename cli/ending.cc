#include "cli/ending.h"

#include <iostream>
#include <thread>

#include "cli/display.h"
#include "common/errors.h"
#include "common/system/process.h"

namespace bakefarm {

void RunAndExit(const std::function<void()>& command) {
  enum ExitCode : uint8_t { kSuccess = 0, kFailure = 1, kBadInput = 2 };
  ExitCode code = kSuccess;
  try {
    command();
  } catch (const std::exception& error) {
    std::cerr << "bakefarm: " << Printable(error.what()) << '\n';
    code = dynamic_cast<const InputError*>(&error) != nullptr ? kBadInput : kFailure;
  }
  std::cout.flush();
  std::quick_exit(code);
}

std::stop_token StopSignal() {
  static const std::stop_source signalled = [] {
    std::stop_source source;
    CatchStopSignals();
    std::thread([source] {
      while (!StopRequested()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
      source.request_stop();
    }).detach();
    return source;
  }();
  return signalled.get_token();
}

}  // namespace bakefarm
