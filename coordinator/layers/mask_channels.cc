#include "coordinator/layers/mask_channels.h"

#include <algorithm>
#include <bit>
#include <set>

#include "common/errors.h"
#include "common/math/box.h"

namespace bakefarm {
namespace {

// A ball round all that a lamp lights.
struct LampReach {
  DVec3 center;
  double radius = 0;

  explicit LampReach(const Lamp& lamp)
      : center(lamp.position),
        radius(lamp.kind == LampKind::kSun ? std::numeric_limits<double>::infinity()
                                           : lamp.range_m + (lamp.IsPanel() ? Length(lamp.half_size_m) : 0)) {
    if (lamp.kind != LampKind::kSpot || lamp.cos_outer <= 0 || std::isinf(radius)) return;
    const double cosine = lamp.cos_outer;
    const bool narrow = 2 * Square(cosine) > 1;
    center += lamp.direction.As<double>() * (radius * (narrow ? 0.5 / cosine : cosine));
    radius *= narrow ? 0.5 / cosine : std::sqrt(1 - Square(cosine));
  }
};

// Colours the graph of lamps that meet. It always takes next the lamp that has the fewest channels left
// (Brélaz, 1979), and goes back when one has none.
class ChannelSearch {
 public:
  ChannelSearch(const std::vector<uint32_t>& masked, const std::vector<std::string>& names,
                std::vector<Lamp>& lamps)
      : masked_(masked), names_(names), lamps_(lamps), neighbours_(masked.size()) {}

  void Run() {
    FindNeighbours();
    const std::vector<uint32_t> easy = SetAsideEasy();
    Search();
    for (size_t i = easy.size(); i-- > 0;) Channel(easy[i]) = std::countr_one(Taken(easy[i]));
  }

 private:
  using Rank = std::tuple<int, int64_t, uint32_t>;  // The least goes next.

  uint32_t& Channel(uint32_t i) const { return lamps_[masked_[i]].mask_channel; }

  // A bit for each channel that some neighbour has.
  uint32_t Taken(uint32_t i) const {
    uint32_t taken = 0;
    for (const uint32_t other : neighbours_[i]) taken |= Channel(other) == kNone ? 0 : 1U << Channel(other);
    return taken;
  }

  [[noreturn]] void Refuse(uint32_t i, std::vector<uint32_t> others) const {
    constexpr size_t kMostNamed = 8;
    std::ranges::sort(others);
    std::string list;
    for (const uint32_t other : std::span(others).first(std::min(others.size(), kMostNamed))) {
      list += fmt::format("{}\"{}\"", list.empty() ? "" : ", ", names_[masked_[other]]);
    }
    throw InputError(
        "the shadow mask's four channels are too few where the mixed light \"{}\" meets {}{}. Give them "
        "shorter "
        "ranges, or bake some in full. A light with no range meets all others",
        names_[masked_[i]], list, others.size() > kMostNamed ? " and more" : "");
  }

  // By a sweep along the longest axis. Five lamps that light one point end it early, so few pairs ever meet.
  void FindNeighbours() {
    std::vector<LampReach> reaches;
    std::vector<uint32_t> order;
    DBox bounds;
    for (const uint32_t lamp : masked_) {
      order.push_back(reaches.size());
      bounds.Add(reaches.emplace_back(lamps_[lamp]).center);
    }
    const int axis = LargestAxis(bounds.Size());
    const auto start = [&](uint32_t i) { return reaches[i].center[axis] - reaches[i].radius; };
    std::ranges::stable_sort(order, {}, start);
    std::vector<std::vector<uint32_t>> at_center(order.size());
    for (auto a = order.begin(); a != order.end(); ++a) {
      for (auto b = a + 1; b != order.end() && start(*b) < reaches[*a].center[axis] + reaches[*a].radius;
           ++b) {
        const double distance = Length(reaches[*a].center - reaches[*b].center);
        if (distance >= reaches[*a].radius + reaches[*b].radius) continue;
        for (const auto& [own, other] : {std::pair(*a, *b), std::pair(*b, *a)}) {
          neighbours_[own].push_back(other);
          if (distance < reaches[other].radius) at_center[own].push_back(other);
          if (at_center[own].size() == kMaskChannels) Refuse(own, at_center[own]);
        }
      }
    }
  }

  // A lamp with fewer than four neighbours can take its channel after all of them. The rest wait for the
  // search.
  std::vector<uint32_t> SetAsideEasy() {
    std::vector<uint32_t> easy;
    std::vector<size_t> degrees;
    for (uint32_t i = neighbours_.size(); i-- > 0;) {
      if (neighbours_[i].size() < kMaskChannels) easy.push_back(i);
    }
    std::ranges::transform(neighbours_, std::back_inserter(degrees), std::ranges::size);
    for (size_t next = 0; next < easy.size(); ++next) {
      for (const uint32_t other : neighbours_[easy[next]]) {
        if (degrees[other]-- == kMaskChannels) easy.push_back(other);
      }
    }
    for (uint32_t i = 0; i < degrees.size(); ++i) {
      if (degrees[i] >= kMaskChannels) waiting_.insert(RankOf(i));
    }
    return easy;
  }

  Rank RankOf(uint32_t i) const { return {-std::popcount(Taken(i)), -std::ssize(neighbours_[i]), i}; }

  void SetChannel(uint32_t i, uint32_t channel) {
    std::vector<uint32_t> moved;
    for (const uint32_t other : neighbours_[i]) {
      if (waiting_.erase(RankOf(other)) > 0) moved.push_back(other);
    }
    Channel(i) = channel;
    for (const uint32_t other : moved) waiting_.insert(RankOf(other));
  }

  void Search() {
    constexpr int kMostStepsBack = 100'000;
    std::vector<uint32_t> chosen;
    uint32_t first_stuck = kNone;
    for (int steps_back = 0; !waiting_.empty();) {
      chosen.push_back(std::get<2>(waiting_.extract(waiting_.begin()).value()));
      while (!TryNextChannel(chosen.back())) {
        if (first_stuck == kNone) first_stuck = chosen.back();
        waiting_.insert(RankOf(chosen.back()));
        chosen.pop_back();
        if (chosen.empty() || ++steps_back > kMostStepsBack) Refuse(first_stuck, neighbours_[first_stuck]);
      }
    }
  }

  // Leaves it with none if it has tried them all.
  bool TryNextChannel(uint32_t i) {
    const uint32_t tried = Channel(i) == kNone ? 0 : (2U << Channel(i)) - 1;
    const auto next = static_cast<uint32_t>(std::countr_one(Taken(i) | tried));
    SetChannel(i, next < kMaskChannels ? next : kNone);
    return next < kMaskChannels;
  }

  const std::vector<uint32_t>& masked_;
  const std::vector<std::string>& names_;
  std::vector<Lamp>& lamps_;
  std::vector<std::vector<uint32_t>> neighbours_;
  std::set<Rank> waiting_;
};

}  // namespace

void AssignMaskChannels(const std::vector<uint32_t>& masked, const std::vector<std::string>& names,
                        std::vector<Lamp>& lamps) {
  ChannelSearch(masked, names, lamps).Run();
}

}  // namespace bakefarm
