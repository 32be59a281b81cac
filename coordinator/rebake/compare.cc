#include "coordinator/rebake/compare.h"

#include <absl/container/flat_hash_map.h>

namespace bakefarm {
namespace {

// Pairs the items of two lists that have equal keys, each at most once. An empty key matches nothing.
template <typename EarlierKey, typename Key, typename Pair>
void PairUp(size_t earlier_count, EarlierKey earlier_key, size_t count, Key key, Pair pair) {
  absl::flat_hash_map<std::string, std::vector<uint32_t>> waiting;
  for (auto earlier = static_cast<uint32_t>(earlier_count); earlier-- > 0;) {
    if (const std::string name = earlier_key(earlier); !name.empty()) waiting[name].push_back(earlier);
  }
  for (uint32_t i = 0; i < count; ++i) {
    const auto found = waiting.find(key(i));
    if (found == waiting.end() || found->second.empty()) continue;
    pair(found->second.back(), i);
    found->second.pop_back();
  }
}

// Whether the two differ only by a turn or a mirror, to within rounding.
bool HaveOneScale(const InstancePrint& a, const InstancePrint& b) {
  constexpr double kTolerance = 1e-3;
  const Corners<DVec3> one = {a.to_world.x, a.to_world.y, a.to_world.z};
  const Corners<DVec3> other = {b.to_world.x, b.to_world.y, b.to_world.z};
  for (int i = 0; i < 3; ++i) {
    for (const int j : {i, NextCorner(i)}) {
      if (std::abs(Dot(one[i], one[j]) - Dot(other[i], other[j])) >
          kTolerance * Length(one[i]) * Length(one[j])) {
        return false;
      }
    }
  }
  return a.traits.texel_scale == b.traits.texel_scale;
}

// A new copy of something takes the layout of an old one, if one of the first few has its scale.
void BorrowLayouts(const Fingerprint& earlier, const Fingerprint& now,
                   std::vector<Comparison::Match>& matches) {
  constexpr size_t kMostTried = 64;
  if (std::ranges::all_of(matches, &Comparison::Match::has_place)) return;
  absl::flat_hash_map<Digest, std::vector<uint32_t>> by_shape;
  for (uint32_t before = 0; before < earlier.instances.size(); ++before) {
    std::vector<uint32_t>& alike = by_shape[earlier.instances[before].shape];
    if (alike.size() < kMostTried) alike.push_back(before);
  }
  for (size_t i = 0; i < matches.size(); ++i) {
    for (const uint32_t before : by_shape[now.instances[i].shape]) {
      if (matches[i].earlier == kNone && HaveOneScale(earlier.instances[before], now.instances[i])) {
        matches[i].earlier = before;
      }
    }
  }
}

void CompareLamps(const std::vector<LampPrint>& earlier, const std::vector<LampPrint>& now, Edits& edits) {
  std::vector<bool> was_kept(earlier.size());
  std::vector<bool> is_kept(now.size());
  PairUp(
      earlier.size(), [&](uint32_t i) { return earlier[i].id; }, now.size(),
      [&](uint32_t i) { return now[i].id; },
      [&](uint32_t before, uint32_t i) { was_kept[before] = is_kept[i] = true; });
  for (size_t i = 0; i < earlier.size(); ++i) {
    if (!was_kept[i]) edits.lamps.push_back(earlier[i].lamp);
  }
  for (size_t i = 0; i < now.size(); ++i) {
    if (!is_kept[i]) edits.lamps.push_back(now[i].lamp);
  }
}

}  // namespace

Comparison Compare(const Fingerprint& earlier, const Fingerprint& now) {
  Comparison result{.matches = std::vector<Comparison::Match>(now.instances.size())};
  std::vector<Comparison::Match>& matches = result.matches;
  std::vector<bool> stayed(earlier.instances.size());
  PairUp(
      stayed.size(), [&](uint32_t i) { return earlier.instances[i].Whole(); }, matches.size(),
      [&](uint32_t i) { return now.instances[i].Whole(); },
      [&](uint32_t before, uint32_t i) {
        matches[i] = {before, true, true};
        stayed[before] = true;
      });
  const auto name = [](const InstancePrint& print) { return print.shape + print.id; };
  PairUp(
      stayed.size(), [&](uint32_t i) { return stayed[i] ? "" : name(earlier.instances[i]); }, matches.size(),
      [&](uint32_t i) { return matches[i].untouched ? "" : name(now.instances[i]); },
      [&](uint32_t before, uint32_t i) {
        if (HaveOneScale(earlier.instances[before], now.instances[i])) matches[i] = {before, true};
      });
  BorrowLayouts(earlier, now, matches);

  for (size_t i = 0; i < stayed.size(); ++i) {
    if (!stayed[i]) result.edits.boxes.push_back({earlier.instances[i].bounds, earlier.instances[i].glow});
  }
  for (size_t i = 0; i < matches.size(); ++i) {
    if (!matches[i].untouched) result.edits.boxes.push_back({now.instances[i].bounds, now.instances[i].glow});
  }
  CompareLamps(earlier.lamps, now.lamps, result.edits);
  return result;
}

}  // namespace bakefarm
