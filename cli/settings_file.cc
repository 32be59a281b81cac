#include "cli/settings_file.h"

#include <absl/strings/str_join.h>
#include <toml++/toml.h>

#include "common/errors.h"
#include "common/settings/schema.h"
#include "common/system/files.h"
#include "common/text/uri.h"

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
  if (const auto* whole = value.as_integer()) return fmt::format("{}", whole->get());
  if (const auto* real = value.as_floating_point()) return fmt::format("{}", real->get());
  if (const auto* flag = value.as_boolean()) return fmt::format("{}", flag->get());
  throw InputError("must be a number, a string, true, false or a list");
}

void SetValue(schema::Message& message, const schema::Field& field, const toml::node& value,
              const fs::path& folder) {
  if (field.is_repeated() && value.is_array()) {
    for (const toml::node& item : *value.as_array()) SetValue(message, field, item, folder);
    return;
  }
  const std::string text = field.message_type() == nullptr ? FlagText(value) : "";
  const bool is_path = value.is_string() && schema::IsPath(field, text);
  schema::Set(message, field, is_path ? (folder / WithForwardSlashes(text)).string() : text);
}

void ReadTable(const toml::table& table, const fs::path& file, schema::Message& message) {
  for (const auto& [key, value] : table) {
    const std::string place = fmt::format("{}:{}", file.string(), key.source().begin.line);
    const schema::Field& field =
        Blaming(place, [&]() -> const schema::Field& { return schema::Find(message, key.str()); });
    if (field.message_type() != nullptr && value.is_array_of_tables()) {
      for (const toml::node& item : *value.as_array()) {
        ReadTable(*item.as_table(), file, *message.GetReflection()->AddMessage(&message, &field));
      }
    } else {
      Blaming(fmt::format("{}: {}", place, key.str()),
              [&] { SetValue(message, field, value, file.parent_path()); });
    }
  }
}

}  // namespace

Settings ReadSettingsFile(const fs::path& file) {
  Settings settings;
  try {
    ReadTable(toml::parse(ReadUsersFile(file)), file, settings);
  } catch (const toml::parse_error& error) {
    throw InputError("{}:{}: {}", file.string(), error.source().begin.line, error.description());
  }
  return settings;
}

}  // namespace bakefarm
