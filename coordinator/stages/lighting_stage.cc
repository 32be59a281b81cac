#include "coordinator/stages/lighting_stage.h"

#include <algorithm>
#include <bit>

#include "coordinator/stages/result_checks.h"

namespace bakefarm {
namespace {

// Where each stage ends, as a rough share of a bake's time.
constexpr double kSurveyEnd = 0.08;
constexpr double kCacheEnd = 0.15;
constexpr double kPilotEnd = 0.22;
constexpr double kGatherEnd = 0.86;

constexpr float kDarkShare = 0.05F;  // Of the typical brightness.

// A small atlas can afford more for each texel, and needs it: the errors of few paths do not average out.
constexpr uint64_t kLeastCacheRays = 3'000'000;
constexpr uint64_t kLeastPilotSamples = 600'000;
constexpr uint64_t kEndlessPathRays = 300;

struct Goal {
  float samples_at_unit_spread = 0;
  float most_samples = 0;
  // Earlier passes read a rougher bounce cache, so they count for less once a texel takes more.
  float earlier_weight = 1;
};

// A higher quality starts with the goals of the lower ones, so it reuses all of their samples.
std::span<const Goal> GoalsFor(v1::Quality quality) {
  static constexpr std::array<Goal, 6> kGoals = {
      {{90, 16, 0.5F}, {90, 64, 0.6F}, {90, 512, 0.9F}, {360, 512}, {360, 1024}, {360, 2048}}};
  constexpr size_t kDefaultGoals = 3;
  if (quality == v1::QUALITY_PREVIEW) return {};
  return std::span(kGoals).first(quality == v1::QUALITY_DEFAULT ? kDefaultGoals : kGoals.size());
}

float Median(std::vector<float> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace

struct Lighting::Pass {
  std::string name;
  double end_fraction = 0;
  uint64_t uniform_samples = 0;  // Or else as many as the goal calls for.
  Goal goal;                     // An earlier weight of 0 starts afresh.
  float darkness = 0;
  bool whole_paths = false;
};

Lighting::Lighting(Job& job, const MappedScene& mapped, const Settings& settings, Draft& draft)
    : job_(job),
      mapped_(mapped),
      settings_(settings),
      draft_(draft),
      index_(mapped.atlas.pages),
      blocks_(index_.Count()),
      caches_(mapped.scene.TileCount()) {
  job.BeginStage("survey", kSurveyEnd, index_.Count());
  for (uint32_t block = 0; block < index_.Count(); ++block) {
    TaskRequest request{.tile = mapped.atlas.pages[index_[block].page].tile};
    mapped.Describe(request, request.task.mutable_survey()).set_block(block);
    request.Expect<Survey>([rect = index_[block].rect](const Survey& survey) {
      return Covers(survey.flags, rect) && Covers(survey.sites, rect) && Covers(survey.key_light, rect) &&
             AllFinite(survey.key_light.cells);
    });
    surveys_.push_back(job.Submit(std::move(request)));
  }
  for (uint32_t page = 0; settings.bounce_cache() && page < mapped.atlas.pages.size(); ++page) {
    TileCache& cache = caches_[mapped.atlas.pages[page].tile];
    if (cache.pages.empty()) cache.first_page = page;
    cache.pages.emplace_back(mapped.atlas.pages[page].size);
  }
}

std::vector<LitBlock> Lighting::Run(v1::Report& report) {
  const uint64_t texels = mapped_.atlas.TexelCount();
  for (size_t block = 0; block < blocks_.size(); ++block) blocks_[block].survey = job_.Await(surveys_[block]);
  if (settings_.bounce_cache()) {
    // Whole paths, so that the cache holds every bounce from the start. They are too noisy to keep.
    const uint64_t rays = Trace({"bounce cache", kCacheEnd, 1, {.earlier_weight = 0}, 0, true}).rays;
    const uint64_t more = std::min<uint64_t>(std::bit_floor(kLeastCacheRays / (rays + 1)), 16);
    if (more > 1) Trace({"bounce cache", kCacheEnd, more, {}, 0, true});
    if (rays > kEndlessPathRays * texels) {
      report.add_notes(
          "A closed room reflects all of its light, which makes it slow to bake and far too bright. "
          "Give it a base colour below 1; glTF's default material is pure white.");
    }
  }
  const uint64_t pilot = std::clamp<uint64_t>(std::bit_floor(kLeastPilotSamples / texels), 4, 64);
  Totals totals = Trace({"gather 1", kPilotEnd, pilot, {.earlier_weight = 0}});

  const float darkness = kDarkShare * Median(std::move(totals.levels));
  const std::span<const Goal> goals = GoalsFor(settings_.quality());
  for (size_t i = 0; i < goals.size(); ++i) {
    const double end =
        std::lerp(kPilotEnd, kGatherEnd, static_cast<double>(i + 1) / static_cast<double>(goals.size()));
    Pass pass{fmt::format("gather {}", i + 2), end, 0, goals[i], darkness};
    if (!settings_.bounce_cache()) pass.goal.earlier_weight = 1;
    totals = Trace(pass);
  }
  report.set_samples_per_texel(totals.samples / std::max(totals.texels, 1.0));
  return std::move(blocks_);
}

Ticket Lighting::Start(const Pass& pass, uint32_t block, const std::vector<Blob>& caches) {
  TaskRequest request{.tile = mapped_.atlas.pages[index_[block].page].tile};
  pb::GatherTask& task = mapped_.Describe(request, request.task.mutable_gather());
  task.set_block(block);
  task.set_pass(passes_done_);
  task.set_seed(settings_.seed());
  task.set_survey(request.Attach(blocks_[block].survey));
  if (pass.uniform_samples > 0) {
    task.set_uniform_samples(pass.uniform_samples);
  } else {
    task.mutable_goal()->set_samples_at_unit_spread(pass.goal.samples_at_unit_spread);
    task.mutable_goal()->set_most_samples(pass.goal.most_samples);
    task.mutable_goal()->set_darkness(pass.darkness);
  }
  if (const std::optional<Blob>& earlier = blocks_[block].light; earlier && pass.goal.earlier_weight > 0) {
    task.set_earlier(request.Attach(*earlier));
    task.set_earlier_weight(pass.goal.earlier_weight);
    task.set_guided(!pass.whole_paths);
  }
  for (const uint32_t tile :
       caches.empty() ? std::span<const uint32_t>() : mapped_.scene.TilesNear(request.tile)) {
    pb::GatherTask::TileCache& cache = *task.add_caches();
    cache.set_tile(tile);
    cache.set_pages(request.Share(caches[tile]));
  }
  const bool makes_cache = settings_.bounce_cache();
  if (makes_cache) task.set_cache_blur_texels(pass.whole_paths ? 2 : 1);
  request.Expect<BlockLight>([makes_cache, rect = index_[block].rect](const BlockLight& light) {
    return Covers(light.sums, rect) && std::ranges::all_of(light.sums.cells, &PackedSums::IsSound) &&
           Covers(light.cache, makes_cache ? rect : Rect{}) && AllFinite(light.cache.cells);
  });
  return job_.Submit(std::move(request));
}

Lighting::Totals Lighting::Trace(const Pass& pass) {
  job_.BeginStage(pass.name, pass.end_fraction, blocks_.size());
  std::vector<Blob> caches;
  if (settings_.bounce_cache() && !pass.whole_paths) {
    for (const TileCache& cache : caches_) caches.push_back(Encode(cache));
  }
  std::vector<Ticket> tickets(blocks_.size());
  for (uint32_t block = 0; block < blocks_.size(); ++block) tickets[block] = Start(pass, block, caches);

  Totals totals;
  for (uint32_t block = 0; block < blocks_.size(); ++block) {
    const auto light = Decode<BlockLight>(blocks_[block].light.emplace(job_.Await(tickets[block])));
    draft_.Update(block, blocks_[block]);
    totals.rays += light.summary.rays;
    totals.texels += light.summary.texels;
    totals.samples += light.summary.samples;
    totals.noise += light.summary.noise;
    totals.brightest = std::max(totals.brightest, light.summary.brightest);
    totals.levels.insert(totals.levels.end(), light.levels.begin(), light.levels.end());
    if (!settings_.bounce_cache()) continue;
    TileCache& cache = caches_[mapped_.atlas.pages[index_[block].page].tile];
    cache.pages[index_[block].page - cache.first_page].Paste(light.cache);
  }
  ++passes_done_;
  draft_.Open(totals.brightest);
  if (!pass.whole_paths) job_.GetProgress().SetNoise(totals.noise / std::max(totals.texels, 1.0));
  return totals;
}

}  // namespace bakefarm
