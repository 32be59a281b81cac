#include "cli/flags.h"

#include "cli/settings_file.h"
#include "common/settings/schema.h"

namespace bakefarm {

void SettingFlags::AddTo(CLI::App& command) {
  command.add_option("--config", file_, "Read settings from a TOML file. Flags given here win")
      ->type_name("FILE");
  for (const schema::Field* field : schema::FieldsOf(given_)) {
    if (field->message_type() != nullptr) continue;
    const v1::Doc& doc = schema::DocOf(*field);
    const std::string flag = schema::FlagOf(*field);
    const auto set = [this, field, flag](const std::vector<std::string>& texts) {
      for (const std::string& text : texts) Blaming(flag, [&] { schema::Set(given_, *field, text); });
    };
    CLI::Option* option = nullptr;
    if (field->cpp_type() == schema::Field::CPPTYPE_BOOL) {
      const std::string opposite = field->default_value_bool() ? ",!--no-" + flag.substr(2) : "";
      option = command.add_flag_function(
          fmt::format("{}{}{}", doc.has_letter() ? fmt::format("-{},", doc.letter()) : "", flag, opposite),
          [set](int64_t count) { set({count > 0 ? "true" : "false"}); }, schema::HelpOf(*field));
    } else {
      option = command.add_option_function<std::vector<std::string>>(flag, set, schema::HelpOf(*field))
                   ->type_name(schema::ValueNameOf(*field))
                   ->expected(1)
                   ->allow_extra_args(false);
    }
    option->group(doc.group())
        ->multi_option_policy(field->is_repeated() ? CLI::MultiOptionPolicy::TakeAll
                                                   : CLI::MultiOptionPolicy::TakeLast);
  }
}

Settings SettingFlags::Resolve() const {
  Settings settings = file_.empty() ? Settings() : ReadSettingsFile(file_);
  for (const schema::Field* field : schema::FieldsOf(given_)) {
    if (!schema::IsGiven(given_, *field)) continue;
    // A flag also wins over a key that cannot be given with it.
    for (const schema::Field* key : schema::FieldsOf(settings)) {
      if (key == field || schema::DocOf(*key).excludes() == field->name() ||
          schema::DocOf(*field).excludes() == key->name()) {
        Settings::GetReflection()->ClearField(&settings, key);
      }
    }
  }
  settings.MergeFrom(given_);
  schema::Validate(settings);
  return settings;
}

CLI::Option* LinkFlags::AddTo(CLI::App& command, const char* token_variable, const std::string& help) {
  variable = token_variable;
  const std::string group = "Farm";
  CLI::Option* address =
      AddParsed(command, "--coordinator", coordinators, Address::ParseList, "HOST:PORT,...", help)
          ->group(group);
  command.add_option("--token-file", token_file, fmt::format("Holds the token. Default: ${}", variable))
      ->type_name("FILE")
      ->group(group);
  CLI::Option* authority =
      command
          .add_option("--tls-ca", tls.authority,
                      "Certificate that vouches for the coordinator. Default: the system's")
          ->type_name("FILE")
          ->envname("BAKEFARM_TLS_CA")
          ->group(group);
  command.add_flag("--no-tls", tls.waived, "Send everything in the clear, even to another machine")
      ->excludes(authority)
      ->group(group);
  return address;
}

std::unique_ptr<Link> LinkFlags::Connect() const {
  return std::make_unique<Link>(coordinators, Token::Load(token_file, variable), tls);
}

}  // namespace bakefarm
