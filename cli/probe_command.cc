#include <iostream>

#include "cli/commands.h"
#include "cli/flags.h"
#include "common/probes/probe_lookup.h"
#include "common/text/number_lines.h"
#include "coordinator/probes/read_probes.h"

namespace bakefarm {
namespace {

class ProbeCommand {
 public:
  explicit ProbeCommand(CLI::App& command) {
    command.footer(
        "Reads lines \"x y z nx ny nz\" from standard input, and prints \"r g b\" for each: irradiance / pi "
        "at that\n"
        "point, on a surface with that normal.\n\n"
        "  echo \"0 1.7 0  0 1 0\" | bakefarm probe out");
    command.add_option("output", folder_, "The folder of a bake with --outputs probes")
        ->required()
        ->type_name("");
  }

  void Run() const {
    ProbeField field(ProbeFilesOf(folder_));
    size_t number = 0;
    for (std::string line; std::getline(std::cin, line);) {
      const auto values = ParseNumberLine<6>(line, ++number, "x y z nx ny nz");
      if (!values) continue;
      const auto [point, normal] = std::bit_cast<std::array<DVec3, 2>>(*values);
      if (Length(normal) == 0) throw InputError("line {} has a normal of no length", number);
      const Rgb light = field.LightAt(point, Normalize(normal).As<float>());
      std::cout << fmt::format("{:.6g} {:.6g} {:.6g}\n", light.x, light.y, light.z);
    }
  }

 private:
  std::filesystem::path folder_;
};

}  // namespace

void AddProbeCommand(CLI::App& app) {
  AddCommand<ProbeCommand>(app, "probe", "Read a bake's light probes at points in the air");
}

}  // namespace bakefarm
