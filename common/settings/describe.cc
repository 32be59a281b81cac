#include "common/settings/describe.h"

#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>

namespace bakefarm::schema {
namespace {

constexpr size_t kCommentWidth = 100;

constexpr std::string_view kFileIntroduction =
    R"(# Settings for: bakefarm bake SCENE -o OUT --config THIS_FILE
# Remove the "#" before a setting to use it. Paths are relative to this file, and flags win over it.
)";

constexpr std::string_view kPageIntroduction = R"(# Settings

<!-- Made from proto/settings.proto by: build/bin/bakefarm settings > docs/settings.md -->

A setting has one name everywhere: `texel_size` in a settings file and in the job API is `--texel-size` on the command
line. `bakefarm init` writes a commented settings file, and `--config FILE` reads it.

```toml
sky = [0.3, 0.42, 0.65]
texel_size = 0.1
bounce_cache = false
```

Paths in a file are relative to the file. Flags win over it. A switch that is on by default is turned off as in
`--no-denoise`. An unknown key is an error that suggests the nearest one.
)";

// Some settings under one heading: a group of the root's, or the keys of a [[table]].
struct Section {
  std::string title;
  const Field* table = nullptr;
  std::vector<const Field*> fields;
};

// Tables come last, as in TOML every key after one belongs to it.
void AddTables(const Message& message, const std::string& prefix, std::vector<Section>& sections) {
  for (const Field* field : FieldsOf(message)) {
    if (field->message_type() == nullptr) continue;
    const Message& item = *message.GetReflection()->GetMessageFactory()->GetPrototype(field->message_type());
    const std::string name = prefix + std::string(field->name());
    sections.push_back({fmt::format("[[{}]]", name), field, FieldsOf(item)});
    std::erase_if(sections.back().fields, [](const Field* key) { return key->message_type() != nullptr; });
    AddTables(item, name + ".", sections);
  }
}

std::vector<Section> SectionsOf(const Message& message) {
  std::vector<Section> sections;
  for (const Field* field : FieldsOf(message)) {
    if (field->message_type() != nullptr) continue;
    const std::string& group = DocOf(*field).group();
    const auto found = std::ranges::find(sections, group, &Section::title);
    (found == sections.end() ? sections.emplace_back(Section{group}) : *found).fields.push_back(field);
  }
  AddTables(message, "", sections);
  return sections;
}

std::string ExampleOf(const Field& field) {
  const v1::Doc& doc = DocOf(field);
  if (doc.has_example()) return doc.example();
  if (field.is_repeated()) return "[]";
  std::string given = DefaultOf(field);
  if (field.enum_type() != nullptr) return fmt::format("\"{}\"", given.empty() ? ChoicesOf(field)[0] : given);
  if (field.cpp_type() == Field::CPPTYPE_STRING) return fmt::format("\"{}\"", given);
  if (!given.empty()) return given;
  return field.cpp_type() == Field::CPPTYPE_BOOL ? "true" : fmt::format("{}", doc.min());
}

// Empty if the name of the value says it all.
std::string RangeOf(const Field& field) {
  const v1::Doc& doc = DocOf(field);
  std::string text;
  if (doc.has_max() && !absl::StrContains(doc.value(), "..")) {
    text = fmt::format(" From {:g} to {:g}{}.", doc.min(), doc.max(),
                       doc.has_multiple_of() ? fmt::format(", in steps of {}", doc.multiple_of()) : "");
  }
  return doc.has_excludes() ? fmt::format("{} Not with {}.", text, doc.excludes()) : text;
}

std::string Comment(std::string_view text) {
  std::string lines = "#";
  size_t line_start = 0;
  for (const std::string_view word : absl::StrSplit(text, ' ')) {
    if (lines.size() - line_start + word.size() >= kCommentWidth) {
      line_start = lines.size() + 1;
      lines += "\n#";
    }
    lines.append(" ").append(word);
  }
  return lines + "\n";
}

std::string Cell(std::string_view text) { return absl::StrReplaceAll(text, {{"|", "\\|"}, {"*", "\\*"}}); }

}  // namespace

std::string CommentedFile(const Message& blank) {
  std::string text(kFileIntroduction);
  for (const auto& [title, table, fields] : SectionsOf(blank)) {
    text += table == nullptr ? fmt::format("\n# ---- {} ----\n", title)
                             : fmt::format("\n# ---- Any number of {} tables ----\n\n{}#{}\n", table->name(),
                                           Comment(HelpOf(*table) + "."), title);
    for (const Field* field : fields) {
      const std::string choices = absl::StrJoin(ChoicesOf(*field), ", ");
      text += fmt::format("\n{}#{} = {}\n",
                          Comment(HelpOf(*field) + "." + RangeOf(*field) +
                                  (choices.empty() ? "" : " Choose from: " + choices + ".")),
                          field->name(), ExampleOf(*field));
    }
  }
  return text;
}

std::string ReferencePage(const Message& blank) {
  std::string text(kPageIntroduction);
  for (const auto& [title, table, fields] : SectionsOf(blank)) {
    text += table == nullptr
                ? fmt::format("\n## {}\n", title)
                : fmt::format(
                      "\n## `{}`\n\n{}. There may be any number of these tables, and they have no flags.\n",
                      title, Cell(HelpOf(*table)));
    text += "\n| key | value | default | meaning |\n|---|---|---|---|\n";
    for (const Field* field : fields) {
      const v1::Doc& doc = DocOf(*field);
      const std::string given = DefaultOf(*field).empty() ? "" : fmt::format("`{}`", DefaultOf(*field));
      const std::string value = ValueNameOf(*field).empty() ? ExampleOf(*field) : ValueNameOf(*field);
      text += fmt::format("| `{}` | {}`{}` | {} | {}.{}{} |\n", field->name(),
                          field->is_repeated() ? "list of " : "", absl::StrReplaceAll(value, {{"|", "\\|"}}),
                          doc.has_otherwise() ? Cell(doc.otherwise()) : given, Cell(doc.help()),
                          RangeOf(*field), doc.client_only() ? " Not sent to a farm." : "");
    }
  }
  return text;
}

}  // namespace bakefarm::schema
