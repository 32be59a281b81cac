#pragma once

#include <span>

#include "coordinator/gltf/accessor.h"
#include "coordinator/gltf/byte_range.h"
#include "coordinator/gltf/lazy_accessor.h"

namespace bakefarm::gltf {

// An accessor whose description has been checked, and whose values are still in the file.
class StoredAccessor {
 public:
  // `views` holds the bytes of each buffer view. The JSON must outlive this.
  StoredAccessor(const Element& root, const Element& accessor, std::span<const ByteRange> views);

  const Accessor& Form() const { return form_; }  // With no values.
  uint64_t SizeBytes() const { return count_ * form_.ElementSize(); }
  // Undoes strides and sparse storage.
  Accessor Read() const;
  // The same, read each time that it is needed. That does not need the JSON.
  LazyAccessor InPlace() const;
  // The same values, in parts of about a megabyte.
  void ReadInParts(const std::function<void(const Accessor&)>& take) const;

 private:
  struct Strided {
    ByteRange bytes;
    uint64_t stride = 0;  // 0 if there is no data.

    std::string Read(uint64_t first, uint64_t count, size_t size) const;
  };

  static Strided Find(const Element& root, const Element& source, std::span<const ByteRange> views,
                      uint64_t count, size_t size);

  Accessor form_;
  uint64_t count_;
  Strided dense_;
  Element sparse_;
  Accessor sparse_form_;
  Strided sparse_indices_, sparse_values_;
};

}  // namespace bakefarm::gltf
