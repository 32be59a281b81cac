#pragma once

// Each adds subcommands that run as the command line is parsed, and throw if they fail.

namespace CLI {
class App;
}

namespace bakefarm {

void AddBakeCommand(CLI::App& app);
void AddSceneCommands(CLI::App& app);
void AddRelightCommand(CLI::App& app);
void AddProbeCommand(CLI::App& app);
void AddViewCommand(CLI::App& app);
void AddExportCommand(CLI::App& app);
void AddServiceCommands(CLI::App& app);
void AddFarmCommands(CLI::App& app);
void AddCompletionCommand(CLI::App& app);

// Never returns.
[[noreturn]] void RunCommandLine(int argc, const char* const* argv);

}  // namespace bakefarm
