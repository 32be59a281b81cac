#include "worker/probes/bricks.h"

#include <algorithm>
#include <bitset>
#include <optional>

#include "worker/probes/cell_pieces.h"
#include "worker/probes/surroundings.h"

namespace bakefarm {
namespace {

constexpr size_t kPointsOfAPiece = 6;
constexpr uint32_t kPieceBurialRays = 16;

template <RayTracer Rays>
class BrickMaker {
 public:
  BrickMaker(Rays& rays, const ProbeGrid& grid) : rays_(rays), grid_(grid) {}

  CutCells Run(std::span<const ProbeCell> cells) && {
    const Frame& frame = rays_.GetFrame();
    std::vector<uint32_t> walls;
    ForEachTriangleNear(frame, BoundsOfCells(cells), [&](uint32_t triangle) {
      if (IsWall(frame.GetWorld(), triangle)) walls.push_back(triangle);
    });
    Divide(cells, walls);
    return std::move(result_);
  }

 private:
  using Seen = std::bitset<kOctants>;

  static Box BoundsOfCells(std::span<const ProbeCell> cells) {
    Box bounds;
    for (const ProbeCell& cell : cells) bounds.Add(cell.cube.AsBox());
    return bounds;
  }

  // Cells come in the order of the octree, so each half of them is compact.
  void Divide(std::span<const ProbeCell> cells, std::span<const uint32_t> walls) {
    if (cells.size() == 1) return AddCell(cells[0], walls);
    for (const auto half : {cells.first(cells.size() / 2), cells.subspan(cells.size() / 2)}) {
      const Box bounds = BoundsOfCells(half);
      std::vector<uint32_t> near;
      std::ranges::copy_if(walls, std::back_inserter(near), [&](uint32_t triangle) {
        return BoundsOf(rays_.GetFrame().Positions(triangle)).Overlaps(bounds);
      });
      Divide(half, near);
    }
  }

  bool Sees(Vec3 from, Vec3 to) { return rays_.Occluded(Ray::Between(from, to)) != Shadow::kBlocked; }

  // The probes that all of a piece can see. One that only part of it sees, through a door, would light the
  // rest through the wall. Points that see none may be inside something small, and have no say.
  Seen SeenFrom(const ProbeCell& cell, std::span<const Vec3> points, Seen candidates) {
    bool any = false;
    for (const Vec3 point : points) {
      Seen seen;
      for (uint32_t k = 0; k < kOctants; ++k) seen[k] = candidates[k] && Sees(point, cell.positions[k]);
      if (seen.any()) candidates = seen;
      any = any || seen.any();
      if (any && candidates.count() == 1) break;
    }
    return any ? candidates : Seen();
  }

  // A corner whose own probe is hidden takes the nearest that is not.
  static ProbeBrick BrickOf(const ProbeCell& cell, Seen seen) {
    ProbeBrick brick{};
    for (uint32_t k = 0; k < kOctants; ++k) {
      float nearest = kInfinity;
      for (uint32_t other = 0; other < kOctants; ++other) {
        const float distance = Length(cell.positions[k] - cell.positions[other]);
        if (!seen[other] || distance >= nearest) continue;
        nearest = distance;
        brick[k] = cell.probes[other];
      }
    }
    return brick;
  }

  // What lights a piece that is not cut.
  struct View {
    uint32_t piece = 0;
    Seen seen;
    std::optional<Vec3> air;  // A point that a probe could stand at.
  };

  View ViewOf(const ProbeCell& cell, const CellPieces& pieces, uint32_t index, bool plain) {
    Seen present;
    for (uint32_t k = 0; k < kOctants; ++k) present[k] = cell.probes[k] != kNone;
    const std::vector<Vec3> points = pieces[index].solid.InnerPoints(plain ? 0 : kPointsOfAPiece);
    const bool clear = pieces[index].faces.empty();
    if (const Seen seen = SeenFrom(cell, points, present); seen.any()) {
      return {index, seen, clear ? std::optional(points[0]) : std::nullopt};
    }
    for (const Vec3 point : std::span(points).first(clear ? 1 : points.size())) {
      if (!LookAround(rays_, point, kPieceBurialRays).IsBuried()) return {index, {}, point};
    }
    return {index};
  }

