#include "worker/unwrap/charting.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <numeric>

#include "common/atlas/footprint.h"
#include "common/math/disjoint_sets.h"
#include "worker/unwrap/adjacency.h"
#include "worker/unwrap/flatten.h"

namespace bakefarm {
namespace {

constexpr float kCosTilt = 0.62F;  // A face may lean 52 degrees from its chart's plane.
// Faces of a patch that is too small to show the distortion may lean farther.
constexpr float kCosTiltOfDetail = 0.2F;
constexpr float kDetailWidthTexels = 1;
constexpr float kCosPlanar = 0.999F;

// Marks the faces of smooth patches that are narrower than a texel, such as bevels and trim.
// A face with coarse texels is judged at a scale of 1, as its light may be flat and yet unlike its
// neighbour's.
std::vector<bool> FindDetail(const Mesh& mesh, const std::vector<Face>& faces,
                             const Groups<Neighbour>& neighbours) {
  DisjointSets patches(faces.size());
  for (uint32_t f = 0; f < faces.size(); ++f) {
    for (const Neighbour& n : neighbours[f]) {
      if (n.smooth) patches.Join(f, n.face);
    }
  }
  std::vector<float> areas(faces.size());
  std::vector<Box> bounds(faces.size());
  for (uint32_t f = 0; f < faces.size(); ++f) {
    areas[patches.Find(f)] += faces[f].area;
    bounds[patches.Find(f)].Add(BoundsOf(faces[f].positions));
  }
  std::vector<bool> detail(faces.size());
  for (uint32_t f = 0; f < faces.size(); ++f) {
    const uint32_t patch = patches.Find(f);
    detail[f] = areas[patch] * std::max(1.0F, mesh.TexelScaleOf(f).mean) <
                kDetailWidthTexels * Length(bounds[patch].Size());
  }
  return detail;
}

class Charter {
 public:
  Charter(const Mesh& mesh, int max_side)
      : mesh_(mesh),
        faces_(FacesOf(mesh)),
        neighbours_(FindNeighbours(mesh, faces_)),
        detail_(FindDetail(mesh, faces_, neighbours_)),
        max_side_(max_side) {
    charts_.triangles.resize(faces_.size());
    // Neighbours are known by now, and each chart keeps to one scale.
    for (size_t f = 0; f < mesh.texel_scales.size(); ++f) {
      for (Vec3& p : faces_[f].positions) p = p * mesh.texel_scales[f].mean;
      faces_[f].area *= Square(mesh.texel_scales[f].mean);
    }
  }

  Charts Run() && {
    std::vector<uint32_t> seeds(faces_.size());
    std::iota(seeds.begin(), seeds.end(), 0U);
    std::ranges::stable_sort(seeds, std::greater(),
                             [&](uint32_t f) { return std::pair(!detail_[f], faces_[f].area); });
    for (const uint32_t seed : seeds) {
      if (faces_[seed].area > 0 && ChartOf(seed) == kNone) AddChart(seed);
    }
    MarkBorders();
    return std::move(charts_);
  }

 private:
  uint32_t& ChartOf(uint32_t face) { return charts_.triangles[face].chart; }

  void AddChart(uint32_t seed) {
    Vec3 axis = faces_[seed].normal;
    Grow(seed, axis);
    if (!IsPlanar(axis)) {
      // A curved surface is covered better from its mean direction than from that of one face.
      const Vec3 mean = MeanNormal();
      if (Dot(mean, faces_[seed].normal) > kCosTilt) {
        for (const uint32_t member : members_) ChartOf(member) = kNone;
        axis = mean;
        Grow(seed, axis);
      }
      ReleaseOverlaps(axis);
    } else if (HasSteps(axis)) {
      ReleaseOverlaps(axis);
    }
    const FlatChart flat = Flatten(faces_, members_, axis, mesh_.TexelScaleOf(seed).stretch, max_side_);
    for (size_t i = 0; i < members_.size(); ++i) charts_.triangles[members_[i]].uv = flat.uvs[i];
    charts_.sizes.push_back(flat.size);
  }

  // Breadth first, which keeps charts compact when they reach the size limit.
  void Grow(uint32_t seed, Vec3 axis) {
    const uint32_t chart = charts_.sizes.size();
    members_ = {seed};
    ChartOf(seed) = chart;
    Box bounds = BoundsOf(faces_[seed].positions);
    for (size_t next = 0; next < members_.size(); ++next) {
      const uint32_t from = members_[next];
      for (const Neighbour& to : neighbours_[from]) {
        if (ChartOf(to.face) != kNone || !MayJoin(from, to, axis)) continue;
        Box grown = bounds;
        grown.Add(BoundsOf(faces_[to.face].positions));
        if (Length(grown.Size()) > static_cast<float>(max_side_)) continue;
        bounds = grown;
        ChartOf(to.face) = chart;
        members_.push_back(to.face);
      }
    }
  }

