#include "coordinator/regions/far_field.h"

namespace bakefarm {
namespace {

constexpr double kSidesAway = 16;  // A cell stands in for its children from this many of its sides away.

// Boxes share materials, to about 3% in each channel.
Rgb Rounded(Rgb color) {
  for (int c = 0; c < 3; ++c) {
    color[c] = color[c] > 1e-3F ? std::exp2(std::round(std::log2(color[c]) * 12) / 12) : 0;
  }
  return color;
}

void AddBox(Mesh& mesh, const Box& box, uint32_t material) {
  const auto first = static_cast<uint32_t>(mesh.positions.size());
  for (uint32_t corner = 0; corner < 8; ++corner) {
    mesh.positions.push_back({((corner & 1U) != 0 ? box.high : box.low).x,
                              ((corner & 2U) != 0 ? box.high : box.low).y,
                              ((corner & 4U) != 0 ? box.high : box.low).z});
  }
  const Vec3 size = box.Size();
  for (int axis = 0; axis < 3; ++axis) {
    const int u = NextCorner(axis);
    const int v = NextCorner(u);
    if (size[u] * size[v] == 0) continue;
    const auto bit = [](int of) { return 1U << static_cast<unsigned>(of); };
    // The faces are double-sided, so one serves for a flat box.
    for (uint32_t side = 0; side < (size[axis] > 0 ? 2U : 1U); ++side) {
      const uint32_t low = first + side * bit(axis);
      mesh.triangles.push_back({low, low + bit(u), low + bit(u) + bit(v)});
      mesh.triangles.push_back({low, low + bit(u) + bit(v), low + bit(v)});
    }
  }
  mesh.materials.resize(mesh.triangles.size(), material);
}

}  // namespace

void FarField::Add(std::span<const FarCell> finest) {
  for (const FarCell& cell : finest) {
    Octree& octree = octrees_[cell.tile];
    for (VtCode code = cell.code;; code = code.Parent()) {
      octree.try_emplace(code.Bits(), cell.tile, code).first->second.Add(cell);
      if (code == VtCode::Root()) break;
    }
  }
}

DBox FarField::BoundsOf(const FarCell& cell) const {
  return DBox{cell.bounds.low.As<double>(), cell.bounds.high.As<double>()}.Moved(grid_.Origin(cell.tile));
}

void FarField::Choose(const Octree& octree, VtCode code, const ExactZone& zone,
                      std::vector<const FarCell*>& chosen) const {
  const auto found = octree.find(code.Bits());
  if (found == octree.end()) return;
  const DBox bounds = BoundsOf(found->second);
  if (zone.Contains(bounds)) return;
  const bool finest = code.Layer() == finest_layer_;
  if ((finest || kSidesAway * SideOf(code) <= zone.DistanceTo(bounds)) && !zone.IsInABeam(bounds)) {
    chosen.push_back(&found->second);
    return;
  }
  for (uint32_t octant = 0; !finest && octant < 8; ++octant) Choose(octree, code.Child(octant), zone, chosen);
}

void FarField::AddTo(Scene& scene, const ExactZone& zone) const {
  std::vector<const FarCell*> chosen;
  for (const auto& [tile, octree] : octrees_) Choose(octree, VtCode::Root(), zone, chosen);
  Mesh mesh;
  std::map<std::pair<Rgb, Rgb>, uint32_t> materials;
  for (const FarCell* cell : chosen) {
    if (cell->area_m2 == 0) continue;
    const Rgb albedo = Rounded(cell->reflected / cell->area_m2);
    const Rgb emission = Rounded(cell->emitted / std::max(cell->area_m2, cell->bounds.SurfaceArea() / 2));
    const auto [material, added] = materials.try_emplace({albedo, emission}, scene.materials.size());
    if (added) {
      scene.materials.push_back({.base_color = {albedo}, .emission = emission, .double_sided = true});
    }
    AddBox(mesh, cell->bounds.Moved(grid_.Origin(cell->tile - scene.tiles[0]).As<float>()), material->second);
  }
  if (mesh.triangles.empty()) return;
  scene.instances.push_back({.to_world = {.translation = grid_.Origin(scene.tiles[0])},
                             .mesh = static_cast<uint32_t>(scene.meshes.size()),
                             .traits = {.texel_scale = 0}});
  scene.meshes.push_back(std::move(mesh));
}

}  // namespace bakefarm
