#include "coordinator/density/texel_plan.h"

#include <algorithm>

namespace bakefarm {
namespace {

constexpr int kSizesInAnOctave = 2;
constexpr int kSizes = (kTexelOctaves - 1) * kSizesInAnOctave + 1;
// Beyond its length, a side of a chart needs a texel and the rounding up. Parts often merge, and share
// theirs.
constexpr float kRimOfChart = 1.6F;
constexpr float kRimOfPart = 1.3F;
constexpr float kGapsFilled = 0.5F;   // Of those in a chart's rectangle.
constexpr float kTexelsForSeam = 12;  // What a part's seam and triangles are worth.
constexpr float kLongestInTwoTexels = 0.8F;
constexpr float kSmallestChartTexels = 4;

constexpr int kMostStretchInSizes = 3;
constexpr float kLeastElongation = 1.15F;  // Short of this, which side of a chart is the longer is in doubt.
// One strip each way tells the axes apart only roughly, so each takes some of the other's error.
constexpr float kShareOfOtherAxis = 0.1F;

struct Choice {
  float cost = kInfinity;
  float texel = 0;
  float texels = 0;
  float stretch = 1;
};

// One size of texel along one axis of a node.
struct Spacing {
  float texel, inner, outer, error;
};

float ErrorAt(const ErrorCurve& errors, int size) {
  const int octave = size / kSizesInAnOctave;
  return size % kSizesInAnOctave == 0 ? errors[octave] : std::sqrt(errors[octave] * errors[octave + 1]);
}

std::array<float, kSizes> TexelSides() noexcept {
  std::array<float, kSizes> sides{};
  for (int i = 0; i < kSizes; ++i) sides[i] = TexelOfOctave(static_cast<float>(i) / kSizesInAnOctave);
  return sides;
}
const std::array<float, kSizes> kTexelSides = TexelSides();

// Parts have square texels whole octaves apart, so that neighbours often agree and stay one chart.
Choice BestWhole(const CellNode& node, bool is_chart, const PlanRules& rules) {
  const Vec2 lengths = node.cell.rect.Size();
  const float filled =
      (1 - std::min(1.0F, node.area / std::max(lengths.x * lengths.y, 1e-30F))) * kGapsFilled;
  const auto spacing = [&](int axis, int size) {
    const float inner = (axis == 0 ? lengths.x : lengths.y) / kTexelSides[size];
    return Spacing{
        kTexelSides[size], inner,
        std::max(inner + (is_chart ? kRimOfChart : kRimOfPart), kRimOfChart + kLongestInTwoTexels) +
            rules.padding,
        Lerp(ErrorAt(node.errors.along[axis], size), ErrorAt(node.errors.along[1 - axis], size),
             kShareOfOtherAxis)};
  };
  const int reach = is_chart && lengths.x > kLeastElongation * lengths.y ? kMostStretchInSizes : 0;
  const int finest = std::min(
      static_cast<int>(std::ranges::lower_bound(kTexelSides, 0.99F * rules.finest) - kTexelSides.begin()),
      kSizes - 1);
  Choice best;
  const int stride = is_chart ? 1 : kSizesInAnOctave;
  for (int size = RoundUp(finest, stride); size < kSizes; size += stride) {
    const Spacing x = spacing(0, size);
    for (int other = std::max(finest, size - reach); other <= std::min(kSizes - 1, size + reach); ++other) {
      const Spacing y = spacing(1, other);
      // A side that has its two texels needs no other size.
      if (other != size && y.inner < kLongestInTwoTexels && lengths.y / x.texel < kLongestInTwoTexels) {
        continue;
      }
      const float texels = x.outer * y.outer - x.inner * y.inner * filled;
      const float cost = x.error + y.error + rules.price * (texels + (is_chart ? 0 : kTexelsForSeam));
      if (cost < best.cost) best = {cost, std::sqrt(x.texel * y.texel), texels, x.texel / y.texel};
    }
    if (node.cell.rect.LongSide() < kLongestInTwoTexels * x.texel) break;
  }
  return best;
}

}  // namespace

TexelPlan::TexelPlan(const CellTree& tree, const PlanRules& rules) : texels_(tree.nodes.size()) {
  std::vector<Choice> choices(tree.nodes.size());
  for (size_t i = rules.may_split ? tree.nodes.size() : tree.chart_count; i-- > 0;) {
    const CellNode& node = tree.nodes[i];
    const bool is_chart = i < tree.chart_count;
    if (node.area == 0 && !is_chart) {
      choices[i] = {0, node.cell.rect.LongSide()};
      continue;
    }
    choices[i] = BestWhole(node, is_chart, rules);
    if (is_chart && node.open_area == 0) {  // The layout will most likely find it buried.
      choices[i].texels = kSmallestChartTexels;
    } else if (!node.IsLeaf()) {
      const float apart = choices[node.first_child].cost + choices[node.first_child + 1].cost;
      if (apart < choices[i].cost) choices[i] = {apart};
    }
  }

  for (uint32_t chart = 0; chart < tree.chart_count; ++chart) stretches_.push_back(choices[chart].stretch);
  std::vector<bool> inherits(tree.nodes.size());
  for (size_t i = 0; i < tree.nodes.size(); ++i) {
    const CellNode& node = tree.nodes[i];
    if (!inherits[i]) texels_[i] = choices[i].texel;
    if (texels_[i] == 0) continue;
    for (uint32_t child = 0; child < 2 && !node.IsLeaf(); ++child) {
      inherits[node.first_child + child] = true;
      texels_[node.first_child + child] = texels_[i];
    }
    if (inherits[i]) continue;
    const double inner = node.open_area / Square(texels_[i]);
    totals_.Add({choices[i].texels, inner, inner * std::log(texels_[i])}, 1);
  }
}

}  // namespace bakefarm
