#include <chrono>
#include <cstdlib>
#include <format>
#include <fstream>
#include <future>
#include <iostream>

#include "cli/display.h"
#include "cli/flags.h"
#include "cli/local_farm.h"
#include "common/errors.h"
#include "common/system/process.h"

namespace bakefarm {
namespace {

constexpr auto kRefresh = std::chrono::milliseconds(100);
constexpr auto kTimeToSave = std::chrono::milliseconds(1500);

// Ends the process where it stands. Joining the workers would mean waiting for tasks that nobody needs.
[[noreturn]] void Exit(ExitCode code, const std::string& error = "") {
  if (!error.empty()) std::cerr << "bakefarm: " << Printable(error) << '\n';
  std::cout.flush();
  std::quick_exit(code);
}

[[noreturn]] void RunBake(const BakeCommand& command) {
  ReuseFreedMemory();
  CatchStopSignals();
  LocalFarm farm(command.threads);
  Progress progress;
  const std::stop_source stop;
  std::future<BakeReport> bake = std::async(std::launch::async, [&] {
    return Bake(command.request, farm.GetScheduler(), progress, stop.get_token());
  });

  ProgressDisplay display(TerminalColumns());
  while (bake.wait_for(kRefresh) != std::future_status::ready && !StopRequested()) {
    if (!command.quiet) std::cerr << display.Update(progress.Snapshot());
  }
  if (!command.quiet) std::cerr << display.Clear();
  stop.request_stop();
  try {
    if (bake.wait_for(kTimeToSave) != std::future_status::ready) throw Cancelled();
    const BakeReport report = bake.get();
    const ProgressSnapshot end = progress.Snapshot();
    if (!command.quiet) std::cerr << Summary(command.request, report, end);
    if (!command.stats_file.empty() &&
        !(std::ofstream(command.stats_file) << StatsJson(report, end) << std::flush)) {
      Exit(kFailure, std::format("{}: cannot be written", command.stats_file.string()));
    }
    Exit(kSuccess);
  } catch (const InputError& error) {
    Exit(kBadInput, error.what());
  } catch (const Cancelled&) {
    Exit(kFailure, "stopped. Run the same command to resume.");
  } catch (const std::exception& error) {
    Exit(kFailure, error.what());
  }
}

}  // namespace
}  // namespace bakefarm

int main(int argc, char** argv) {
  try {
    const auto parsed = bakefarm::ParseCommandLine({argv, static_cast<size_t>(argc)});
    if (const auto* code = std::get_if<bakefarm::ExitCode>(&parsed)) return *code;
    bakefarm::RunBake(std::get<bakefarm::BakeCommand>(parsed));
  } catch (const std::exception& error) {
    std::cerr << "bakefarm: " << error.what() << '\n';
  }
  return bakefarm::kFailure;
}
