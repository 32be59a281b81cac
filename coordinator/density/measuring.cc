#include "coordinator/density/measuring.h"

#include <map>

#include "coordinator/plan/variants.h"
#include "coordinator/stages/unwrap_tasks.h"

namespace bakefarm {
namespace {

constexpr double kMeasuringShare = 0.02;  // Of a bake's time.
constexpr float kFinestFirstStep = 0.65F;
constexpr double kMostFirstSquares = 2.5e6;  // Of the step. Each takes about eight rays.
constexpr size_t kCellsInATask = 256;        // Counting each instance's.
constexpr int kAnyChartTexels = 1 << 24;
constexpr size_t kTrianglesInFlight = 400'000;
constexpr float kDarkShareOfTypical = 0.1F;

Mesh ModelOf(const ImportedScene& world, const Subject& subject, double unit_m) {
  Mesh mesh = InTexels(world.meshes[subject.mesh].mesh.Load(), world.scene.instances[subject.model], unit_m);
  mesh.texel_scales.clear();
  return mesh;
}

bool IsSound(const CellLight& light) {
  const auto sound = [](float value) { return std::isfinite(value) && value >= 0; };
  return std::ranges::all_of(light.errors.along[0], sound) &&
         std::ranges::all_of(light.errors.along[1], sound) &&
         std::ranges::all_of(std::array{light.area, light.open_area, light.brightness, light.paths}, sound);
}

std::vector<Ticket> StartCells(Job& job, const Region& region, const Subject& subject,
                               std::span<const uint32_t> instances) {
  const CellTree tree = subject.tree.Load();
  const Blob charts = subject.charts.Encoded().Load();
  const size_t most = kCellsInATask / instances.size();
  std::vector<Ticket> tickets;
  for (size_t begin = 0; begin < tree.waiting.size(); begin += most) {
    std::vector<DensityCell> cells;
    for (size_t i = begin; i < std::min(begin + most, tree.waiting.size()); ++i) {
      cells.push_back(tree.nodes[tree.waiting[i]].cell);
    }
    TaskRequest request;
    pb::DensityTask& task = *request.task.mutable_density();
    region.scene.Describe(request, *task.mutable_scene());
    task.set_charts(tree.waiting.size() <= most ? request.Attach(charts) : request.Share(charts));
    task.set_cells(request.Attach(Encode(cells)));
    for (const uint32_t instance : instances) task.add_instances(region.local.at(instance));
    request.Expect<std::vector<CellLight>>([count = cells.size()](const std::vector<CellLight>& lights) {
      return lights.size() == count &&
             std::ranges::all_of(lights, [](const CellLight& light) { return IsSound(light); });
    });
    tickets.push_back(job.Submit(std::move(request)));
  }
  return tickets;
}

void AwaitCells(Job& job, std::vector<Ticket>& tickets, size_t instances, Subject& subject) {
  CellTree tree = subject.tree.Load();
  auto leaf = tree.waiting.begin();
  for (Ticket& ticket : tickets) {
    for (const CellLight& light : job.Await<std::vector<CellLight>>(ticket)) {
      CellNode& node = tree.nodes[*leaf++];
      node.measured += light;
      node.sampled += instances;
    }
  }
  subject.tree = Stored(tree);
}

}  // namespace

void PlantTrees(Job& job, const ImportedScene& world, double unit_m, std::span<Subject> subjects) {
  double sampled_m2 = 0;
  for (const Subject& subject : subjects) {
    sampled_m2 += subject.model_area_m2 * static_cast<double>(subject.sampled.size());
  }
  const float step =
      std::max(kFinestFirstStep, static_cast<float>(std::sqrt(sampled_m2 / kMostFirstSquares) / unit_m));

  job.BeginStage("measure", kMeasuringShare / 4, subjects.size());
  for (size_t begin = 0, end = 0; begin < subjects.size(); begin = end) {
    std::vector<std::pair<Mesh, Unwrapping>> started;
    for (size_t triangles = 0; end < subjects.size() && triangles < kTrianglesInFlight; ++end) {
      const Mesh mesh = ModelOf(world, subjects[end], unit_m);
      triangles += mesh.triangles.size();
      started.emplace_back(mesh, Unwrapping(job, mesh, kAnyChartTexels));
    }
    for (size_t i = begin; i < end; ++i) {
      auto& [mesh, unwrapping] = started[i - begin];
      const Charts charts = AtTrueSize(std::move(unwrapping).Await(job), mesh);
      const CellTree tree(charts, step);
      subjects[i].charts = Stored(charts);
      subjects[i].tree = Stored(tree);
      subjects[i].waiting_cells = tree.waiting.size();
    }
  }
}

void MeasureWaitingCells(Job& job, const Regions& regions, std::span<Subject> subjects) {
  std::map<size_t, std::map<Subject*, std::vector<uint32_t>>> by_region;
  size_t tasks = 0;
  for (Subject& subject : subjects) {
    if (subject.waiting_cells == 0) continue;
    tasks += 1 + std::exchange(subject.waiting_cells, 0) * subject.sampled.size() / kCellsInATask;
    for (const uint32_t instance : subject.sampled) {
      by_region[regions.RegionOf(instance)][&subject].push_back(instance);
    }
  }
  job.BeginStage("measure", kMeasuringShare, tasks);
  for (const auto& [number, members] : by_region) {
    std::vector<uint32_t> own;
    for (const auto& [subject, instances] : members) {
      own.insert(own.end(), instances.begin(), instances.end());
    }
    std::ranges::sort(own);
    const std::shared_ptr<const Region> region = regions.Around(own);
    std::vector<std::vector<Ticket>> tickets;
    for (const auto& [subject, instances] : members) {
      tickets.push_back(StartCells(job, *region, *subject, instances));
    }
    auto next = tickets.begin();
    for (const auto& [subject, instances] : members) AwaitCells(job, *next++, instances.size(), *subject);
  }
}

std::map<size_t, Int2> FindKeptUvs(Job& job, const ImportedScene& world, const Settings& settings,
                                   double texel_size_m, std::span<const Subject> subjects) {
  std::map<size_t, Int2> kept;
  if (settings.lightmap_uvs() == v1::UVS_UNWRAP) return kept;
  for (size_t next = 0; next < subjects.size();) {
    std::vector<std::pair<size_t, Ticket>> started;
    for (size_t triangles = 0; next < subjects.size() && triangles < kTrianglesInFlight; ++next) {
      if (!world.meshes[subjects[next].mesh].has_authored_uvs) continue;
      const Mesh mesh = ModelOf(world, subjects[next], texel_size_m);
      triangles += mesh.triangles.size();
      started.emplace_back(next, StartJudgingUvs(job, settings, mesh));
    }
    for (auto& [index, ticket] : started) {
      const auto authored = job.Await<AuthoredLayout>(ticket);
      if (authored.fault.empty()) kept[index] = authored.layout.sheet_sizes.at(0);
    }
  }
  return kept;
}

// From the median over the lit area, rounded down to a power of two.
float FindDarkness(std::span<const Subject> subjects) {
  std::map<int, double> area_by_exponent;
  double area = 0;
  for (const Subject& subject : subjects) {
    for (const CellNode& node : subject.tree.Load().nodes) {
      if (node.sampled == 0 || !std::isnormal(node.measured.brightness)) continue;
      const double open = node.measured.open_area * subject.copies / node.sampled;
      area_by_exponent[std::ilogb(node.measured.brightness / static_cast<float>(node.sampled))] += open;
      area += open;
    }
  }
  double below = 0;
  for (const auto& [exponent, part] : area_by_exponent) {
    below += part;
    if (2 * below >= area) return std::ldexp(kDarkShareOfTypical, exponent);
  }
  return 0;
}

}  // namespace bakefarm
