#include "worker/service/task_runner.h"

#include <absl/strings/str_join.h>

#include <stdexcept>

#include "common/blob/codec.h"
#include "common/space/region_limits.h"
#include "common/texture/small_formats.h"
#include "proto/tasks.pb.h"
#include "worker/density/measure_cells.h"
#include "worker/finish/finish.h"
#include "worker/finish/layer_files.h"
#include "worker/finish/seams.h"
#include "worker/geometry/coarsen.h"
#include "worker/gpu/gather_scene.h"
#include "worker/influence/influence.h"
#include "worker/preview/preview.h"
#include "worker/probes/bricks.h"
#include "worker/probes/lattice.h"
#include "worker/probes/probe_light.h"
#include "worker/probes/tetrahedra.h"
#include "worker/probes/transfer.h"
#include "worker/trace/burial.h"
#include "worker/trace/gather.h"
#include "worker/trace/survey.h"
#include "worker/unwrap/authored_uvs.h"
#include "worker/unwrap/charting.h"
#include "worker/unwrap/sheets.h"
#include "worker/vertex/fit_vertices.h"
#include "worker/vertex/sample_faces.h"

namespace bakefarm {

// Decodes one task's inputs and calls the function that does its work.
class TaskRunner::Execution {
 public:
  Execution(TaskRunner& runner, const BlobFetcher& fetch, Cores& cores)
      : runner_(runner), fetch_(fetch), cores_(cores) {}

  TaskResult Dispatch(const pb::Task& task) {
    const auto run = [&](const auto& kind) {
      std::string bytes = EncodeBytes(Run(kind));
      return TaskResult{std::move(bytes), rays_};
    };
    switch (task.kind_case()) {
      case pb::Task::kAuthoredUv:
        return run(task.authored_uv());
      case pb::Task::kUnwrap:
        return run(task.unwrap());
      case pb::Task::kDensity:
        return run(task.density());
      case pb::Task::kVoxelize:
        return run(task.voxelize());
      case pb::Task::kCoarsen:
        return run(task.coarsen());
      case pb::Task::kInfluence:
        return run(task.influence());
      case pb::Task::kBurial:
        return run(task.burial());
      case pb::Task::kSheet:
        return run(task.sheet());
      case pb::Task::kPage:
        return run(task.page());
      case pb::Task::kSurvey:
        return run(task.survey());
      case pb::Task::kGather:
        return run(task.gather());
      case pb::Task::kFinish:
        return run(task.finish());
      case pb::Task::kSeam:
        return run(task.seam());
      case pb::Task::kLayerFiles:
        return run(task.layer_files());
      case pb::Task::kStitch:
        return run(task.stitch());
      case pb::Task::kLattice:
        return run(task.lattice());
      case pb::Task::kProbe:
        return run(task.probe());
      case pb::Task::kTransfer:
        return run(task.transfer());
      case pb::Task::kBrick:
        return run(task.brick());
      case pb::Task::kTetrahedra:
        return run(task.tetrahedra());
      case pb::Task::kFace:
        return run(task.face());
      case pb::Task::kVertexFit:
        return run(task.vertex_fit());
      case pb::Task::kViewpoint:
        return run(task.viewpoint());
      case pb::Task::kPreview:
        return run(task.preview());
      case pb::Task::kEncode:
        return run(task.encode());
      case pb::Task::KIND_NOT_SET:
        break;
    }
    throw std::runtime_error("this worker does not know the task's kind");
  }

 private:
  template <typename T>
  T Load(const Digest& id) const {
    return Decode<T>(fetch_(id));
  }

  template <typename T>
  std::shared_ptr<const T> Shared(Resident<T>& resident, const Digest& id) const {
    return resident.Get(id, [&] { return std::make_shared<T>(Load<T>(id)); });
  }

  std::shared_ptr<const TracedScene> SceneOf(const pb::TracedScene& source) const {
    return runner_.scenes_.Get(source.SerializeAsString(), [&] {
      std::vector<Octree> octrees;
      for (const Digest& id : source.octrees()) octrees.push_back(Load<Octree>(id));
      const auto scene = Load<Scene>(source.scene());
      runner_.MakeRoomFor(scene);
      return std::make_shared<TracedScene>(scene, static_cast<BackEnd>(source.back_end()), runner_.threads_,
                                           octrees);
    });
  }

  std::shared_ptr<const Mapping> MappingOf(const auto& task) const {
    return runner_.mappings_.Get(task.scene().scene() + task.atlas(), [&] {
      return std::make_shared<Mapping>(SceneOf(task.scene())->GetWorld(), Load<Atlas>(task.atlas()));
    });
  }

  // For paths that are traced before there is an atlas.
  std::shared_ptr<const Mapping> NoMappingOf(const auto& task) const {
    return runner_.mappings_.Get(task.scene().scene(), [&] {
      const std::shared_ptr<const TracedScene> scene = SceneOf(task.scene());
      const Atlas none{.instances = std::vector<InstanceLayout>(scene->GetWorld().instances.size())};
      return std::make_shared<Mapping>(scene->GetWorld(), none);
    });
  }

