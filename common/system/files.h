#pragma once

// Every call that depends on the operating system's file API is here. Failures throw std::system_error.

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace bakefarm {

std::string ReadFile(const std::filesystem::path& path);
// Returns fewer bytes if the file ends first.
std::string ReadFilePart(const std::filesystem::path& path, uint64_t offset, uint64_t size);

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
  // Renames the files in the order that they were staged.
  void Commit();

 private:
  std::filesystem::path StagedPath(const std::string& name) const;

  std::filesystem::path folder_;
  std::vector<std::string> names_;
};

class FileDescriptor {
 public:
  FileDescriptor(const std::filesystem::path& path, int flags);
  FileDescriptor(const FileDescriptor&) = delete;
  FileDescriptor& operator=(const FileDescriptor&) = delete;
  ~FileDescriptor();

  int Get() const { return descriptor_; }

 private:
  int descriptor_;
};

// Keeps other processes out of a folder, until it is destroyed or this process dies.
class FolderLock {
 public:
  // Throws InputError if another process holds the lock.
  explicit FolderLock(const std::filesystem::path& folder);

 private:
  FileDescriptor folder_;
};

}  // namespace bakefarm
