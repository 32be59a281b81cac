#pragma once

#include <string>

#include "common/settings/schema.h"

namespace bakefarm::schema {

// A settings file that changes nothing: each setting is explained, and stands behind a "#" with no space.
std::string CommentedFile(const Message& blank);

// The Markdown of docs/settings.md.
std::string ReferencePage(const Message& blank);

}  // namespace bakefarm::schema
