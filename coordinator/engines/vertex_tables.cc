#include "coordinator/engines/vertex_tables.h"

#include "common/blob/codec.h"
#include "coordinator/gltf/primitives.h"

namespace bakefarm::engines {
namespace {

// A bake keeps the name of a mesh, and the order of its triangles and their corners.
Digest ShapeDigest(const gltf::Document& document, uint32_t node) {
  const gltf::Element root = document.Root();
  std::string bytes = root["meshes"].At(root["nodes"].At(node)["mesh"].Whole())["name"].Text("");
  for (const gltf::Element& primitive : TrianglePrimitivesOf(root, node)) {
    const gltf::Accessor positions = AttributeOf(document, primitive, "POSITION");
    std::vector<Vec3> corners;
    for (const uint32_t vertex : gltf::CornersOf(document, primitive)) {
      corners.push_back(Vec3At(positions, vertex));
    }
    bytes += DigestOf(EncodeBytes(corners));
  }
  return DigestOf(bytes);
}

}  // namespace

SourceMeshes::SourceMeshes(const std::filesystem::path& file) {
  gltf::BlamingScene(file.string(), [&] {
    if (file.extension() == ".obj" || file.extension() == ".fbx") {
      throw InputError(
          "--source must be glTF, as Unity numbers the vertices of other formats in its own way");
    }
    document_ = gltf::ReadDocument(file);
    const gltf::Element root = document_.Root();
    std::map<uint32_t, Digest> shape_of_mesh;
    shape_of_node_.resize(root["nodes"].Count());
    for (uint32_t node = 0; node < shape_of_node_.size(); ++node) {
      const gltf::Element mesh = root["nodes"].At(node)["mesh"];
      if (!mesh) continue;
      Digest& shape = shape_of_mesh[mesh.IndexInto(root["meshes"])];
      if (shape.empty()) shape = ShapeDigest(document_, node);
      shape_of_node_[node] = shape;
      node_of_shape_.emplace(shape, node);
    }
  });
}

std::optional<std::vector<VertexTable>> SourceMeshes::TablesFor(const gltf::Document& baked,
                                                                uint32_t node) const {
  const auto found = node_of_shape_.find(ShapeDigest(baked, node));
  if (found == node_of_shape_.end()) return std::nullopt;
  // Twins may number their vertices differently, and a node mostly keeps its number.
  const bool in_place = node < shape_of_node_.size() && shape_of_node_[node] == found->first;
  const std::vector<gltf::Element> originals =
      TrianglePrimitivesOf(document_.Root(), in_place ? node : found->second);
  std::vector<VertexTable> tables;
  for (const gltf::Element& primitive : TrianglePrimitivesOf(baked.Root(), node)) {
    const std::vector<uint32_t> source_corners = gltf::CornersOf(document_, originals[tables.size()]);
    const gltf::Accessor positions = AttributeOf(baked, primitive, "POSITION");
    const gltf::Accessor uvs = AttributeOf(baked, primitive, "TEXCOORD_1");
    VertexTable table{.source_vertices = std::vector<uint32_t>(uvs.Count()),
                      .corners = gltf::CornersOf(baked, primitive)};
    for (size_t c = 0; c < table.corners.size(); ++c) {
      table.source_vertices[table.corners[c]] = source_corners[c];
    }
    for (size_t v = 0; v < uvs.Count(); ++v) {
      table.positions.push_back(Vec3At(positions, v));
      table.lightmap_uvs.push_back(Vec2At(uvs, v));
    }
    tables.push_back(std::move(table));
  }
  return tables;
}

}  // namespace bakefarm::engines