  bool MayJoin(uint32_t from, const Neighbour& to, Vec3 axis) const {
    if (mesh_.TexelScaleOf(from) != mesh_.TexelScaleOf(to.face)) return false;
    const float tilt = Dot(faces_[to.face].normal, axis);
    if (detail_[to.face]) return tilt > (to.smooth || detail_[from] ? kCosTiltOfDetail : kCosTilt);
    return (to.smooth && tilt > kCosTilt) || (detail_[from] && tilt > kCosPlanar);
  }

  bool IsPlanar(Vec3 axis) const {
    return std::ranges::all_of(members_,
                               [&](uint32_t f) { return Dot(faces_[f].normal, axis) > kCosPlanar; });
  }

  // Whether a crack in a planar chart may lead onto another layer, such as a panel just off its wall.
  bool HasSteps(Vec3 axis) const {
    return std::ranges::any_of(members_, [&](uint32_t f) {
      const Corners<Vec3>& own = faces_[f].positions;
      return std::ranges::any_of(neighbours_[f], [&](const Neighbour& n) {
        return n.loose && charts_.triangles[n.face].chart == charts_.triangles[f].chart &&
               std::abs(Dot(faces_[n.face].positions[0] - own[0], axis)) > RoundingError(own);
      });
    });
  }

  Vec3 MeanNormal() const {
    Vec3 sum;
    for (const uint32_t member : members_) sum += faces_[member].normal * faces_[member].area;
    return Normalize(sum);
  }

  // A spiral ramp projects onto itself. Faces that would share a texel with a far part of the chart,
  // or with another layer, are left for a later one.
  void ReleaseOverlaps(Vec3 axis) {
    const Basis basis = Basis::About(axis);
    const Vec3 origin = faces_[members_[0]].positions[0];
    struct Claim {
      Vec3 point;
      bool covers = false;  // The texel's centre.
    };
    absl::flat_hash_map<std::pair<int, int>, Claim> owners;
    std::vector<std::pair<std::pair<int, int>, Claim>> claims;
    std::erase_if(members_, [&](uint32_t member) {
      Corners<Vec3> local;
      Corners<Vec2> uv;
      for (int c = 0; c < 3; ++c) {
        local[c] = basis.ToLocal(faces_[member].positions[c] - origin);
        uv[c] = {local[c].x, local[c].y};
      }
      claims.clear();
      bool overlaps = false;
      const float rounding = 4 * RoundingError(faces_[member].positions);
      ForEachFootprintTexel(uv, 1, FootprintBounds(uv, 1), [&](Int2 texel) {
        const NearestPoint nearest = NearestOnTriangle(uv, CenterOf(texel));
        const Claim claim{Interpolate(local, nearest.weights), nearest.distance_squared == 0};
        const auto owner = owners.find({texel.x, texel.y});
        if (owner == owners.end() || (claim.covers && !owner->second.covers)) {
          claims.push_back({{texel.x, texel.y}, claim});
        }
        if (owner == owners.end()) return;
        const Vec3 gap = claim.point - owner->second.point;
        const float allowed = claim.covers && owner->second.covers ? rounding : 1;
        overlaps = overlaps || std::abs(gap.z) > allowed + 2 * Length(Vec2{gap.x, gap.y});
      });
      if (overlaps) {
        ChartOf(member) = kNone;
      } else {
        for (const auto& [texel, claim] : claims) owners.insert_or_assign(texel, claim);
      }
      return overlaps;
    });
  }

  void MarkBorders() {
    for (uint32_t f = 0; f < faces_.size(); ++f) {
      Corners<float> inner_share{};
      for (const Neighbour& n : neighbours_[f]) {
        if (ChartOf(n.face) == ChartOf(f)) inner_share[n.edge] += n.share;
      }
      for (uint32_t edge = 0; edge < 3; ++edge) {
        if (inner_share[edge] < 0.99F) charts_.triangles[f].border_edges |= 1U << edge;
      }
    }
  }

  const Mesh& mesh_;
  std::vector<Face> faces_;
  Groups<Neighbour> neighbours_;
  std::vector<bool> detail_;
  int max_side_;
  Charts charts_;
  std::vector<uint32_t> members_;  // Of the chart being grown.
};

}  // namespace

Charts Unwrap(const Mesh& mesh, int max_chart_texels) { return Charter(mesh, max_chart_texels).Run(); }

}  // namespace bakefarm
