#include "worker/unwrap/adjacency.h"

#include "worker/geometry/edge_match.h"

namespace bakefarm {
namespace {

constexpr float kCrackWidthTexels = 0.02F;
constexpr float kCosSmooth = 0.94F;  // 20 degrees.
constexpr float kCosFold = 0.05F;
constexpr size_t kMostFacesOnAnEdge = 16;  // Bounds the work on a heap of duplicates.

struct HalfEdge {
  uint32_t face;
  int edge;
};

class NeighbourFinder {
 public:
  explicit NeighbourFinder(const std::vector<Face>& faces) : faces_(faces), continued_(faces.size() * 3) {}

  void JoinSharedEdges(const Mesh& mesh) {
    const std::vector<uint32_t> welded = WeldEqual(mesh.positions);
    const auto vertex = [&](uint32_t face, int corner) { return welded[mesh.triangles[face][corner]]; };
    struct Arrow {
      uint32_t to;
      HalfEdge edge;
    };
    Groups<Arrow>::Entries entries;
    ForEachEdge([&](HalfEdge e) {
      entries.push_back({vertex(e.face, e.edge), {vertex(e.face, NextCorner(e.edge)), e}});
    });
    std::ranges::stable_sort(entries, {}, [](const auto& entry) { return entry.second.to; });
    const Groups<Arrow> leaving(mesh.positions.size(), entries);

    for (const auto& [from, arrow] : entries) {
      if (from > arrow.to) continue;
      const std::span<const Arrow> back = std::ranges::equal_range(leaving[arrow.to], from, {}, &Arrow::to);
      for (const Arrow& other : back.first(std::min(back.size(), kMostFacesOnAnEdge))) {
        Join({arrow.edge, other.edge}, {Vec2{0, 1}, Vec2{1, 0}}, false);
      }
    }
  }

  void JoinLooseEdges() {
    std::vector<HalfEdge> loose;
    std::vector<Segment> segments;
    ForEachEdge([&](HalfEdge e) {
      if (continued_[e.face * 3 + e.edge]) return;
      const Corners<Vec3>& p = faces_[e.face].positions;
      loose.push_back(e);
      segments.push_back({p[e.edge], p[NextCorner(e.edge)], kCrackWidthTexels + RoundingError(p)});
    });
    for (const EdgeMatch& match : MatchEdges(segments)) {
      Join({loose[match.segments[0]], loose[match.segments[1]]}, match.fractions, true);
    }
  }

  Groups<Neighbour> Result() const { return {faces_.size(), found_}; }

 private:
  template <typename Visit>
  void ForEachEdge(Visit visit) const {
    for (uint32_t face = 0; face < faces_.size(); ++face) {
      if (faces_[face].area == 0) continue;
      for (int edge = 0; edge < 3; ++edge) visit(HalfEdge{face, edge});
    }
  }

  void Join(const std::array<HalfEdge, 2>& edges, const std::array<Vec2, 2>& fractions, bool loose) {
    if (edges[0].face == edges[1].face ||
        Dot(faces_[edges[0].face].normal, faces_[edges[1].face].normal) < kCosFold) {
      return;
    }
    const auto shading = [&](int side) {
      const Vec2 middle = WeightsOnEdge(edges[side].edge, (fractions[side].x + fractions[side].y) / 2);
      return Normalize(Interpolate(faces_[edges[side].face].shading_normals, middle));
    };
    const bool smooth = Dot(shading(0), shading(1)) > kCosSmooth;
    for (int side = 0; side < 2; ++side) {
      const HalfEdge& own = edges[side];
      const float share = std::abs(fractions[side].y - fractions[side].x);
      found_.push_back({own.face, {edges[1 - side].face, own.edge, share, smooth, loose}});
      if (smooth) continued_[own.face * 3 + own.edge] = true;
    }
  }

  const std::vector<Face>& faces_;
  std::vector<bool> continued_;  // For each edge: a smooth neighbour is known.
  Groups<Neighbour>::Entries found_;
};

}  // namespace

std::vector<Face> FacesOf(const Mesh& mesh) {
  std::vector<Face> faces(mesh.triangles.size());
  for (size_t t = 0; t < faces.size(); ++t) {
    Face& face = faces[t];
    face.positions = mesh.At(mesh.positions, t);
    face.normal = UnitNormal(face.positions);
    face.shading_normals = ShadingNormals(face.normal, mesh.At(mesh.normals, t));
    const float area = Area(face.positions);
    const float height = 2 * area / LongestEdge(face.positions);
    face.area = height > RoundingError(face.positions) / 8 ? area : 0;
  }
  return faces;
}

Groups<Neighbour> FindNeighbours(const Mesh& mesh, const std::vector<Face>& faces) {
  NeighbourFinder finder(faces);
  finder.JoinSharedEdges(mesh);
  finder.JoinLooseEdges();
  return finder.Result();
}

}  // namespace bakefarm
