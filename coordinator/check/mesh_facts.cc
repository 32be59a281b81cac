#include "coordinator/check/mesh_facts.h"

#include "coordinator/check/overlap_finder.h"

namespace bakefarm {
namespace {

// In a closed mesh each edge is run along as often one way as the other, so a sum of hashes that change
// sign with the direction comes to zero. That needs no welding and no table of edges.
bool IsClosed(const Mesh& mesh, const Box& bounds) {
  const double cells_per_unit = 20011 / static_cast<double>(MaxComponent(bounds.Size()));
  const auto hash = [&](Vec3 p) {
    const auto cell = ((p - bounds.low).As<double>() * cells_per_unit + DVec3::All(0.37)).As<uint64_t>();
    const uint64_t mixed = (cell.x << 32U | cell.y << 16U | cell.z) * 0x9e3779b97f4a7c15U;
    return (mixed ^ mixed >> 29U) * 0xbf58476d1ce4e5b9U;
  };
  uint64_t sum = 0;
  for (size_t t = 0; t < mesh.triangles.size(); ++t) {
    const Corners<Vec3> corners = mesh.At(mesh.positions, t);
    const Corners<uint64_t> h = {hash(corners[0]), hash(corners[1]), hash(corners[2])};
    for (int c = 0; c < 3; ++c) sum += h[c] * (h[NextCorner(c)] >> 31U) - h[NextCorner(c)] * (h[c] >> 31U);
  }
  return sum == 0;
}

OverlapFinder::Face UvFace(const Mesh& mesh, uint32_t triangle) {
  Corners<Vec2> uv = mesh.At(mesh.authored_lightmap_uvs, triangle);
  if (SignedArea(uv) < 0) std::swap(uv[1], uv[2]);
  return {{{{uv[0].x, uv[0].y, 0}, {uv[1].x, uv[1].y, 0}, {uv[2].x, uv[2].y, 0}}}, {0, triangle}};
}

}  // namespace

MeshFacts::MeshFacts(const Mesh& mesh) : bounds(BoundsOf(mesh)) {
  const Vec3 middle = bounds.Center();
  double volume = 0;
  double opposed_area = 0;
  DVec3 opening;  // The faces of a closed mesh cancel out.
  for (size_t t = 0; t < mesh.triangles.size(); ++t) {
    const Corners<Vec3> corners = mesh.At(mesh.positions, t);
    const Vec3 normal = AreaNormal(corners);
    const float face_area = Length(normal) / 2;
    area += face_area;
    opening += normal.As<double>();
    volume += Dot(normal, corners[0] - middle) / 6;
    if (!mesh.normals.empty() && Dot(normal, mesh.normals[mesh.triangles[t][0]]) < 0) {
      opposed_area += face_area;
    }
  }
  // A sheet with a face on each side is closed too, but holds nothing.
  faces_inward = std::isfinite(volume) && volume < -1e-5 * area * std::sqrt(area) &&
                 Length(opening) < 1e-3 * area && IsClosed(mesh, bounds);
  normals_oppose = opposed_area > 0.75 * area;
}

std::vector<uint32_t> SampleFaces(const Mesh& mesh, double area, size_t count) {
  const size_t stride = std::max<size_t>(2 * mesh.triangles.size() / count, 1);
  const double area_step = 2 * area / static_cast<double>(count);
  std::vector<uint32_t> faces;
  double gathered = 0;
  for (size_t t = 0, next = 0; t < mesh.triangles.size(); ++t) {
    gathered += Area(mesh.At(mesh.positions, t));
    if (t < next && !(gathered > area_step)) continue;
    faces.push_back(t);
    gathered = 0;
    next = t + stride;
  }
  return faces;
}

std::string_view FaultOfLightmapUvs(const Mesh& mesh, double area) {
  constexpr size_t kSampledUvFaces = 256;
  const std::vector<Vec2>& uvs = mesh.authored_lightmap_uvs;
  if (uvs.empty()) return "";
  if (std::ranges::any_of(uvs, [](Vec2 p) { return std::min(p.x, p.y) < 0 || std::max(p.x, p.y) > 1; })) {
    return "leave the unit square";
  }
  std::vector<OverlapFinder::Face> sample;
  for (const uint32_t t : SampleFaces(mesh, area, kSampledUvFaces)) sample.push_back(UvFace(mesh, t));
  OverlapFinder finder(sample);
  bool any_area = false;
  bool overlap = false;
  for (uint32_t t = 0; t < mesh.triangles.size() && !overlap; ++t) {
    any_area = any_area || SignedArea(mesh.At(uvs, t)) != 0;
    finder.Test(UvFace(mesh, t), [&](FaceId other) {
      // A face and its duplicate put the same points in the same texels.
      overlap = overlap || !std::ranges::is_permutation(mesh.At(mesh.positions, t),
                                                        mesh.At(mesh.positions, other.triangle));
    });
  }
  if (!any_area) return "have no area";
  return overlap ? "overlap" : "";
}

}  // namespace bakefarm
