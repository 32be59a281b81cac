#pragma once

#include "common/math/box.h"

namespace bakefarm {

// An affine map, by its columns. Double precision keeps far parts of a world exact.
struct Transform {
  DVec3 x{1, 0, 0}, y{0, 1, 0}, z{0, 0, 1};
  DVec3 translation;

  DVec3 Direction(DVec3 v) const { return x * v.x + y * v.y + z * v.z; }
  DVec3 Point(DVec3 p) const { return Direction(p) + translation; }
  double Determinant() const { return Dot(x, Cross(y, z)); }
  bool Mirrors() const { return Determinant() < 0; }

  DBox Around(const Box& box) const {
    const DVec3 center = Point(box.Center().As<double>());
    const DVec3 half = box.Size().As<double>() * 0.5;
    const DVec3 reach = Abs(x) * half.x + Abs(y) * half.y + Abs(z) * half.z;
    return {center - reach, center + reach};
  }

  // By cofactors, which also serve a transform that flattens an axis.
  Vec3 Normal(Vec3 normal) const {
    const DVec3 n = normal.As<double>();
    const DVec3 turned = Cross(y, z) * n.x + Cross(z, x) * n.y + Cross(x, y) * n.z;
    return Normalize(Mirrors() ? -turned : turned).As<float>();
  }

  friend Transform operator*(const Transform& a, const Transform& b) {
    return {a.Direction(b.x), a.Direction(b.y), a.Direction(b.z), a.Point(b.translation)};
  }
};

}  // namespace bakefarm
