#pragma once

// Every call that depends on the operating system's file API is here. Failures throw std::system_error.

#include <atomic>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace bakefarm {

inline constexpr size_t kChunkBytes = size_t{1024} * 1024;  // Of files and blobs that are streamed.
inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

std::string ReadFile(const std::filesystem::path& path);
// Returns fewer bytes if the file ends first.
std::string ReadFilePart(const std::filesystem::path& path, uint64_t offset, uint64_t size);
// Until `take` returns false. An empty file is one empty chunk.
void ReadInChunks(const std::filesystem::path& path, const std::function<bool(std::string_view)>& take);
// The same for bytes that are in memory.
inline void InChunks(std::string_view bytes, const std::function<bool(std::string_view)>& take) {
  while (take(bytes.substr(0, kChunkBytes)) && bytes.size() > kChunkBytes) bytes.remove_prefix(kChunkBytes);
}
// For a small file that the user named, which may be a pipe. Throws InputError.
std::string ReadUsersFile(const std::filesystem::path& path);

class FileDescriptor {
 public:
  FileDescriptor(const std::filesystem::path& path, int flags, int permissions = 0666);
  FileDescriptor(const FileDescriptor&) = delete;
  FileDescriptor& operator=(const FileDescriptor&) = delete;
  ~FileDescriptor();

  int Get() const { return descriptor_; }

 private:
  int descriptor_;
};

// Writes a new file. One that had its name is unlinked, so whoever holds that open cannot write to this.
class FileWriter {
 public:
  explicit FileWriter(const std::filesystem::path& path);

  void Append(std::string_view bytes);
  void Sync();

 private:
  std::filesystem::path path_;
  FileDescriptor file_;
};

// A file with no name, which goes when it is closed. Any thread may use it.
class ScratchFile {
 public:
  explicit ScratchFile(const std::filesystem::path& folder);

  // Returns where the bytes are.
  uint64_t Append(std::string_view bytes);
  std::string Read(uint64_t offset, uint64_t size) const;
  // Gives the disk space back.
  void Release(uint64_t offset, uint64_t size) const;

 private:
  std::filesystem::path path_;
  FileDescriptor file_;
  std::atomic<uint64_t> size_ = 0;
};

// Makes the renames in a folder durable.
void SyncFolder(const std::filesystem::path& folder);

bool IsDiskFull(const std::exception& error);

// Replaces files of one folder so that a crash leaves each of them old or new, never a mix.
// Nothing is replaced until everything has been written and synced.
class FileTransaction {
 public:
  static constexpr std::string_view kStagedExtension = ".staged";

  explicit FileTransaction(std::filesystem::path folder) : folder_(std::move(folder)) {}
  FileTransaction(const FileTransaction&) = delete;
  FileTransaction& operator=(const FileTransaction&) = delete;
  ~FileTransaction();

  void Stage(const std::string& name, std::string_view bytes);
  // For a file that comes in parts. The caller syncs it.
  FileWriter Begin(const std::string& name);
  // Takes back a file that may have been staged.
  void Drop(const std::string& name);
  // Renames the files in the order that they were staged.
  void Commit();

  std::filesystem::path StagedPath(const std::string& name) const;
  const std::vector<std::string>& Names() const { return names_; }

 private:
  std::filesystem::path folder_;
  std::vector<std::string> names_;
};

// A transaction of one file.
void ReplaceFile(const std::filesystem::path& path, std::string_view bytes);

// Keeps other processes out of a folder, until it is destroyed or this process dies.
class FolderLock {
 public:
  enum class Mode : uint8_t { kExclusive, kShared };

  // Throws InputError, saying that `rival` is using the folder, if another process holds the lock.
  FolderLock(const std::filesystem::path& folder, std::string_view rival, Mode mode = Mode::kExclusive);

 private:
  FileDescriptor folder_;
};

}  // namespace bakefarm
