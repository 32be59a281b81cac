#include "coordinator/plan/edge_splitter.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

namespace bakefarm {
namespace {

template <typename V>
V Along(V a, V b, double t) {
  return Lerp(a.template As<double>(), b.template As<double>(), t).template As<float>();
}

Rgba Along(Rgba a, Rgba b, double t) {
  return {Along(a.rgb, b.rgb, t), std::lerp(a.alpha, b.alpha, static_cast<float>(t))};
}

// Leaves in a piece's source only the points that its vertices are, or were made from.
void CopyPoints(const MeshSource& whole, MeshSource& piece) {
  const size_t in_file = whole.source_vertex.size();
  absl::flat_hash_set<uint32_t> seen(piece.point_of_vertex.begin(), piece.point_of_vertex.end());
  std::vector<uint32_t> points(seen.begin(), seen.end());
  for (size_t i = 0; i < points.size(); ++i) {
    if (points[i] < in_file) continue;
    const EdgePoint& made = whole.edge_points[points[i] - in_file];
    for (const uint32_t end : {made.a, made.b}) {
      if (seen.insert(end).second) points.push_back(end);
    }
  }
  std::ranges::sort(points);
  const auto number = [&](uint32_t point) -> uint32_t {
    return std::ranges::lower_bound(points, point) - points.begin();
  };
  for (const uint32_t point : points) {
    if (point < in_file) {
      piece.source_vertex.push_back(whole.source_vertex[point]);
    } else {
      const EdgePoint& made = whole.edge_points[point - in_file];
      piece.edge_points.push_back({number(made.a), number(made.b), made.t});
    }
  }
  for (uint32_t& point : piece.point_of_vertex) point = number(point);
}

}  // namespace

void EdgeSplitter::Split(size_t triangle, int edge, double height_from, double height_to) {
  Corners<uint32_t> second = mesh_.triangles[triangle];
  second[edge] = mesh_.triangles[triangle][NextCorner(edge)] =
      Crossing(second[edge], second[NextCorner(edge)], height_from, height_to);
  mesh_.triangles.push_back(second);
  mesh_.materials.push_back(mesh_.materials[triangle]);
  if (!mesh_.texel_scales.empty()) mesh_.texel_scales.push_back(mesh_.texel_scales[triangle]);
  source_.primitive_of_triangle.push_back(source_.primitive_of_triangle[triangle]);
}

uint32_t EdgeSplitter::Crossing(uint32_t a, uint32_t b, double height_a, double height_b) {
  if (std::tie(mesh_.positions[b], b) < std::tie(mesh_.positions[a], a)) {
    std::swap(a, b);
    std::swap(height_a, height_b);
  }
  const double t = height_a / (height_a - height_b);
  const auto [found, is_new] = added_.try_emplace({a, b, t}, mesh_.positions.size());
  if (!is_new) return found->second;
  const auto extend = [&](auto& values) {
    if (!values.empty()) values.push_back(Along(values[a], values[b], t));
  };
  std::apply([&](auto&... arrays) { (extend(arrays), ...); }, Mesh::VertexArrays(mesh_));
  if (!source_.point_of_vertex.empty()) {
    source_.point_of_vertex.push_back(source_.source_vertex.size() + source_.edge_points.size());
  }
  source_.edge_points.push_back({source_.PointOf(a), source_.PointOf(b), t});
  return found->second;
}

std::array<Facet, 2> EdgeSplitter::Cut(Facet facet, std::span<const double> heights) {
  std::array<Facet, 2> parts = {Facet{facet.triangle}, Facet{facet.triangle}};
  const auto [lowest, highest] = std::ranges::minmax(heights);
  if (lowest >= 0 || highest <= 0) {
    parts[lowest >= 0 ? 1 : 0] = std::move(facet);
    return parts;
  }
  for (size_t i = 0; i < heights.size(); ++i) {
    const size_t next = (i + 1) % heights.size();
    if (heights[i] <= 0) parts[0].vertices.push_back(facet.vertices[i]);
    if (heights[i] >= 0) parts[1].vertices.push_back(facet.vertices[i]);
    if (heights[i] * heights[next] >= 0) continue;
    const uint32_t crossing = Crossing(facet.vertices[i], facet.vertices[next], heights[i], heights[next]);
    for (Facet& part : parts) part.vertices.push_back(crossing);
  }
  return parts;
}

std::pair<Mesh, MeshSource> EdgeSplitter::Extract(std::span<const Facet> facets) const {
  Mesh mesh;
  MeshSource source{.gltf_mesh = source_.gltf_mesh,
                    .name = source_.name,
                    .is_skinned = source_.is_skinned,
                    .has_other_primitives = source_.has_other_primitives};
  absl::flat_hash_map<uint32_t, uint32_t> numbers;
  std::vector<uint32_t> vertices;
  const auto number = [&](uint32_t vertex) {
    const auto [found, is_new] = numbers.try_emplace(vertex, vertices.size());
    if (is_new) vertices.push_back(vertex);
    return found->second;
  };
  for (const auto& [triangle, corners] : facets) {
    for (size_t i = 2; i < corners.size(); ++i) {
      mesh.triangles.push_back({number(corners[0]), number(corners[i - 1]), number(corners[i])});
      mesh.materials.push_back(mesh_.materials[triangle]);
      if (!mesh_.texel_scales.empty()) mesh.texel_scales.push_back(mesh_.texel_scales[triangle]);
      source.primitive_of_triangle.push_back(source_.primitive_of_triangle[triangle]);
    }
  }
  const auto copy = [&](const auto& from, auto& into) {
    if (from.empty()) return;
    for (const uint32_t vertex : vertices) into.push_back(from[vertex]);
  };
  std::apply(
      [&](const auto&... from) {
        std::apply([&](auto&... into) { (copy(from, into), ...); }, Mesh::VertexArrays(mesh));
      },
      Mesh::VertexArrays(mesh_));
  for (const uint32_t vertex : vertices) source.point_of_vertex.push_back(source_.PointOf(vertex));
  CopyPoints(source_, source);
  return {std::move(mesh), std::move(source)};
}

}  // namespace bakefarm
