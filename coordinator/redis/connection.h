#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/net/address.h"
#include "coordinator/schedule/task_queue.h"

struct redisContext;  // NOLINT(readability-identifier-naming): hiredis names it.

namespace bakefarm::redis {

inline constexpr const char* kPasswordVariable = "BAKEFARM_REDIS_PASSWORD";

struct Url {
  // redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]. Throws InputError, which never quotes it.
  static Url Parse(std::string_view text);

  Address address;
  std::string user, password;
  int database = 0;
};

using Command = std::vector<std::string>;

// Nil is empty.
struct Reply {
  std::string text;
  std::vector<Reply> items;
};

// For one thread. It connects when it has to. Any failure throws QueueError.
class Connection {
 public:
  explicit Connection(Url url) : url_(std::move(url)) {}

  // Goes out with the next Call(), which throws if it fails.
  void Send(const Command& command);
  Reply Call(const Command& command);

 private:
  void Connect();
  [[noreturn]] void Fail(std::string_view cause);

  Url url_;
  std::shared_ptr<redisContext> context_;
  int unanswered_ = 0;
};

}  // namespace bakefarm::redis
