#pragma once

#include "cli/flags.h"
#include "coordinator/web/local_viewer.h"

namespace bakefarm {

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
