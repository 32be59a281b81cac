#pragma once

#include "common/net/link.h"

namespace bakefarm {

// Calls a method of the job API that does not stream, with request and reply in protobuf's JSON form.
// Throws Refusal if the call fails.
std::string CallWithJson(const Channel& api, const std::string& method_name, const std::string& request_json);

}  // namespace bakefarm
