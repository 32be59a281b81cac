#include "coordinator/regions/exact_zone.h"

#include <algorithm>

namespace bakefarm {
namespace {

constexpr double kEndless = std::numeric_limits<double>::infinity();
constexpr size_t kMostLampBeams = 8;
constexpr double kShareWorthABeam = 0.01;  // Of the light that would reach the region if nothing blocked it.
constexpr double kWidestSpread = 0.1;      // A wider sun casts no shadow with a shape from afar.

double Gap(const DBox& a, const DBox& b) { return Length(Max(Max(a.low - b.high, b.low - a.high), {})); }

}  // namespace

ExactZone::ExactZone(const Scene& world, std::span<const DBox> lit, double margin_m)
    : lit_(lit.begin(), lit.end()), margin_m_(margin_m) {
  for (const DBox& box : lit) AddBeams(world, box);
}

void ExactZone::AddBeams(const Scene& world, const DBox& lit) {
  double total = 0;
  std::vector<std::pair<double, const Lamp*>> far;
  for (const Lamp& lamp : world.lamps) {
    const double intensity = Brightness(lamp.intensity) * lamp.shares.Most();
    if (lamp.kind == LampKind::kSun) {
      total += intensity;
      beams_.push_back(
          {lit, -lamp.direction.As<double>(), kEndless, std::min<double>(lamp.radius, kWidestSpread)});
      continue;
    }
    const double distance = Gap(lit, {lamp.position, lamp.position});
    if (distance > lamp.range_m) continue;
    const double light = intensity / Square(std::max(distance, margin_m_));
    total += light;
    if (distance > margin_m_) far.emplace_back(light, &lamp);
  }
  std::erase_if(far, [&](const auto& lamp) { return lamp.first <= kShareWorthABeam * total; });
  std::ranges::stable_sort(far, std::greater(), [](const auto& lamp) { return lamp.first; });
  for (const auto& [light, lamp] : std::span(far).first(std::min(far.size(), kMostLampBeams))) {
    const DVec3 way = lamp->position - lit.Center();
    beams_.push_back({lit, Normalize(way), Length(way), 0});
  }
}

double ExactZone::DistanceTo(const DBox& box) const {
  double nearest = kEndless;
  for (const DBox& lit : lit_) nearest = std::min(nearest, Gap(lit, box));
  return nearest;
}

bool ExactZone::IsNear(const DBox& box) const {
  return std::ranges::any_of(lit_, [&](const DBox& lit) { return lit.Grown(margin_m_).Overlaps(box); });
}

bool ExactZone::Contains(const DBox& box) const {
  return std::ranges::any_of(lit_, [&](const DBox& lit) {
    return MaxComponent(Max(lit.low - box.low, box.high - lit.high)) <= margin_m_;
  });
}

// A beam is its box swept along a line, so that line is tested against the other box, grown by the first.
bool ExactZone::IsInABeam(const DBox& box) const {
  return std::ranges::any_of(beams_, [&](const Beam& beam) {
    const DVec3 to = box.Center() - beam.from.Center();
    const DVec3 half = (box.Size() + beam.from.Size()) * 0.5;
    const DVec3 reach = half + DVec3::All(beam.spread * (Length(to) + Length(half)));
    double enter = 0;
    double leave = beam.length_m;
    for (int axis = 0; axis < 3; ++axis) {
      const double speed = std::max(std::abs(beam.direction[axis]), 1e-12);
      const double ahead = std::signbit(beam.direction[axis]) ? -to[axis] : to[axis];
      enter = std::max(enter, (ahead - reach[axis]) / speed);
      leave = std::min(leave, (ahead + reach[axis]) / speed);
    }
    return enter <= leave;
  });
}

}  // namespace bakefarm
