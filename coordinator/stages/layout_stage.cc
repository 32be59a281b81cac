#include "coordinator/stages/layout_stage.h"

#include <map>
#include <numeric>
#include <set>

#include "common/errors.h"
#include "coordinator/plan/packing_rules.h"
#include "coordinator/plan/pieces.h"
#include "coordinator/plan/variants.h"
#include "coordinator/stages/result_checks.h"

namespace bakefarm {
namespace {

constexpr double kLayoutShare = 0.03;  // Of a bake's time.
constexpr size_t kBurialTaskTexels = 100'000;
constexpr size_t kMeshesNamedInANote = 3;
constexpr int kMostBudgetTries = 12;

struct LayoutResult {
  Atlas atlas;
  uint64_t charts = 0;  // Counting each shared one once.
  uint64_t buried_charts = 0;
  std::vector<std::string> notes;  // On the meshes' own lightmap UVs.
};

// One variant on its way from mesh to sheets. Each step starts for all variants before any is awaited.
struct Work {
  Variant variant;
  uint32_t mesh = 0;
  std::optional<MeshLayout> layout;
  std::vector<std::vector<uint32_t>> pieces;
  Blob charts;
  std::vector<Ticket> tickets;  // Of the current step.
};

class LayoutPlanner {
 public:
  LayoutPlanner(Job& job, const ImportedScene& imported, const SharedScene& shared, const Settings& settings,
                double texel_size_m)
      : job_(job),
        imported_(imported),
        scene_(imported.scene),
        shared_(shared),
        settings_(settings),
        texel_size_m_(texel_size_m) {
    std::vector<uint32_t> all(scene_.instances.size());
    std::iota(all.begin(), all.end(), 0U);
    for (Variant& variant : GroupByScale(imported, all)) {
      const uint32_t mesh = scene_.instances[variant.instances[0]].mesh;
      work_.push_back({.variant = std::move(variant), .mesh = mesh});
    }
  }

  LayoutResult Run() && {
    job_.BeginStage("unwrap", kLayoutShare * 0.7, 2 * work_.size());
    for (Work& work : work_) JudgeAuthoredUvs(work);
    for (Work& work : work_) Unwrap(work);
    for (Work& work : work_) FindBuried(work);
    job_.BeginStage("pack", kLayoutShare, 2 * work_.size());
    for (Work& work : work_) PackSheets(work);

    Atlas& atlas = result_.atlas;
    atlas.texel_size_m = static_cast<float>(texel_size_m_);
    atlas.instances.resize(scene_.instances.size());
    for (Work& work : work_) {
      for (const uint32_t instance : work.variant.instances) {
        atlas.instances[instance].layout = atlas.layouts.size();
      }
      atlas.layouts.push_back(TakeLayout(work));
      result_.charts += atlas.layouts.back().sheet_of_chart.size();
    }
    PackPages();
    WriteNotes();
    return std::move(result_);
  }

 private:
  size_t TriangleCount(const Work& work) const { return imported_.meshes[work.mesh].triangles; }
  Mesh MeshOf(const Work& work) const {
    return InTexels(imported_.meshes[work.mesh].mesh.Load(), scene_.instances[work.variant.instances[0]],
                    texel_size_m_);
  }

  void JudgeAuthoredUvs(Work& work) {
    if (settings_.lightmap_uvs() == v1::UVS_UNWRAP || !imported_.meshes[work.mesh].has_authored_uvs) {
      return;
    }
    TaskRequest request;
    pb::AuthoredUvTask& task = *request.task.mutable_authored_uv();
    task.set_mesh(request.Attach(Encode(MeshOf(work))));
    task.set_page_size_texels(settings_.page_size());
    task.set_keep_unsound(settings_.lightmap_uvs() == v1::UVS_KEEP);
    *task.mutable_rules() = PackingFor(settings_);
    request.Expect<AuthoredLayout>([count = TriangleCount(work)](const AuthoredLayout& authored) {
      return !authored.fault.empty() || IsSound(authored.layout, count);
    });
    work.tickets.push_back(job_.Submit(std::move(request)));
  }

