#include <iostream>

#include "cli/commands.h"
#include "cli/ending.h"
#include "cli/viewer.h"
#include "common/system/process.h"

namespace bakefarm {
namespace {

Address ParseLoopback(const std::string& text) {
  Address address = Address::Parse(text);
  if (!IsLoopback(address.host)) {
    throw InputError(
        "the viewer serves only this machine, so use 127.0.0.1:{0}. From another, run: "
        "ssh -L {0}:127.0.0.1:{0} HOST",
        address.port);
  }
  return address;
}

class ViewCommand {
 public:
  explicit ViewCommand(CLI::App& command) {
    command.add_option("output", folder_, "The folder of a bake")->required()->type_name("");
    command.add_option("other", other_, "Another, to compare with it")->type_name("");
    flags_.AddTo(command);
  }

  void Run() const {
    std::vector<LocalBake> bakes = {{FolderOf(folder_)}};
    if (!other_.empty()) bakes.push_back({FolderOf(other_)});
    const std::unique_ptr<LocalViewer> viewer = flags_.Serve(std::move(bakes));
    RunAndExit(ServeUntilStopped);
  }

 private:
  std::filesystem::path folder_, other_;
  ViewerFlags flags_;
};

}  // namespace

std::filesystem::path FolderOf(const std::filesystem::path& path) {
  if (path.filename() != kManifestFile) return path;
  return path.has_parent_path() ? path.parent_path() : ".";
}

CLI::Option* ViewerFlags::AddTo(CLI::App& command) {
  return AddParsed(command, "--http", address_, ParseLoopback, "HOST:PORT",
                   "For the viewer. Default: a free port of 127.0.0.1");
}

std::unique_ptr<LocalViewer> ViewerFlags::Serve(std::vector<LocalBake> bakes) const {
  PrepareToServe();
  StopSignal();
  auto viewer =
      std::make_unique<LocalViewer>(std::move(bakes), address_, Token::Load({}, kClientTokenVariable));
  std::cerr << fmt::format("Open the viewer at {}\n", viewer->Url());
  return viewer;
}

void ServeUntilStopped() {
  std::cout.flush();
  std::cerr << "Press Ctrl-C to stop serving it.\n";
  Sleep(Link::kForever, StopSignal());
}

void AddViewCommand(CLI::App& app) {
  AddCommand<ViewCommand>(app, "view", "Inspect a bake in a browser, or compare two");
}

}  // namespace bakefarm