  static PackingRules RulesOf(const auto& task) {
    return {std::max(task.rules().cell_texels(), 1), task.rules().margin_texels()};
  }

  // For each page, one part of its bounce cache or null.
  template <typename Part>
  std::vector<const Part*> CacheOf(const auto& task, std::vector<Part> TileCache::* part) {
    std::vector<const Part*> pages(MappingOf(task)->pages.size());
    for (const pb::GatherTask::TileCache& source : task.caches()) {
      const TileCache& cache = *held_caches_.emplace_back(
          runner_.caches_.Get(task.atlas() + std::to_string(source.tile()), source.pages(),
                              [&] { return std::make_shared<TileCache>(Load<TileCache>(source.pages())); }));
      for (size_t i = 0; i < (cache.*part).size(); ++i) pages.at(cache.first_page + i) = &(cache.*part)[i];
    }
    return pages;
  }

  AuthoredLayout Run(const pb::AuthoredUvTask& task) const {
    const PackingRules rules = RulesOf(task);
    return ApplyRules(LayOutAuthoredUvs(Load<Mesh>(task.mesh()), task.page_size_texels() - 2 * rules.margin,
                                        task.keep_unsound()),
                      rules, task.keep_unsound());
  }

  Charts Run(const pb::UnwrapTask& task) const {
    return Unwrap(Load<Mesh>(task.mesh()), task.max_chart_texels());
  }

  std::vector<CellLight> Run(const pb::DensityTask& task) {
    const std::shared_ptr<const TracedScene> scene = SceneOf(task.scene());
    return MeasureCells(*scene, *NoMappingOf(task), task.instances(), *Shared(runner_.charts_, task.charts()),
                        Load<std::vector<DensityCell>>(task.cells()), rays_);
  }

  Octree Run(const pb::VoxelizeTask& task) const {
    const auto world =
        runner_.worlds_.Get(task.scene(), [&] { return std::make_shared<World>(Load<Scene>(task.scene())); });
    return Voxelize(*world, {task.tile_x(), task.tile_y(), task.tile_z()});
  }

  std::vector<FarCell> Run(const pb::CoarsenTask& task) const {
    return Coarsen(World(Load<Scene>(task.scene())));
  }

  Influence Run(const pb::InfluenceTask& task) {
    return TraceInfluence(
        *SceneOf(task.scene()), *MappingOf(task),
        {Load<Edits>(task.edits()), task.has_far_field(), task.batch(), task.batches(), task.photons()},
        rays_);
  }

  std::vector<uint8_t> Run(const pb::BurialTask& task) {
    return FindBuriedCharts(*SceneOf(task.scene()), task.instances(), *Shared(runner_.charts_, task.charts()),
                            task.begin_chart(), task.end_chart(), rays_);
  }

  MeshLayout Run(const pb::SheetTask& task) const {
    return PackSheets(Load<Charts>(task.charts()), Load<std::vector<uint8_t>>(task.buried()),
                      task.page_size_texels(), task.padding_texels(), RulesOf(task));
  }

  Packing Run(const pb::PageTask& task) const {
    return PackPages(Load<std::vector<Int2>>(task.sheet_sizes()), task.page_size_texels(), RulesOf(task));
  }

  LayerPlan PlanOf(const auto& task) const {
    return task.layers().empty() ? LayerPlan() : Load<LayerPlan>(task.layers());
  }

  Survey Run(const pb::SurveyTask& task) {
    return SurveyBlock(*SceneOf(task.scene()), *MappingOf(task), task.block(), PlanOf(task), task.rough(),
                       rays_);
  }

  BlockLight Run(const pb::GatherTask& task) {
    const std::shared_ptr<const Mapping> mapping = MappingOf(task);
    const std::shared_ptr<const TracedScene> scene = SceneOf(task.scene());
    GatherPass pass{
        task.block(),
        task.pass(),
        task.seed(),
        Load<Survey>(task.survey()),
        task.uniform_samples(),
        {task.goal().samples_at_unit_spread(), task.goal().most_samples(), task.goal().darkness()},
        CacheOf(task, &TileCache::pages),
        task.earlier().empty() ? BlockLight() : Load<BlockLight>(task.earlier()),
        task.earlier_weight(),
        task.sparse(),
        task.cache_blur_texels(),
        PlanOf(task),
        CacheOf(task, &TileCache::layers)};
    if (runner_.offload_ != nullptr && task.scene().back_end() == pb::TracedScene::BVH) {
      pass.offload = [&](const GatherWork& work, GatherTotals totals) {
        return runner_.offload_->Gather(GatherSceneOf(scene, mapping, held_caches_), work, totals, cores_);
      };
    }
    return Gather(*scene, *mapping, pass, rays_);
  }

  FinishedTexels Run(const pb::FinishTask& task) const { return Finish(Load<FinishWindow>(task.window())); }

