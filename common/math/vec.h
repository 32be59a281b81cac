#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "common/math/host_device.h"

namespace bakefarm {

inline constexpr float kPi = std::numbers::pi_v<float>;
inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

template <typename T>
constexpr T Square(T x) {
  return x * x;
}
constexpr int CeilDiv(int a, int b) { return (a + b - 1) / b; }
constexpr int RoundUp(int a, int multiple) { return CeilDiv(a, multiple) * multiple; }
HOST_DEVICE inline int FloorToInt(float x) { return static_cast<int>(std::floor(x)); }
inline int CeilToInt(float x) { return static_cast<int>(std::ceil(x)); }

template <typename T>
struct Vector2 {
  T x{}, y{};

  friend constexpr Vector2 operator+(Vector2 a, Vector2 b) { return {a.x + b.x, a.y + b.y}; }
  friend constexpr Vector2 operator-(Vector2 a, Vector2 b) { return {a.x - b.x, a.y - b.y}; }
  friend constexpr Vector2 operator*(Vector2 a, Vector2 b) { return {a.x * b.x, a.y * b.y}; }
  friend constexpr Vector2 operator/(Vector2 a, Vector2 b) { return {a.x / b.x, a.y / b.y}; }
  friend constexpr Vector2 operator*(Vector2 a, T s) { return {a.x * s, a.y * s}; }
  friend constexpr auto operator<=>(const Vector2&, const Vector2&) = default;
  friend constexpr T Dot(Vector2 a, Vector2 b) { return a.x * b.x + a.y * b.y; }
  friend constexpr T Cross(Vector2 a, Vector2 b) { return a.x * b.y - a.y * b.x; }
  friend constexpr Vector2 Min(Vector2 a, Vector2 b) { return {std::min(a.x, b.x), std::min(a.y, b.y)}; }
  friend constexpr Vector2 Max(Vector2 a, Vector2 b) { return {std::max(a.x, b.x), std::max(a.y, b.y)}; }

  template <typename U>
  constexpr Vector2<U> As() const {
    return {static_cast<U>(x), static_cast<U>(y)};
  }
};

template <typename T>
struct Vector3 {
  T x{}, y{}, z{};

  static constexpr Vector3 All(T value) { return {value, value, value}; }
  constexpr T operator[](int axis) const { return Component(*this, axis); }
  constexpr T& operator[](int axis) { return Component(*this, axis); }

  friend constexpr Vector3 operator+(Vector3 a, Vector3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend constexpr Vector3 operator-(Vector3 a, Vector3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend constexpr Vector3 operator*(Vector3 a, Vector3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
  friend constexpr Vector3 operator/(Vector3 a, Vector3 b) { return {a.x / b.x, a.y / b.y, a.z / b.z}; }
  friend constexpr Vector3 operator*(Vector3 a, T s) { return {a.x * s, a.y * s, a.z * s}; }
  friend constexpr Vector3 operator/(Vector3 a, T s) { return a * (1 / s); }
  friend constexpr Vector3 operator-(Vector3 a) { return {-a.x, -a.y, -a.z}; }
  friend constexpr Vector3& operator+=(Vector3& a, Vector3 b) { return a = a + b; }
  friend constexpr Vector3& operator*=(Vector3& a, Vector3 b) { return a = a * b; }
  friend constexpr auto operator<=>(const Vector3&, const Vector3&) = default;
  friend constexpr T Dot(Vector3 a, Vector3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  friend constexpr Vector3 Cross(Vector3 a, Vector3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
  friend constexpr Vector3 Min(Vector3 a, Vector3 b) {
    return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)};
  }
  friend constexpr Vector3 Max(Vector3 a, Vector3 b) {
    return {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)};
  }
  friend constexpr Vector3 Abs(Vector3 a) { return {std::abs(a.x), std::abs(a.y), std::abs(a.z)}; }
  friend constexpr T MaxComponent(Vector3 a) { return std::max(a.x, std::max(a.y, a.z)); }
  friend constexpr T MinComponent(Vector3 a) { return std::min(a.x, std::min(a.y, a.z)); }
  friend constexpr int LargestAxis(Vector3 a) {
    if (a.x >= a.y && a.x >= a.z) return 0;
    return a.y >= a.z ? 1 : 2;
  }
  friend bool IsFinite(Vector3 a) { return std::isfinite(a.x) && std::isfinite(a.y) && std::isfinite(a.z); }

  template <typename U>
  constexpr Vector3<U> As() const {
    return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)};
  }

  // A table spares a processor a branch, but would take a GPU's vector out of its registers.
  static constexpr auto& Component(auto& self, int axis) {
#ifdef __CUDA_ARCH__
    if (axis == 0) return self.x;
    return axis == 1 ? self.y : self.z;
#else
    return self.*kAxes[axis];
#endif
  }
  static constexpr std::array<T Vector3::*, 3> kAxes = {&Vector3::x, &Vector3::y, &Vector3::z};
};

using Vec2 = Vector2<float>;
using Int2 = Vector2<int>;
using Vec3 = Vector3<float>;
using DVec3 = Vector3<double>;
using Int3 = Vector3<int>;

template <typename V>
HOST_DEVICE auto Length(V v) {
  return std::sqrt(Dot(v, v));
}

// The zero vector stays zero.
template <typename V>
HOST_DEVICE V Normalize(V v) {
  const auto length = Length(v);
  return length > 0 ? v * (1 / length) : V{};
}

template <typename V, typename T>
constexpr V Lerp(V a, V b, T t) {
  return a + (b - a) * t;
}

// A right-handed orthonormal basis whose z is a given unit vector (Duff and others, 2017).
struct Basis {
  Vec3 x, y, z;

  HOST_DEVICE static Basis About(Vec3 n) {
    // The formula is discontinuous where n.z changes sign. The bias keeps axis-aligned surfaces,
    // whose normals carry rounding noise, on one side of that.
    const float sign = n.z > -0.01F ? 1.0F : -1.0F;
    const float a = -1 / (sign + n.z);
    const float b = n.x * n.y * a;
    return {{1 + sign * n.x * n.x * a, sign * b, -sign * n.x}, {b, sign + n.y * n.y * a, -n.y}, n};
  }
  HOST_DEVICE Vec3 ToWorld(Vec3 v) const { return x * v.x + y * v.y + z * v.z; }
  HOST_DEVICE Vec3 ToLocal(Vec3 v) const { return {Dot(v, x), Dot(v, y), Dot(v, z)}; }
};

}  // namespace bakefarm
