#include "coordinator/redis/connection.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <hiredis/hiredis.h>

#include "common/errors.h"
#include "common/system/process.h"
#include "common/text/uri.h"

namespace bakefarm::redis {
namespace {

constexpr timeval kTimeout{.tv_sec = 1};

Reply Copy(const redisReply& reply) {
  Reply copy{reply.str == nullptr ? "" : std::string(reply.str, reply.len)};
  for (size_t i = 0; i < reply.elements; ++i) copy.items.push_back(Copy(*reply.element[i]));
  return copy;
}

}  // namespace

Url Url::Parse(std::string_view text) {
  const auto refuse = [] {
    throw InputError("must have the form redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]");
  };
  if (!absl::ConsumePrefix(&text, "redis://")) refuse();
  Url url{.password = EnvironmentValue(kPasswordVariable).value_or("")};
  if (const size_t at = text.rfind('@'); at != std::string_view::npos) {
    const std::pair<std::string_view, std::string_view> login =
        absl::StrSplit(text.substr(0, at), absl::MaxSplits(':', 1));
    url.user = Unescape(login.first);
    if (!login.second.empty()) url.password = Unescape(login.second);
    text.remove_prefix(at + 1);
  }
  const auto [place, database] =
      std::pair<std::string, std::string>(absl::StrSplit(text, absl::MaxSplits('/', 1)));
  if (!database.empty() && !absl::SimpleAtoi(database, &url.database)) refuse();
  try {
    url.address = Address::Parse(
        place.ends_with(']') || place.find(':') == std::string::npos ? place + ":6379" : place);
  } catch (const InputError&) {
    refuse();
  }
  return url;
}

void Connection::Fail(std::string_view cause) {
  const std::string message = fmt::format("Redis at {}: {}", url_.address.Text(), cause);
  context_ = nullptr;
  unanswered_ = 0;
  throw QueueError(message);
}

void Connection::Connect() {
  redisOptions options{.connect_timeout = &kTimeout, .command_timeout = &kTimeout};
  options.type = REDIS_CONN_TCP;
  options.endpoint.tcp.ip = url_.address.host.c_str();
  options.endpoint.tcp.port = url_.address.port;
  context_.reset(redisConnectWithOptions(&options), redisFree);
  if (context_->err != 0) Fail(context_->errstr);
  if (!url_.password.empty()) Call({"AUTH", url_.user.empty() ? "default" : url_.user, url_.password});
  if (url_.database != 0) Call({"SELECT", std::to_string(url_.database)});
}

void Connection::Send(const Command& command) {
  if (!context_) Connect();
  std::vector<const char*> words;
  std::vector<size_t> sizes;
  for (const std::string& word : command) {
    words.push_back(word.data());
    sizes.push_back(word.size());
  }
  redisAppendCommandArgv(context_.get(), static_cast<int>(words.size()), words.data(), sizes.data());
  ++unanswered_;
}

Reply Connection::Call(const Command& command) {
  Send(command);
  for (;;) {
    void* raw = nullptr;
    if (redisGetReply(context_.get(), &raw) != REDIS_OK) Fail(context_->errstr);
    const std::unique_ptr<redisReply, void (*)(void*)> reply(static_cast<redisReply*>(raw), freeReplyObject);
    if (reply->type == REDIS_REPLY_ERROR) Fail(reply->str);
    if (--unanswered_ == 0) return Copy(*reply);
  }
}

}  // namespace bakefarm::redis
