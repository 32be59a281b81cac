#include "common/blob/stored_blob.h"

#include <mutex>

#include "common/system/files.h"

namespace bakefarm {
namespace {

constexpr uint64_t kMostHeldBytes = uint64_t{64} << 20U;

struct SpillState {
  std::mutex mutex;
  std::filesystem::path folder;
  std::weak_ptr<ScratchFile> file;  // It closes along with its last blob.
  uint64_t held_bytes = 0;
};

const std::shared_ptr<SpillState>& State() {
  static const auto state = std::make_shared<SpillState>();
  return state;
}

// Calls `release` when its last copy dies.
std::shared_ptr<void> Finally(const std::function<void()>& release) {
  return {nullptr, [release](void*) { release(); }};
}

}  // namespace

StoredBlob Spill(const Blob& blob) {
  const std::shared_ptr<SpillState>& state = State();
  const uint64_t size = blob.Bytes().size();
  std::unique_lock lock(state->mutex);
  if (state->held_bytes + size <= kMostHeldBytes) {
    state->held_bytes += size;
    const auto claim = Finally([state, size] {
      const std::scoped_lock released(state->mutex);
      state->held_bytes -= size;
    });
    return {blob.Id(), size, [blob, claim] { return blob; }};
  }
  std::shared_ptr<ScratchFile> file = state->file.lock();
  if (!file) {
    state->file = file = std::make_shared<ScratchFile>(
        state->folder.empty() ? std::filesystem::temp_directory_path() : state->folder);
  }
  lock.unlock();
  const uint64_t offset = file->Append(blob.Bytes());
  const auto claim = Finally([file, offset, size] { file->Release(offset, size); });
  return {blob.Id(), size, [file, offset, size, claim] { return Blob(file->Read(offset, size)); }};
}

void SetSpillFolder(const std::filesystem::path& folder) {
  const std::scoped_lock lock(State()->mutex);
  State()->folder = folder;
}

}  // namespace bakefarm
