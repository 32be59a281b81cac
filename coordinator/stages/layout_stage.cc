#include "coordinator/stages/layout_stage.h"

#include <map>
#include <numeric>
#include <set>

#include "common/errors.h"
#include "coordinator/plan/packing_rules.h"
#include "coordinator/plan/variants.h"
#include "coordinator/stages/result_checks.h"
#include "coordinator/stages/unwrap_tasks.h"

namespace bakefarm {
namespace {

constexpr double kLayoutShare = 0.03;  // Of a bake's time.
constexpr size_t kBurialTaskTexels = 100'000;
constexpr size_t kBatchTriangles = 400'000;
constexpr size_t kMeshesNamedInANote = 3;
constexpr int kMostBudgetTries = 12;

Ticket StartSheets(Job& job, const Settings& settings, const StoredLayout& layout) {
  const Blob charts = layout.charts.Encoded().Load();
  TaskRequest request;
  pb::SheetTask& task = *request.task.mutable_sheet();
  task.set_charts(request.Attach(charts));
  task.set_buried(request.Attach(Encode(layout.buried)));
  task.set_page_size_texels(settings.page_size());
  task.set_padding_texels(settings.padding());
  *task.mutable_rules() = PackingFor(settings);
  request.Expect<MeshLayout>([count = Decode<Charts>(charts).triangles.size()](const MeshLayout& packed) {
    return IsSound(packed, count);
  });
  return job.Submit(std::move(request));
}

void SetSheets(StoredLayout& stored, const MeshLayout& layout) {
  stored.layout = Stored(layout);
  stored.sheet_sizes = layout.sheet_sizes;
  stored.buried.resize(layout.sheet_of_chart.size());
}

// One variant on its way from mesh to sheets.
struct Work {
  Variant variant;
  uint32_t mesh = 0;
  StoredLayout layout;
  std::optional<Unwrapping> unwrapping;
  std::vector<Ticket> tickets;  // Of the current step.

  bool HasSheets() const { return !layout.sheet_sizes.empty(); }
};

class LayoutPlanner {
 public:
  LayoutPlanner(const BakeContext& bake, std::span<const uint32_t> instances, double texel_size_m)
      : bake_(bake), job_(bake.job), texel_size_m_(texel_size_m) {
    for (Variant& variant : GroupByScale(bake.world, instances)) {
      const uint32_t mesh = bake.world.scene.instances[variant.instances[0]].mesh;
      work_.push_back({.variant = std::move(variant), .mesh = mesh});
    }
  }

  std::vector<std::string> AddTo(WorldAtlas& atlas) && {
    job_.BeginStage("unwrap", kLayoutShare * 0.7, 2 * work_.size());
    InBatches({&LayoutPlanner::JudgeAuthoredUvs, &LayoutPlanner::Unwrap, &LayoutPlanner::JoinPieces});
    FindBuried();
    job_.BeginStage("pack", kLayoutShare, work_.size());
    InBatches({&LayoutPlanner::PackSheets, &LayoutPlanner::TakeSheets});
    for (Work& work : work_) {
      for (const uint32_t instance : work.variant.instances) {
        atlas.instances[instance].layout = atlas.layouts.size();
      }
      atlas.layouts.push_back(std::move(work.layout));
    }
    return Notes();
  }

 private:
  // Each step starts for a whole batch before any of it is awaited. Only one batch is in memory.
  void InBatches(std::initializer_list<void (LayoutPlanner::*)(Work&)> steps) {
    for (size_t begin = 0, end = 0; begin < work_.size(); begin = end) {
      for (size_t triangles = 0; end < work_.size() && triangles < kBatchTriangles; ++end) {
        triangles += TriangleCount(work_[end]);
      }
      for (const auto step : steps) {
        for (size_t i = begin; i < end; ++i) (this->*step)(work_[i]);
      }
    }
  }

  size_t TriangleCount(const Work& work) const { return bake_.world.meshes[work.mesh].triangles; }
  Mesh MeshOf(const Work& work) const {
    return InTexels(bake_.world.meshes[work.mesh].mesh.Load(),
                    bake_.world.scene.instances[work.variant.instances[0]], texel_size_m_);
  }

  void JudgeAuthoredUvs(Work& work) {
    const Settings& settings = bake_.settings;
    if (settings.lightmap_uvs() == v1::UVS_UNWRAP || !bake_.world.meshes[work.mesh].has_authored_uvs) return;
    work.tickets.push_back(StartJudgingUvs(job_, settings, MeshOf(work)));
  }