  std::string Run(const pb::EncodeTask& task) const {
    auto page = Load<FinishedTexels>(task.page());
    if (task.file() == pb::EncodeTask::INSPECTION) return EncodePng(page.inspection);
    if (task.file() == pb::EncodeTask::SMALL_LIGHTMAP) {
      return EncodeSmall(TopLevel(std::move(page.light), page.inspection),
                         static_cast<v1::Format>(task.small_format()), task.mips(), task.intensity());
    }
    return EncodeHalfExr(std::move(page.light), task.intensity());
  }

  std::vector<SeamPoint> Run(const pb::SeamTask& task) {
    return FindSeams(*SceneOf(task.scene()), *MappingOf(task), task.tile(), rays_);
  }

  std::vector<Rgb> Run(const pb::StitchTask& task) const { return Stitch(Load<SeamSystem>(task.system())); }

  std::vector<std::string> Run(const pb::LayerFilesTask& task) const {
    const auto source = Load<LayerSource>(task.source());
    std::vector<Image> images;
    images.reserve(source.images.size());
    for (const Digest& id : source.images) images.push_back(Load<Image>(id));
    return EncodeLayerFiles(source, std::move(images));
  }

  ProbeSurvey Run(const pb::LatticeTask& task) const {
    return SurveyLattice(SceneOf(task.scene())->GetWorld(),
                         {task.tile(), task.instances(), Load<std::vector<DVec3>>(task.given()),
                          task.spacing_m(), task.texel_size_m()});
  }

  ProbeBatch BatchOf(const pb::ProbeTask& task) {
    return {task.tile(), Load<ProbeSites>(task.sites()), task.seed(), CacheOf(task, &TileCache::pages)};
  }

  std::vector<Probe> Run(const pb::ProbeTask& task) {
    return LightProbes(*SceneOf(task.scene()), *MappingOf(task), BatchOf(task), rays_);
  }

  ProbeTransfer Run(const pb::TransferTask& task) {
    const pb::ProbeTask& probes = task.probes();
    return TraceTransfer(*SceneOf(probes.scene()), *MappingOf(probes), BatchOf(probes), task.groups(),
                         CacheOf(probes, &TileCache::layers), rays_);
  }

  CutCells Run(const pb::BrickTask& task) {
    return MakeBricks(*SceneOf(task.scene()), task.tile(), Load<ProbeGrid>(task.grid()),
                      Load<std::vector<ProbeCell>>(task.cells()), rays_);
  }

  std::vector<Tetrahedron> Run(const pb::TetrahedraTask& task) const {
    return Tetrahedralize(Load<std::vector<Vec3>>(task.points()));
  }

  std::vector<FaceMoments> Run(const pb::FaceTask& task) {
    return SampleFaces(*SceneOf(task.scene()), *MappingOf(task),
                       {task.tile(), Load<std::vector<SampledFace>>(task.faces()), task.seed(),
                        task.ao_distance_m(), CacheOf(task, &TileCache::pages)},
                       rays_);
  }

  std::vector<VertexValue> Run(const pb::VertexFitTask& task) const {
    return FitVertices(Load<VertexSystem>(task.system()));
  }

  Camera Run(const pb::ViewpointTask& task) { return ChooseViewpoint(*SceneOf(task.scene()), rays_); }

  Image Run(const pb::PreviewTask& task) {
    const PreviewStrip strip{
        Load<Camera>(task.camera()),
        {task.width_pixels(), task.height_pixels()},
        {{0, task.first_row()}, {task.width_pixels(), task.first_row() + task.row_count()}}};
    const auto pages = runner_.pages_.Get(absl::StrJoin(task.pages(), ""), [&] {
      auto loaded = std::make_shared<std::vector<Image>>();
      for (const Digest& page : task.pages()) loaded->push_back(Load<Image>(page));
      return loaded;
    });
    return RenderPreview(*SceneOf(task.scene()), *MappingOf(task), *pages, strip, rays_);
  }

  TaskRunner& runner_;
  const BlobFetcher& fetch_;
  Cores& cores_;
  std::vector<std::shared_ptr<const TileCache>> held_caches_;
  uint64_t rays_ = 0;
};

// One more than the regions that a bake runs at once, so that a finished one is what gives way.
void TaskRunner::MakeRoomFor(const Scene& scene) {
  double triangles = 1;
  for (const Instance& instance : scene.instances) {
    triangles += static_cast<double>(scene.meshes[instance.mesh].triangles.size());
  }
  const auto fit =
      static_cast<size_t>(static_cast<double>(memory_bytes_) / 2 / (triangles * kTracedTriangleBytes));
  const size_t count = std::clamp<size_t>(fit, 1, RegionsAtOnce(threads_) + 1);
  scenes_.SetCapacity(count);
  mappings_.SetCapacity(count + 1);
}

TaskResult TaskRunner::Run(const pb::Task& task, const BlobFetcher& fetch, Cores& cores) {
  return Execution(*this, fetch, cores).Dispatch(task);
}

}  // namespace bakefarm
