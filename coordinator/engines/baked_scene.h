#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/math/transform.h"
#include "common/math/triangle.h"
#include "coordinator/engines/baked_output.h"

namespace bakefarm::engines {

// One of a bake's scene files, with what its hierarchy says of each node.
struct BakedScene {
  struct Node {
    std::string path;  // Formed as the ids of the manifest are. Empty if the node is not in the scene.
    Transform to_world;
  };
  struct Face {
    Corners<Vec2> texels;   // On its page.
    Corners<Vec3> normals;  // In the world.
  };

  BakedScene(const BakedOutput& bake, size_t scene);

  void ForEachFace(const BakedInstance& instance, Int2 page_size,
                   const std::function<void(const Face&)>& visit) const;
  // Adds to the node's extras, where engines hand it to scripts.
  void Annotate(uint32_t node, gltf::Json facts);
  // Says of each light whether the lightmaps hold its direct light, and whether probes do too.
  void AnnotateLights(bool has_probes);

  gltf::Document document;
  std::vector<Node> nodes;
  std::map<uint32_t, BakedLight> lights;  // By node.
};

// The node's primitives that are triangles.
std::vector<gltf::Element> TrianglePrimitivesOf(const gltf::Element& root, uint32_t node);
gltf::Accessor AttributeOf(const gltf::Document& document, const gltf::Element& primitive,
                           std::string_view name);

inline Vec2 Vec2At(const gltf::Accessor& accessor, size_t index) {
  const gltf::Accessor::Value value = accessor.Get(index);
  return Vector2<double>{value[0], value[1]}.As<float>();
}
inline Vec3 Vec3At(const gltf::Accessor& accessor, size_t index) {
  const gltf::Accessor::Value value = accessor.Get(index);
  return DVec3{value[0], value[1], value[2]}.As<float>();
}

}  // namespace bakefarm::engines
