#include "coordinator/gltf/import_mesh.h"

#include <algorithm>
#include <numeric>

namespace bakefarm::gltf {
namespace {

constexpr uint64_t kTriangleList = 4;
constexpr uint64_t kTriangleStrip = 5;
constexpr uint64_t kTriangleFan = 6;

class MeshReader {
 public:
  MeshReader(const Document& document, MaterialImporter& materials)
      : document_(document), materials_(materials) {}

  std::pair<Mesh, MeshSource> Read(uint32_t index) && {
    const Element mesh = document_.Root()["meshes"].At(index);
    source_.gltf_mesh = index;
    source_.name = mesh["name"].Text(fmt::format("mesh {}", index));
    const std::vector<Element> primitives = mesh["primitives"].Items();
    for (uint32_t i = 0; i < primitives.size(); ++i) AddPrimitive(primitives[i], i);
    if (authored_count_ != mesh_.positions.size()) mesh_.authored_lightmap_uvs = {};
    // Any other array that only some primitives have gets default values for the rest.
    std::apply([&](auto&... arrays) { (arrays.resize(arrays.empty() ? 0 : mesh_.positions.size()), ...); },
               Mesh::VertexArrays(mesh_));
    return {std::move(mesh_), std::move(source_)};
  }

 private:
  const Accessor& AccessorOf(const Element& reference) const {
    return document_.accessors[reference.IndexInto(document_.Root()["accessors"])];
  }

  std::vector<Corners<uint32_t>> ReadTriangles(const Element& primitive, uint64_t mode,
                                               size_t vertex_count) const {
    std::vector<uint32_t> indices(vertex_count);
    std::iota(indices.begin(), indices.end(), 0U);
    if (const Element reference = primitive["indices"]) {
      const Accessor& accessor = AccessorOf(reference);
      if (accessor.Width() != 1 || accessor.component == Component::kFloat) {
        reference.Fail("must name whole-number scalars");
      }
      indices.resize(accessor.Count());
      for (size_t i = 0; i < indices.size(); ++i) {
        const double vertex = accessor.Stored(i)[0];
        if (vertex < 0 || vertex >= static_cast<double>(vertex_count)) {
          reference.Fail("holds vertex {}, but there are only {} vertices", vertex, vertex_count);
        }
        indices[i] = static_cast<uint32_t>(vertex);
      }
    }
    if (mode == kTriangleList && indices.size() % 3 != 0) {
      primitive.Fail("has {} corners, which is not a multiple of 3", indices.size());
    }
    std::vector<Corners<uint32_t>> triangles;
    for (size_t i = 0; i + 2 < indices.size(); i += mode == kTriangleList ? 3 : 1) {
      Corners<uint32_t> corners = {indices[mode == kTriangleFan ? 0 : i], indices[i + 1], indices[i + 2]};
      if (mode == kTriangleStrip && i % 2 == 1) std::swap(corners[1], corners[2]);
      triangles.push_back(corners);
    }
    return triangles;
  }

  void AddPrimitive(const Element& primitive, uint32_t index) {
    const uint64_t mode = primitive["mode"].Whole(kTriangleList);
    if (mode > kTriangleFan) primitive["mode"].Fail("is {}, which is not a glTF primitive mode", mode);
    const Element attributes = primitive["attributes"];
    const std::vector<std::string> names = attributes.Keys();
    if (mode < kTriangleList || !attributes["POSITION"]) return;
    const size_t vertex_count = AccessorOf(attributes["POSITION"]).Count();
    for (const std::string& name : names) {
      const size_t count = AccessorOf(attributes[name]).Count();
      if (count != vertex_count) {
        attributes[name].Fail("has {} values, but POSITION has {}", count, vertex_count);
      }
    }

    // Primitives often share one large set of vertices, so each takes only those that it uses.
    const MaterialImporter::Imported& material = materials_.Import(primitive["material"]);
    std::vector<uint32_t> renumbered(vertex_count, kNone);
    first_vertex_ = source_.source_vertex.size();
    for (Corners<uint32_t> triangle : ReadTriangles(primitive, mode, vertex_count)) {
      for (uint32_t& vertex : triangle) {
        if (renumbered[vertex] == kNone) {
          renumbered[vertex] = source_.source_vertex.size();
          source_.source_vertex.push_back(vertex);
        }
        vertex = renumbered[vertex];
      }
      mesh_.triangles.push_back(triangle);
      mesh_.materials.push_back(material.index);
      source_.primitive_of_triangle.push_back(index);
    }

    const auto vec2 = [](const Accessor::Value& v) { return Vector2<double>{v[0], v[1]}.As<float>(); };
    const auto vec3 = [](const Accessor::Value& v) { return DVec3{v[0], v[1], v[2]}.As<float>(); };
    AddValues(attributes["POSITION"], 3, Tolerance::kStrict, mesh_.positions, vec3);
    AddValues(attributes["NORMAL"], 3, Tolerance::kLenient, mesh_.normals, vec3);
    for (size_t slot = 0; slot < material.uv_sets.size(); ++slot) {
      AddValues(attributes[fmt::format("TEXCOORD_{}", material.uv_sets[slot])], 2, Tolerance::kLenient,
                mesh_.uvs[slot], vec2);
    }
    AddValues(attributes["TEXCOORD_1"], 2, Tolerance::kLenient, mesh_.authored_lightmap_uvs, vec2);
    if (attributes["TEXCOORD_1"]) authored_count_ += source_.source_vertex.size() - first_vertex_;
    AddValues(attributes["COLOR_0"], 3, Tolerance::kLenient, mesh_.colors, [&](const Accessor::Value& v) {
      return Rgba{Min(Max(vec3(v), {}), {1, 1, 1}), std::clamp(static_cast<float>(v[3]), 0.0F, 1.0F)};
    });
  }

  // Exporters leave NaN in the normals and UVs of faces with no area. Those become default values.
  enum class Tolerance : uint8_t { kStrict, kLenient };

  template <typename T, typename Convert>
  void AddValues(const Element& reference, size_t least_width, Tolerance tolerance, std::vector<T>& into,
                 Convert convert) {
    if (!reference) return;
    const Accessor& accessor = AccessorOf(reference);
    if (accessor.Width() < least_width || accessor.type[0] != 'V') {
      reference.Fail("must name VEC{} values, not {}", least_width, accessor.type);
    }
    into.resize(first_vertex_);
    for (const uint32_t vertex : std::span(source_.source_vertex).subspan(first_vertex_)) {
      const Accessor::Value value = accessor.Get(vertex);
      const bool finite = std::ranges::all_of(value, [](double v) { return std::isfinite(v); });
      if (!finite && tolerance == Tolerance::kStrict) {
        reference.Fail("is not a finite number at vertex {}", vertex);
      }
      into.push_back(finite ? convert(value) : T{});
    }
  }

  const Document& document_;
  MaterialImporter& materials_;
  Mesh mesh_;
  MeshSource source_;
  size_t first_vertex_ = 0;    // Of the primitive being read.
  size_t authored_count_ = 0;  // Vertices that have a TEXCOORD_1.
};

}  // namespace

std::pair<Mesh, MeshSource> ImportMesh(const Document& document, uint32_t index,
                                       MaterialImporter& materials) {
  return MeshReader(document, materials).Read(index);
}

}  // namespace bakefarm::gltf
