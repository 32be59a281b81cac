#pragma once

#include <array>
#include <vector>

#include "common/math/transform.h"
#include "coordinator/gltf/element.h"

namespace bakefarm::gltf {

// From a 4 by 4 matrix, column by column.
template <typename T>
Transform FromColumns(const std::array<T, 16>& m) {
  return {{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
}

Transform LocalTransform(const Element& node);

// The way that a light or camera points.
inline Vec3 Forward(const Transform& to_world) { return Normalize(-to_world.z).As<float>(); }

// Throws InputError, naming the node, if the point is too far from the origin.
void CheckReach(const Element& node, DVec3 point);

// The scene with this name or number, or with none given the default one.
uint32_t ChooseScene(const Element& root, const std::string& wanted);

// For each node, whether an animation moves it.
std::vector<bool> FindAnimated(const Element& root);

// Adds children that take over a node's mesh, with its skin and weights. Returns the index of the first.
uint32_t MoveMeshToChildren(Json& json, size_t parent, std::vector<Json> children);

}  // namespace bakefarm::gltf
