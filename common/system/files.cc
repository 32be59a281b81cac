#include "common/system/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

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

}  // namespace

FileDescriptor::FileDescriptor(const fs::path& path, int flags)
    : descriptor_(Checked(path, [&] { return open(path.c_str(), flags | O_CLOEXEC, 0666); })) {}

FileDescriptor::~FileDescriptor() { close(descriptor_); }

std::string ReadFile(const fs::path& path) { return ReadFilePart(path, 0, fs::file_size(path)); }

std::string ReadFilePart(const fs::path& path, uint64_t offset, uint64_t size) {
  const FileDescriptor file(path, O_RDONLY);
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

FileTransaction::~FileTransaction() {
  std::error_code ignored;
  for (const std::string& name : names_) fs::remove(StagedPath(name), ignored);
}

fs::path FileTransaction::StagedPath(const std::string& name) const {
  return folder_ / (name + std::string(kStagedExtension));
}

void FileTransaction::Stage(const std::string& name, std::string_view bytes) {
  names_.push_back(name);
  const fs::path path = StagedPath(name);
  const FileDescriptor file(path, O_WRONLY | O_CREAT | O_TRUNC);
  while (!bytes.empty()) {
    bytes.remove_prefix(Checked(path, [&] { return write(file.Get(), bytes.data(), bytes.size()); }));
  }
  Checked(path, [&] { return fsync(file.Get()); });
}

void FileTransaction::Commit() {
  for (const std::string& name : names_) fs::rename(StagedPath(name), folder_ / name);
  names_.clear();
  const FileDescriptor folder(folder_, O_RDONLY | O_DIRECTORY);
  Checked(folder_, [&] { return fsync(folder.Get()); });  // Makes the renames durable.
}

FolderLock::FolderLock(const fs::path& folder) : folder_(folder, O_RDONLY | O_DIRECTORY) {
  // Any other failure means a network file system without locks, where the bake should still run.
  if (flock(folder_.Get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError("{}: another bake is using this folder", folder.string());
  }
}

}  // namespace bakefarm
