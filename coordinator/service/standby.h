#pragma once

#include <grpcpp/support/status.h>

namespace bakefarm {

inline grpc::Status StandingBy() { return {grpc::UNAVAILABLE, "this coordinator is not the leader"}; }

}  // namespace bakefarm
