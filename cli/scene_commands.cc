#include <iostream>

#include "cli/commands.h"
#include "cli/display.h"
#include "cli/flags.h"
#include "common/settings/describe.h"
#include "common/system/files.h"
#include "coordinator/import/load_scene.h"
#include "coordinator/import/scene_labels.h"

namespace bakefarm {
namespace {

class CheckCommand {
 public:
  explicit CheckCommand(CLI::App& command) {
    command.footer("Exit status: 0 if the scene can be read, whatever is found; 2 if it cannot.");
    command.add_option("scene", scenes_, ".glb, .gltf, .obj or .fbx files, read as one scene")
        ->required()
        ->type_name("");
    command.add_flag("--json", json_, "Print the report as JSON on standard output");
    command.add_flag("--strict", strict_, "Exit with status 2 if anything is found");
    flags_.AddTo(command);
  }

  void Run() const {
    const Settings settings = flags_.Resolve();
    DiskFiles files = FilesFor(scenes_, settings);
    Findings findings;
    v1::Report report;
    try {
      report = LoadScene(files, scenes_, settings, findings).report;
    } catch (const InputError& error) {
      if (json_) findings.Add("refused", "", error.what());
      findings.AddTo(report);
      Print(report, settings, "");
      throw;
    }
    Print(report, settings,
          fmt::format("Checked {}: {}, {}, {}\n", Printable(NameOfScenes(scenes_)),
                      Counted(report.instances(), "instance"), Counted(report.triangles(), "triangle"),
                      Counted(report.findings_size(), "warning")));
    if (strict_ && report.findings_size() > 0) {
      throw InputError("{}: has warnings, and --strict was given", NameOfScenes(scenes_));
    }
  }

 private:
  void Print(const v1::Report& report, const Settings& settings, const std::string& heading) const {
    if (json_) {
      std::cout << JsonLine(report);
    } else if (!settings.quiet()) {
      std::cerr << heading << Remarks(report);
    }
  }

  ScenePaths scenes_;
  SettingFlags flags_;
  bool json_ = false, strict_ = false;
};

class InitCommand {
 public:
  explicit InitCommand(CLI::App& command) {
    command.add_option("file", file_, "Default: bakefarm.toml. It must not exist")->type_name("");
  }

  void Run() const {
    std::error_code ignored;
    if (std::filesystem::exists(std::filesystem::symlink_status(file_, ignored))) {
      throw InputError("{}: is already there. Delete it, or name another file", file_.string());
    }
    try {
      ReplaceFile(file_, schema::CommentedFile(Settings()));
    } catch (const std::system_error& error) {
      throw InputError("{}: cannot be written: {}", file_.string(), error.code().message());
    }
    std::cerr << fmt::format("Wrote {0}. Use it with: bakefarm bake SCENE -o OUT --config \"{0}\"\n",
                             Printable(file_.string()));
  }

 private:
  std::filesystem::path file_ = "bakefarm.toml";
};

}  // namespace

void AddSceneCommands(CLI::App& app) {
  AddCommand<CheckCommand>(app, "check", "Read a scene as a bake would, and say what its artist should know");
  AddCommand<InitCommand>(app, "init", "Write a commented settings file");
  app.add_subcommand("settings", "Print the reference of all settings, as Markdown")->callback([] {
    std::cout << schema::ReferencePage(Settings());
  });
}

}  // namespace bakefarm
