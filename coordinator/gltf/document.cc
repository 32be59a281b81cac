#include "coordinator/gltf/document.h"

namespace bakefarm::gltf {

uint32_t Document::AddAccessor(Accessor accessor) {
  json["accessors"].push_back({{"count", accessor.Count()}});
  accessors.emplace_back(std::move(accessor));
  return accessors.size() - 1;
}

const StoredBlob& Document::StoredImage(uint32_t index) const {
  if (missing_images.contains(index)) throw InputError("{}", missing_images.at(index));
  return images[index];
}

}  // namespace bakefarm::gltf
