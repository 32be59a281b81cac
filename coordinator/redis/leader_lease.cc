#include "coordinator/redis/leader_lease.h"

namespace bakefarm::redis {

bool LeaderLease::Hold() {
  constexpr const char* kScript =
      "local holder = redis.call('GET', KEYS[1]) or ARGV[1] "
      "if holder == ARGV[1] then redis.call('SET', KEYS[1], holder, 'PX', ARGV[2]) end "
      "return holder";
  const Reply holder = connection_.Call(
      {"EVAL", kScript, "1", keys_.Key("leader"), keys_.coordinator, std::to_string(Milliseconds(length_))});
  return holder.text == keys_.coordinator;
}

void LeaderLease::DeleteOldTasks() {
  std::string cursor = "0";
  do {
    const Reply page = connection_.Call({"SCAN", cursor, "MATCH", keys_.Key("tasks:*"), "COUNT", "1000"});
    for (const Reply& key : page.items.at(1).items) connection_.Call(keys_.Fenced({"DEL", key.text}));
    cursor = page.items.at(0).text;
  } while (cursor != "0");
}

}  // namespace bakefarm::redis
