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

void RenumberMaterials(Mesh& mesh, std::span<const uint32_t> from, std::span<const uint32_t> to) {
  absl::flat_hash_map<uint32_t, uint32_t> numbers;
  for (uint32_t i = 0; i < from.size(); ++i) numbers[from[i]] = to.empty() ? i : to[i];
  for (uint32_t& material : mesh.materials) material = numbers.at(material);
}

}  // namespace bakefarm
