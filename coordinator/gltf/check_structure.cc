#include "coordinator/gltf/check_structure.h"

#include <algorithm>

#include "common/scene/material.h"
#include "coordinator/gltf/compression.h"
#include "coordinator/gltf/primitives.h"
#include "coordinator/import/limits.h"

namespace bakefarm::gltf {
namespace {

// Extensions that a file may require: those that are read, and those that do not move or hide surfaces.
constexpr auto kKnownPrefixes = std::to_array<std::string_view>(
    {"KHR_materials_", "KHR_texture_", "EXT_texture_", "MSFT_texture_", "KHR_lights_punctual",
     "EXT_lights_ies", "KHR_mesh_quantization", "EXT_mesh_gpu_instancing", "MSFT_lod",
     "KHR_animation_pointer", "KHR_node_visibility", "KHR_xmp"});

void CheckSupported(const Element& root) {
  const Element version = root["asset"]["version"];
  if (!version.Text().starts_with("2.")) {
    version.Fail("is \"{}\", but only glTF 2 can be read", version.Text());
  }
  for (const Element& required : root["extensionsRequired"].Items()) {
    const std::string name = required.Text();
    if (!IsCompression(name) && std::ranges::none_of(kKnownPrefixes, [&](std::string_view known) {
          return name.starts_with(known);
        })) {
      required.Fail("is {}, which is not supported", name);
    }
  }
}

void CheckTrees(const Element& nodes) {
  constexpr const char* kNotATree = "has two parents, or is its own ancestor";
  std::vector<uint32_t> parents(nodes.Count(), kNone);
  for (uint32_t node = 0; node < parents.size(); ++node) {
    for (const Element& child : nodes.At(node)["children"].Items()) {
      if (std::exchange(parents[child.IndexInto(nodes)], node) != kNone) {
        nodes.At(child.Whole()).Fail(kNotATree);
      }
    }
  }
  std::vector<uint32_t> depths(parents.size());  // 0 until known, and none while being climbed through.
  std::vector<uint32_t> chain;
  for (uint32_t first = 0; first < parents.size(); ++first) {
    uint32_t node = first;
    for (; node != kNone && depths[node] == 0; node = parents[node]) {
      depths[node] = kNone;
      chain.push_back(node);
    }
    uint32_t depth = node == kNone ? 0 : depths[node];
    if (depth == kNone) nodes.At(node).Fail(kNotATree);
    for (; !chain.empty(); chain.pop_back()) {
      depths[chain.back()] = ++depth;
      if (depth > limits::kNodeDepth) {
        nodes.At(chain.back()).Fail("is nested deeper than the limit of {} nodes", limits::kNodeDepth);
      }
    }
  }
}

double CopiesOf(const Element& root, const Element& node) {
  const Element attributes = node.Extension("EXT_mesh_gpu_instancing")["attributes"];
  if (!attributes || attributes.Keys().empty()) return 1;
  return root["accessors"]
      .At(attributes[attributes.Keys()[0]].IndexInto(root["accessors"]))["count"]
      .Number();
}

void CheckCounts(const Element& root) {
  std::vector<double> of_mesh;
  double stored = 0;
  for (const Element& mesh : root["meshes"].Items()) {
    double& triangles = of_mesh.emplace_back();
    for (const Element& primitive : mesh["primitives"].Items()) {
      for (const std::string& name : primitive["attributes"].Keys()) {
        primitive["attributes"][name].IndexInto(root["accessors"]);
      }
      triangles += static_cast<double>(TriangleCountOf(root, primitive));
    }
    stored += triangles;
  }
  double placed = 0;
  double copies = 0;
  const Element nodes = root["nodes"];
  for (size_t i = 0; i < nodes.Count(); ++i) {
    const Element mesh = nodes.At(i)["mesh"];
    const double count = mesh ? CopiesOf(root, nodes.At(i)) : 1;
    copies += count;
    if (mesh) placed += of_mesh[mesh.IndexInto(root["meshes"])] * count;
  }
  if (copies > limits::kNodes) {
    throw InputError("the scene has {} nodes and GPU instances, and the limit is {}", copies, limits::kNodes);
  }
  if (std::max(stored, placed) > limits::kTriangles) {
    throw InputError("the scene has {:.0f} triangles, counting every instance, and the limit is {}",
                     std::max(stored, placed), limits::kTriangles);
  }
}

}  // namespace

void CheckStructure(const Element& root) {
  CheckSupported(root);
  CheckTrees(root["nodes"]);
  CheckCounts(root);
}

}  // namespace bakefarm::gltf
