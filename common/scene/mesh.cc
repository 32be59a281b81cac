#include "common/scene/mesh.h"

#include <absl/container/flat_hash_map.h>

namespace bakefarm {

std::vector<uint32_t> WeldEqual(std::span<const Vec3> positions) {
  absl::flat_hash_map<std::array<float, 3>, uint32_t> first;
  first.reserve(positions.size() / 4);
  std::vector<uint32_t> welded(positions.size());
  for (uint32_t i = 0; i < positions.size(); ++i) {
    welded[i] = first.try_emplace({positions[i].x, positions[i].y, positions[i].z}, i).first->second;
  }
  return welded;
}

}  // namespace bakefarm
