#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>

#include "common/errors.h"
#include "common/net/link.h"
#include "common/settings/settings.h"

namespace bakefarm {

inline constexpr const char* kCoordinatorVariable = "BAKEFARM_COORDINATOR";

// A Command adds its flags when it is made, and has a Run().
template <typename Command>
void AddCommand(CLI::App& app, const std::string& name, const std::string& help) {
  CLI::App& subcommand = *app.add_subcommand(name, help);
  subcommand.callback([command = std::make_shared<Command>(subcommand)] { command->Run(); });
}

// A flag whose text `parse` turns into a value, or refuses with InputError.
template <typename Value, typename Parse>
CLI::Option* AddParsed(CLI::App& command, const std::string& flag, Value& value, Parse parse,
                       const std::string& value_name, const std::string& help) {
  const auto set = [&value, parse, flag](const std::string& text) {
    value = Blaming(flag, [&] { return parse(text); });
  };
  return command.add_option_function<std::string>(flag, set, help)->type_name(value_name);
}

// A flag for each setting, and --config.
class SettingFlags {
 public:
  void AddTo(CLI::App& command);
  // The flags, over the settings file.
  Settings Resolve() const;

 private:
  Settings given_;
  std::filesystem::path file_;
};

// How to reach a farm.
struct LinkFlags {
  // The token comes from `token_variable` unless a file is named. Returns --coordinator.
  CLI::Option* AddTo(CLI::App& command, const char* token_variable, const std::string& help);
  std::unique_ptr<Link> Connect() const;

  std::vector<Address> coordinators{{"127.0.0.1", 7700}};
  std::filesystem::path token_file;
  const char* variable = nullptr;
  TlsOptions tls;
};

}  // namespace bakefarm
