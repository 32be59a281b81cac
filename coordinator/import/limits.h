#pragma once

// The limits that docs/scenes.md states. Each is checked before the work that it bounds.

#include <cstdint>

namespace bakefarm::limits {

inline constexpr uint64_t kFileBytes = uint64_t{4} << 30U;  // The most that a .glb can hold.
inline constexpr uint64_t kDataBytes = kFileBytes;          // Accessors and images, once decoded.
inline constexpr uint64_t kJsonBytes = uint64_t{1} << 30U;  // Without its embedded data.
inline constexpr uint64_t kJsonValues = 50'000'000;
inline constexpr int kJsonDepth = 200;
inline constexpr uint64_t kNodes = 2'000'000;
inline constexpr uint32_t kNodeDepth = 1024;
inline constexpr uint64_t kTriangles = 500'000'000;           // Counting every instance.
inline constexpr uint64_t kElements = 200'000'000;            // Of one accessor.
inline constexpr uint64_t kZeroBytes = uint64_t{128} << 20U;  // Of one accessor that has no stored data.

// Of cutting at tile borders.
inline constexpr uint64_t kPiecesOfInstance = 1024;
inline constexpr uint64_t kPieces = 32768;
inline constexpr uint64_t kCutInstances = 64;               // Of one mesh.
inline constexpr uint64_t kCutCopiedTriangles = 4'000'000;  // Likewise.

}  // namespace bakefarm::limits
