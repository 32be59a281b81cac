#include "coordinator/schedule/roster.h"

#include <absl/strings/match.h>

#include <cmath>

#include "common/monitor/log.h"

namespace bakefarm {
namespace {

constexpr size_t kFamiliarLanes = 4;
constexpr double kRateWindowSeconds = 4;
// Each success takes a little off the strikes, so a worker that fails under 5% of its tasks stays in.
constexpr double kStrikesToQuarantine = 2.5;
constexpr double kStrikesKeptAfterSuccess = 0.95;
constexpr auto kQuarantine = std::chrono::minutes(10);
constexpr auto kRememberedFor = std::chrono::minutes(10);

}  // namespace

void WorkerRecord::NoteLease(uint32_t thread, TaskNumber task, Lane lane) {
  task_of_thread[thread] = task;
  std::erase(familiar, lane);
  familiar.insert(familiar.begin(), lane);
  if (familiar.size() > kFamiliarLanes) familiar.pop_back();
}

void WorkerRecord::NoteSuccess(uint64_t rays, Time now) {
  facts.set_tasks_done(facts.tasks_done() + 1);
  succeeded_last = true;
  strikes_ *= kStrikesKeptAfterSuccess;
  recent_rays_ = RaysPerSecond(now) * kRateWindowSeconds + static_cast<double>(rays);
  rays_counted_ = now;
}

void WorkerRecord::NoteFault(const std::string& cause) {
  facts.set_faults(facts.faults() + 1);
  facts.set_last_fault(cause);
  Log(Level::kWarning, "worker fault", {{"worker", facts.id()}, {"cause", cause}});
}

void WorkerRecord::NoteStrike(Time now) {
  if (now < quarantined_until_ || ++strikes_ < kStrikesToQuarantine) return;
  strikes_ = 0;
  quarantined_until_ = now + kQuarantine;
  Log(Level::kWarning, "worker quarantined", {{"worker", facts.id()}, {"cause", facts.last_fault()}});
}

void WorkerRecord::SetDrained(bool drain) {
  drained = drain;
  if (!drain) quarantined_until_ = {};
}

double WorkerRecord::RaysPerSecond(Time now) const {
  return recent_rays_ * std::exp(-Seconds(now - rays_counted_) / kRateWindowSeconds) / kRateWindowSeconds;
}

v1::Worker::State WorkerRecord::State(Time now, Duration silence) const {
  if (now - last_heard >= silence) return v1::Worker::SILENT;
  if (drained) return task_of_thread.empty() ? v1::Worker::DRAINED : v1::Worker::DRAINING;
  return now < quarantined_until_ ? v1::Worker::QUARANTINED : v1::Worker::ACTIVE;
}

v1::Worker WorkerRecord::Describe(Time now, Duration silence) const {
  v1::Worker worker = facts;
  worker.set_tasks_running(task_of_thread.size());
  worker.set_rays_per_second(std::round(RaysPerSecond(now)));
  worker.set_state(State(now, silence));
  return worker;
}

WorkerRecord& Roster::Meet(const std::string& id, Time now) {
  const auto [found, added] = workers_.try_emplace(id);
  if (added) {
    found->second.facts.set_id(id);
    Log(Level::kInfo, "worker joined", {{"worker", id}});
  }
  found->second.last_heard = now;
  return found->second;
}

WorkerRecord* Roster::Find(const std::string& id) {
  const auto found = workers_.find(id);
  return found == workers_.end() ? nullptr : &found->second;
}

void Roster::ForgetTheLongSilent(Time now) {
  std::erase_if(workers_,
                [&](const auto& entry) { return now - entry.second.last_heard > silence_ + kRememberedFor; });
}

v1::ListWorkersResponse Roster::List(const v1::ListWorkersRequest& request, Time now) const {
  v1::ListWorkersResponse list;
  for (const auto& [id, worker] : workers_) {
    if (!absl::StrContainsIgnoreCase(id, request.id_contains())) continue;
    list.set_total(list.total() + 1);
    if (id <= request.page_token()) continue;
    if (list.workers_size() < PageSize(request.page_size())) {
      *list.add_workers() = worker.Describe(now, silence_);
    } else {
      list.set_next_page_token(list.workers().rbegin()->id());
    }
  }
  return list;
}

v1::ListWorkersResponse Roster::Drain(const v1::DrainWorkerRequest& request, Time now) {
  v1::ListWorkersResponse changed;
  for (auto& [id, worker] : workers_) {
    if (request.id().empty() || (id != request.id() && worker.facts.host() != request.id())) continue;
    worker.SetDrained(!request.undo());
    *changed.add_workers() = worker.Describe(now, silence_);
  }
  changed.set_total(changed.workers_size());
  return changed;
}

}  // namespace bakefarm
