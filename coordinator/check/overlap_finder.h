#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "common/math/triangle.h"

namespace bakefarm {

struct FaceId {
  uint32_t owner = 0;
  uint32_t triangle = 0;

  friend auto operator<=>(const FaceId&, const FaceId&) = default;
};

// Finds faces that lie on a sample of others, in one plane and facing one way. It keeps a point of each
// sampled face, filed by plane, so that testing a face usually costs one look-up in a small table.
class OverlapFinder {
 public:
  struct Face {
    Corners<DVec3> corners;  // Best measured from near the middle of the scene.
    FaceId id;
  };

  explicit OverlapFinder(std::span<const Face> sample);

  // Calls `found` with each sampled face, other than itself, whose point this one covers.
  void Test(const Face& face, const std::function<void(FaceId)>& found);

 private:
  struct Probe {
    uint64_t plane;
    double along;
    DVec3 point, normal;
    FaceId id;
  };

  std::vector<Probe> probes_;  // By plane, then along an axis in it.
  absl::flat_hash_map<uint64_t, std::span<const Probe>> by_plane_;
  int64_t credit_ = 1 << 20;  // Comparisons that may still be made. Each test earns a few, so time is linear.
};

}  // namespace bakefarm
