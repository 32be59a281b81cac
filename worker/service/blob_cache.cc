#include "worker/service/blob_cache.h"

#include <algorithm>
#include <vector>

#include "common/errors.h"
#include "common/monitor/log.h"
#include "common/system/files.h"

namespace bakefarm {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kBlobExtension = ".bakefarm-blob";

}  // namespace

BlobCache::BlobCache(fs::path folder, uint64_t capacity_bytes)
    : folder_(std::move(folder)), capacity_bytes_(capacity_bytes) {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error) throw InputError("{}: cannot be used as the cache: {}", folder_.string(), error.message());
  MakeRoom(0);
}

fs::path BlobCache::PathOf(const Digest& id) const {
  return folder_ / (ToHex(id) + std::string(kBlobExtension));
}

std::optional<Blob> BlobCache::Find(const Digest& id) {
  const fs::path file = PathOf(id);
  try {
    Blob blob(ReadFile(file));
    if (blob.Id() == id) {
      fs::last_write_time(file, fs::file_time_type::clock::now());
      return blob;
    }
    Log(Level::kWarning, "corrupt blob dropped from the cache", {{"file", file.string()}});
    fs::remove(file);
    return std::nullopt;
  } catch (const std::system_error&) {
    return std::nullopt;
  }
}

void BlobCache::Add(const Blob& blob) {
  if (blob.Bytes().size() > capacity_bytes_) return;
  // One that a crash leaves half written is counted and evicted like the rest.
  const fs::path partial = folder_ / (RandomHex(16) + std::string(kBlobExtension));
  try {
    const std::scoped_lock lock(mutex_);
    fs::create_directories(folder_);  // People clear caches.
    MakeRoom(blob.Bytes().size());
    FileWriter(partial).Append(blob.Bytes());
    fs::rename(partial, PathOf(blob.Id()));
    size_bytes_ += blob.Bytes().size();
  } catch (const std::system_error& error) {
    Log(Level::kWarning, "blob not cached", {{"cause", error.what()}});
    std::error_code ignored;
    fs::remove(partial, ignored);
  }
}

// Looks at the folder itself each time, as other workers may be filling it too.
void BlobCache::MakeRoom(uint64_t bytes) {
  constexpr size_t kMostFiles = 2000;  // Keeps that look quick.
  std::vector<std::tuple<fs::file_time_type, uint64_t, fs::path>> files;
  uint64_t total = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    std::error_code gone;
    const uint64_t size = entry.file_size(gone);
    if (gone || entry.path().extension() != kBlobExtension) continue;
    files.emplace_back(entry.last_write_time(gone), size, entry.path());
    total += size;
  }
  std::ranges::sort(files, std::greater());
  for (; !files.empty() && (total + bytes > capacity_bytes_ || files.size() > kMostFiles); files.pop_back()) {
    fs::remove(std::get<fs::path>(files.back()));
    total -= std::get<uint64_t>(files.back());
  }
  size_bytes_ = total;
}

}  // namespace bakefarm
