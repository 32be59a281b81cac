#pragma once

#include <filesystem>
#include <functional>

#include "common/blob/codec.h"

namespace bakefarm {

// A blob that need not be in memory. Copies share the storage, and any thread may load it.
class StoredBlob {
 public:
  StoredBlob() : StoredBlob(Blob()) {}
  explicit StoredBlob(const Blob& held)
      : StoredBlob(held.Id(), held.Bytes().size(), [held] { return held; }) {}
  StoredBlob(Digest id, uint64_t size, std::function<Blob()> load)
      : id_(std::move(id)), size_(size), load_(std::move(load)) {}

  const Digest& Id() const { return id_; }
  uint64_t Size() const { return size_; }
  Blob Load() const { return load_(); }

  // Only its name is encoded. Whoever decodes it must replace it with one that can load.
  static auto Fields(auto& self) { return std::tie(self.id_, self.size_); }

 private:
  Digest id_;
  uint64_t size_;
  std::function<Blob()> load_;
};

// Keeps a blob for as long as the result lives: in memory while the process has spilled little, and otherwise
// in a scratch file that has no name.
StoredBlob Spill(const Blob& blob);

// Where that file is. The default is the system's temporary folder.
void SetSpillFolder(const std::filesystem::path& folder);

// A value that is decoded each time that it is needed.
template <typename T>
class Stored {
 public:
  Stored() = default;
  explicit Stored(const T& value) : blob_(Spill(Encode(value))) {}
  explicit Stored(StoredBlob blob) : blob_(std::move(blob)) {}

  const Digest& Id() const { return blob_.Id(); }
  const StoredBlob& Encoded() const { return blob_; }
  T Load() const { return Decode<T>(blob_.Load()); }

  static auto Fields(auto& self) { return std::tie(self.blob_); }

 private:
  StoredBlob blob_;
};

template <typename T>
void CollectStoredBlobs(T& value, std::vector<StoredBlob*>& found) {
  if constexpr (std::is_same_v<T, StoredBlob>) {
    if (value.Size() > 0) found.push_back(&value);
  } else if constexpr (codec::Sequence<T>) {
    if constexpr (!codec::Flat<typename T::value_type>) {
      for (auto& item : value) CollectStoredBlobs(item, found);
    }
  } else if constexpr (!codec::Flat<T>) {
    std::apply([&](auto&... fields) { (CollectStoredBlobs(fields, found), ...); }, T::Fields(value));
  }
}

// Those anywhere in a value that the codec can encode, unless they are empty.
template <typename T>
std::vector<StoredBlob*> StoredBlobsOf(T& value) {
  std::vector<StoredBlob*> found;
  CollectStoredBlobs(value, found);
  return found;
}

}  // namespace bakefarm
