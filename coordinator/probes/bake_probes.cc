#include "coordinator/probes/bake_probes.h"

#include <algorithm>

#include "coordinator/probes/placement.h"
#include "coordinator/probes/probe_requests.h"

namespace bakefarm {
namespace {

// Both the probes and their paths go with the area of the surfaces, as the lightmap's cost does.
constexpr double kProbesOfASquare = 0.6;
constexpr double kPathsOfASquare = 200;
constexpr double kLeastPathsOfATile = 1e6;
constexpr double kMostOfFullGrid = 0.2;
constexpr double kLeastBudget = 256;
constexpr double kLeastPaths = 256;
constexpr double kMostPaths = 2048;

double SurfaceSquares(const ProbeSurvey& survey) { return survey.area_m2 / Square(survey.grid.spacing_m); }

size_t ProbeBudget(const ProbeSurvey& survey) {
  const DVec3 points = survey.surface_bounds.Size().As<double>() / survey.grid.spacing_m + DVec3::All(1);
  const double full_grid = points.x * points.y * points.z;
  return static_cast<size_t>(std::max(
      kLeastBudget, std::min(kProbesOfASquare * SurfaceSquares(survey), kMostOfFullGrid * full_grid)));
}

uint32_t PathsForEach(const TileWork& work, const ProbeSurvey& survey, size_t probes) {
  constexpr int kMultiple = 16;
  const double share = std::max(kPathsOfASquare * SurfaceSquares(survey), kLeastPathsOfATile) /
                       static_cast<double>(std::max<size_t>(probes, 1));
  return RoundUp(static_cast<int>(std::clamp(share, kLeastPaths, kMostPaths) * work.Effort()), kMultiple);
}

// Moves the probes into the volume, and returns each leaf with those that may light it.
std::vector<ProbeCell> KeepProbes(const ProbeOctree& octree, const PlacedProbes& placed,
                                  ProbeVolume& volume) {
  std::vector<uint32_t> numbers;
  for (const Probe& probe : placed.probes) {
    const bool kept = (probe.flags & Probe::kBuried) == 0 || volume.grid.given != 0;
    numbers.push_back(kept ? volume.probes.size() : kNone);
    if (kept) volume.probes.push_back(probe);
  }
  std::vector<ProbeCell> cells;
  for (const uint32_t leaf : octree.Leaves()) {
    ProbeCell& cell = cells.emplace_back(octree.CubeOf(octree.Cells()[leaf]));
    for (uint32_t k = 0; k < kOctants; ++k) {
      const uint32_t probe = placed.of_cell[leaf][k];
      cell.probes[k] = probe == kNone ? kNone : numbers[probe];
      cell.positions[k] = probe == kNone ? cell.cube.AsBox().Center() : placed.probes[probe].position;
    }
  }
  return cells;
}

// Appends a batch to those before it.
void JoinCells(CutCells batch, size_t probes, CutCells& all) {
  const auto moved = [&, cuts = all.cuts.size(), bricks = all.bricks.size()](ProbeLink link) {
    if (link.GetKind() == ProbeLink::Kind::kNothing) return link;
    return ProbeLink(link.GetKind(),
                     link.Index() + (link.GetKind() == ProbeLink::Kind::kCut ? cuts : bricks));
  };
  for (const ProbeLink root : batch.roots) all.roots.push_back(moved(root));
  for (const ProbeCut& cut : batch.cuts) all.cuts.push_back({cut.plane, moved(cut.front), moved(cut.back)});
  for (ProbeBrick& brick : batch.bricks) {
    for (uint32_t& probe : brick) {
      if (probe >= CutCells::kFirstAdded) probe = probe - CutCells::kFirstAdded + probes + all.added.size();
    }
    all.bricks.push_back(brick);
  }
  std::ranges::copy(batch.added, std::back_inserter(all.added));
}

}  // namespace

ProbeVolume BakeProbes(const TileWork& work) {
  work.job.BeginStage("probes", kTileStageEnd, 0);
  const ProbeSurvey survey = SurveyForProbes(work);
  ProbeVolume volume{survey.grid};
  volume.grid.given = work.settings.has_probe_positions() ? 1 : 0;
  const auto trace = [&](ProbeSites::Kind kind, uint32_t paths, std::vector<Vec3> positions) {
    return TraceSites(work, {kind, survey.grid.spacing_m, paths, std::move(positions)});
  };

  ProbeOctree octree(survey);
  const size_t budget = ProbeBudget(survey);
  const uint32_t paths = PathsForEach(work, survey, budget);
  std::vector<Vec3> given;
  given.reserve(work.probe_positions.size());
  for (const DVec3 position : work.probe_positions) {
    given.push_back((position - survey.grid.origin).As<float>());
  }
  const PlacedProbes placed =
      volume.grid.given != 0
          ? PlaceGiven(octree,
                       trace(ProbeSites::Kind::kGiven, PathsForEach(work, survey, given.size()), given))
          : PlaceByLight(octree, budget, std::bind_front(trace, ProbeSites::Kind::kLattice, paths));
  const std::vector<ProbeCell> cells = KeepProbes(octree, placed, volume);

  std::vector<uint32_t> in_the_open;
  std::vector<Vec3> positions;
  for (uint32_t i = 0; i < volume.probes.size(); ++i) {
    if (volume.probes[i].flags != 0) continue;
    in_the_open.push_back(i);
    positions.push_back(volume.probes[i].position);
  }
  Ticket tetrahedra = StartTetrahedra(work, positions);
  CutCells cut;
  for (Ticket& batch : StartCutting(work, volume.grid, cells, volume.probes.size())) {
    JoinCells(work.job.Await<CutCells>(batch), volume.probes.size(), cut);
  }
  std::ranges::copy(trace(ProbeSites::Kind::kAdded, paths / 2, cut.added), std::back_inserter(volume.probes));
  volume.cuts = std::move(cut.cuts);
  volume.bricks = std::move(cut.bricks);

  std::vector<ProbeLink> links(octree.Cells().size());
  for (size_t i = 0; const uint32_t leaf : octree.Leaves()) links[leaf] = cut.roots[i++];
  volume.grid.root = octree.AddNodes(std::move(links), volume.nodes);
  volume.tetrahedra = work.job.Await<std::vector<Tetrahedron>>(tetrahedra);
  for (Tetrahedron& corners : volume.tetrahedra) {
    for (uint32_t& corner : corners) corner = in_the_open[corner];
  }
  return volume;
}

ProbeTransfer BakeTransfer(const TileWork& work, const ProbeVolume& volume) {
  ProbeSites sites{volume.grid.given != 0 ? ProbeSites::Kind::kGiven : ProbeSites::Kind::kLattice,
                   volume.grid.spacing_m, PathsForEach(work, SurveyForProbes(work), volume.probes.size())};
  for (const Probe& probe : volume.probes) sites.positions.push_back(probe.position);
  return TraceTransferAt(work, sites);
}

}  // namespace bakefarm