  void Unwrap(Work& work) {
    for (Ticket& ticket : std::exchange(work.tickets, {})) {
      const auto authored = job_.Await<AuthoredLayout>(ticket);
      meshes_by_fault_[authored.fault].insert(work.mesh);
      if (authored.fault.empty()) SetSheets(work.layout, authored.layout);
    }
    if (!work.HasSheets()) work.unwrapping.emplace(job_, MeshOf(work), LargestChartFor(bake_.settings));
  }

  void JoinPieces(Work& work) {
    if (!work.unwrapping) return;
    const Charts all = std::move(*work.unwrapping).Await(job_);
    work.unwrapping.reset();
    work.layout.charts = Stored(all);
    work.layout.buried.assign(all.sizes.size(), 1);  // Until some instance shows it.
  }

  void FindBuried() {
    std::map<size_t, std::map<Work*, std::vector<uint32_t>>> by_region;
    for (Work& work : work_) {
      if (work.HasSheets()) continue;
      for (const uint32_t instance : work.variant.instances) {
        by_region[bake_.regions.RegionOf(instance)][&work].push_back(instance);
      }
    }
    for (auto& [number, variants] : by_region) {
      std::erase_if(variants, [](const auto& variant) {
        return std::ranges::count(variant.first->layout.buried, 1) == 0;
      });
      std::vector<uint32_t> all;
      for (const auto& [work, instances] : variants) {
        all.insert(all.end(), instances.begin(), instances.end());
      }
      if (all.empty()) continue;
      const std::shared_ptr<const Region> region = bake_.regions.Touching(all);
      for (const auto& [work, instances] : variants) {
        work->tickets = StartBurial(job_, *region, work->layout.charts.Encoded().Load(), instances);
      }
      for (const auto& [work, instances] : variants) {
        std::vector<uint8_t>& buried = work->layout.buried;
        std::ranges::transform(buried, AwaitBurial(job_, std::exchange(work->tickets, {})), buried.begin(),
                               std::bit_and());
      }
    }
  }

  void PackSheets(Work& work) {
    if (!work.HasSheets()) work.tickets.push_back(StartSheets(job_, bake_.settings, work.layout));
  }

  void TakeSheets(Work& work) {
    for (Ticket& ticket : std::exchange(work.tickets, {})) {
      SetSheets(work.layout, job_.Await<MeshLayout>(ticket));
    }
  }

  std::vector<std::string> Notes() const {
    std::vector<std::string> notes;
    for (const auto& [fault, meshes] : meshes_by_fault_) {
      std::string names;
      size_t named = 0;
      for (auto mesh = meshes.begin(); mesh != meshes.end() && named < kMeshesNamedInANote; ++mesh) {
        names += fmt::format("{}\"{}\"", named++ > 0 ? ", " : "", bake_.world.meshes[*mesh].name);
      }
      if (meshes.size() > named) names += fmt::format(" and {} more", meshes.size() - named);
      notes.push_back(fault.empty()
                          ? fmt::format("Kept the TEXCOORD_1 of {}.", names)
                          : fmt::format("Unwrapped {}, whose own TEXCOORD_1 UVs {}.", names, fault));
    }
    return notes;
  }

