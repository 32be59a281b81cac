#pragma once

#include <bit>
#include <cstdint>

#include "common/math/vec.h"

namespace bakefarm {

inline constexpr int kRootLayer = 10;
inline constexpr int kTileVoxels = 1024;  // Along each side.

// Names one cell of a tile's octree. Layer 0 is a voxel and layer 10 the whole tile.
class VtCode {
 public:
  // `cell` is the index at that layer: the voxel coordinate >> layer.
  constexpr VtCode(Int3 cell, int layer)
      : bits_((Wide(cell.x) << 20U | Wide(cell.y) << 10U | Wide(cell.z)) << (Wide(layer) + 1) |
              uint64_t{1} << Wide(layer)) {}
  static constexpr VtCode Root() { return {{}, kRootLayer}; }

  // Never 0, and below 2^31.
  constexpr uint32_t Bits() const { return bits_; }
  constexpr int Layer() const { return std::countr_zero(bits_); }
  constexpr Int3 Cell() const {
    const uint32_t packed = bits_ >> (Wide(Layer()) + 1);
    return Vector3<uint32_t>{packed >> 20U, packed >> 10U & 1023U, packed & 1023U}.As<int>();
  }
  constexpr VtCode Parent() const {
    const Int3 cell = Cell();
    return {{cell.x / 2, cell.y / 2, cell.z / 2}, Layer() + 1};
  }
  // Bits 0, 1 and 2 of `octant` choose the upper half in x, y and z. It is also the bit in a child mask.
  constexpr VtCode Child(uint32_t octant) const {
    return {Cell() * 2 + Vector3<uint32_t>{octant & 1U, octant >> 1U & 1U, octant >> 2U}.As<int>(),
            Layer() - 1};
  }
  // In voxels.
  constexpr int Side() const { return static_cast<int>(1U << Wide(Layer())); }

  friend constexpr bool operator==(VtCode, VtCode) = default;

 private:
  static constexpr uint64_t Wide(int value) { return static_cast<uint64_t>(value); }

  uint32_t bits_;
};

}  // namespace bakefarm