  void Unwrap(Work& work) {
    for (Ticket& ticket : std::exchange(work.tickets, {})) {
      auto authored = job_.Await<AuthoredLayout>(ticket);
      meshes_by_fault_[authored.fault].insert(work.mesh);
      if (authored.fault.empty()) work.layout = std::move(authored.layout);
    }
    if (work.layout) return;
    const Mesh mesh = MeshOf(work);
    work.pieces = SplitForUnwrapping(mesh);
    for (const std::vector<uint32_t>& piece : work.pieces) {
      TaskRequest request;
      pb::UnwrapTask& task = *request.task.mutable_unwrap();
      task.set_mesh(request.Attach(Encode(Submesh(mesh, piece))));
      task.set_max_chart_texels(LargestChartFor(settings_));
      request.Expect<Charts>([count = piece.size()](const Charts& charts) {
        return AreSound(charts.triangles, count, charts.sizes.size());
      });
      work.tickets.push_back(job_.Submit(std::move(request)));
    }
  }

  Charts JoinPieces(Work& work) {
    Charts all{.triangles = std::vector<ChartTriangle>(TriangleCount(work))};
    std::vector<Ticket> tickets = std::exchange(work.tickets, {});
    for (size_t p = 0; p < tickets.size(); ++p) {
      auto piece = job_.Await<Charts>(tickets[p]);
      for (size_t t = 0; t < piece.triangles.size(); ++t) {
        if (piece.triangles[t].chart != kNone) piece.triangles[t].chart += all.sizes.size();
        all.triangles[work.pieces[p][t]] = piece.triangles[t];
      }
      all.sizes.insert(all.sizes.end(), piece.sizes.begin(), piece.sizes.end());
    }
    return all;
  }

  void FindBuried(Work& work) {
    if (work.layout) return;
    const Charts charts = JoinPieces(work);
    work.charts = Encode(charts);
    for (uint32_t begin = 0, end = 0; begin < charts.sizes.size(); begin = end) {
      for (size_t texels = 0; end < charts.sizes.size() && texels < kBurialTaskTexels; ++end) {
        texels += static_cast<size_t>(charts.sizes[end].x) * charts.sizes[end].y;
      }
      TaskRequest request;
      pb::BurialTask& task = *request.task.mutable_burial();
      shared_.Describe(request, *task.mutable_scene());
      task.set_charts(request.Share(work.charts));
      task.mutable_instances()->Assign(work.variant.instances.begin(), work.variant.instances.end());
      task.set_begin_chart(begin);
      task.set_end_chart(end);
      request.Expect<std::vector<uint8_t>>(
          [count = end - begin](const auto& buried) { return buried.size() == count; });
      work.tickets.push_back(job_.Submit(std::move(request)));
    }
  }

  void PackSheets(Work& work) {
    if (work.layout) return;
    std::vector<uint8_t> buried;
    for (Ticket& ticket : std::exchange(work.tickets, {})) {
      std::ranges::copy(job_.Await<std::vector<uint8_t>>(ticket), std::back_inserter(buried));
    }
    result_.buried_charts += std::ranges::count(buried, 1);
    TaskRequest request;
    pb::SheetTask& task = *request.task.mutable_sheet();
    task.set_charts(request.Attach(std::exchange(work.charts, {})));
    task.set_buried(request.Attach(Encode(buried)));
    task.set_page_size_texels(settings_.page_size());
    task.set_padding_texels(settings_.padding());
    *task.mutable_rules() = PackingFor(settings_);
    request.Expect<MeshLayout>(
        [count = TriangleCount(work)](const MeshLayout& layout) { return IsSound(layout, count); });
    work.tickets.push_back(job_.Submit(std::move(request)));
  }

  MeshLayout TakeLayout(Work& work) {
    if (work.layout) return std::move(*work.layout);
    return job_.Await<MeshLayout>(work.tickets[0]);
  }

