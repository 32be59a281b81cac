#pragma once

// Light at vertices: what its tasks take and give, and its file. docs/probes.md gives the format.

#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "common/math/sh.h"
#include "common/math/triangle.h"

namespace bakefarm {

struct VertexValue {
  Rgb light;
  Sh<float> open{};

  void AddScaled(const VertexValue& other, float factor) {
    light += other.light * factor;
    for (size_t k = 0; k < kShCount; ++k) open[k] += other.open[k] * factor;
  }
  bool IsSound() const {
    return IsFinite(light) && std::ranges::all_of(open, [](float value) { return std::isfinite(value); });
  }
};

// A triangle to sample.
struct SampledFace {
  uint32_t instance = 0;
  uint32_t triangle = 0;  // Of its mesh.
  uint32_t samples = 0;
};

// A triangle's part of the least-squares system. With w the weights of its corners, these are integrals over
// it.
struct FaceMoments {
  Corners<VertexValue> values;  // Of value times w[i].
  Corners<Vec3> mass;           // Of w[i] times w[j].

  bool IsSound() const {
    return std::ranges::all_of(values, &VertexValue::IsSound) && IsFinite(mass[0] + mass[1] + mass[2]);
  }
};

struct VertexSystem {
  uint32_t vertex_count = 0;
  std::vector<Corners<uint32_t>> triangles;
  std::vector<FaceMoments> moments;

  static auto Fields(auto& self) { return std::tie(self.vertex_count, self.triangles, self.moments); }
};

struct VertexLight {
  struct Primitive {
    uint32_t node = 0;
    uint32_t index = 0;  // In the node's mesh.
    uint32_t first = 0, count = 0;
    uint32_t id_start = 0, id_length = 0;
  };

  // Throws InputError for a damaged file.
  static VertexLight Read(std::string_view file);
  std::string Write() const;

  std::vector<Primitive> primitives;
  std::vector<uint32_t> scenes;  // For each primitive.
  std::string ids;
  std::vector<VertexValue> values;
};

}  // namespace bakefarm
