#include "coordinator/gltf/import_mesh.h"

#include <algorithm>

#include "coordinator/gltf/primitives.h"

namespace bakefarm::gltf {
namespace {

class MeshReader {
 public:
  MeshReader(const Document& document, AccessorCache& accessors, MaterialImporter& materials)
      : document_(document), accessors_(accessors), materials_(materials) {}

  std::pair<Mesh, MeshSource> Read(uint32_t index) && {
    const Element mesh = document_.Root()["meshes"].At(index);
    source_.gltf_mesh = index;
    source_.name = mesh["name"].Text(fmt::format("mesh {}", index));
    const std::vector<Element> primitives = mesh["primitives"].Items();
    source_.vertex_counts.resize(primitives.size());
    for (uint32_t i = 0; i < primitives.size(); ++i) AddPrimitive(primitives[i], i);
    if (authored_count_ != mesh_.positions.size()) mesh_.authored_lightmap_uvs = {};
    // Any other array that only some primitives have gets default values for the rest.
    std::apply([&](auto&... arrays) { (arrays.resize(arrays.empty() ? 0 : mesh_.positions.size()), ...); },
               Mesh::VertexArrays(mesh_));
    return {std::move(mesh_), std::move(source_)};
  }

 private:
  using Floats = std::array<float, 4>;

  const Accessor& AccessorOf(const Element& reference) {
    return accessors_.Get(reference.IndexInto(document_.Root()["accessors"]));
  }

  // Primitives often share one large set of vertices, so each takes only those that it uses.
  void AddTriangles(std::span<const uint32_t> corners, size_t vertex_count) {
    std::vector<uint32_t>& sources = source_.source_vertex;
    first_vertex_ = sources.size();
    if (renumbered_.size() < vertex_count) renumbered_.resize(vertex_count, kNone);
    if (sources.empty()) sources.reserve(std::min(vertex_count, corners.size()));
    const size_t first_triangle = mesh_.triangles.size();
    mesh_.triangles.resize(first_triangle + corners.size() / 3);
    for (size_t t = 0; t < corners.size() / 3; ++t) {
      for (int c = 0; c < 3; ++c) {
        uint32_t& number = renumbered_[corners[3 * t + c]];
        if (number == kNone) {
          number = sources.size();
          sources.push_back(corners[3 * t + c]);
        }
        mesh_.triangles[first_triangle + t][c] = number;
      }
    }
    for (const uint32_t vertex : std::span(sources).subspan(first_vertex_)) renumbered_[vertex] = kNone;
  }

  void AddPrimitive(const Element& primitive, uint32_t index) {
    const Element attributes = primitive["attributes"];
    if (ModeOf(primitive) != Mode::kTriangles || !attributes["POSITION"]) return;
    const MaterialImporter::Imported& material = materials_.Import(primitive["material"]);
    source_.vertex_counts[index] = AccessorOf(attributes["POSITION"]).Count();
    AddTriangles(CornersOf(document_, primitive), source_.vertex_counts[index]);
    mesh_.materials.resize(mesh_.triangles.size(), material.index);
    source_.primitive_of_triangle.resize(mesh_.triangles.size(), index);

    const auto vec2 = [](const Floats& v) { return Vec2{v[0], v[1]}; };
    const auto vec3 = [](const Floats& v) { return Vec3{v[0], v[1], v[2]}; };
    AddValues(attributes["POSITION"], 3, mesh_.positions, vec3);
    AddValues(attributes["NORMAL"], 3, mesh_.normals, vec3);
    for (size_t slot = 0; slot < material.uv_sets.size(); ++slot) {
      AddValues(attributes[fmt::format("TEXCOORD_{}", material.uv_sets[slot])], 2, mesh_.uvs[slot], vec2);
    }
    AddValues(attributes["TEXCOORD_1"], 2, mesh_.authored_lightmap_uvs, vec2);
    if (attributes["TEXCOORD_1"]) authored_count_ += source_.source_vertex.size() - first_vertex_;
    AddValues(attributes["COLOR_0"], 3, mesh_.colors, [&](const Floats& v) {
      return Rgba{Min(Max(vec3(v), {}), {1, 1, 1}), std::clamp(v[3], 0.0F, 1.0F)};
    });
  }

  // Exporters leave NaN in the normals and UVs of faces with no area. Those become default values.
  template <typename T, typename Convert>
  void AddValues(const Element& reference, size_t least_width, std::vector<T>& into, Convert convert) {
    if (!reference) return;
    const Accessor& accessor = AccessorOf(reference);
    if (accessor.Width() < least_width || accessor.type[0] != 'V') {
      reference.Fail("must name VEC{} values, not {}", least_width, accessor.type);
    }
    const std::vector<uint32_t>& sources = source_.source_vertex;
    into.resize(sources.size());
    const auto fill = [&](auto get) {
      for (size_t vertex = first_vertex_; vertex < sources.size(); ++vertex) {
        const Floats v = get(sources[vertex]);
        if (IsFinite(Vec3{v[0], v[1], v[2]}) && std::isfinite(v[3])) into[vertex] = convert(v);
      }
    };
    if (accessor.component == Component::kFloat) {  // The usual case, and several times as fast.
      fill([&, width = accessor.Width()](size_t index) {
        const auto at = [&](size_t i) { return i < width ? accessor.Raw<float>(index * width + i) : 1; };
        return Floats{at(0), at(1), at(2), at(3)};
      });
    } else {
      fill([&](size_t index) {
        const auto [x, y, z, w] = accessor.Get(index);
        return Floats{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z),
                      static_cast<float>(w)};
      });
    }
  }

  const Document& document_;
  AccessorCache& accessors_;
  MaterialImporter& materials_;
  Mesh mesh_;
  MeshSource source_;
  std::vector<uint32_t> renumbered_;  // By source vertex. All none between primitives.
  size_t first_vertex_ = 0;           // Of the primitive being read.
  size_t authored_count_ = 0;         // Vertices that have a TEXCOORD_1.
};

}  // namespace

std::pair<Mesh, MeshSource> ImportMesh(const Document& document, AccessorCache& accessors, uint32_t index,
                                       MaterialImporter& materials) {
  return MeshReader(document, accessors, materials).Read(index);
}

}  // namespace bakefarm::gltf
