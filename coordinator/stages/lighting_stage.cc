#include "coordinator/stages/lighting_stage.h"

#include <algorithm>

#include "common/math/median.h"
#include "coordinator/layers/layer_checks.h"
#include "coordinator/plan/effort.h"
#include "coordinator/stages/result_checks.h"

namespace bakefarm {
namespace {

// Where each stage ends, as a rough share of a bake's time.
constexpr double kSurveyEnd = 0.14;
constexpr double kCacheEnd = 0.2;
constexpr double kPilotEnd = 0.27;
constexpr double kGatherEnd = 0.9;

constexpr float kDarkShare = 0.05F;  // Of the typical brightness.

constexpr float kEndlessPathRays = 300;

}  // namespace

struct Lighting::Pass {
  std::string name;
  double end_fraction = 0;
  uint32_t uniform_samples = 0;  // Or else as many as the goal calls for.
  Goal goal;                     // An earlier weight of 0 starts afresh.
  float darkness = 0;
  bool whole_paths = false;
  bool only_for_cache = false;
  bool sparse = false;
  bool only_refined = false;

  static Pass OfWholePaths(double end_fraction, uint32_t paths) {
    return {"bounce cache", end_fraction, paths, {.earlier_weight = 0}, 0, true, true};
  }

  // The fewer its samples, the more it is smoothed.
  int CacheBlurTexels() const {
    if (only_for_cache && uniform_samples == 1) return 3;
    return whole_paths ? 2 : 1;
  }
};

Lighting::Lighting(Job& job, const MappedScene& mapped, const Settings& settings, const LayerPlan& plan,
                   const LightingScope& scope, Draft* draft)
    : job_(job),
      mapped_(mapped),
      settings_(settings),
      plan_(plan),
      scope_(scope),
      draft_(draft),
      index_(mapped.atlas.pages),
      blocks_(index_.Count()),
      key_layers_(index_.Count()),
      caches_(mapped.scene.TileCount()) {
  job.BeginStage("survey", kSurveyEnd, index_.Count());
  for (uint32_t block = 0; block < index_.Count(); ++block) {
    TaskRequest request{.tile = mapped.atlas.pages[index_[block].page].tile};
    pb::SurveyTask& task = mapped.Describe(request, request.task.mutable_survey());
    task.set_block(block);
    task.set_rough(settings.quality() == v1::QUALITY_PREVIEW);
    if (plan.Count() > 0) task.set_layers(request.Attach(Encode(plan)));
    request.Expect<Survey>([plan, rect = index_[block].rect](const Survey& survey) {
      return Covers(survey.flags, rect) && Covers(survey.sites, rect) && Covers(survey.key_light, rect) &&
             AllFinite(survey.key_light.cells) && HasLayers(survey, plan, rect);
    });
    surveys_.push_back(job.Submit(std::move(request)));
  }
  for (uint32_t page = 0; settings.bounce_cache() && page < mapped.atlas.pages.size(); ++page) {
    TileCache& cache = caches_[mapped.atlas.pages[page].tile];
    if (cache.pages.empty()) cache.first_page = page;
    cache.pages.emplace_back(mapped.atlas.pages[page].size);
    if (plan.CachedCount() > 0) {
      cache.layers.emplace_back(LayerCacheRect(cache.pages.back().rect, plan.CachedCount()));
    }
  }
}

// Passes have no use for the key layers, which would be most of what each is sent.
void Lighting::AwaitSurveys() {
  for (size_t block = 0; block < blocks_.size(); ++block) {
    blocks_[block].survey = job_.Await(surveys_[block]);
    if (plan_.Count() == 0) continue;
    auto survey = Decode<Survey>(blocks_[block].survey);
    key_layers_[block] = std::exchange(survey.key_layers, {});
    blocks_[block].survey = Encode(survey);
  }
}

LitAtlas Lighting::Run() {
  AwaitSurveys();
  std::vector<std::string> notes;
  if (settings_.bounce_cache()) StartCache(notes);
  Totals totals = Trace(
      {"gather 1", kPilotEnd, PilotSamples(settings_.quality(), scope_.world_texels), {.earlier_weight = 0}});

  const float darkness = kDarkShare * Median(std::move(totals.levels));
  const std::span<const Goal> goals = GoalsFor(settings_.quality());
  float scale = 1;
  for (size_t i = 0; i < goals.size(); ++i) {
    const auto end = [&](double share) {
      return std::lerp(kPilotEnd, kGatherEnd,
                       (static_cast<double>(i) + share) / static_cast<double>(goals.size()));
    };
    if (goals[i].whole_paths > 0 && settling_passes_ > 0) RemakeCache(goals[i].whole_paths, end(0.5));
    Pass pass{fmt::format("gather {}", i + 2), end(1), 0, goals[i], darkness};
    pass.goal.samples_at_unit_spread *= scale;
    if (!settings_.bounce_cache()) pass.goal.earlier_weight = 1;
    pass.only_refined = i > 0;
    totals = Trace(pass);
    if (i == 0) scale = GoalScale(AsOfWorld(totals.summary), scope_.lacks_cache);
  }
  return {std::move(blocks_),
          ChooseDenoiser(settings_, AsOfWorld(totals.summary)),
          plan_,
          std::move(key_layers_),
          totals.summary,
          notes};
}

// As if the rest of the world were like this part, so that each part takes the effort that the whole would.
BlockLight::Summary Lighting::AsOfWorld(BlockLight::Summary summary) const {
  const float scale =
      static_cast<float>(scope_.world_texels) / static_cast<float>(mapped_.atlas.TexelCount());
  for (float* sum : {&summary.texels, &summary.rays, &summary.new_samples, &summary.wanted_samples}) {
    *sum *= scale;
  }
  return summary;
}

// Whole paths, so that the cache holds every bounce from the start.
void Lighting::StartCache(std::vector<std::string>& notes) {
  Pass pass = Pass::OfWholePaths(kCacheEnd, 1);
  pass.sparse = StartsSparse(settings_.quality(), scope_.world_texels);
  const BlockLight::Summary first = AsOfWorld(Trace(pass).summary);
  if (const uint32_t more = pass.sparse ? 0 : MoreWholePaths(first.rays); more > 0) {
    Trace(Pass::OfWholePaths(kCacheEnd, more));
  } else {
    settling_passes_ = SettlingPasses(first);
    pass.sparse = true;
    Settle(pass, settling_passes_);
  }
  if (first.rays > kEndlessPathRays * first.new_samples) {
    notes.emplace_back(
        "A closed room reflects all of its light, which makes it slow to bake and far too bright. "
        "Give it a base colour below 1; glTF's default material is pure white.");
  }
}

void Lighting::RemakeCache(uint32_t whole_paths, double end_fraction) {
  Pass pass = Pass::OfWholePaths(end_fraction, whole_paths);
  pass.only_refined = true;
  Trace(pass);
  Settle(pass, 2 * settling_passes_);
}

// Each pass reads the cache and replaces it, which spreads out the rare bright paths that it started from.
void Lighting::Settle(Pass pass, uint32_t times) {
  pass.whole_paths = false;
  for (uint32_t i = 0; i < times; ++i) Trace(pass);
}

std::vector<Blob> Lighting::Caches() const {
  std::vector<Blob> caches;
  if (settings_.bounce_cache()) {
    std::ranges::transform(caches_, std::back_inserter(caches), Encode<TileCache>);
  }
  return caches;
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
    task.set_sparse(pass.sparse);
  } else {
    task.mutable_goal()->set_samples_at_unit_spread(pass.goal.samples_at_unit_spread);
    task.mutable_goal()->set_most_samples(pass.goal.most_samples);
    task.mutable_goal()->set_darkness(pass.darkness);
  }
  if (const std::optional<Blob>& earlier = blocks_[block].light; earlier && pass.goal.earlier_weight > 0) {
    task.set_earlier(request.Attach(*earlier));
    task.set_earlier_weight(pass.goal.earlier_weight);
  }
  for (const uint32_t tile :
       caches.empty() ? std::span<const uint32_t>() : mapped_.scene.TilesNear(request.tile)) {
    pb::GatherTask::TileCache& cache = *task.add_caches();
    cache.set_tile(tile);
    cache.set_pages(request.Share(caches[tile]));
  }
  const bool makes_cache = settings_.bounce_cache();
  if (makes_cache) task.set_cache_blur_texels(pass.CacheBlurTexels());
  const LayerPlan plan = pass.only_for_cache && plan_.CachedCount() == 0 ? LayerPlan() : plan_;
  if (plan.SampledCount() > 0) task.set_layers(request.Attach(Encode(plan)));
  request.Expect<BlockLight>([makes_cache, plan, rect = index_[block].rect](const BlockLight& light) {
    return Covers(light.sums, rect) && std::ranges::all_of(light.sums.cells, &PackedSums::IsSound) &&
           Covers(light.cache, makes_cache ? rect : Rect{}) && AllFinite(light.cache.cells) &&
           HasLayers(light, plan, rect, makes_cache);
  });
  return job_.Submit(std::move(request));
}

