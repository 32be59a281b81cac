#include "common/settings/schema.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/errors.h"
#include "common/settings/values.h"

namespace bakefarm::schema {
namespace {

using google::protobuf::Reflection;

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = diagonal + (letter == b[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

// QUALITY_FINAL is typed as final.
std::string ChoiceName(const google::protobuf::EnumValueDescriptor& value) {
  return absl::AsciiStrToLower(value.name().substr(value.name().find('_') + 1));
}

bool IsWhole(const Field& field) {
  return field.cpp_type() != Field::CPPTYPE_DOUBLE && field.cpp_type() != Field::CPPTYPE_FLOAT;
}

void CheckNumber(const Field& field, double value, std::string_view text) {
  const v1::Doc& doc = DocOf(field);
  const double widest = field.cpp_type() == Field::CPPTYPE_UINT32 ? UINT32_MAX : 0x1p62;
  const double high = doc.has_max() ? doc.max() : widest;
  if (!(value >= doc.min() && value <= high) || (IsWhole(field) && value != std::floor(value))) {
    throw InputError("\"{}\" is not a {}number from {} to {}", text, IsWhole(field) ? "whole " : "",
                     doc.min(), high);
  }
  if (doc.has_multiple_of() && std::fmod(value, doc.multiple_of()) != 0) {
    throw InputError("\"{}\" is not a multiple of {}", text, doc.multiple_of());
  }
}

// Calls `use(get, get_item, set, add)` with the accessors of a numeric field's type.
template <typename Use>
void WithAccessors(const Field& field, Use use) {
  switch (field.cpp_type()) {
    case Field::CPPTYPE_INT32:
      return use(&Reflection::GetInt32, &Reflection::GetRepeatedInt32, &Reflection::SetInt32,
                 &Reflection::AddInt32);
    case Field::CPPTYPE_UINT32:
      return use(&Reflection::GetUInt32, &Reflection::GetRepeatedUInt32, &Reflection::SetUInt32,
                 &Reflection::AddUInt32);
    case Field::CPPTYPE_UINT64:
      return use(&Reflection::GetUInt64, &Reflection::GetRepeatedUInt64, &Reflection::SetUInt64,
                 &Reflection::AddUInt64);
    case Field::CPPTYPE_FLOAT:
      return use(&Reflection::GetFloat, &Reflection::GetRepeatedFloat, &Reflection::SetFloat,
                 &Reflection::AddFloat);
    case Field::CPPTYPE_DOUBLE:
      return use(&Reflection::GetDouble, &Reflection::GetRepeatedDouble, &Reflection::SetDouble,
                 &Reflection::AddDouble);
    default:
      return;
  }
}

// Empty unless the field is numeric.
std::vector<double> NumbersOf(const Message& message, const Field& field) {
  const Reflection& reflection = *message.GetReflection();
  std::vector<double> numbers;
  WithAccessors(field, [&](auto get, auto get_item, auto, auto) {
    if (!field.is_repeated()) numbers.push_back((reflection.*get)(message, &field));
    for (int i = 0; field.is_repeated() && i < reflection.FieldSize(message, &field); ++i) {
      numbers.push_back((reflection.*get_item)(message, &field, i));
    }
  });
  return numbers;
}

void SetNumber(Message& message, const Field& field, std::string_view text) {
  double value = NAN;
  if (DocOf(field).kind() == v1::Doc::KIND_SIZE) {
    value = static_cast<double>(ParseSize(text));
  } else if (!absl::SimpleAtod(text, &value)) {
    value = NAN;
  }
  CheckNumber(field, value, text);
  WithAccessors(field, [&](auto get, auto, auto set, auto add) {
    const Reflection& reflection = *message.GetReflection();
    const auto typed = static_cast<decltype((reflection.*get)(message, &field))>(value);
    (reflection.*(field.is_repeated() ? add : set))(&message, &field, typed);
  });
}

void SetChoice(Message& message, const Field& field, std::string_view text) {
  const std::vector<std::string> choices = ChoicesOf(field);
  const auto found = std::ranges::find(choices, absl::AsciiStrToLower(absl::StripAsciiWhitespace(text)));
  if (found == choices.end()) throw InputError("\"{}\" is not one of {}", text, absl::StrJoin(choices, ", "));
  const auto set = field.is_repeated() ? &Reflection::AddEnum : &Reflection::SetEnum;
  (message.GetReflection()->*set)(&message, &field,
                                  field.enum_type()->value(static_cast<int>(found - choices.begin())));
}

void ValidateField(const Message& message, const Field& field) {
  const Reflection& reflection = *message.GetReflection();
  const v1::Doc& doc = DocOf(field);
  if (doc.has_excludes() && IsGiven(message, Find(message, doc.excludes()))) {
    throw InputError("cannot be used with {}", doc.excludes());
  }
  for (const double number : NumbersOf(message, field)) CheckNumber(field, number, fmt::format("{}", number));
  for (int i = 0; field.message_type() != nullptr && i < reflection.FieldSize(message, &field); ++i) {
    Validate(reflection.GetRepeatedMessage(message, &field, i));
  }
}

}  // namespace

std::vector<const Field*> FieldsOf(const Message& message) {
  std::vector<const Field*> fields(message.GetDescriptor()->field_count());
  for (int i = 0; i < std::ssize(fields); ++i) fields[i] = message.GetDescriptor()->field(i);
  return fields;
}

const Field& Find(const Message& message, std::string_view key) {
  const std::string name = absl::StrReplaceAll(key, {{"-", "_"}});
  if (const Field* field = message.GetDescriptor()->FindFieldByName(name)) return *field;
  const auto distance = [&](const Field* field) {
    return EditDistance(absl::AsciiStrToLower(name), field->name());
  };
  const Field* nearest = std::ranges::min(FieldsOf(message), {}, distance);
  const bool near = 2 * distance(nearest) <= std::max(name.size(), nearest->name().size());
  throw InputError("there is no setting \"{}\"{}", key,
                   near ? fmt::format(". Did you mean \"{}\"?", nearest->name()) : "");
}

const v1::Doc& DocOf(const Field& field) { return field.options().GetExtension(v1::doc); }

std::string FlagOf(const Field& field) { return "--" + absl::StrReplaceAll(field.name(), {{"_", "-"}}); }

std::vector<std::string> ChoicesOf(const Field& field) {
  std::vector<std::string> choices;
  for (int i = 0; field.enum_type() != nullptr && i < field.enum_type()->value_count(); ++i) {
    choices.push_back(ChoiceName(*field.enum_type()->value(i)));
  }
  return choices;
}

std::string ValueNameOf(const Field& field) {
  if (field.cpp_type() == Field::CPPTYPE_BOOL) return "true|false";
  return DocOf(field).has_value() ? DocOf(field).value() : absl::StrJoin(ChoicesOf(field), "|");
}

std::string DefaultOf(const Field& field) {
  if (!field.has_default_value()) return "";
  if (field.enum_type() != nullptr) return ChoiceName(*field.default_value_enum());
  google::protobuf::FieldDescriptorProto description;
  field.CopyTo(&description);
  return description.default_value();
}

std::string HelpOf(const Field& field) {
  const v1::Doc& doc = DocOf(field);
  const std::string otherwise = doc.has_otherwise() ? doc.otherwise() : DefaultOf(field);
  return otherwise.empty() || otherwise == "false" ? doc.help()
                                                   : fmt::format("{}. Default: {}", doc.help(), otherwise);
}

bool IsGiven(const Message& message, const Field& field) {
  const Reflection& reflection = *message.GetReflection();
  return field.is_repeated() ? reflection.FieldSize(message, &field) > 0
                             : reflection.HasField(message, &field);
}

bool IsPath(const Field& field, std::string_view text) {
  const v1::Doc::Kind kind = DocOf(field).kind();
  return kind == v1::Doc::KIND_PATH || (kind == v1::Doc::KIND_SKY && !ParseColor(text) && !IsDaylight(text));
}

void Set(Message& message, const Field& field, std::string_view text) {
  const Reflection& reflection = *message.GetReflection();
  if (field.message_type() != nullptr) throw InputError("must be a table, as in [[{}]]", field.name());
  if (field.cpp_type() == Field::CPPTYPE_STRING) {
    if (field.is_repeated()) return reflection.AddString(&message, &field, std::string(text));
    return reflection.SetString(&message, &field, std::string(text));
  }
  if (field.cpp_type() == Field::CPPTYPE_BOOL) return reflection.SetBool(&message, &field, ParseSwitch(text));
  for (const std::string_view item :
       absl::StrSplit(text, absl::MaxSplits(',', field.is_repeated() ? -1 : 0))) {
    (field.enum_type() != nullptr ? SetChoice : SetNumber)(message, field, item);
  }
}

void Validate(const Message& message) {
  if (!message.GetReflection()->GetUnknownFields(message).empty()) {
    throw InputError("the settings hold something that this version of bakefarm does not know");
  }
  for (const Field* field : FieldsOf(message)) {
    if (IsGiven(message, *field)) Blaming(field->name(), [&] { ValidateField(message, *field); });
  }
}

}  // namespace bakefarm::schema
