#pragma once

// Eight lanes in AVX2 registers, for what the compiler cannot vectorise by itself.

#include <immintrin.h>

#include <array>
#include <cstdint>

#include "common/math/lanes.h"

// For code that runs only where BvhRays::IsSupported().
#define BAKEFARM_AVX2 gnu::target("avx2,fma,bmi,popcnt")

namespace bakefarm::avx2 {

using Floats = float __attribute__((vector_size(32)));

// For each set of lanes, the numbers of all the others.
alignas(32) inline constexpr auto kOthers = [] {
  std::array<std::array<uint32_t, kLaneCount>, 1U << static_cast<uint32_t>(kLaneCount)> table{};
  for (uint32_t set = 0; set < table.size(); ++set) {
    for (uint32_t lane = 0, count = 0; lane < kLaneCount; ++lane) {
      if ((set >> lane & 1U) == 0) table[set][count++] = lane;
    }
  }
  return table;
}();

[[BAKEFARM_AVX2]] inline __m256i Load(const void* from) {
  return _mm256_loadu_si256(static_cast<const __m256i*>(from));
}
[[BAKEFARM_AVX2]] inline Floats LoadFloats(const void* from) { return _mm256_castsi256_ps(Load(from)); }
[[BAKEFARM_AVX2]] inline void Store(void* to, __m256i lanes) {
  _mm256_storeu_si256(static_cast<__m256i*>(to), lanes);
}
[[BAKEFARM_AVX2]] inline Floats Spread(float value) { return _mm256_set1_ps(value); }
[[BAKEFARM_AVX2]] inline Vector3<Floats> Spread(const Vec3& v) {
  return {Spread(v.x), Spread(v.y), Spread(v.z)};
}
[[BAKEFARM_AVX2]] inline Vector3<Floats> Join(const Lanes& x, const Lanes& y, const Lanes& z) {
  return {LoadFloats(&x), LoadFloats(&y), LoadFloats(&z)};
}

// The set of lanes that are negative, or that a comparison found true.
template <typename Vector>
[[BAKEFARM_AVX2]] uint32_t SetOf(Vector lanes) {
  return _mm256_movemask_ps(reinterpret_cast<__m256>(lanes));
}
[[BAKEFARM_AVX2]] inline __m256i Pick(__m256i from, __m256i lanes) {
  return _mm256_permutevar8x32_epi32(from, lanes);
}
// Moves the lanes that are not in a set to the front.
[[BAKEFARM_AVX2]] inline __m256i Without(__m256i from, uint32_t set) {
  return Pick(from, Load(&kOthers[set]));
}

}  // namespace bakefarm::avx2
