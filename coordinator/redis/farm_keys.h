#pragma once

#include "coordinator/redis/connection.h"

namespace bakefarm::redis {

// A farm's place in Redis, as one coordinator sees it. The keys are:
//
//   bakefarm:FARM:leader             the name of the coordinator that holds the leader lease
//   bakefarm:FARM:tasks:JOB:TILE     a stream of tasks, with the consumer group "workers"
//   bakefarm:FARM:jobs               a hash from id to bakefarm.v1.Job, with its live progress
struct FarmKeys {
  Url url;
  std::string farm;
  std::string coordinator;

  std::string Key(const std::string& name) const { return "bakefarm:" + farm + ":" + name; }

  // Redis runs the command only if this coordinator holds the lease at that moment.
  Command Fenced(const Command& command) const {
    constexpr const char* kScript =
        "if redis.call('GET', KEYS[1]) ~= ARGV[1] then "
        "return redis.error_reply('FENCED this coordinator does not hold the leader lease') end "
        "return redis.call(unpack(ARGV, 2))";
    Command fenced = {"EVAL", kScript, "1", Key("leader"), coordinator};
    fenced.insert(fenced.end(), command.begin(), command.end());
    return fenced;
  }
};

}  // namespace bakefarm::redis