  // Whether the faces that are left in a piece hide some of its air from all that would light it.
  bool IsDivided(const ProbeCell& cell, const CellPieces& pieces, const View& view) {
    return std::ranges::any_of(pieces.PointsAtFaces(view.piece), [&](Vec3 point) {
      for (uint32_t k = 0; k < kOctants; ++k) {
        if (view.seen[k] && Sees(point, cell.positions[k])) return false;
      }
      return !(view.air && Sees(point, *view.air)) && !LookAround(rays_, point, kPieceBurialRays).IsBuried();
    });
  }

  void AddCell(const ProbeCell& cell, std::span<const uint32_t> walls) {
    const Box box = cell.cube.AsBox();
    // A cell may reach far beyond what any lookup does.
    const Box reach = grid_.bounds.Grown(0.02F * grid_.spacing_m);
    const Box served{Max(box.low, reach.low), Min(box.high, reach.high)};
    const bool plain = walls.empty() && grid_.given == 0 && served.low == box.low && served.high == box.high;
    CellPieces pieces(rays_.GetFrame(), served, walls, grid_.spacing_m);
    std::vector<View> views;
    for (uint32_t i = 0; i < pieces.Count(); ++i) {
      if (pieces[i].IsCut() || pieces[i].solid.Empty()) continue;
      const View view = ViewOf(cell, pieces, i, plain);
      if (pieces.CanCut(i) && IsDivided(cell, pieces, view)) {
        pieces.Cut(i);
      } else {
        views.push_back(view);
      }
    }

    // A piece that sees no probe takes the brick of one that it can see.
    std::ranges::stable_partition(views, [](const View& view) { return view.seen.any(); });
    bricks_.assign(pieces.Count(), std::nullopt);
    for (auto view = views.begin(); view != views.end(); ++view) {
      if (view->seen.any()) {
        bricks_[view->piece] = BrickOf(cell, view->seen);
      } else if (const std::optional<Vec3> air = view->air) {
        const auto lit = std::find_if(views.begin(), view,
                                      [&](const View& other) { return other.air && Sees(*air, *other.air); });
        bricks_[view->piece] = lit == view ? AddProbe(*air) : bricks_[lit->piece];
      }
    }
    MergeAlike(pieces);
    first_brick_ = result_.bricks.size();
    result_.roots.push_back(Emit(pieces, 0));
  }

  ProbeBrick AddProbe(Vec3 position) {
    ProbeBrick brick{};
    brick.fill(CutCells::kFirstAdded + result_.added.size());
    result_.added.push_back(position);
    return brick;
  }

  // Undoes the cuts that made no difference.
  void MergeAlike(CellPieces& pieces) {
    for (size_t i = pieces.Count(); i-- > 0;) {
      const CellPieces::Piece& piece = pieces[i];
      if (!piece.IsCut() || pieces[piece.front].IsCut() || pieces[piece.back].IsCut()) continue;
      if (bricks_[piece.front] != bricks_[piece.back]) continue;
      bricks_[i] = bricks_[piece.front];
      pieces.Uncut(i);
    }
  }

  ProbeLink Emit(const CellPieces& pieces, uint32_t index) {
    if (const CellPieces::Piece& piece = pieces[index]; piece.IsCut()) {
      const ProbeCut cut{piece.plane, Emit(pieces, piece.front), Emit(pieces, piece.back)};
      result_.cuts.push_back(cut);
      return {ProbeLink::Kind::kCut, result_.cuts.size() - 1};
    }
    const std::optional<ProbeBrick>& brick = bricks_[index];
    if (!brick) return {};
    size_t number = first_brick_;
    while (number < result_.bricks.size() && result_.bricks[number] != *brick) ++number;
    if (number == result_.bricks.size()) result_.bricks.push_back(*brick);
    return {ProbeLink::Kind::kBrick, number};
  }

  Rays& rays_;
  const ProbeGrid& grid_;
  CutCells result_;
  // Of the cell in hand.
  std::vector<std::optional<ProbeBrick>> bricks_;
  size_t first_brick_ = 0;
};

}  // namespace

CutCells MakeBricks(const TracedScene& scene, uint32_t tile, const ProbeGrid& grid,
                    std::span<const ProbeCell> cells, uint64_t& rays_traced) {
  if (cells.empty()) return {};
  return scene.WithRays(tile, rays_traced, [&](auto& rays) { return BrickMaker(rays, grid).Run(cells); });
}

}  // namespace bakefarm
