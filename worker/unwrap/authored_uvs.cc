#include "worker/unwrap/authored_uvs.h"

#include <string_view>

#include "common/atlas/footprint.h"
#include "common/math/disjoint_sets.h"
#include "worker/unwrap/adjacency.h"

namespace bakefarm {
namespace {

constexpr int kBorder = 1;  // Holds the reads at the edge of the unit square.
constexpr double kLeastFill = 0.4;
constexpr float kMostDensitySpread = 1.5F;  // In the length of a texel's side, either way.
constexpr double kMostUnevenShare = 0.02;

// Faces belong to one island where they share a vertex's position and UV.
uint32_t LabelIslands(const Mesh& mesh, const std::vector<Face>& faces,
                      std::vector<ChartTriangle>& triangles) {
  const std::vector<uint32_t> welded = WeldEqual(mesh.positions);
  std::vector<Vec3> keys;
  keys.reserve(welded.size());
  for (size_t v = 0; v < welded.size(); ++v) {
    keys.push_back(
        {mesh.authored_lightmap_uvs[v].x, mesh.authored_lightmap_uvs[v].y, static_cast<float>(welded[v])});
  }
  const std::vector<uint32_t> same = WeldEqual(keys);
  DisjointSets islands(keys.size());
  for (const Corners<uint32_t>& v : mesh.triangles) {
    islands.Join(same[v[0]], same[v[1]]);
    islands.Join(same[v[0]], same[v[2]]);
  }

  std::vector<uint32_t> numbers(keys.size(), kNone);
  uint32_t count = 0;
  const Groups<Neighbour> neighbours = FindNeighbours(mesh, faces);
  for (uint32_t f = 0; f < faces.size(); ++f) {
    if (faces[f].area == 0) continue;
    uint32_t& number = numbers[islands.Find(same[mesh.triangles[f][0]])];
    if (number == kNone) number = count++;
    triangles[f].chart = number;
    triangles[f].border_edges = 7;
    for (const Neighbour& n : neighbours[f]) {
      const Corners<uint32_t> others = mesh.At(same, n.face);
      const auto shared = [&](int corner) {
        return std::ranges::count(others, same[mesh.triangles[f][corner]]) > 0;
      };
      if (shared(n.edge) && shared(NextCorner(n.edge))) {
        triangles[f].border_edges &= ~(1U << static_cast<uint32_t>(n.edge));
      }
    }
  }
  return count;
}

// Whether a texel is too long or too short, in any direction, on more than a little of the surface.
bool IsUneven(const std::vector<Face>& faces, const MeshLayout& layout, double area) {
  double uneven_area = 0;
  for (size_t f = 0; f < faces.size(); ++f) {
    const Corners<Vec2>& uv = layout.triangles[f].uv;
    const Corners<Vec3>& p = faces[f].positions;
    const auto off = [](float a, float b) {
      return a > b * kMostDensitySpread || b > a * kMostDensitySpread;
    };
    bool uneven = off(std::sqrt(std::abs(SignedArea(uv))), std::sqrt(faces[f].area));
    for (int c = 0; c < 3; ++c) {
      uneven = uneven || off(Length(uv[NextCorner(c)] - uv[c]), Length(p[NextCorner(c)] - p[c]));
    }
    if (uneven) uneven_area += faces[f].area;
  }
  return uneven_area > kMostUnevenShare * area;
}

std::string_view FindCrowding(const std::vector<Face>& faces, const MeshLayout& layout) {
  struct Owner {
    uint32_t chart = kNone;
    uint32_t covering_face = kNone;
  };
  Grid<Owner> owners(layout.sheet_sizes[0]);
  bool overlap = false;
  bool tight = false;
  for (uint32_t f = 0; f < faces.size() && !overlap; ++f) {
    const ChartTriangle& triangle = layout.triangles[f];
    if (triangle.chart == kNone) continue;
    ForEachFootprintTexel(triangle.uv, kLitReach, owners.rect, [&](Int2 texel) {
      Owner& owner = owners[texel];
      tight = tight || (owner.chart != kNone && owner.chart != triangle.chart);
      owner.chart = triangle.chart;
      if (NearestOnTriangle(triangle.uv, CenterOf(texel)).distance_squared > 0) return;
      // Faces that meet at the texel's centre, or are duplicates, put the same point there.
      const auto point_on = [&](uint32_t face) {
        return Interpolate(faces[face].positions,
                           NearestOnTriangle(layout.triangles[face].uv, CenterOf(texel)).weights);
      };
      overlap = overlap ||
                (owner.covering_face != kNone && Length(point_on(f) - point_on(owner.covering_face)) > 0.1F);
      owner.covering_face = f;
    });
  }
  if (overlap) return "overlap";
  return tight ? "leave no room for gutters at this texel size" : "";
}

}  // namespace

AuthoredLayout LayOutAuthoredUvs(const Mesh& mesh, int page_size, bool keep_unsound) {
  const std::vector<Face> faces = FacesOf(mesh);
  double area = 0;
  double fill = 0;
  for (size_t f = 0; f < faces.size(); ++f) {
    const Corners<Vec2> uv = mesh.At(mesh.authored_lightmap_uvs, f);
    for (const Vec2 p : uv) {
      if (Min(Max(p, {0, 0}), {1, 1}) != p) return {.fault = "leave the unit square"};
    }
    area += faces[f].area;
    fill += std::abs(SignedArea(uv));
  }
  if (fill == 0) return {.fault = "have no area"};

  const double wanted_side = std::ceil(std::sqrt(area / fill));
  const int side = static_cast<int>(std::clamp<double>(wanted_side, 2, page_size - 2 * kBorder));
  MeshLayout layout{.sheet_sizes = {{side + 2 * kBorder, side + 2 * kBorder}}, .border = kBorder};
  layout.triangles.resize(faces.size());
  for (size_t f = 0; f < faces.size(); ++f) {
    layout.triangles[f].uv = mesh.At(mesh.authored_lightmap_uvs, f);
    for (Vec2& p : layout.triangles[f].uv) p = p * static_cast<float>(side) + Vec2{kBorder, kBorder};
  }
  if (!keep_unsound) {
    if (fill > 1.001) return {.fault = "overlap"};
    if (fill < kLeastFill) return {.fault = "leave most of their square empty"};
    if (wanted_side > side) return {.fault = "need more than one page"};
    if (IsUneven(faces, layout, area)) return {.fault = "have an uneven density"};
  }
  layout.sheet_of_chart.resize(LabelIslands(mesh, faces, layout.triangles));
  if (const std::string_view crowding = keep_unsound ? "" : FindCrowding(faces, layout); !crowding.empty()) {
    return {.fault = std::string(crowding)};
  }
  return {.layout = std::move(layout)};
}

}  // namespace bakefarm
