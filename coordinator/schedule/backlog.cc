#include "coordinator/schedule/backlog.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "common/monitor/log.h"

namespace bakefarm {
namespace {

bool AreAdjacent(Lane a, Lane b) { return a.job == b.job && std::abs(int64_t{a.tile} - b.tile) == 1; }

}  // namespace

auto Backlog::LanesOf(JobNumber job) const {
  return std::ranges::subrange(lanes_.lower_bound({job, 0}), lanes_.lower_bound({job + 1, 0}));
}

template <typename Use>
void Backlog::WithQueue(Use use) {
  if (broken_) return;
  try {
    use();
  } catch (const QueueError& error) {
    broken_ = true;
    Log(Level::kWarning, "queue lost", {{"cause", error.what()}});
  }
}

void Backlog::Add(Lane lane, TaskNumber task) {
  Tasks& tasks = lanes_[lane];
  if (tasks.name.empty()) {
    tasks.name = fmt::format("{}:{}", lane.job, lane.tile);
    WithQueue([&] { queue_.Reset(tasks.name); });
  }
  tasks.waiting.push_back(task);
  ++waiting_;
  WithQueue([&] { queue_.Push(tasks.name, task); });
}

std::optional<Lane> Backlog::Choose(JobNumber job, std::span<const Lane> familiar) const {
  for (const Lane lane : familiar) {
    const auto found = lanes_.find(lane);
    if (lane.job == job && found != lanes_.end() && !found->second.waiting.empty()) return lane;
  }
  // Tiles with close numbers lie close together, and read much the same bounce caches. So a worker moves on
  // to the next tile, and a newcomer starts in the middle of the longest run that nobody serves.
  std::vector<Lane> run;
  std::vector<Lane> longest;
  for (const auto& [lane, tasks] : LanesOf(job)) {
    if (!tasks.waiting.empty() && tasks.claimed.empty()) {
      if (!familiar.empty() && AreAdjacent(lane, familiar[0])) return lane;
      run.push_back(lane);
      continue;
    }
    if (run.size() > longest.size()) longest.swap(run);
    run.clear();
  }
  if (run.size() > longest.size()) longest.swap(run);
  if (!longest.empty()) return longest[(longest.size() - 1) / 2];

  std::optional<Lane> neediest;
  double most = 0;
  for (const auto& [lane, tasks] : LanesOf(job)) {
    const double need =
        static_cast<double>(tasks.waiting.size()) / static_cast<double>(tasks.claimed.size() + 1);
    if (need <= most) continue;
    neediest = lane;
    most = need;
  }
  return neediest;
}

std::optional<TaskNumber> Backlog::Claim(JobNumber job, std::span<const Lane> familiar,
                                         const std::string& worker) {
  const std::optional<Lane> lane = Choose(job, familiar);
  if (!lane) return std::nullopt;
  Tasks& tasks = lanes_.at(*lane);
  const TaskNumber task = tasks.waiting.front();
  WithQueue([&] {
    if (queue_.Claim(tasks.name, worker) != task) throw QueueError("a task is missing");
  });
  if (broken_) return std::nullopt;
  tasks.waiting.pop_front();
  tasks.claimed.insert(task);
  --waiting_;
  return task;
}

void Backlog::Renew(Lane lane, TaskNumber task, const std::string& worker) {
  WithQueue([&] { queue_.Renew(lanes_.at(lane).name, task, worker); });
}

void Backlog::Finish(Lane lane, TaskNumber task) {
  Tasks& tasks = lanes_.at(lane);
  tasks.claimed.erase(task);
  WithQueue([&] { queue_.Finish(tasks.name, task); });
}

void Backlog::Drop(JobNumber job) {
  const auto lanes = LanesOf(job);
  for (const auto& [lane, tasks] : lanes) {
    waiting_ -= tasks.waiting.size();
    undeleted_.insert(tasks.name);
  }
  lanes_.erase(lanes.begin(), lanes.end());
}

std::vector<TaskNumber> Backlog::Overdue(Duration idle) {
  if (broken_) Refill();
  std::vector<TaskNumber> overdue;
  WithQueue([&] {
    DeleteDropped();
    // Each lane costs a round trip, and leases wait meanwhile.
    constexpr size_t kLanesPerLook = 16;
    constexpr size_t kMostLooks = 16;
    const size_t stride = std::min(lanes_.size() / kLanesPerLook + 1, kMostLooks);
    size_t turn = ++looks_;
    for (const auto& [lane, tasks] : lanes_) {
      if (turn++ % stride != 0 || tasks.claimed.empty()) continue;
      std::ranges::copy(queue_.Reclaim(tasks.name, idle), std::back_inserter(overdue));
    }
  });
  return overdue;
}

void Backlog::DeleteDropped() {
  for (const std::string& name : undeleted_) queue_.Delete(name);
  undeleted_.clear();
}

// What workers are busy with is claimed again, so that none of it is done twice.
void Backlog::Refill() {
  try {
    DeleteDropped();
    for (const auto& [lane, tasks] : lanes_) {
      queue_.Reset(tasks.name);
      for (const TaskNumber task : tasks.claimed) {
        queue_.Push(tasks.name, task);
        queue_.Claim(tasks.name, "coordinator");
      }
      for (const TaskNumber task : tasks.waiting) queue_.Push(tasks.name, task);
    }
  } catch (const QueueError&) {
    return;
  }
  broken_ = false;
  Log(Level::kInfo, "queue refilled", {{"tasks", std::to_string(waiting_)}});
}

bool Backlog::HasWaiting(JobNumber job) const {
  return std::ranges::any_of(LanesOf(job), [](const auto& lane) { return !lane.second.waiting.empty(); });
}

}  // namespace bakefarm
