#pragma once

// The probes of one tile, as its file holds them. docs/probes.md gives the meaning of each part.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/math/box.h"
#include "common/probes/probe.h"

namespace bakefarm {

class ProbeLink {
 public:
  enum class Kind : uint8_t { kNode, kCut, kBrick, kNothing };

  ProbeLink() = default;
  ProbeLink(Kind kind, size_t index) : bits_(static_cast<uint32_t>(kind) << kIndexBits | index) {}

  Kind GetKind() const { return static_cast<Kind>(bits_ >> kIndexBits); }
  uint32_t Index() const { return bits_ & ((1U << kIndexBits) - 1); }

 private:
  static constexpr unsigned kIndexBits = 30;

  uint32_t bits_ = UINT32_MAX;
};

struct Plane {
  Vec3 normal;
  float offset = 0;

  float HeightOf(Vec3 p) const { return Dot(normal, p) - offset; }
};

struct ProbeCut {
  Plane plane;
  ProbeLink front, back;
};

inline constexpr uint32_t kOctants = 8;
using ProbeNode = std::array<ProbeLink, kOctants>;
using ProbeBrick = std::array<uint32_t, kOctants>;
using Tetrahedron = std::array<uint32_t, 4>;

// 0 or 1 along each axis.
constexpr Int3 OctantOffset(uint32_t octant) {
  return Vector3<uint32_t>{octant & 1U, octant >> 1U & 1U, octant >> 2U}.As<int>();
}

struct Cube {
  Vec3 corner;
  float size = 0;

  Box AsBox() const { return {corner, corner + Vec3::All(size)}; }
};

struct ProbeGrid {
  DVec3 origin;
  Box bounds;
  Cube cube;
  float spacing_m = 0;
  float tile_size_m = 0;
  ProbeLink root;
  uint32_t given = 0;
};

// Whether links lead only to records that exist, and each cut only to earlier cuts, so that every walk ends.
bool AreSound(const std::vector<ProbeCut>& cuts, size_t bricks);
bool IsSound(ProbeLink link, size_t nodes, size_t cuts, size_t bricks);

struct ProbeVolume {
  // These throw InputError for a damaged file. The second needs only its first kProbeGridBytes.
  static ProbeVolume Read(std::string_view file);
  static ProbeGrid ReadGrid(std::string_view file);
  std::string Write() const;

  ProbeGrid grid;
  std::vector<Probe> probes;
  std::vector<ProbeNode> nodes;  // Each after those that it links to.
  std::vector<ProbeCut> cuts;    // Likewise.
  std::vector<ProbeBrick> bricks;
  std::vector<Tetrahedron> tetrahedra;
};

inline constexpr size_t kProbeGridBytes = 16 + sizeof(ProbeGrid);

}  // namespace bakefarm