  const BakeContext& bake_;
  Job& job_;
  double texel_size_m_;
  std::vector<Work> work_;
  std::map<std::string, std::set<uint32_t>> meshes_by_fault_;
};

// Instances are in order of tile, so each tile's placements follow the last one's.
void PackPages(const BakeContext& bake, WorldAtlas& atlas) {
  const Scene& scene = bake.world.scene;
  std::vector<std::vector<Int2>> sheets(scene.tiles.size());
  uint32_t placements = 0;
  for (size_t i = 0; i < scene.instances.size(); ++i) {
    if (atlas.instances[i].layout == kNone) continue;
    const std::vector<Int2>& sizes = atlas.layouts[atlas.instances[i].layout].sheet_sizes;
    std::ranges::copy(sizes, std::back_inserter(sheets[scene.instances[i].tile]));
    atlas.instances[i].first_placement = std::exchange(placements, placements + sizes.size());
  }
  std::vector<Ticket> tickets;
  tickets.reserve(sheets.size());
  for (const std::vector<Int2>& sizes : sheets) {
    tickets.push_back(StartPaging(bake.job, bake.settings, sizes));
  }
  for (uint32_t tile = 0; tile < tickets.size(); ++tile) {
    const auto packing = bake.job.Await<Packing>(tickets[tile]);
    const uint32_t first_page = atlas.pages.size();
    for (const Placement& placement : packing.placements) {
      atlas.placements.push_back({first_page + placement.page, placement.offset});
    }
    for (const Int2 size : packing.page_sizes) atlas.pages.push_back({size, tile});
  }
}

}  // namespace

std::vector<std::string> AddLayouts(const BakeContext& bake, std::span<const uint32_t> instances,
                                    WorldAtlas& atlas) {
  return LayoutPlanner(bake, instances, atlas.texel_size_m).AddTo(atlas);
}

std::vector<Ticket> StartBurial(Job& job, const Region& region, const Blob& charts,
                                std::span<const uint32_t> instances) {
  const std::vector<Int2> sizes = Decode<Charts>(charts).sizes;
  std::vector<Ticket> tickets;
  for (uint32_t begin = 0, end = 0; begin < sizes.size(); begin = end) {
    for (size_t texels = 0; end < sizes.size() && texels < kBurialTaskTexels; ++end) {
      texels += static_cast<size_t>(sizes[end].x) * sizes[end].y;
    }
    TaskRequest request;
    pb::BurialTask& task = *request.task.mutable_burial();
    region.scene.Describe(request, *task.mutable_scene());
    task.set_charts(end - begin == sizes.size() ? request.Attach(charts) : request.Share(charts));
    for (const uint32_t instance : instances) task.add_instances(region.local.at(instance));
    task.set_begin_chart(begin);
    task.set_end_chart(end);
    request.Expect<std::vector<uint8_t>>(
        [count = end - begin](const auto& buried) { return buried.size() == count; });
    tickets.push_back(job.Submit(std::move(request)));
  }
  return tickets;
}

std::vector<uint8_t> AwaitBurial(Job& job, std::vector<Ticket> tickets) {
  std::vector<uint8_t> buried;
  for (Ticket& ticket : tickets) {
    std::ranges::copy(job.Await<std::vector<uint8_t>>(ticket), std::back_inserter(buried));
  }
  return buried;
}

void PackAgain(Job& job, const Settings& settings, StoredLayout& layout) {
  Ticket ticket = StartSheets(job, settings, layout);
  SetSheets(layout, job.Await<MeshLayout>(ticket));
}

Ticket StartPaging(Job& job, const Settings& settings, const std::vector<Int2>& sheet_sizes) {
  TaskRequest request;
  request.task.mutable_page()->set_sheet_sizes(request.Attach(Encode(sheet_sizes)));
  request.task.mutable_page()->set_page_size_texels(settings.page_size());
  *request.task.mutable_page()->mutable_rules() = PackingFor(settings);
  request.Expect<Packing>([count = sheet_sizes.size()](const Packing& packing) {
    return packing.placements.size() == count &&
           std::ranges::all_of(packing.placements, [&](const Placement& placement) {
             return placement.page < packing.page_sizes.size();
           });
  });
  return job.Submit(std::move(request));
}

WorldAtlas LayOut(const BakeContext& bake, double texel_size_m, std::vector<std::string>& notes) {
  const Settings& settings = bake.settings;
  std::vector<uint32_t> all(bake.world.scene.instances.size());
  std::iota(all.begin(), all.end(), 0U);
  for (int tries = 1;; ++tries) {
    WorldAtlas atlas{.texel_size_m = static_cast<float>(texel_size_m),
                     .instances = std::vector<InstanceLayout>(all.size())};
    notes = LayoutPlanner(bake, all, texel_size_m).AddTo(atlas);
    PackPages(bake, atlas);
    const uint64_t texels = atlas.TexelCount();
    if (!settings.has_max_texels() || texels <= settings.max_texels()) return atlas;
    if (tries == kMostBudgetTries) {
      throw InputError("--max-texels {} is too few: the scene's charts need about {} at any density",
                       settings.max_texels(), texels);
    }
    // Gutters do not shrink with the charts, so the count falls more slowly than the square of the size, and
    // each try overshoots a little more.
    texel_size_m *= std::pow(static_cast<double>(texels) / static_cast<double>(settings.max_texels()), 0.58) *
                    (1 + 0.001 * std::pow(tries, 3.5));
  }
}

}  // namespace bakefarm
