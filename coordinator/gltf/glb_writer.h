#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "coordinator/gltf/document.h"

namespace bakefarm::gltf {

enum class Role : uint8_t { kPosition, kAttribute, kIndices, kOther };

Role RoleOfAttribute(std::string_view name);

// Writes an edited copy of a document as a .glb file that holds everything, with no sparse or unused
// accessors. The binary chunk must follow the JSON, so it is spilled until the end.
class GlbWriter {
 public:
  // The document must outlive this. Throws InputError if it names an accessor that it does not have.
  explicit GlbWriter(const Document& document);

  // What will be written, less the accessors, buffer views and buffers.
  Json& GetJson() { return json_; }
  // Returns the number by which that JSON names it.
  uint32_t AddAccessor(const Accessor& accessor, Role role);

  // Gives `append` the file in parts.
  void Write(const std::function<void(std::string_view)>& append) &&;

 private:
  struct View {
    uint64_t offset = 0, size = 0;
    uint32_t stride = 0, target = 0;  // 0 for none.
  };

  View Store(std::string_view data);
  size_t AddView(const View& view);
  uint32_t StoreAccessor(const Accessor& accessor, Role role, Json description);
  void StoreUsedAccessors();
  void StoreImages();
  std::string TakeText();

  const Document& document_;
  Json json_ = Json::object();
  std::string accessors_;  // As JSON text, which takes a tenth of the memory.
  uint32_t accessor_count_ = 0;
  std::vector<std::optional<View>> views_;
  size_t next_view_ = 0;
  std::vector<StoredBlob> binary_;
  std::string binary_tail_;
  uint64_t binary_size_ = 0;
};

}  // namespace bakefarm::gltf
