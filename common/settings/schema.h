#pragma once

// Reads, checks and describes any message of proto/settings.proto by the Doc of its fields.
// Whatever throws here throws InputError.

#include <string>
#include <string_view>
#include <vector>

#include "common/settings/settings.h"

namespace bakefarm::schema {

using Field = google::protobuf::FieldDescriptor;
using Message = google::protobuf::Message;

std::vector<const Field*> FieldsOf(const Message& message);
// Dashes may stand for underscores. The complaint suggests the nearest key.
const Field& Find(const Message& message, std::string_view key);

const v1::Doc& DocOf(const Field& field);
std::string FlagOf(const Field& field);
std::vector<std::string> ChoicesOf(const Field& field);
// What stands for the value in help, as in METRES or preview|default|final.
std::string ValueNameOf(const Field& field);
// As it would be typed. Empty if there is none.
std::string DefaultOf(const Field& field);
// Ends with what happens by default.
std::string HelpOf(const Field& field);

bool IsGiven(const Message& message, const Field& field);
// Whether this value of the field is the name of a file or folder.
bool IsPath(const Field& field, std::string_view text);

// Takes a value as it is typed after a flag. A list is added to. The complaint does not name the field.
void Set(Message& message, const Field& field, std::string_view text);
// Checks values that did not come through Set(), and settings that exclude one another.
void Validate(const Message& message);

}  // namespace bakefarm::schema