  // Instances are in order of tile, so each tile's placements follow the last one's.
  void PackPages() {
    Atlas& atlas = result_.atlas;
    std::vector<std::vector<Int2>> sheets(scene_.tiles.size());
    uint32_t placements = 0;
    for (size_t i = 0; i < scene_.instances.size(); ++i) {
      if (atlas.instances[i].layout == kNone) continue;
      const std::vector<Int2>& sizes = atlas.layouts[atlas.instances[i].layout].sheet_sizes;
      std::ranges::copy(sizes, std::back_inserter(sheets[scene_.instances[i].tile]));
      atlas.instances[i].first_placement = std::exchange(placements, placements + sizes.size());
    }
    std::vector<Ticket> tickets;
    for (const std::vector<Int2>& sizes : sheets) {
      TaskRequest request;
      request.task.mutable_page()->set_sheet_sizes(request.Attach(Encode(sizes)));
      request.task.mutable_page()->set_page_size_texels(settings_.page_size());
      *request.task.mutable_page()->mutable_rules() = PackingFor(settings_);
      request.Expect<Packing>([count = sizes.size()](const Packing& packing) {
        return packing.placements.size() == count &&
               std::ranges::all_of(packing.placements, [&](const Placement& placement) {
                 return placement.page < packing.page_sizes.size();
               });
      });
      tickets.push_back(job_.Submit(std::move(request)));
    }
    for (uint32_t tile = 0; tile < tickets.size(); ++tile) {
      const auto packing = job_.Await<Packing>(tickets[tile]);
      const uint32_t first_page = atlas.pages.size();
      for (const Placement& placement : packing.placements) {
        atlas.placements.push_back({first_page + placement.page, placement.offset});
      }
      for (const Int2 size : packing.page_sizes) atlas.pages.push_back({size, tile});
    }
  }

  void WriteNotes() {
    for (const auto& [fault, meshes] : meshes_by_fault_) {
      std::string names;
      size_t named = 0;
      for (auto mesh = meshes.begin(); mesh != meshes.end() && named < kMeshesNamedInANote; ++mesh) {
        names += fmt::format("{}\"{}\"", named++ > 0 ? ", " : "", imported_.meshes[*mesh].name);
      }
      if (meshes.size() > named) names += fmt::format(" and {} more", meshes.size() - named);
      result_.notes.push_back(fault.empty()
                                  ? fmt::format("Kept the TEXCOORD_1 of {}.", names)
                                  : fmt::format("Unwrapped {}, whose own TEXCOORD_1 UVs {}.", names, fault));
    }
  }

  Job& job_;
  const ImportedScene& imported_;
  const Scene& scene_;
  const SharedScene& shared_;
  const Settings& settings_;
  double texel_size_m_;
  std::vector<Work> work_;
  std::map<std::string, std::set<uint32_t>> meshes_by_fault_;
  LayoutResult result_;
};

}  // namespace

Atlas LayOut(Job& job, const ImportedScene& imported, const SharedScene& shared, const Settings& settings,
             double texel_size_m, v1::Report& report) {
  for (int tries = 1;; ++tries) {
    LayoutResult result = LayoutPlanner(job, imported, shared, settings, texel_size_m).Run();
    const uint64_t texels = result.atlas.TexelCount();
    if (!settings.has_max_texels() || texels <= settings.max_texels()) {
      report.set_charts(result.charts);
      report.set_buried_charts(result.buried_charts);
      report.set_pages(result.atlas.pages.size());
      report.set_texels(texels);
      report.set_texel_size_m(texel_size_m);
      for (const std::string& note : result.notes) report.add_notes(note);
      return std::move(result.atlas);
    }
    if (tries == kMostBudgetTries) {
      throw InputError("--max-texels {} is too few: the scene's charts need about {} at any density",
                       settings.max_texels(), texels);
    }
    // Gutters do not shrink with the charts, so each try overshoots a little more.
    texel_size_m *= std::sqrt(static_cast<double>(texels) / static_cast<double>(settings.max_texels())) *
                    (1 + 0.02 * tries * tries);
  }
}

}  // namespace bakefarm
