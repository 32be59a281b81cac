#include "worker/geometry/coarsen.h"

#include <absl/container/flat_hash_map.h>

#include "worker/geometry/surface.h"

namespace bakefarm {
namespace {

class Coarsener {
 public:
  explicit Coarsener(const World& world)
      : world_(world),
        layer_(FinestFarLayer(world.grid)),
        cells_across_(kTileVoxels / VtCode({}, layer_).Side()),
        side_m_(static_cast<float>(world.grid.TileSize() / cells_across_)) {}

  std::vector<FarCell> Run() && {
    for (uint32_t triangle = 0; triangle < world_.TriangleCount(); ++triangle) {
      if (!world_.IsSeenFrom(triangle, kNone) || world_.MaterialOf(triangle).IsVeil()) continue;
      AddPart(triangle, {{{0, 0}, {1, 0}, {0, 1}}});
    }
    return std::move(cells_);
  }

 private:
  // Halves the part until it is small beside a cell. The cell that holds its middle then takes all of it.
  void AddPart(uint32_t triangle, const Corners<Vec2>& weights) {
    const Corners<Vec3>& whole = world_.positions[triangle];
    const Corners<Vec3> p = {Interpolate(whole, weights[0]), Interpolate(whole, weights[1]),
                             Interpolate(whole, weights[2])};
    const Box bounds = BoundsOf(p);
    const Vec3 lengths{Length(p[1] - p[0]), Length(p[2] - p[1]), Length(p[0] - p[2])};
    if (MaxComponent(lengths) > side_m_ / 2 && IndexAt(bounds.low) != IndexAt(bounds.high)) {
      const int edge = LargestAxis(lengths);
      for (const int moved : {edge, NextCorner(edge)}) {
        Corners<Vec2> half = weights;
        half[moved] = (weights[edge] + weights[NextCorner(edge)]) * 0.5F;
        AddPart(triangle, half);
      }
      return;
    }
    const Site middle{triangle, (weights[0] + weights[1] + weights[2]) * (1.0F / 3)};
    const Material& material = world_.MaterialOf(triangle);
    const float area = Area(p);
    const Int3 home = world_.tiles[world_.looks[triangle].tile].cell;
    FarCell& cell = CellAt(home, IndexAt(bounds.Center()));
    cell.Add({.bounds = bounds.Moved(world_.grid.Origin(home - cell.tile).As<float>()),
              .area_m2 = area,
              .reflected = Scatter(world_, material, middle).reflected * area,
              .emitted = material.Emits() ? Emission(world_, material, middle) * area : Rgb{}});
  }

  // It is out of range for a point beyond the tile.
  Int3 IndexAt(Vec3 p) const {
    const Vec3 at = p / side_m_ + Vec3::All(static_cast<float>(cells_across_) / 2);
    return {FloorToInt(at.x), FloorToInt(at.y), FloorToInt(at.z)};
  }

  FarCell& CellAt(Int3 tile, Int3 index) {
    for (int axis = 0; axis < 3; ++axis) {
      const int tiles = FloorToInt(static_cast<float>(index[axis]) / static_cast<float>(cells_across_));
      tile[axis] += tiles;
      index[axis] -= tiles * cells_across_;
    }
    const VtCode code(index, layer_);
    const auto [found, added] = numbers_.try_emplace({tile.x, tile.y, tile.z, code.Bits()}, cells_.size());
    if (added) cells_.push_back({tile, code});
    return cells_[found->second];
  }

  const World& world_;
  int layer_;
  int cells_across_;
  float side_m_;
  absl::flat_hash_map<std::tuple<int, int, int, uint32_t>, size_t> numbers_;
  std::vector<FarCell> cells_;
};

}  // namespace

std::vector<FarCell> Coarsen(const World& world) { return Coarsener(world).Run(); }

}  // namespace bakefarm
