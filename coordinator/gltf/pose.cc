#include "coordinator/gltf/pose.h"

#include "common/blob/codec.h"
#include "coordinator/gltf/nodes.h"

namespace bakefarm::gltf {
namespace {

// Calls `visit(primitive, vertices)` with the mesh's vertices that came from each primitive.
template <typename Visit>
void ForEachPosedPrimitive(const Document& document, const MeshSource& source, const Mesh& mesh,
                           Visit visit) {
  const Element primitives = document.Root()["meshes"].At(source.gltf_mesh)["primitives"];
  std::vector<std::vector<uint32_t>> vertices(primitives.Count());
  std::vector<bool> listed(mesh.positions.size());
  for (size_t t = 0; t < mesh.triangles.size(); ++t) {
    for (const uint32_t vertex : mesh.triangles[t]) {
      if (!listed[vertex]) vertices[source.primitive_of_triangle[t]].push_back(vertex);
      listed[vertex] = true;
    }
  }
  for (size_t p = 0; p < vertices.size(); ++p) {
    if (!vertices[p].empty()) visit(primitives.At(p), vertices[p]);
  }
}

// One value for each of the primitive's vertices.
Accessor PoseValues(const Document& document, const Element& primitive, const Element& reference,
                    std::string_view type) {
  const Element all = document.Root()["accessors"];
  Accessor values = document.accessors[reference.IndexInto(all)].Load();
  const size_t count = document.accessors[primitive["attributes"]["POSITION"].IndexInto(all)].Count();
  if (values.type != type || values.Count() != count) reference.Fail("must name {} {} values", count, type);
  return values;
}

std::vector<Transform> JointTransforms(const Document& document, const Element& skin,
                                       std::span<const Transform> to_world) {
  const Element root = document.Root();
  std::vector<Transform> joints;
  for (const Element& joint : skin["joints"].Items()) {
    joints.push_back(to_world[joint.IndexInto(root["nodes"])]);
  }
  const Element reference = skin["inverseBindMatrices"];
  if (!reference) return joints;
  const Accessor binds = document.accessors[reference.IndexInto(root["accessors"])].Load();
  if (binds.type != "MAT4" || binds.component != Component::kFloat || binds.Count() < joints.size()) {
    reference.Fail("must name a MAT4 of floats for each joint");
  }
  for (size_t i = 0; i < joints.size(); ++i) {
    joints[i] = joints[i] * FromColumns(Decode<std::array<float, 16>>(binds.BytesOf(i)));
  }
  return joints;
}

}  // namespace

void ApplyMorphs(const Document& document, std::span<const double> weights, const MeshSource& source,
                 Mesh& mesh) {
  ForEachPosedPrimitive(
      document, source, mesh, [&](const Element& primitive, std::span<const uint32_t> vertices) {
        const auto add = [&](const Element& reference, double weight, std::vector<Vec3>& onto) {
          if (!reference || weight == 0 || onto.empty()) return;
          const Accessor offsets = PoseValues(document, primitive, reference, "VEC3");
          for (const uint32_t vertex : vertices) {
            const Accessor::Value offset = offsets.Get(source.source_vertex[vertex]);
            onto[vertex] += (DVec3{offset[0], offset[1], offset[2]} * weight).As<float>();
            if (!IsFinite(onto[vertex])) {
              reference.Fail("is not a finite number at vertex {}", source.source_vertex[vertex]);
            }
          }
        };
        for (size_t target = 0; target < weights.size(); ++target) {
          add(primitive["targets"].At(target)["POSITION"], weights[target], mesh.positions);
          add(primitive["targets"].At(target)["NORMAL"], weights[target], mesh.normals);
        }
      });
}

void ApplySkin(const Document& document, const Element& skin, std::span<const Transform> to_world,
               const MeshSource& source, Mesh& mesh) {
  const std::vector<Transform> joints = JointTransforms(document, skin, to_world);
  std::vector<DVec3> positions(mesh.positions.size());
  std::vector<Vec3> normals(mesh.normals.size());
  ForEachPosedPrimitive(
      document, source, mesh, [&](const Element& primitive, std::span<const uint32_t> vertices) {
        const auto attribute = [&](std::string_view name, int set) {
          return primitive["attributes"][fmt::format("{}_{}", name, set)];
        };
        for (int set = 0; set == 0 || attribute("JOINTS", set); ++set) {
          const Accessor indices = PoseValues(document, primitive, attribute("JOINTS", set), "VEC4");
          const Accessor weights = PoseValues(document, primitive, attribute("WEIGHTS", set), "VEC4");
          for (size_t i = 0; i < 4 * vertices.size(); ++i) {
            const uint32_t vertex = vertices[i / 4];
            const double joint = indices.Stored(source.source_vertex[vertex])[i % 4];
            const double weight = weights.Get(source.source_vertex[vertex])[i % 4];
            if (weight == 0) continue;
            if (!(joint >= 0 && joint < static_cast<double>(joints.size()))) {
              attribute("JOINTS", set).Fail("holds joint {}, but the skin has {}", joint, joints.size());
            }
            const Transform& moved = joints[static_cast<size_t>(joint)];
            positions[vertex] += moved.Point(mesh.positions[vertex].As<double>()) * weight;
            if (!normals.empty()) {
              normals[vertex] += moved.Normal(mesh.normals[vertex]) * static_cast<float>(weight);
            }
          }
        }
      });
  for (size_t vertex = 0; vertex < positions.size(); ++vertex) {
    CheckReach(skin, positions[vertex]);
    mesh.positions[vertex] = positions[vertex].As<float>();
  }
  mesh.normals = std::move(normals);
}

}  // namespace bakefarm::gltf
