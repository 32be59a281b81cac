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
constexpr float kLeastWeighedScale = 0.125F;

// Sums over a patch's texels.
struct Pool {
  float texels = 0, taken = 0, mean = 0, mean_square = 0, aimed = 0, support = 0;
  float sensitivity = 0;  // Turns an error into a relative one.
  float texel_scale = 1;  // Its mesh's. A patch is all of one chart.
};

// For each texel, in all.
float WantedSamples(const Pool& pool, const SampleGoal& goal) {
  const float variance = pool.mean_square / pool.texels - Square(pool.mean / pool.texels);
  if (variance <= 0) return 0;
  const float spread = std::sqrt(variance) * pool.sensitivity / pool.texels;
  // Error falls as spread / sqrt(n), so each sample gains the same where n grows as spread^(2/3).
  float wanted = goal.samples_at_unit_spread * std::cbrt(Square(spread));
  // A small chart gives the denoiser fewer texels to average.
  wanted *= std::pow(Square(kSmoothingSide) * pool.texels / pool.support, 0.2F);
  // The error of a larger texel lies on more surface.
  wanted *= std::pow(std::max(pool.texel_scale, kLeastWeighedScale), -4.0F / 3);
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

SampleCounts UniformCounts(const Grid<TexelFlags>& flags, uint16_t count, bool sparse) {
  SampleCounts counts(flags.rect);
  flags.rect.ForEach(
      [&](Int2 p) { counts[p] = flags[p].used && (!sparse || (p.x % 2 == 0 && p.y % 2 == 0)) ? count : 0; });
  return counts;
}

SampleCounts PlanSamples(const World& world, const Survey& survey, const BlockSums& sums,
                         const SampleGoal& goal, float& wanted) {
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
    pool.texel_scale = world.MeshScaleOf(survey.sites.cells[i].triangle);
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
    const float each = WantedSamples(pool, goal);
    wanted += each * pool.texels;
    return MoreSamples(std::min(each, goal.most_samples), pool.taken / pool.texels);
  });
  SampleCounts counts(sums.rect);
  for_each_texel([&](size_t i, uint32_t patch) { counts.cells[i] = more[patch]; });
  return counts;
}

}  // namespace bakefarm
