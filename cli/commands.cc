#include "cli/commands.h"

#include <absl/log/globals.h>
#include <absl/log/initialize.h>

#include <CLI/CLI.hpp>

#include "cli/ending.h"
#include "common/errors.h"
#include "common/system/process.h"
#include "common/version.h"

namespace bakefarm {
namespace {

// As in "bakefarm jobs list".
std::string CommandName(const CLI::App& app) {
  return app.get_name() + (app.get_subcommands().empty() ? "" : " " + CommandName(*app.get_subcommands()[0]));
}

}  // namespace

void RunCommandLine(int argc, const char* const* argv) {
  // gRPC's own log would break the form of ours, and says nothing that a call's status does not.
  absl::InitializeLog();
  if (!EnvironmentValue("GRPC_VERBOSITY")) absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);

  CLI::App app("bakefarm precomputes lighting for games.", "bakefarm");
  app.set_version_flag("--version", fmt::format("bakefarm {}", kVersion));
  app.require_subcommand(1);
  app.get_formatter()->column_width(38);
  app.get_formatter()->enable_footer_formatting(false);
  app.get_formatter()->enable_default_flag_values(false);
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  AddBakeCommand(app);
  AddSceneCommands(app);
  AddRelightCommand(app);
  AddViewCommand(app);
  AddProbeCommand(app);
  AddExportCommand(app);
  AddServiceCommands(app);
  AddFarmCommands(app);
  AddCompletionCommand(app);
  RunAndExit([&] {
    try {
      app.parse(argc, argv);
    } catch (const CLI::Success& request) {
      app.exit(request);
    } catch (const CLI::ParseError& error) {
      throw InputError("{}. See {} --help", error.what(), CommandName(app));
    }
  });
}

}  // namespace bakefarm
