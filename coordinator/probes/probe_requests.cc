#include "coordinator/probes/probe_requests.h"

#include <algorithm>

#include "common/errors.h"

namespace bakefarm {
namespace {

constexpr size_t kPathsOfATask = 100'000;
constexpr size_t kCellsOfATask = 512;

template <typename T>
std::vector<T> Batch(std::span<const T> items, size_t first, size_t most) {
  const std::span<const T> part = items.subspan(first, std::min(most, items.size() - first));
  return {part.begin(), part.end()};
}

// `describe(request, count of sites)` chooses the kind of each task, and returns its ProbeTask.
std::vector<Ticket> StartSites(const TileWork& work, const ProbeSites& sites, const auto& describe) {
  const size_t step = std::max<size_t>(1, kPathsOfATask / sites.paths);
  std::vector<Ticket> tickets;
  for (size_t first = 0; first < sites.positions.size(); first += step) {
    const ProbeSites batch{sites.kind, sites.spacing_m, sites.paths,
                           Batch<Vec3>(sites.positions, first, step)};
    TaskRequest request;
    pb::ProbeTask& task = work.DescribePaths(request, describe(request, batch.positions.size()));
    task.set_sites(request.Attach(Encode(batch)));
    tickets.push_back(work.job.Submit(std::move(request)));
  }
  return tickets;
}

bool IsSound(const ProbeSurvey& survey) {
  const ProbeGrid& grid = survey.grid;
  const auto in_cube = [&](Int3 cell) {
    return MinComponent(cell) >= 0 &&
           static_cast<float>(MaxComponent(cell)) * 2 * grid.spacing_m <= grid.cube.size;
  };
  return grid.spacing_m > 0 && IsFinite(grid.origin) && IsFinite(grid.bounds.Size() + grid.cube.corner) &&
         grid.cube.size <= 4 * kMostProbeCells * grid.spacing_m &&
         std::ranges::all_of(survey.touched, in_cube);
}

bool IsSound(const CutCells& cut, size_t cells, size_t probes) {
  const auto is_probe = [&](uint32_t probe) {
    return probe < probes || probe - CutCells::kFirstAdded < cut.added.size();
  };
  return cut.roots.size() == cells && AreSound(cut.cuts, cut.bricks.size()) &&
         std::ranges::all_of(
             cut.roots,
             [&](ProbeLink root) { return IsSound(root, 0, cut.cuts.size(), cut.bricks.size()); }) &&
         std::ranges::all_of(cut.bricks,
                             [&](const ProbeBrick& brick) { return std::ranges::all_of(brick, is_probe); }) &&
         std::ranges::all_of(cut.added, [](Vec3 position) { return IsFinite(position); });
}

}  // namespace

ProbeSurvey SurveyForProbes(const TileWork& work) {
  TaskRequest request{.tile = work.tile};
  pb::LatticeTask& task = *request.task.mutable_lattice();
  work.mapped.scene.Describe(request, *task.mutable_scene());
  task.set_tile(work.tile);
  task.mutable_instances()->Assign(work.instances.begin(), work.instances.end());
  task.set_given(request.Attach(Encode(work.probe_positions)));
  task.set_spacing_m(work.settings.probe_spacing());
  task.set_texel_size_m(work.mapped.atlas.texel_size_m);
  request.Expect<ProbeSurvey>([](const ProbeSurvey& survey) { return IsSound(survey); });
  auto survey = work.job.Run<ProbeSurvey>(std::move(request));
  if (!survey.Fits()) {
    const double across_m = MaxComponent(survey.grid.bounds.Size());
    throw InputError(
        "probes {:.3g} m apart are too many for a tile with {:.3g} m² of surface, whose probes span {:.3g} "
        "m. "
        "Raise --probe-spacing to {:.2g} or more",
        survey.grid.spacing_m, survey.area_m2, across_m,
        1.1 * std::max(std::sqrt(survey.area_m2 / kMostProbeSquares), across_m / kMostProbeCells));
  }
  return survey;
}

std::vector<Probe> TraceSites(const TileWork& work, const ProbeSites& sites) {
  std::vector<Probe> probes;
  probes.reserve(sites.positions.size());
  const auto describe = [](TaskRequest& request, size_t count) {
    request.Expect<std::vector<Probe>>([count](const std::vector<Probe>& batch) {
      return batch.size() == count && std::ranges::all_of(batch, &Probe::IsSound);
    });
    return request.task.mutable_probe();
  };
  for (Ticket& ticket : StartSites(work, sites, describe)) {
    std::ranges::copy(work.job.Await<std::vector<Probe>>(ticket), std::back_inserter(probes));
  }
  return probes;
}

ProbeTransfer TraceTransferAt(const TileWork& work, const ProbeSites& sites) {
  const auto describe = [groups = work.light_groups](TaskRequest& request, size_t count) {
    request.Expect<ProbeTransfer>(
        [count, groups](const ProbeTransfer& batch) { return batch.IsSound(count, groups); });
    request.task.mutable_transfer()->set_groups(groups);
    return request.task.mutable_transfer()->mutable_probes();
  };
  ProbeTransfer transfer;
  for (Ticket& ticket : StartSites(work, sites, describe)) {
    const auto batch = work.job.Await<ProbeTransfer>(ticket);
    std::ranges::copy(batch.direct, std::back_inserter(transfer.direct));
    std::ranges::copy(batch.bounced, std::back_inserter(transfer.bounced));
    std::ranges::copy(batch.groups, std::back_inserter(transfer.groups));
  }
  return transfer;
}

std::vector<Ticket> StartCutting(const TileWork& work, const ProbeGrid& grid,
                                 std::span<const ProbeCell> cells, size_t probe_count) {
  std::vector<Ticket> tickets;
  for (size_t first = 0; first < cells.size(); first += kCellsOfATask) {
    const std::vector<ProbeCell> batch = Batch(cells, first, kCellsOfATask);
    TaskRequest request{.tile = work.tile};
    pb::BrickTask& task = *request.task.mutable_brick();
    work.mapped.scene.Describe(request, *task.mutable_scene());
    task.set_tile(work.tile);
    task.set_grid(request.Attach(Encode(grid)));
    task.set_cells(request.Attach(Encode(batch)));
    request.Expect<CutCells>([count = batch.size(), probe_count](const CutCells& cut) {
      return IsSound(cut, count, probe_count);
    });
    tickets.push_back(work.job.Submit(std::move(request)));
  }
  return tickets;
}

Ticket StartTetrahedra(const TileWork& work, const std::vector<Vec3>& positions) {
  TaskRequest request;
  request.task.mutable_tetrahedra()->set_points(request.Share(Encode(positions)));
  request.Expect<std::vector<Tetrahedron>>(
      [count = positions.size()](const std::vector<Tetrahedron>& tetrahedra) {
        return std::ranges::all_of(
            tetrahedra, [&](const Tetrahedron& corners) { return std::ranges::max(corners) < count; });
      });
  return work.job.Submit(std::move(request));
}

}  // namespace bakefarm
