#include "common/probes/probe_lookup.h"

#include <algorithm>

#include "common/errors.h"
#include "common/system/files.h"

namespace bakefarm {
namespace {

constexpr size_t kMostHeldTiles = 32;

DVec3 NearestInside(const ProbeGrid& grid, DVec3 point) {
  return Min(Max(point - grid.origin, grid.bounds.low.As<double>()), grid.bounds.high.As<double>());
}

}  // namespace

ProbeBlend::ProbeBlend(const ProbeVolume& volume, DVec3 point) {
  const Vec3 p = NearestInside(volume.grid, point).As<float>();
  auto [corner, size] = volume.grid.cube;
  ProbeLink link = volume.grid.root;
  while (link.GetKind() == ProbeLink::Kind::kNode) {
    size /= 2;
    uint32_t octant = 0;
    for (int axis = 3; axis-- > 0;) octant = 2 * octant + (p[axis] >= corner[axis] + size ? 1 : 0);
    corner += OctantOffset(octant).As<float>() * size;
    link = volume.nodes[link.Index()][octant];
  }
  cell_size_m = size;
  while (link.GetKind() == ProbeLink::Kind::kCut) {
    const ProbeCut& cut = volume.cuts[link.Index()];
    link = cut.plane.HeightOf(p) >= 0 ? cut.front : cut.back;
  }
  if (link.GetKind() != ProbeLink::Kind::kBrick) return;

  const Vec3 t = Min(Max((p - corner) / size, {}), Vec3::All(1));
  float total = 0;
  for (uint32_t k = 0; k < kOctants; ++k) {
    probes[k] = &volume.probes[volume.bricks[link.Index()][k]];
    const Vec3 gap = p - probes[k]->position;
    const Vec3 shares = Abs(Vec3::All(1) - OctantOffset(k).As<float>() - t);
    weights[k] = volume.grid.given != 0 ? 1 / (Dot(gap, gap) + 1e-12F) : shares.x * shares.y * shares.z;
    total += weights[k];
  }
  for (float& weight : weights) weight /= total;
}

ProbeField::ProbeField(std::vector<std::filesystem::path> files) : files_(std::move(files)) {
  for (const std::filesystem::path& file : files_) {
    Blaming(file.string(), [&] {
      if (!std::filesystem::is_regular_file(file)) throw InputError("is missing");
      const uint64_t size = std::min<uint64_t>(kProbeGridBytes, std::filesystem::file_size(file));
      grids_.push_back(ProbeVolume::ReadGrid(ReadFilePart(file, 0, size)));
    });
  }
}

const ProbeVolume& ProbeField::Load(size_t tile) {
  const auto found = std::ranges::find_if(held_, [&](const auto& held) { return held.first == tile; });
  if (found != held_.end()) {
    held_.splice(held_.begin(), held_, found);
  } else {
    if (held_.size() == kMostHeldTiles) held_.pop_back();
    const std::filesystem::path& file = files_[tile];
    held_.emplace_front(tile, Blaming(file.string(), [&] { return ProbeVolume::Read(ReadUsersFile(file)); }));
  }
  return held_.front().second;
}

Rgb ProbeField::LightAt(DVec3 point, Vec3 normal) {
  const auto rank = [&](const ProbeGrid& grid) {
    const bool elsewhere = MaxComponent(Abs(point - grid.origin)) > grid.tile_size_m / 2;
    return std::pair(Length(point - grid.origin - NearestInside(grid, point)), elsewhere);
  };
  const auto best = rank(std::ranges::min(grids_, {}, rank));
  Rgb light;
  float smallest_m = kInfinity;
  for (size_t tile = 0; tile < grids_.size(); ++tile) {
    if (rank(grids_[tile]) != best) continue;
    const ProbeBlend blend(Load(tile), point);
    if (blend.cell_size_m >= smallest_m) continue;
    smallest_m = blend.cell_size_m;
    light = blend.Mean([&](const Probe& probe) { return probe.LightAt(normal); });
  }
  return light;
}

}  // namespace bakefarm
