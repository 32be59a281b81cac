#include "coordinator/plan/effort.h"

#include <algorithm>
#include <array>
#include <bit>

namespace bakefarm {
namespace {

// A small atlas can afford more for each texel, and needs it: the errors of few paths do not average out.
constexpr double kLeastCacheRays = 3e6;
constexpr uint64_t kLeastPilotSamples = 600'000;
constexpr float kLeastAllowance = 22e6F;
constexpr float kLeastAllowanceUnderSky = 15e6F;  // Short paths have no rare, bright ones among them.
constexpr float kSmallAtlasTexels = 150'000;

// Bounced light is smooth, so a filter can average it far and wide. Light that bounces find straight from the
// sky has contact shadows a texel across, which take more rays and a finer filter.
constexpr float kRaysForBouncedLight = 24;
constexpr float kRaysForSkyLight = 44;
// For the few texels of a rebake, whose paths find no cache to end in.
constexpr float kRaysWithoutCache = 4;
constexpr float kSkyShareWorthTheNetwork = 0.4F;

float SkyShare(const BlockLight::Summary& light) {
  return light.sky_shares / std::max(light.noisy_texels, 1.0F);
}

}  // namespace

std::span<const Goal> GoalsFor(v1::Quality quality) {
  static constexpr std::array<Goal, 5> kGoals = {
      {{100, 8, 0.5F}, {100, 512, 0.75F}, {600, 128, 0.7F, 4}, {600, 512, 0.9F}, {600, 2048}}};
  constexpr size_t kDefaultGoals = 2;
  if (quality == v1::QUALITY_PREVIEW) return {};
  return std::span(kGoals).first(quality == v1::QUALITY_DEFAULT ? kDefaultGoals : kGoals.size());
}

uint32_t PilotSamples(v1::Quality quality, uint64_t texels) {
  return std::clamp<uint64_t>(std::bit_floor(kLeastPilotSamples / std::max<uint64_t>(texels, 1)),
                              quality == v1::QUALITY_PREVIEW ? 2 : 4, 64);
}

bool StartsSparse(v1::Quality quality, uint64_t texels) {
  return quality == v1::QUALITY_PREVIEW && static_cast<float>(texels) > kSmallAtlasTexels;
}

uint32_t MoreWholePaths(double rays) {
  const uint32_t paths = std::bit_floor(static_cast<uint32_t>(std::min(kLeastCacheRays / (rays + 1), 16.0)));
  return paths >= 4 ? paths : 0;
}

uint32_t SettlingPasses(const BlockLight::Summary& whole_paths) {
  constexpr float kPathRaysForEach = 8;
  constexpr float kMost = 3;
  return static_cast<uint32_t>(
      std::min(whole_paths.rays / (whole_paths.new_samples + 1) / kPathRaysForEach, kMost));
}

float GoalScale(const BlockLight::Summary& first_goal, bool lacks_cache) {
  const float sky_share = SkyShare(first_goal);
  const float least = sky_share > kSkyShareWorthTheNetwork ? kLeastAllowanceUnderSky : kLeastAllowance;
  const float allowance =
      (lacks_cache ? kRaysWithoutCache : 1) *
      std::max(least, first_goal.texels * std::lerp(kRaysForBouncedLight, kRaysForSkyLight, sky_share));
  const float rays_per_sample = first_goal.rays / std::max(first_goal.new_samples, 1.0F);
  return std::min(1.0F, allowance / (first_goal.wanted_samples * rays_per_sample + 1));
}

// The network takes as long as about ten samples a texel, and the band filter as long as one or two.
Denoiser ChooseDenoiser(const Settings& settings, const BlockLight::Summary& light) {
  if (!settings.denoise()) return Denoiser::kOff;
  if (settings.quality() == v1::QUALITY_PREVIEW) return Denoiser::kRoughBands;
  const bool worth_it = settings.quality() == v1::QUALITY_FINAL || light.texels < kSmallAtlasTexels ||
                        SkyShare(light) > kSkyShareWorthTheNetwork;
  return worth_it ? Denoiser::kNetwork : Denoiser::kBands;
}

}  // namespace bakefarm
