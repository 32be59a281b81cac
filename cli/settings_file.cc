#include "cli/settings_file.h"

#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <toml++/toml.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "common/errors.h"

namespace bakefarm {
namespace {

namespace fs = std::filesystem;

// As it would be typed after a flag.
std::string FlagText(const toml::node& value) {
  if (const auto* list = value.as_array()) {
    return absl::StrJoin(*list, ",",
                         [](std::string* out, const toml::node& item) { *out += FlagText(item); });
  }
  if (const auto* text = value.as_string()) return text->get();
  if (const auto* whole = value.as_integer()) return std::format("{}", whole->get());
  if (const auto* real = value.as_floating_point()) return std::format("{}", real->get());
  if (const auto* flag = value.as_boolean()) return std::format("{}", flag->get());
  throw CLI::ValidationError("a setting must be a number, a string, true, false or a list");
}

void Apply(const std::string& key, const toml::node& value, const fs::path& folder, CLI::App& command) {
  CLI::Option* option = command.get_option_no_throw("--" + absl::StrReplaceAll(key, {{"_", "-"}}));
  // The flags with no group of their own say what to bake, not how.
  if (option == nullptr || option->get_group() == command.get_help_ptr()->get_group() ||
      key.starts_with("no_") || key.starts_with("no-")) {
    throw CLI::ValidationError(std::format("there is no setting \"{}\"", key));
  }
  const auto given = [](const CLI::Option* flag) { return flag->count() > 0; };
  if (given(option)) return;
  for (const CLI::Option* rival : option->get_excludes()) {
    if (given(rival)) {
      throw CLI::ValidationError(std::format("{} cannot be used with {}", key, rival->get_name()));
    }
  }
  const std::string text = FlagText(value);
  const bool is_path = option->get_type_name().ends_with("FILE") && fs::path(text).has_extension() &&
                       !absl::StrContains(text, ',');
  option->add_result(is_path ? (folder / text).string() : text)->run_callback();
}

}  // namespace

void ApplySettingsFile(const fs::path& file, CLI::App& command) {
  toml::table table;
  try {
    table = toml::parse_file(file.string());
  } catch (const toml::parse_error& error) {
    throw InputError("{}:{}: {}", file.string(), error.source().begin.line, error.description());
  }
  for (const auto& [key, value] : table) {
    try {
      Apply(std::string(key.str()), value, file.parent_path(), command);
    } catch (const CLI::ParseError& error) {
      throw InputError("{}:{}: {}", file.string(), key.source().begin.line, error.what());
    }
  }
}

}  // namespace bakefarm
