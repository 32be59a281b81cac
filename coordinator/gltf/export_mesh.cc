#include "coordinator/gltf/export_mesh.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>

#include "coordinator/gltf/primitives.h"

namespace bakefarm::gltf {
namespace {

// Whether an attribute is a quantity, and not a label such as a joint's number.
bool CanBlend(std::string_view name, const Accessor& values) {
  if (values.type[0] == 'M' || name.starts_with("JOINTS") || name.starts_with("WEIGHTS") ||
      name.starts_with("_FEATURE_ID") || name == "_BATCHID") {
    return false;
  }
  return !name.starts_with('_') || values.component == Component::kFloat || values.normalized;
}

// Writes one attribute of a list of vertices.
class AttributeCopier {
 public:
  AttributeCopier(std::string_view name, const Accessor& values, const MeshSource& source, bool is_morph)
      : values_(values),
        source_(source),
        is_direction_(!is_morph && (name == "NORMAL" || name == "TANGENT")),
        blends_(CanBlend(name, values)),
        // Rounding a point would move it off its edge.
        widens_(values.component != Component::kFloat && values.type[0] == 'V' &&
                !source.edge_points.empty() && (name == "POSITION" || name.starts_with("TEXCOORD"))) {}

  Accessor Copy(std::span<const uint32_t> vertices) {
    Accessor copy = widens_ ? Accessor{.type = values_.type} : values_.EmptyLike();
    const size_t size = values_.ElementSize();
    copy.bytes.reserve(vertices.size() * size);
    for (const uint32_t vertex : vertices) {
      uint32_t point = source_.PointOf(vertex);
      if (widens_ || (IsOnEdge(point) && blends_)) {
        copy.Append(Finished(Blended(point)));
        continue;
      }
      while (IsOnEdge(point)) point = Made(point).t <= 0.5 ? Made(point).a : Made(point).b;
      copy.bytes.append(values_.bytes, source_.source_vertex[point] * size, size);
    }
    return copy;
  }

 private:
  bool IsOnEdge(uint32_t point) const { return point >= source_.source_vertex.size(); }
  const EdgePoint& Made(uint32_t point) const {
    return source_.edge_points[point - source_.source_vertex.size()];
  }

  // It rounds at each step, as the mesh that was baked did.
  Accessor::Value Blended(uint32_t point) {
    if (!IsOnEdge(point)) return values_.Get(source_.source_vertex[point]);
    if (const auto known = blended_.find(point); known != blended_.end()) return known->second;
    const auto [a, b, t] = Made(point);
    Accessor::Value value = Blended(a);
    const Accessor::Value other = Blended(b);
    for (size_t i = 0; i < (is_direction_ ? 3 : value.size()); ++i) {
      value[i] = static_cast<float>(Lerp(value[i], other[i], t));
    }
    return blended_[point] = value;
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

Json ExportPrimitive(GlbWriter& writer, AccessorCache& accessors, Json primitive,
                     std::span<const uint32_t> triangles, const Mesh& mesh, const MeshSource& source,
                     const MeshLayout& layout) {
  absl::flat_hash_map<std::tuple<uint32_t, float, float>, uint32_t> numbers;
  std::vector<uint32_t> vertices;
  std::vector<uint32_t> corners;
  std::vector<Vec2> lightmap_uvs;
  numbers.reserve(2 * triangles.size());
  for (const uint32_t triangle : triangles) {
    const Corners<Vec2> uvs = LightmapUvs(mesh, layout, triangle);
    for (int c = 0; c < 3; ++c) {
      const auto [found, added] =
          numbers.try_emplace({mesh.triangles[triangle][c], uvs[c].x, uvs[c].y}, vertices.size());
      corners.push_back(found->second);
      if (!added) continue;
      vertices.push_back(mesh.triangles[triangle][c]);
      lightmap_uvs.push_back(uvs[c]);
    }
  }

  const auto copy_each = [&](Json& map, bool is_morph) {
    map.erase("TEXCOORD_1");
    for (const auto& attribute : map.items()) {
      const Accessor& values = accessors.Get(attribute.value().get<size_t>());
      attribute.value() =
          writer.AddAccessor(AttributeCopier(attribute.key(), values, source, is_morph).Copy(vertices),
                             RoleOfAttribute(attribute.key()));
    }
  };
  if (primitive.contains("targets")) {
    for (Json& target : primitive["targets"]) copy_each(target, true);
  }
  Json& attributes = primitive["attributes"];
  copy_each(attributes, false);
  attributes["TEXCOORD_1"] =
      writer.AddAccessor(Accessor::Of<Vec2>(lightmap_uvs, Component::kFloat, "VEC2"), Role::kAttribute);
  attributes.emplace("TEXCOORD_0", attributes["TEXCOORD_1"]);  // Sets must be numbered from 0.
  primitive["indices"] = writer.AddAccessor(Accessor::OfIndices(corners), Role::kIndices);
  primitive.erase("mode");
  return primitive;
}

}  // namespace

std::vector<Json> ExportMesh(GlbWriter& writer, AccessorCache& accessors, const Json& original,
                             const Mesh& mesh, const MeshSource& source, const MeshLayout& layout) {
  const Json& primitives = original["primitives"];
  std::vector<std::map<uint32_t, std::vector<uint32_t>>> by_sheet(primitives.size());
  for (uint32_t t = 0; t < mesh.triangles.size(); ++t) {
    by_sheet[source.primitive_of_triangle[t]][layout.SheetOf(t)].push_back(t);
  }

  std::vector<Json> parts(layout.sheet_sizes.size(), original);
  for (Json& part : parts) part["primitives"].clear();
  for (size_t p = 0; p < primitives.size(); ++p) {
    if (source.has_other_primitives && ModeOf(Element(primitives[p])) != Mode::kTriangles) {
      parts[0]["primitives"].push_back(primitives[p]);
    }
    for (const auto& [sheet, triangles] : by_sheet[p]) {
      parts[sheet]["primitives"].push_back(
          ExportPrimitive(writer, accessors, primitives[p], triangles, mesh, source, layout));
    }
  }
  return parts;
}

}  // namespace bakefarm::gltf
