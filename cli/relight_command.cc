#include <iostream>

#include "cli/commands.h"
#include "cli/display.h"
#include "cli/flags.h"
#include "common/settings/schema.h"
#include "common/system/process.h"
#include "coordinator/relight/relight.h"

namespace bakefarm {
namespace {

class RelightCommand {
 public:
  explicit RelightCommand(CLI::App& command) {
    command.footer("What is not given stays as it was baked.");
    command.add_option("folder", from_, "The output of a bake with --outputs prt")->required()->type_name("");
    command.add_option("-o,--output", to_, "The folder to write")->required()->type_name("DIR");
    CLI::Option* sky = AddSkySetting(command, "sky");
    for (const char* key : {"sky_intensity", "sky_rotation", "turbidity"}) {
      AddSkySetting(command, key)->needs(sky);
    }
    AddParsed(command, "--sun", request_.sun, SunRequest::Parse, "ELEVATION,AZIMUTH[,LUX]",
              "A sun in place of the baked one. Azimuth 0 is -Z, and 90 is +X. LUX may be R,G,B. Default: as "
              "strong as the "
              "baked one, or else as on a clear day");
    command
        .add_option_function<std::string>(
            "--sun-mode", [this](const std::string& mode) { request_.direct_sun = mode == "full"; },
            "All of a new sun's light, with very soft shadows, or only what bounces. Default: as it was "
            "baked")
        ->check(CLI::IsMember({"full", "bounce"}).description(""))
        ->type_name("full|bounce");
    const auto add_groups = [this](const std::vector<std::string>& texts) {
      for (const std::string& text : texts) {
        request_.groups.push_back(Blaming("--group", [&] { return GroupRequest::Parse(text); }));
      }
    };
    command
        .add_option_function<std::vector<std::string>>("--group", add_groups,
                                                       "Multiplies a light group. Give it once for each")
        ->type_name("NAME=R,G,B")
        ->expected(1)
        ->allow_extra_args(false)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }

  void Run() const {
    ReuseFreedMemory();
    for (const std::string& note : Relight(from_, to_, request_)) std::cerr << note << "\n";
    std::cerr << fmt::format("Wrote {}\n", Printable(to_.string()));
  }

 private:
  CLI::Option* AddSkySetting(CLI::App& command, std::string_view key) {
    const schema::Field& field = schema::Find(request_.sky, key);
    const auto set = [this, &field](const std::string& text) {
      Blaming(schema::FlagOf(field), [&] { schema::Set(request_.sky, field, text); });
    };
    return command.add_option_function<std::string>(schema::FlagOf(field), set, schema::DocOf(field).help())
        ->type_name(schema::ValueNameOf(field));
  }

  std::filesystem::path from_, to_;
  RelightRequest request_;
};

}  // namespace

void AddRelightCommand(CLI::App& app) {
  AddCommand<RelightCommand>(app, "relight",
                             "Light a bake with another sky, sun or mix of light groups, with no rays");
}

}  // namespace bakefarm
