#include "worker/trace/sample_plan.h"

#include <algorithm>
#include <array>
#include <bit>

#include "common/atlas/linked_blur.h"
#include "common/atlas/patches.h"

namespace bakefarm {
namespace {

constexpr uint32_t kMostInOnePass = 512;  // Keeps tasks short, so that a crash loses little.
// A patch takes one count throughout, so that its samples are stratified as a whole.
constexpr int kPatchSide = 16;
constexpr int kSmoothingSide = 7;  // Roughly the texels that the denoiser averages, along each axis.
constexpr float kMostWeighedArea = 64;
constexpr float kShareOfRim = 0.25F;  // A chart's last row and column add little surface.
constexpr float kMostSamplesForArea = 16;
constexpr float kAreaWorthDoubling = 1.1F;

// Sums over a patch's texels.
struct Pool {
  float texels = 0, taken = 0, mean = 0, mean_square = 0, aimed = 0, support = 0;
  float sensitivity = 0;  // Turns an error into a relative one.
  float area = 0;
};

// The surface that a texel stands for, in texels of the bake's own size. Unless density is automatic it is 1.
float AreaOf(const World& world, const Mapping& mapping, const Survey& survey, size_t texel) {
  const uint32_t triangle = survey.sites.cells[texel].triangle;
  const float planned = std::min(1 / Square(world.MeshScaleOf(triangle)), kMostWeighedArea);
  if (planned <= 1) return planned;
  // A small chart in flat light is far smaller than the texels that were planned for it.
  const TexelFlags flags = survey.flags.cells[texel];
  const float texels = std::abs(SignedArea(mapping.triangles[triangle].uv));
  const float actual =
      Area(world.positions[triangle]) / Square(mapping.texel_size_m) / std::max(texels, 1e-12F);
  return std::clamp(actual * (flags.chart_right && flags.chart_down ? 1 : kShareOfRim), 1.0F, planned);
}

// The error of a larger texel lies on more surface.
float WeightOf(const Pool& pool) { return std::cbrt(Square(pool.area / pool.texels)); }

// For each texel, in all, before its area is weighed.
float WantedSamples(const Pool& pool, const SampleGoal& goal) {
  const float variance = pool.mean_square / pool.texels - Square(pool.mean / pool.texels);
  if (variance <= 0) return 0;
  const float spread = std::sqrt(variance) * pool.sensitivity / pool.texels;
  // Error falls as spread / sqrt(n), so each sample gains the same where n grows as spread^(2/3).
  float wanted = goal.samples_at_unit_spread * std::cbrt(Square(spread));
  // A small chart gives the denoiser fewer texels to average.
  wanted *= std::pow(Square(kSmoothingSide) * pool.texels / pool.support, 0.2F);
  // Sampling a light costs a second ray, so the same gain for each ray comes sooner.
  return wanted * (1 - 0.55F * pool.aimed / pool.mean);
}

uint16_t MoreSamples(float wanted, float taken) {
  const float missing = wanted - taken;
  if (!(missing > 0.4F * taken)) return 0;
  return std::min(std::bit_floor(static_cast<uint32_t>(missing * std::numbers::sqrt2_v<float>)),
                  kMostInOnePass);
}

}  // namespace

SampleCounts UniformCounts(const World& world, const Mapping& mapping, const Survey& survey, uint16_t count,
                           bool sparse) {
  SampleCounts counts(survey.flags.rect);
  counts.rect.ForEach([&](Int2 p) {
    if (!survey.flags[p].used || (sparse && (p.x % 2 != 0 || p.y % 2 != 0))) return;
    const float area = AreaOf(world, mapping, survey, counts.IndexOf(p));
    const float least = std::min(area / kAreaWorthDoubling, kMostSamplesForArea);
    counts[p] = std::max<uint32_t>(count, std::bit_ceil(static_cast<uint32_t>(CeilToInt(least))));
  });
  return counts;
}

SampleCounts PlanSamples(const World& world, const Mapping& mapping, const Survey& survey,
                         const BlockSums& sums, const SampleGoal& goal, float& wanted) {
  const Patches patches(survey.flags, kPatchSide, 1);
  const Grid<float> support = LinkedSupport(survey.flags, kSmoothingSide);
  std::vector<Pool> pools(patches.count);
  const auto for_each_texel = [&](auto visit) {
    for (size_t i = 0; i < sums.cells.size(); ++i) {
      if (patches.of_texel.cells[i] != kNone) visit(i, patches.of_texel.cells[i]);
    }
  };
  for_each_texel([&](size_t i, uint32_t patch) {
    const TexelSums& texel = sums.cells[i];
    Pool& pool = pools[patch];
    ++pool.texels;
    pool.area += AreaOf(world, mapping, survey, i);
    pool.taken += texel.count;
    pool.mean += Brightness(texel.Mean());
    pool.mean_square += texel.MeanSquare();
    pool.aimed += texel.aimed / texel.count;
    pool.support += support.cells[i];
  });
  for_each_texel([&](size_t i, uint32_t patch) {
    Pool& pool = pools[patch];
    pool.sensitivity +=
        1 / (pool.mean / pool.texels + Brightness(survey.key_light.cells[i].Value()) + goal.darkness);
  });

  std::vector<uint16_t> more(pools.size());
  std::ranges::transform(pools, more.begin(), [&](const Pool& pool) {
    const float each = WantedSamples(pool, goal) * WeightOf(pool);
    // The allowance is counted in texels, so what a large one takes for its size comes on top.
    wanted += each / std::max(WeightOf(pool), 1.0F) * pool.texels;
    return MoreSamples(std::min(each, goal.most_samples), pool.taken / pool.texels);
  });
  SampleCounts counts(sums.rect);
  for_each_texel([&](size_t i, uint32_t patch) { counts.cells[i] = more[patch]; });
  return counts;
}

}  // namespace bakefarm
