#include "worker/density/strip.h"

#include <algorithm>
#include <span>

namespace bakefarm {
namespace {

using Place = StripPoint::Place;
using OpenRun = std::span<const StripPoint>;

constexpr std::array<int, 3> kTexelsInSpacings = {2, 4, 8};
// A step in light is off by a half for one texel's length under the test below, and by 0.3 in a lightmap.
constexpr float kErrorPerResidual = 0.6F;
// What stands farther off than this many texels has a penumbra that texels can follow.
constexpr float kOccluderReach = 1.5F;
// A chart's outer texels lie a fifth of a texel from where their light is taken, which shifts a gradient.
constexpr float kBorderShift = 0.1F;
// Open surface that is narrower than a texel, beside a solid, may get no texel at all.
constexpr float kErrorOfGap = 0.3F;
// Texels blend the two sides of a thin wall, whose ambient light may differ any amount. At a solid they
// spread the shade that lies at its foot.
constexpr float kErrorOfWall = 0.15F;
// Bounced light varies over the distance to what it comes from, and larger texels get it fewer samples.
constexpr float kErrorOfBounce = 0.12F;
// A gap that is much narrower than a texel is hard to see into, and its light is mostly noise.
constexpr float kHiddenWithin = 0.7F;
// Errors show only where alpha leaves the surface, though the strip may have missed some of that.
constexpr float kLeastCoverage = 0.05F;
// The ragged outlines of leaves and lace hide most of what is wrong with their light.
constexpr float kShareSeenAmidHoles = 0.25F;
// Another part of a buried cell may be open.
constexpr float kErrorOfBuried = 0.001F;

// Stands for how ambient light varies at the scale of one texel, with none of the noise of whole paths.
float Openness(const StripPoint& point, float texel) {
  float sum = 0;
  for (const float distance : point.distances) sum += 1 - 1 / (1 + distance / (kOccluderReach * texel));
  return sum / kStripDirections;
}

float RelativeGap(float a, float b) { return std::abs(a - b) / std::max({a, b, 1e-30F}); }

class StripErrors {
 public:
  StripErrors(const Strip& strip, float ambient) : strip_(strip), ambient_(std::max(ambient, 1e-20F)) {
    const std::vector<StripPoint>& points = strip.points;
    const auto is_buried = [&](size_t i) { return i < points.size() && points[i].place == Place::kBuried; };
    for (size_t begin = 0, end = 0; begin < points.size(); begin = end) {
      while (end < points.size() && points[end].place == points[begin].place) ++end;
      const auto count = static_cast<float>(end - begin);
      if (points[begin].place != Place::kOffChart) count_ += count;
      if (points[begin].place == Place::kBuried) buried_ += count;
      if (points[begin].place != Place::kOpen) continue;
      Add(OpenRun(points).subspan(begin, end - begin),
          (is_buried(begin - 1) ? 1 : 0) + (is_buried(end) ? 1 : 0));
    }
  }

  float At(float nominal_texel) const {
    if (count_ == 0) return 0;
    const float texel = std::min(nominal_texel, strip_.chart_length);
    const float shifted = kBorderShift * slopes_ * texel * std::min(1.0F, 2 * texel / strip_.chart_length);
    const float bounced = hits_ > 0 ? kErrorOfBounce * hits_ * texel / (texel + distances_ / hits_) : 0;
    const float seen = (has_holes_ ? kShareSeenAmidHoles : 1) * openness_ / std::max(count_ - buried_, 1.0F);
    return std::min(
        0.5F, (seen * (Residuals(texel) + shifted + bounced) + kErrorOfBuried * buried_ * texel) / count_);
  }

 private:
  void Add(OpenRun run, int solid_ends) {
    const auto count = static_cast<float>(run.size());
    const auto walls =
        static_cast<float>(solid_ends + std::ranges::count(run.subspan(1), true, &StripPoint::walled));
    for (size_t level = 0; level < residuals_.size(); ++level) {
      const int spacings = kTexelsInSpacings[level];
      residuals_[level] += kErrorPerResidual * SumOfResiduals(run, spacings);
      residuals_[level] += kErrorOfWall * walls * std::min(count, static_cast<float>(spacings));
      if (solid_ends == 0) continue;
      residuals_[level] += kErrorOfGap * count * Square(std::min(1.0F, static_cast<float>(spacings) / count));
    }
    const auto light = [&](const StripPoint& point) { return point.direct + ambient_ * point.facing; };
    slopes_ += RelativeGap(light(run.front()), light(run.back())) / strip_.spacing;
    for (const StripPoint& point : run) {
      openness_ += Openness(point, kHiddenWithin) * std::max(point.coverage, kLeastCoverage);
      has_holes_ = has_holes_ || point.coverage == 0;
      const float weight = ambient_ * point.facing / light(point) / kStripDirections;
      for (const float distance : point.distances) {
        if (distance == kInfinity) continue;
        hits_ += weight;
        distances_ += weight * distance;
      }
    }
  }

  // How far each point's light is from the line between those that are half a texel to each side.
  float SumOfResiduals(OpenRun run, int spacings) const {
    std::vector<float> light;
    for (const StripPoint& point : run) {
      light.push_back(Openness(point, static_cast<float>(spacings) * strip_.spacing));
    }
    const float most_open = std::max(std::ranges::max(light), 1e-6F);
    for (size_t i = 0; i < run.size(); ++i) {
      light[i] = run[i].direct + ambient_ * run[i].facing * light[i] / most_open;
    }
    const int last = static_cast<int>(run.size()) - 1;
    float sum = 0;
    for (int i = 1; i < last; ++i) {
      const int from = std::max(0, i - spacings / 2);
      const int to = std::min(last, i + spacings / 2);
      const float share = static_cast<float>(i - from) / static_cast<float>(to - from);
      sum += RelativeGap(light[i], Lerp(light[from], light[to], share));
    }
    return sum;
  }

  // Beyond what was measured, the error of an edge grows as the texel, and that of a curve as its square.
  // That of a fine speckle hardly falls with the texel, which only a strip of some length can show.
  float Residuals(float texel) const {
    const float size = texel / (kTexelsInSpacings[0] * strip_.spacing);
    const auto power = [&](size_t from, float least) {
      return std::clamp(std::log2((residuals_[from + 1] + 1e-20F) / (residuals_[from] + 1e-20F)), least,
                        2.0F);
    };
    if (size <= 1) {
      return residuals_[0] * std::pow(size, power(0, count_ >= 2 * kTexelsInSpacings[1] ? 0.5F : 1));
    }
    if (size <= 2) return Lerp(residuals_[0], residuals_[1], size - 1);
    if (size <= 4) return Lerp(residuals_[1], residuals_[2], size / 2 - 1);
    return residuals_[2] * std::pow(size / 4, power(1, 1));
  }

  const Strip& strip_;
  float ambient_;
  bool has_holes_ = false;
  // All are sums over the points.
  float count_ = 0, buried_ = 0;
  std::array<float, kTexelsInSpacings.size()> residuals_{};
  float slopes_ = 0, openness_ = 0;
  float hits_ = 0, distances_ = 0;  // Weighted by the share of light that is ambient.
};

}  // namespace

ErrorCurve ErrorsAlong(const Strip& strip, float ambient) {
  const StripErrors errors(strip, ambient);
  ErrorCurve curve{};
  for (int octave = 0; octave < kTexelOctaves; ++octave) {
    curve[octave] = errors.At(TexelOfOctave(static_cast<float>(octave)));
  }
  return curve;
}

}  // namespace bakefarm
