#pragma once

// The samples that one pass takes of a block, as both the processor and the GPU see them.

#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "worker/trace/guide.h"
#include "worker/trace/path_tracer.h"

namespace bakefarm {

// One texel's.
struct TexelRun {
  Site site;
  uint32_t cell = 0;                    // Of the block.
  uint32_t first_index = 0, count = 0;  // Sobol points.
  uint32_t patch = kNone;               // Whose guide it follows and teaches.
  uint32_t spread = 0;                  // 1 if they start all over its square.
};

struct GatherWork {
  uint32_t tile = 0;
  uint32_t seed = 0;
  std::vector<TexelRun> runs;
  std::vector<std::optional<Guide>> guides;  // For each patch.

  HOST_DEVICE const Guide* GuideOf(const TexelRun& run) const {
    if (run.patch == kNone) return nullptr;
    const std::optional<Guide>& guide = guides[run.patch];
    return guide ? &*guide : nullptr;
  }

  static auto Fields(auto& self) { return std::tie(self.tile, self.seed, self.runs, self.guides); }
};

// What a GatherWork adds to.
struct GatherTotals {
  std::span<TexelSums> sums;      // For each cell.
  std::span<GuideTally> tallies;  // For each patch.
};

// Where a texel's samples start.
class TexelOrigin {
 public:
  HOST_DEVICE TexelOrigin(const Frame& frame, const Mapping& mapping, const TexelRun& run)
      : square_(run.spread != 0 ? TexelSquare(frame, mapping, run.site)
                                : TexelSquare(ShadingPointAt(frame, run.site))),
        basis_(Basis::About(square_.center.normal)) {}

  HOST_DEVICE ShadingPoint At(Vec2 u) const { return square_.At(u - Vec2{0.5F, 0.5F}); }
  // `local` is a cosine-weighted sample.
  HOST_DEVICE Bounce BounceFrom(const ShadingPoint& point, Vec3 local) const {
    return BounceAlong(point, basis_, local);
  }

 private:
  TexelSquare square_;
  Basis basis_;
};

// What one sample has found.
struct SampleLight {
  PathLight path;    // Along its bounce.
  Rgb aimed;         // By sampling lights.
  float weight = 1;  // Of its bounce.
  int bin = 0;       // Of its bounce, on the guide.

  // Moves the uniform sample of its bounce as a guide, which may be null, would have it.
  HOST_DEVICE void Steer(const Guide* guide, Vec2& square) {
    if (guide != nullptr) weight = guide->Warp(square);
    bin = Guide::BinOf(square);
  }
  HOST_DEVICE void AddTo(TexelSums& sums) const {
    const Rgb direct = path.direct * weight + aimed;
    const Rgb indirect = path.indirect * weight;
    sums.direct += direct;
    sums.indirect += indirect;
    sums.squares += Square(Brightness(direct + indirect));
    sums.back_hits += static_cast<float>(path.met_back);
    sums.aimed += Brightness(aimed);
    ++sums.count;
  }
  // For its bin of a GuideTally.
  HOST_DEVICE float Lesson() const { return Square(Brightness(path.direct + path.indirect)) * weight; }
};

}  // namespace bakefarm
