#include <iostream>

#include "cli/commands.h"
#include "cli/display.h"
#include "cli/flags.h"
#include "cli/viewer.h"
#include "coordinator/engines/engines.h"

namespace bakefarm {
namespace {

class ExportCommand {
 public:
  explicit ExportCommand(CLI::App& command) {
    command.add_option("bake", bake_, "The folder of a bake")->required()->type_name("");
    command.add_option("--engine", engine_, "Whose conventions to follow")
        ->required()
        ->transform(CLI::IsMember(engines_, CLI::ignore_case).description(""))
        ->type_name("unity|godot|bevy|gltf");
    command.add_option("-o,--output", folder_, "Where to write. Only an export's files are replaced")
        ->required()
        ->type_name("DIR");
    command.add_option("--exposure", options_.exposure, "Multiplies all light. Default: 1")
        ->type_name("FACTOR");
    command
        .add_option("--source", options_.sources,
                    "For Unity to keep its own meshes: each glTF file that was baked")
        ->type_name("FILE")
        ->allow_extra_args(false)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }

  void Run() {
    if (!std::isnormal(options_.exposure) || options_.exposure < 0) {
      throw InputError("--exposure must be a number above 0");
    }
    options_.engine = engines_.at(engine_);
    const std::vector<std::string> notes = engines::ExportBake(FolderOf(bake_), folder_, options_);
    std::cerr << fmt::format("Exported to {}\n", Printable(folder_.string()));
    for (const std::string& note : notes) std::cerr << fmt::format("{}\n", Printable(note));
  }

 private:
  std::map<std::string, engines::Engine> engines_ = {{"unity", engines::Engine::kUnity},
                                                     {"godot", engines::Engine::kGodot},
                                                     {"bevy", engines::Engine::kBevy},
                                                     {"gltf", engines::Engine::kGltf}};
  std::filesystem::path bake_, folder_;
  std::string engine_;
  engines::ExportOptions options_;
};

}  // namespace

void AddExportCommand(CLI::App& app) {
  AddCommand<ExportCommand>(app, "export", "Convert a bake for Unity, Godot or Bevy, or into one glTF file");
}

}  // namespace bakefarm
