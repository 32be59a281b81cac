#include "coordinator/gltf/stored_accessor.h"

#include <algorithm>

#include "common/system/files.h"
#include "coordinator/import/limits.h"

namespace bakefarm::gltf {
namespace {

constexpr uint64_t kWidestStride = 252;
constexpr uint64_t kElementsAtOnce = kChunkBytes / 16;

Component ReadComponent(const Element& element) {
  const uint64_t code = element.Whole();
  if (code < 5120 || code > 5126 || code == 5124) {
    element.Fail("is {}, which is not a glTF component type", code);
  }
  return static_cast<Component>(code);
}

}  // namespace

StoredAccessor::StoredAccessor(const Element& root, const Element& accessor, std::span<const ByteRange> views)
    : form_{ReadComponent(accessor["componentType"]), accessor["normalized"].Flag(), accessor["type"].Text()},
      count_(accessor["count"].Whole()),
      sparse_(accessor["sparse"]) {
  if (form_.Width() == 0) accessor["type"].Fail("is \"{}\", which is not a glTF accessor type", form_.type);
  if (count_ > limits::kElements) {
    accessor["count"].Fail("is {}, and the limit is {}", count_, limits::kElements);
  }
  if (accessor["bufferView"]) dense_ = Find(root, accessor, views, count_, form_.ElementSize());
  if (!sparse_) return;
  const uint64_t changes = sparse_["count"].Whole();
  if (changes > count_) sparse_["count"].Fail("is {}, but the accessor has {} elements", changes, count_);
  sparse_form_.component = ReadComponent(sparse_["indices"]["componentType"]);
  if (sparse_form_.component == Component::kFloat) sparse_["indices"].Fail("must be whole numbers");
  sparse_indices_ = Find(root, sparse_["indices"], views, changes, sparse_form_.ElementSize());
  sparse_values_ = Find(root, sparse_["values"], views, changes, form_.ElementSize());
}

StoredAccessor::Strided StoredAccessor::Find(const Element& root, const Element& source,
                                             std::span<const ByteRange> views, uint64_t count, size_t size) {
  const uint32_t view = source["bufferView"].IndexInto(root["bufferViews"]);
  const Element stride_element = root["bufferViews"].At(view)["byteStride"];
  const uint64_t stride = stride_element.Whole(size);
  if (stride < size || stride > kWidestStride) {
    stride_element.Fail("is {}, which does not suit elements of {} bytes", stride, size);
  }
  const uint64_t offset = source["byteOffset"].Whole(0);
  const uint64_t end = count == 0 ? 0 : offset + (count - 1) * stride + size;
  if (end > views[view].Size()) {
    source.Fail("needs {} bytes, but bufferViews[{}] has {}", end, view, views[view].Size());
  }
  return {views[view].Part(offset), stride};
}

std::string StoredAccessor::Strided::Read(uint64_t first, uint64_t count, size_t size) const {
  if (stride == size) return bytes.Part(first * size, count * size).Read();
  std::string packed(count * size, '\0');
  for (uint64_t done = 0; stride > 0 && done < count; done += kElementsAtOnce) {
    const uint64_t part = std::min(kElementsAtOnce, count - done);
    const std::string spaced = bytes.Part((first + done) * stride, (part - 1) * stride + size).Read();
    for (uint64_t i = 0; i < part; ++i) std::memcpy(&packed[(done + i) * size], &spaced[i * stride], size);
  }
  return packed;
}

Accessor StoredAccessor::Read() const {
  Accessor accessor = form_;
  const size_t size = form_.ElementSize();
  accessor.bytes = dense_.Read(0, count_, size);
  if (!sparse_) return accessor;
  const uint64_t changes = sparse_["count"].Whole();
  Accessor indices = sparse_form_;
  indices.bytes = sparse_indices_.Read(0, changes, indices.ElementSize());
  const std::string values = sparse_values_.Read(0, changes, size);
  size_t offset = 0;
  for (const uint32_t index : indices.Indices()) {
    if (index >= count_) sparse_["indices"].Fail("names element {} of {}", index, count_);
    accessor.bytes.replace(index * size, size, values, offset, size);
    offset += size;
  }
  return accessor;
}

LazyAccessor StoredAccessor::InPlace() const {
  if (sparse_) return LazyAccessor(Read());
  return {form_, count_, [dense = dense_, count = count_, size = form_.ElementSize()] {
            return dense.Read(0, count, size);
          }};
}

void StoredAccessor::ReadInParts(const std::function<void(const Accessor&)>& take) const {
  if (sparse_) return take(Read());
  Accessor part = form_;
  for (uint64_t first = 0; first < count_; first += kElementsAtOnce) {
    part.bytes = dense_.Read(first, std::min(kElementsAtOnce, count_ - first), form_.ElementSize());
    take(part);
  }
}

}  // namespace bakefarm::gltf
