#pragma once

// Tasks that need no computing, for tests that play a scheduler's workers.

#include "coordinator/schedule/scheduler.h"

namespace bakefarm {

inline std::string AnswerFor(uint32_t block) { return "light of block " + std::to_string(block); }
inline uint32_t BlockOf(const Scheduler::Grant& grant) { return grant.request->task.survey().block(); }

inline TaskRequest BlockTask(uint32_t block, uint32_t tile) {
  TaskRequest request{.tile = tile};
  request.task.mutable_survey()->set_block(block);
  request.accepts = [size = AnswerFor(block).size()](const Blob& result) {
    return result.Bytes().size() == size;
  };
  return request;
}

inline pb::Outcome OutcomeOf(const Scheduler::Grant& grant, const std::string& result) {
  pb::Outcome outcome;
  *outcome.mutable_lease() = grant.id;
  outcome.set_result(result);
  outcome.set_result_digest(DigestOf(result));
  return outcome;
}

inline pb::Outcome SuccessOf(const Scheduler::Grant& grant) {
  return OutcomeOf(grant, AnswerFor(BlockOf(grant)));
}

inline pb::Outcome FailureOf(const Scheduler::Grant& grant) {
  pb::Outcome outcome = OutcomeOf(grant, "");
  outcome.set_failure("out of memory");
  return outcome;
}

inline pb::HeartbeatRequest HeartbeatOf(const std::string& worker,
                                        const std::vector<pb::LeaseId>& leases = {}) {
  pb::HeartbeatRequest request;
  request.mutable_worker()->set_id(worker);
  request.set_threads(1);
  request.mutable_leases()->Add(leases.begin(), leases.end());
  return request;
}

inline std::string MessageOf(const std::exception_ptr& error) {
  try {
    if (error) std::rethrow_exception(error);
  } catch (const std::exception& thrown) {
    return thrown.what();
  }
  return "";
}

}  // namespace bakefarm
