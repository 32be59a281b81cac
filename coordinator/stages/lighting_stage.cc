#include "coordinator/stages/lighting_stage.h"

#include <algorithm>
#include <bit>
#include <functional>

#include "common/atlas/blocks.h"
#include "coordinator/plan/sample_plan.h"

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

auto Uniform(uint64_t count) {
  return [count](const Survey& survey, const BlockSums&) {
    return UniformCounts(survey.flags, static_cast<uint16_t>(count));
  };
}

}  // namespace

struct Lighting::Pass {
  std::string name;
  double end_fraction = 0;
  std::function<SampleCounts(const Survey&, const BlockSums&)> plan;
  float earlier_weight = 1;  // 0 starts afresh.
  bool whole_paths = false;
};

Lighting::Lighting(Job& job, const MappedScene& mapped, const Settings& settings)
    : job_(job), mapped_(mapped), settings_(settings) {
  const BlockIndex index(mapped.atlas.pages);
  job.BeginStage("survey", kSurveyEnd, index.Count());
  for (uint32_t block = 0; block < index.Count(); ++block) {
    TaskRequest request;
    mapped.Describe(request, request.task.mutable_survey()).set_block(block);
    surveys_.push_back(job.Submit(std::move(request)));
    blocks_.push_back({.sums = BlockSums(index[block].rect)});
  }
  if (!settings.bounce_cache) return;
  for (const Page& page : mapped.atlas.pages) cache_.pages.emplace_back(page.size);
}

std::vector<LitBlock> Lighting::Run() {
  for (size_t block = 0; block < blocks_.size(); ++block) blocks_[block].survey = job_.Await(surveys_[block]);
  if (settings_.bounce_cache) StartCache();
  const uint64_t pilot =
      std::clamp<uint64_t>(std::bit_floor(kLeastPilotSamples / mapped_.atlas.TexelCount()), 4, 64);
  Trace({"gather 1", kPilotEnd, Uniform(pilot), 0});

  const float darkness = Darkness();
  const std::span<const SampleGoal> goals = GoalsFor(settings_.quality);
  for (size_t i = 0; i < goals.size(); ++i) {
    const double end =
        std::lerp(kPilotEnd, kGatherEnd, static_cast<double>(i + 1) / static_cast<double>(goals.size()));
    const auto plan = [&](const Survey& survey, const BlockSums& sums) {
      return PlanSamples(survey, sums, goals[i], darkness);
    };
    Trace({std::format("gather {}", i + 2), end, plan, settings_.bounce_cache ? goals[i].earlier_weight : 1});
  }
  return std::move(blocks_);
}

// Whole paths, so that the cache holds every bounce from the start. They are too noisy to keep.
void Lighting::StartCache() {
  const uint64_t rays = Trace({"bounce cache", kCacheEnd, Uniform(1), 0, true});
  has_endless_paths_ = rays > kEndlessPathRays * mapped_.atlas.TexelCount();
  const uint64_t more = std::min<uint64_t>(std::bit_floor(kLeastCacheRays / (rays + 1)), 16);
  if (more > 1) Trace({"bounce cache", kCacheEnd, Uniform(more), 1, true});
}

uint64_t Lighting::Trace(const Pass& pass) {
  struct Running {
    uint32_t block;
    SampleCounts counts;
    Ticket ticket;
  };
  job_.BeginStage(pass.name, pass.end_fraction, blocks_.size());
  const bool reads_cache = settings_.bounce_cache && !pass.whole_paths;
  const Blob cache = reads_cache ? Encode(cache_) : Blob();
  std::vector<Running> running;
  for (uint32_t b = 0; b < blocks_.size(); ++b) {
    const LitBlock& block = blocks_[b];
    SampleCounts counts = pass.plan(Decode<Survey>(block.survey), block.sums);
    if (std::ranges::max(counts.cells) == 0) continue;
    TaskRequest request;
    pb::GatherTask& task = mapped_.Describe(request, request.task.mutable_gather());
    task.set_block(b);
    task.set_pass(passes_done_);
    task.set_earlier_weight(pass.earlier_weight);
    task.set_cache_blur_texels(pass.whole_paths ? 2 : 1);
    task.set_seed(settings_.seed);
    task.set_survey(request.Attach(block.survey));
    task.set_counts(request.Attach(Encode(counts)));
    if (reads_cache) task.set_cache(request.Share(cache));
    if (settings_.bounce_cache) task.set_sums(request.Attach(Encode(block.sums)));
    if (pass.earlier_weight > 0 && !pass.whole_paths) task.set_guides(request.Attach(Encode(block.guides)));
    running.push_back({b, std::move(counts), job_.Submit(std::move(request))});
  }

  const BlockIndex index(mapped_.atlas.pages);
  uint64_t rays = 0;
  for (Running& task : running) {
    auto result = job_.Await<GatherResult>(task.ticket);
    rays += result.rays;
    Merge(result.texels, task.counts, pass.earlier_weight, blocks_[task.block].sums);
    blocks_[task.block].guides = std::move(result.guides);
    if (settings_.bounce_cache) cache_.pages[index[task.block].page].Paste(result.cache);
  }
  ++passes_done_;
  return rays;
}

// A small share of the median of the lit texels.
float Lighting::Darkness() const {
  constexpr size_t kStride = 17;
  std::vector<float> levels;
  for (const LitBlock& block : blocks_) {
    const auto survey = Decode<Survey>(block.survey);
    for (size_t i = 0; i < block.sums.cells.size(); i += kStride) {
      const float level = Brightness(block.sums.cells[i].Mean() + survey.key_light.cells[i].Value());
      if (level > 0) levels.push_back(level);
    }
  }
  if (levels.empty()) return 0;
  const auto middle = levels.begin() + std::ssize(levels) / 2;
  std::ranges::nth_element(levels, middle);
  return kDarkShare * *middle;
}

}  // namespace bakefarm