Lighting::Totals Lighting::Trace(const Pass& pass) {
  job_.BeginStage(pass.name, pass.end_fraction, blocks_.size());
  const std::vector<Blob> caches = pass.whole_paths ? std::vector<Blob>() : Caches();
  std::vector<Ticket> tickets(blocks_.size());
  for (uint32_t block = 0; block < blocks_.size(); ++block) {
    if (!pass.only_refined || scope_.refined[block]) tickets[block] = Start(pass, block, caches);
  }

  Totals totals;
  for (uint32_t block = 0; block < blocks_.size(); ++block) {
    if (!tickets[block].valid()) continue;
    const Blob result = job_.Await(tickets[block]);
    // The first whole paths are all that a draft can show for now.
    if (!pass.only_for_cache || !blocks_[block].light) {
      blocks_[block].light = result;
      if (draft_ != nullptr) draft_->Update(block, blocks_[block]);
    }
    const auto light = Decode<BlockLight>(result);
    totals.summary += light.summary;
    totals.levels.insert(totals.levels.end(), light.levels.begin(), light.levels.end());
    if (!settings_.bounce_cache()) continue;
    TileCache& cache = caches_[mapped_.atlas.pages[index_[block].page].tile];
    cache.pages[index_[block].page - cache.first_page].Paste(light.cache);
    if (!cache.layers.empty()) cache.layers[index_[block].page - cache.first_page].Paste(light.layer_cache);
  }
  ++passes_done_;
  if (draft_ != nullptr) draft_->Open(totals.summary.brightest);
  if (!pass.only_for_cache) {
    job_.GetProgress().SetNoise(totals.summary.noise / std::max(totals.summary.texels, 1.0F));
  }
  return totals;
}

}  // namespace bakefarm
