#pragma once

// The bits of an unsigned BC6H block. It has one or two regions. Each is a line between two colours, and each
// texel picks a point on its region's line. Colours are in 16-bit codes, which follow the bits of a half
// float and so are nearly logarithmic.

#include <array>
#include <cstdint>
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

struct Mode {
  // In codes.
  constexpr float Step() const { return static_cast<float>(1U << (16 - first_bits)); }
  constexpr bool StoresDifferences() const { return later_bits[0] != first_bits; }
  // How many steps above the first end the others may be. They may be one more below it.
  constexpr float Reach(int channel) const {
    return StoresDifferences() ? static_cast<float>((1U << (later_bits[channel] - 1)) - 1) : kLargestCode;
  }

  size_t regions;
  unsigned id, id_bits;
  unsigned first_bits;
  std::array<unsigned, 3> later_bits;
  // Runs of bits, lowest first: a channel, which of the ends w, x, y and z, and the first and last bit in
  // hex.
  std::string_view layout;
};

// Finest first.
inline constexpr auto kModes = std::to_array<Mode>({
    {1, 15, 5, 16, {4, 4, 4}, "rw09 gw09 bw09 rx03 rwfa gx03 gwfa bx03 bwfa"},
    {1, 11, 5, 12, {8, 8, 8}, "rw09 gw09 bw09 rx07 rwba gx07 gwba bx07 bwba"},
    {1, 7, 5, 11, {9, 9, 9}, "rw09 gw09 bw09 rx08 rwaa gx08 gwaa bx08 bwaa"},
    {1, 3, 5, 10, {10, 10, 10}, "rw09 gw09 bw09 rx09 gx09 bx09"},
    {2,
     2,
     5,
     11,
     {5, 4, 4},
     "rw09 gw09 bw09 rx04 rwaa gy03 gx03 gwaa bz00 gz03 bx03 bwaa bz11 by03 ry04 bz22 rz04 bz33"},
    {2,
     6,
     5,
     11,
     {4, 5, 4},
     "rw09 gw09 bw09 rx03 rwaa gz44 gy03 gx04 gwaa gz03 bx03 bwaa bz11 by03 ry03 bz00 bz22 rz03 gy44 bz33"},
    {2,
     10,
     5,
     11,
     {4, 4, 5},
     "rw09 gw09 bw09 rx03 rwaa by44 gy03 gx03 gwaa bz00 gz03 bx04 bwaa by03 ry03 bz12 rz03 bz43"},
    {2,
     0,
     2,
     10,
     {5, 5, 5},
     "gy44 by44 bz44 rw09 gw09 bw09 rx04 gz44 gy03 gx04 bz00 gz03 bx04 bz11 by03 ry04 bz22 rz04 bz33"},
    {2,
     14,
     5,
     9,
     {5, 5, 5},
     "rw08 by44 gw08 gy44 bw08 bz44 rx04 gz44 gy03 gx04 bz00 gz03 bx04 bz11 by03 ry04 bz22 rz04 bz33"},
    {2,
     18,
     5,
     8,
     {6, 5, 5},
     "rw07 gz44 by44 gw07 bz22 gy44 bw07 bz34 rx05 gy03 gx04 bz00 gz03 bx04 bz11 by03 ry05 rz05"},
    {2,
     22,
     5,
     8,
     {5, 6, 5},
     "rw07 bz00 by44 gw07 gy54 bw07 gz55 bz44 rx04 gz44 gy03 gx05 gz03 bx04 bz11 by03 ry04 bz22 rz04 bz33"},
    {2,
     26,
     5,
     8,
     {5, 5, 6},
     "rw07 bz11 by44 gw07 by55 gy44 bw07 bz54 rx04 gz44 gy03 gx04 bz00 gz03 bx05 by03 ry04 bz22 rz04 bz33"},
    {2,
     1,
     2,
     7,
     {6, 6, 6},
     "gy55 gz45 rw06 bz01 by44 gw06 by55 bz22 gy44 bw06 bz33 bz54 rx05 gy03 gx05 gz03 bx05 by03 ry05 rz05"},
    {2,
     30,
     5,
     6,
     {6, 6, 6},
     "rw05 gz44 bz01 by44 gw05 gy55 by55 bz22 gy44 bw05 gz55 bz33 bz54 rx05 gy03 gx05 gz03 bx05 by03 ry05 "
     "rz05"},
});

constexpr int LastIndex(size_t regions) { return regions == 1 ? 15 : 7; }

struct Block {
  size_t mode = 0;
  size_t partition = 0;                // If the mode has two regions.
  std::array<Int3, 4> ends;            // In the mode's steps, and within its reach of the first.
  std::array<int, kTexels> indices{};  // The first must be in the lower half.

  void AppendTo(std::string& bytes) const;
};

}  // namespace bakefarm::bc6h
