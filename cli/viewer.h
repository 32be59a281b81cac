#pragma once

#include "cli/flags.h"
#include "coordinator/web/local_viewer.h"

namespace bakefarm {

// The folder of a bake that the user named. A shell's completion often ends on the manifest.
std::filesystem::path FolderOf(const std::filesystem::path& path);

// Where `view` and `bake --view` serve.
class ViewerFlags {
 public:
  // Returns --http.
  CLI::Option* AddTo(CLI::App& command);
  // Prints the address.
  std::unique_ptr<LocalViewer> Serve(std::vector<LocalBake> bakes) const;

 private:
  Address address_{"127.0.0.1", 0};
};

void ServeUntilStopped();

}  // namespace bakefarm
