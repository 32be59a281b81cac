#include "coordinator/plan/tile_cutter.h"

#include <algorithm>
#include <optional>

#include "coordinator/plan/edge_splitter.h"

namespace bakefarm {
namespace {

using TileRange = Bounds<int>;  // With both ends.

// Between the tiles `index - 1` and `index`.
struct TileBorder {
  int axis = 0;
  int index = 0;
};

std::optional<TileBorder> CoarsestBorder(const TileRange& range, int level) {
  for (int bits = 31; bits >= level; --bits) {
    for (int axis = 0; axis < 3; ++axis) {
      const int64_t step = int64_t{1} << bits;
      const int64_t index = range.high[axis] - (range.high[axis] % step + step) % step;
      if (index > range.low[axis]) return TileBorder{axis, static_cast<int>(index)};
    }
  }
  return std::nullopt;
}

class TileCutter {
 public:
  TileCutter(Mesh& mesh, MeshSource& source, const Transform& to_world, const TileGrid& grid, int level,
             const std::function<void(TilePiece)>& take)
      : mesh_(mesh), splitter_(mesh, source), to_world_(to_world), grid_(grid), level_(level), take_(take) {
    const Box local = BoundsOf(mesh);
    const Vec3 reach = Max(Abs(local.low), Abs(local.high));
    const double rounding_m =
        2e-7 * MaxComponent(Transform{to_world.x, to_world.y, to_world.z}.Around({-reach, reach}).high);
    snap_m_ = std::max(4e-6 * grid.TileSize(), rounding_m);
  }

  void Cut(std::vector<Facet> facets, TileRange range) {
    if (facets.empty()) return;
    DBox bounds;
    for (const Facet& facet : facets) {
      for (const uint32_t vertex : facet.vertices) bounds.Add(WorldPoint(vertex));
    }
    const auto within = [range](Int3 tile) { return Min(Max(tile, range.low), range.high); };
    range = {within(grid_.TileAt(bounds.low)), within(grid_.TileAt(bounds.high))};
    const std::optional<TileBorder> border = CoarsestBorder(range, level_);
    if (!border) return Emit(facets, within(grid_.TileAt(bounds.Center())));

    std::array<std::vector<Facet>, 2> sides = Divide(std::exchange(facets, {}), *border);
    TileRange below = range;
    TileRange above = range;
    below.high[border->axis] = border->index - 1;
    above.low[border->axis] = border->index;
    Cut(std::move(sides[0]), below);
    Cut(std::move(sides[1]), above);
  }

 private:
  DVec3 WorldPoint(uint32_t vertex) const { return to_world_.Point(mesh_.positions[vertex].As<double>()); }

  std::array<std::vector<Facet>, 2> Divide(std::vector<Facet> facets, TileBorder border) {
    const double plane_m = (border.index - 0.5) * grid_.TileSize();
    std::array<std::vector<Facet>, 2> sides;
    std::vector<double> heights;
    for (Facet& facet : facets) {
      heights.clear();
      for (const uint32_t vertex : facet.vertices) {
        const double height = WorldPoint(vertex)[border.axis] - plane_m;
        heights.push_back(std::abs(height) <= snap_m_ ? 0 : height);
      }
      std::array<Facet, 2> parts = splitter_.Cut(std::move(facet), heights);
      for (int side = 0; side < 2; ++side) {
        if (!parts[side].vertices.empty()) sides[side].push_back(std::move(parts[side]));
      }
    }
    return sides;
  }

  void Emit(std::span<const Facet> facets, Int3 tile) const {
    const int step = 1 << level_;
    Int3 cell = tile;
    for (int axis = 0; axis < 3; ++axis) cell[axis] -= (tile[axis] % step + step) % step;
    auto [mesh, source] = splitter_.Extract(facets);
    take_({cell, tile, std::move(mesh), std::move(source)});
  }

  const Mesh& mesh_;
  EdgeSplitter splitter_;
  const Transform& to_world_;
  const TileGrid& grid_;
  int level_;
  const std::function<void(TilePiece)>& take_;
  double snap_m_;  // A vertex this near to a plane is on it, so that no cut leaves a sliver.
};

}  // namespace

void CutIntoCubes(Mesh mesh, MeshSource source, const Transform& to_world, const TileGrid& grid, int level,
                  const std::function<void(TilePiece)>& take) {
  std::vector<Facet> facets;
  facets.reserve(mesh.triangles.size());
  for (uint32_t t = 0; t < mesh.triangles.size(); ++t) {
    facets.push_back({t, {mesh.triangles[t].begin(), mesh.triangles[t].end()}});
  }
  TileCutter(mesh, source, to_world, grid, level, take)
      .Cut(std::move(facets), {Int3::All(INT32_MIN), Int3::All(INT32_MAX)});
}

}  // namespace bakefarm
