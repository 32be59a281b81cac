#include "common/system/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "common/blob/blob.h"
#include "common/errors.h"

namespace bakefarm {
namespace {

namespace fs = std::filesystem;

// Runs a system call, again if a signal interrupts it.
template <typename Call>
auto Checked(const fs::path& path, Call call) {
  for (;;) {
    const auto result = call();
    if (result >= 0) return result;
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), path.string());
  }
}

std::string ReadAt(const fs::path& path, const FileDescriptor& file, uint64_t offset, uint64_t size) {
  std::string bytes(size, '\0');
  size_t done = 0;
  while (done < size) {
    const ssize_t got = Checked(path, [&] {
      return pread(file.Get(), &bytes[done], size - done, static_cast<off_t>(offset + done));
    });
    if (got == 0) break;
    done += got;
  }
  bytes.resize(done);
  return bytes;
}

fs::path Unlinked(const fs::path& path) {
  unlink(path.c_str());
  return path;
}

}  // namespace

FileDescriptor::FileDescriptor(const fs::path& path, int flags, int permissions)
    : descriptor_(Checked(path, [&] { return open(path.c_str(), flags | O_CLOEXEC, permissions); })) {}

FileDescriptor::~FileDescriptor() { close(descriptor_); }

std::string ReadFile(const fs::path& path) { return ReadFilePart(path, 0, fs::file_size(path)); }

std::string ReadFilePart(const fs::path& path, uint64_t offset, uint64_t size) {
  return ReadAt(path, FileDescriptor(path, O_RDONLY), offset, size);
}

void ReadInChunks(const fs::path& path, const std::function<bool(std::string_view)>& take) {
  const FileDescriptor file(path, O_RDONLY);
  std::string chunk(kChunkBytes, '\0');
  for (bool first = true;; first = false) {
    const size_t got = Checked(path, [&] { return read(file.Get(), chunk.data(), chunk.size()); });
    if ((got == 0 && !first) || !take(std::string_view(chunk).substr(0, got))) return;
  }
}

std::string ReadUsersFile(const fs::path& path) {
  constexpr size_t kLargestMebibytes = 16;
  std::string text;
  try {
    ReadInChunks(path, [&](std::string_view chunk) {
      if (text.append(chunk).size() > kLargestMebibytes * 1024 * 1024) {
        throw InputError("{}: is larger than the limit of {} MiB", path.string(), kLargestMebibytes);
      }
      return true;
    });
  } catch (const std::system_error& error) {
    throw InputError("{}: cannot be read: {}", path.string(), error.code().message());
  }
  return text;
}

FileWriter::FileWriter(const fs::path& path)
    : path_(path), file_(Unlinked(path), O_WRONLY | O_CREAT | O_EXCL) {}

void FileWriter::Append(std::string_view bytes) {
  while (!bytes.empty()) {
    bytes.remove_prefix(Checked(path_, [&] { return write(file_.Get(), bytes.data(), bytes.size()); }));
  }
}

void FileWriter::Sync() {
  Checked(path_, [&] { return fsync(file_.Get()); });
}

ScratchFile::ScratchFile(const fs::path& folder)
    : path_(folder / ("bakefarm-scratch-" + RandomHex(16))), file_(path_, O_RDWR | O_CREAT | O_EXCL, 0600) {
  Unlinked(path_);
}

uint64_t ScratchFile::Append(std::string_view bytes) {
  const uint64_t offset = size_.fetch_add(bytes.size());
  for (size_t done = 0; done < bytes.size();) {
    done += Checked(path_, [&] {
      return pwrite(file_.Get(), &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    });
  }
  return offset;
}

std::string ScratchFile::Read(uint64_t offset, uint64_t size) const {
  return ReadAt(path_, file_, offset, size);
}

void ScratchFile::Release(uint64_t offset, uint64_t size) const {
  fallocate(file_.Get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
            static_cast<off_t>(size));
}

void SyncFolder(const fs::path& folder) {
  const FileDescriptor descriptor(folder, O_RDONLY | O_DIRECTORY);
  Checked(folder, [&] { return fsync(descriptor.Get()); });
}

bool IsDiskFull(const std::exception& error) {
  const auto* failure = dynamic_cast<const std::system_error*>(&error);
  return failure != nullptr && (failure->code().value() == ENOSPC || failure->code().value() == EDQUOT);
}

FileTransaction::~FileTransaction() {
  std::error_code ignored;
  for (const std::string& name : names_) fs::remove(StagedPath(name), ignored);
}

fs::path FileTransaction::StagedPath(const std::string& name) const {
  return folder_ / (name + std::string(kStagedExtension));
}

FileWriter FileTransaction::Begin(const std::string& name) {
  std::erase(names_, name);
  names_.push_back(name);
  return FileWriter(StagedPath(name));
}

void FileTransaction::Stage(const std::string& name, std::string_view bytes) {
  FileWriter file = Begin(name);
  file.Append(bytes);
  file.Sync();
}

void FileTransaction::Drop(const std::string& name) {
  if (std::erase(names_, name) > 0) fs::remove(StagedPath(name));
}

void FileTransaction::Commit() {
  for (const std::string& name : names_) fs::rename(StagedPath(name), folder_ / name);
  names_.clear();
  SyncFolder(folder_);
}

void ReplaceFile(const fs::path& path, std::string_view bytes) {
  FileTransaction transaction(fs::absolute(path).parent_path());
  transaction.Stage(path.filename().string(), bytes);
  transaction.Commit();
}

FolderLock::FolderLock(const fs::path& folder, std::string_view rival, Mode mode)
    : folder_(folder, O_RDONLY | O_DIRECTORY) {
  // Any other failure means a network file system without locks, where the bake should still run.
  if (flock(folder_.Get(), (mode == Mode::kShared ? LOCK_SH : LOCK_EX) | LOCK_NB) != 0 &&
      errno == EWOULDBLOCK) {
    throw InputError("{}: {} is using this folder", folder.string(), rival);
  }
}

}  // namespace bakefarm
