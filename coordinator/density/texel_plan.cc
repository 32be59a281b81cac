#include "coordinator/density/texel_plan.h"

#include <algorithm>
#include <bitset>
#include <optional>

namespace bakefarm {
namespace {

constexpr int kSizesInAnOctave = 2;
constexpr int kSizes = (kTexelOctaves - 1) * kSizesInAnOctave + 1;
// Beyond its length, a side of a chart needs a texel and the rounding up.
constexpr float kRimOfChart = 1.4F;
// Where two sizes meet, each needs this many rows more. Parts of one size often touch, and need none there.
constexpr float kRimOfPart = 0.5F;
constexpr float kGapsFilled = 0.5F;   // Of those in a chart's rectangle.
constexpr float kTexelsForSeam = 20;  // What a part's seam and triangles are worth.
constexpr float kLongestInTwoTexels = 0.8F;
constexpr float kSmallestChartTexels = 4;

constexpr int kMostStretchInSizes = 6;
constexpr float kLeastElongation = 1.15F;  // Short of this, which side of a chart is the longer is in doubt.
// One strip each way tells the axes apart only roughly, so each takes some of the other's error.
constexpr float kShareOfOtherAxis = 0.04F;

struct Choice {
  float cost = kInfinity;
  float texel = 0;
  float texels = 0;
  float stretch = 1;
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

float ErrorAlong(const CellNode& node, int axis, int size) {
  return Lerp(ErrorAt(node.errors.along[axis], size), ErrorAt(node.errors.along[1 - axis], size),
              kShareOfOtherAxis);
}

// The first that is about this long, or longer.
int SizeOf(float texel) {
  return std::min(
      static_cast<int>(std::ranges::lower_bound(kTexelSides, 0.99F * texel) - kTexelSides.begin()),
      kSizes - 1);
}

// What a node takes of a page, without any rim.
float PackedArea(const CellNode& node) {
  const float whole = node.cell.rect.Size().x * node.cell.rect.Size().y;
  return Lerp(whole, std::min(node.area, whole), kGapsFilled);
}

float ChartTexels(const CellNode& chart, Vec2 texel, const PlanRules& rules) {
  const Vec2 inner = chart.cell.rect.Size() / texel;
  const auto outer = [&](float length) {
    return std::max(length, kLongestInTwoTexels) + kRimOfChart + rules.padding;
  };
  return outer(inner.x) * outer(inner.y) - inner.x * inner.y + PackedArea(chart) / (texel.x * texel.y);
}

// For a chart that stays whole, and so may have stretched texels.
Choice BestWhole(const CellNode& chart, const PlanRules& rules) {
  const Vec2 lengths = chart.cell.rect.Size();
  const int reach = lengths.x > kLeastElongation * lengths.y ? kMostStretchInSizes : 0;
  const int finest = SizeOf(rules.finest);
  Choice best;
  for (int size = finest; size < kSizes; ++size) {
    for (int other = std::max(finest, size - reach); other <= std::min(kSizes - 1, size + reach); ++other) {
      const Vec2 texel{kTexelSides[size], kTexelSides[other]};
      // A side that has its two texels needs no other size.
      if (other != size && lengths.y < kLongestInTwoTexels * std::min(texel.x, texel.y)) continue;
      const float texels = ChartTexels(chart, texel, rules);
      const float cost = ErrorAlong(chart, 0, size) + ErrorAlong(chart, 1, other) + rules.price * texels;
      if (cost < best.cost) best = {cost, std::sqrt(texel.x * texel.y), texels, texel.x / texel.y};
    }
    if (chart.cell.rect.LongSide() < kLongestInTwoTexels * kTexelSides[size]) break;
  }
  return best;
}

// Gives the cells of one chart square texels. A node either keeps the size of what is around it, or has its
// own and pays for a border.
class Divider {
 public:
  Divider(const CellTree& tree, const PlanRules& rules)
      : tree_(tree), rules_(rules), finest_(SizeOf(rules.finest)), own_(tree.nodes.size()) {}

  // Its texel is the size round the parts, and its texels are only those of the chart's rim.
  Choice Best(uint32_t chart) {
    const CellNode& node = tree_.nodes[chart];
    coarsest_ =
        RoundUp(std::max(finest_, SizeOf(node.cell.rect.LongSide() / kLongestInTwoTexels)), kSizesInAnOctave);
    const Costs costs = CostsWithin(chart);
    Choice best;
    for (int size = finest_; size <= coarsest_; ++size) {
      const float texel = kTexelSides[size];
      const float rim = ChartTexels(node, {texel, texel}, rules_) - PackedArea(node) / Square(texel);
      if (const float cost = costs[size] + rules_.price * rim; cost < best.cost) {
        best = {cost, texel, rim};
        own_[chart].size = size;
      }
    }
    return best;
  }

