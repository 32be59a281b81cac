#pragma once

// The bits of an unsigned BC6H block. It has one or two regions. Each is a line between two colours, and each
// texel picks a point on its region's line. Colours are in 16-bit codes, which follow the bits of a half
// float and so are nearly logarithmic.

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "common/math/vec.h"

namespace bakefarm::bc6h {

inline constexpr int kTexels = 16;
inline constexpr float kLargestCode = 65535;

// Bit i is set if texel i is in the second region.
inline constexpr std::array<uint16_t, 32> kPartitions = {
    0xCCCC, 0x8888, 0xEEEE, 0xECC8, 0xC880, 0xFEEC, 0xFEC8, 0xEC80, 0xC800, 0xFFEC, 0xFE80,
    0xE800, 0xFFE8, 0xFF00, 0xFFF0, 0xF000, 0xF710, 0x008E, 0x7100, 0x08CE, 0x008C, 0x7310,
    0x3100, 0x8CCE, 0x088C, 0x3110, 0x6666, 0x366C, 0x17E8, 0x0FF0, 0x718E, 0x399C};
inline constexpr size_t kOneRegion = kPartitions.size();

using Line = std::array<Vec3, 2>;
using Indices = std::array<int, kTexels>;

float CodeOf(float light);

struct Block {
  size_t partition = kOneRegion;
  std::array<Line, 2> lines;
  Indices indices{};
  size_t mode = 0;

  size_t RegionCount() const { return partition == kOneRegion ? 1 : 2; }
  size_t RegionOf(size_t texel) const {
    return partition == kOneRegion ? 0 : kPartitions[partition] >> texel & 1U;
  }
  // How far along its line each index is.
  std::span<const float> Stops() const;

  // Chooses the finest mode that can hold the lines, and moves their ends to what that stores.
  void Quantize();
  // Only after Quantize().
  void AppendTo(std::string& bytes) const;
};

}  // namespace bakefarm::bc6h
