#include "coordinator/gltf/export_mesh.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>

namespace bakefarm::gltf {
namespace {

// Writes one attribute of a list of vertices.
class AttributeCopier {
 public:
  AttributeCopier(std::string_view name, const Accessor& values, const MeshSource& source, bool is_morph)
      : values_(values),
        source_(source),
        is_direction_(!is_morph && (name == "NORMAL" || name == "TANGENT")),
        blends_(values.type[0] == 'V' && (is_direction_ || is_morph || name == "POSITION" ||
                                          name.starts_with("TEXCOORD") || name.starts_with("COLOR"))),
        // Rounding a midpoint would move it off its edge.
        widens_(values.component != Component::kFloat && values.type[0] == 'V' && !source.midpoints.empty() &&
                (name == "POSITION" || name.starts_with("TEXCOORD"))) {}

  Accessor Copy(std::span<const uint32_t> vertices) {
    Accessor copy = widens_ ? Accessor{.type = values_.type} : values_.EmptyLike();
    for (uint32_t vertex : vertices) {
      if (widens_ || (IsMidpoint(vertex) && blends_)) {
        copy.Append(Finished(Blended(vertex)));
        continue;
      }
      while (IsMidpoint(vertex)) vertex = Parents(vertex)[0];
      copy.bytes += values_.BytesOf(source_.source_vertex[vertex]);
    }
    return copy;
  }

 private:
  bool IsMidpoint(uint32_t vertex) const { return vertex >= source_.source_vertex.size(); }
  const std::array<uint32_t, 2>& Parents(uint32_t vertex) const {
    return source_.midpoints[vertex - source_.source_vertex.size()];
  }

  Accessor::Value Blended(uint32_t vertex) {
    if (!IsMidpoint(vertex)) return values_.Get(source_.source_vertex[vertex]);
    if (const auto known = blended_.find(vertex); known != blended_.end()) return known->second;
    Accessor::Value value = Blended(Parents(vertex)[0]);
    const Accessor::Value other = Blended(Parents(vertex)[1]);
    for (size_t i = 0; i < (is_direction_ ? 3 : value.size()); ++i) value[i] = (value[i] + other[i]) / 2;
    return blended_[vertex] = value;
  }

  Accessor::Value Finished(const Accessor::Value& value) const {
    if (!is_direction_) return value;
    const DVec3 unit = Normalize(DVec3{value[0], value[1], value[2]});
    return {unit.x, unit.y, unit.z, value[3]};
  }

  const Accessor& values_;
  const MeshSource& source_;
  bool is_direction_;
  bool blends_;
  bool widens_;
  absl::flat_hash_map<uint32_t, Accessor::Value> blended_;
};

Corners<Vec2> LightmapUvs(const Mesh& mesh, const MeshLayout& layout, uint32_t triangle) {
  if (layout.IsAuthored()) return mesh.At(mesh.authored_lightmap_uvs, triangle);
  Corners<Vec2> uvs = layout.triangles[triangle].uv;
  for (Vec2& uv : uvs) uv = uv / layout.sheet_sizes[layout.SheetOf(triangle)].As<float>();
  return uvs;
}

Json ExportPrimitive(Document& document, Json primitive, std::span<const uint32_t> triangles,
                     const Mesh& mesh, const MeshSource& source, const MeshLayout& layout) {
  absl::flat_hash_map<std::tuple<uint32_t, float, float>, uint32_t> numbers;
  std::vector<uint32_t> vertices;
  std::vector<uint32_t> corners;
  Accessor lightmap_uvs{.type = "VEC2"};
  for (const uint32_t triangle : triangles) {
    const Corners<Vec2> uvs = LightmapUvs(mesh, layout, triangle);
    for (int c = 0; c < 3; ++c) {
      const auto [found, added] =
          numbers.try_emplace({mesh.triangles[triangle][c], uvs[c].x, uvs[c].y}, vertices.size());
      corners.push_back(found->second);
      if (!added) continue;
      vertices.push_back(mesh.triangles[triangle][c]);
      lightmap_uvs.Append({uvs[c].x, uvs[c].y});
    }
  }

  const auto copy_each = [&](Json& map, bool is_morph) {
    map.erase("TEXCOORD_1");
    for (const auto& attribute : map.items()) {
      const Accessor& values = document.accessors[attribute.value().get<size_t>()];
      attribute.value() =
          document.AddAccessor(AttributeCopier(attribute.key(), values, source, is_morph).Copy(vertices));
    }
  };
  if (primitive.contains("targets")) {
    for (Json& target : primitive["targets"]) copy_each(target, true);
  }
  Json& attributes = primitive["attributes"];
  copy_each(attributes, false);
  attributes["TEXCOORD_1"] = document.AddAccessor(std::move(lightmap_uvs));
  attributes.emplace("TEXCOORD_0", attributes["TEXCOORD_1"]);  // Sets must be numbered from 0.
  primitive["indices"] = document.AddAccessor(Accessor::OfIndices(corners));
  primitive.erase("mode");
  return primitive;
}

}  // namespace

std::vector<Json> ExportMesh(Document& document, const Json& original, const Mesh& mesh,
                             const MeshSource& source, const MeshLayout& layout) {
  const Json& primitives = original["primitives"];
  std::vector<std::map<uint32_t, std::vector<uint32_t>>> by_sheet(primitives.size());
  for (uint32_t t = 0; t < mesh.triangles.size(); ++t) {
    by_sheet[source.primitive_of_triangle[t]][layout.SheetOf(t)].push_back(t);
  }

  std::vector<Json> parts(layout.sheet_sizes.size(), original);
  for (Json& part : parts) part["primitives"].clear();
  for (size_t p = 0; p < primitives.size(); ++p) {
    if (by_sheet[p].empty()) parts[0]["primitives"].push_back(primitives[p]);  // Points or lines.
    for (const auto& [sheet, triangles] : by_sheet[p]) {
      parts[sheet]["primitives"].push_back(
          ExportPrimitive(document, primitives[p], triangles, mesh, source, layout));
    }
  }
  return parts;
}

}  // namespace bakefarm::gltf