  // After Best(). Sets the texel of each node that is all of one size, and adds to the totals.
  void Assign(uint32_t index, std::vector<float>& texels, PlanTotals& totals,
              std::optional<int> around = {}) const {
    const CellNode& node = tree_.nodes[index];
    const int size = !around || own_[index].differs[*around] ? own_[index].size : *around;
    const float texel = kTexelSides[size];
    if (around && size != *around) totals.texels += BorderTexels(node, size, *around);
    if (node.IsLeaf()) {
      texels[index] = texel;
      totals.Add(PlanTotals::Of(PackedArea(node) / Square(texel), node.open_area, texel), 1);
      return;
    }
    Assign(node.first_child, texels, totals, size);
    Assign(node.first_child + 1, texels, totals, size);
    if (texels[node.first_child] == texels[node.first_child + 1]) texels[index] = texels[node.first_child];
  }

 private:
  using Costs = std::array<float, kSizes>;
  struct Own {
    int size = 0;
    std::bitset<kSizes> differs;  // For each size around it, whether it has its own.
  };

  float BorderTexels(const CellNode& node, int size, int around) const {
    const Vec2 lengths = node.cell.rect.Size();
    const float rows = kRimOfPart + rules_.padding / 2;
    return 2 * rows * (lengths.x + lengths.y) * (1 / kTexelSides[size] + 1 / kTexelSides[around]) +
           Square(1 + 2 * rows);
  }

  // For each size that the node may have, with the best parts inside it.
  Costs CostsWithin(uint32_t index) {
    const CellNode& node = tree_.nodes[index];
    Costs costs{};
    if (node.IsLeaf()) {
      const float price = rules_.price * PackedArea(node);
      for (int size = finest_; size <= coarsest_; ++size) {
        costs[size] = ErrorAt(node.errors.along[0], size) + ErrorAt(node.errors.along[1], size) +
                      price / Square(kTexelSides[size]);
      }
      return costs;
    }
    std::ranges::transform(CostsAmid(node.first_child), CostsAmid(node.first_child + 1), costs.begin(),
                           std::plus());
    return costs;
  }

  // For each size around it.
  Costs CostsAmid(uint32_t index) {
    const CellNode& node = tree_.nodes[index];
    Costs costs = CostsWithin(index);
    Own& own = own_[index];
    float least = kInfinity;
    // Whole octaves apart, so that neighbours often agree and stay one chart.
    for (int size = RoundUp(finest_, kSizesInAnOctave); size <= coarsest_; size += kSizesInAnOctave) {
      if (const float cost = costs[size] + rules_.price * BorderTexels(node, size, finest_); cost < least) {
        least = cost;
        own.size = size;
      }
      if (node.cell.rect.LongSide() < kLongestInTwoTexels * kTexelSides[size]) break;
    }
    const float alone = costs[own.size] + rules_.price * kTexelsForSeam;
    for (int around = finest_; around <= coarsest_; ++around) {
      const float cost = alone + rules_.price * BorderTexels(node, own.size, around);
      own.differs[around] = cost < costs[around];
      costs[around] = std::min(costs[around], cost);
    }
    return costs;
  }

  const CellTree& tree_;
  const PlanRules& rules_;
  int finest_;
  int coarsest_ = 0;  // That the current chart could use.
  std::vector<Own> own_;
};

}  // namespace

TexelPlan::TexelPlan(const CellTree& tree, const PlanRules& rules)
    : texels_(tree.nodes.size()), stretches_(tree.chart_count, 1) {
  Divider divider(tree, rules);
  for (uint32_t chart = 0; chart < tree.chart_count; ++chart) {
    const CellNode& node = tree.nodes[chart];
    const Choice whole = BestWhole(node, rules);
    const bool buried = node.open_area == 0;  // Or so the layout will most likely find.
    const Choice divided = rules.may_split && !buried && !node.IsLeaf() ? divider.Best(chart) : Choice{};
    if (divided.cost < whole.cost) {
      totals_.texels += divided.texels;
      divider.Assign(chart, texels_, totals_);
      continue;
    }
    stretches_[chart] = whole.stretch;
    totals_.Add(PlanTotals::Of(buried ? kSmallestChartTexels : whole.texels, node.open_area, whole.texel), 1);
    texels_[chart] = whole.texel;
  }
  for (size_t i = 0; i < tree.nodes.size(); ++i) {
    const CellNode& node = tree.nodes[i];
    if (!node.IsLeaf() && texels_[i] > 0) {
      texels_[node.first_child] = texels_[node.first_child + 1] = texels_[i];
    }
  }
}

}  // namespace bakefarm
