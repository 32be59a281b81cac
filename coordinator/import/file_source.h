#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "common/errors.h"

namespace bakefarm {

// No file has the name, as opposed to one that may not be read.
class MissingFile : public InputError {
 public:
  using InputError::InputError;
};

// Where the files of a bake are. A scene's names mean something only through this, so that on a farm they
// can reach nothing but the job's own uploads.
class FileSource {
 public:
  // Who asks for a file. The user may name any; a scene only those that it is allowed.
  enum class Asker : uint8_t { kUser, kScene };

  virtual ~FileSource() = default;

  // The regular file that holds a name's contents. Throws InputError, with the cause but not the name.
  virtual std::filesystem::path Locate(const std::filesystem::path& name, Asker asker) = 0;

  // Whether someone may write to a file while it is read.
  virtual bool MayChange() const = 0;

  // The first of a scene's `names` that it may read. If there is none, throws what was wrong with the first
  // that is there, or else MissingFile. The complaint starts with that name.
  std::filesystem::path LocateAny(const std::vector<std::filesystem::path>& names);

  // The same for a glTF URI, relative to `folder`.
  std::filesystem::path LocateUri(const std::filesystem::path& folder, std::string_view uri);

  // Equal for the ways of writing one name.
  static std::string Key(const std::filesystem::path& name) {
    return name.lexically_normal().generic_string();
  }
};

using FileMap = std::map<std::string, std::filesystem::path>;  // From FileSource::Key().
using ScenePaths = std::vector<std::filesystem::path>;  // Files that are baked as one. There is at least one.

// This machine's files.
class DiskFiles final : public FileSource {
 public:
  // A scene may read from the folders of its own files and from these, with their subfolders.
  DiskFiles(const ScenePaths& scenes, const std::vector<std::filesystem::path>& more_folders);
  explicit DiskFiles(const std::filesystem::path& scene) : DiskFiles(ScenePaths{scene}, {}) {}

  std::filesystem::path Locate(const std::filesystem::path& name, Asker asker) override;
  bool MayChange() const override { return true; }

  const FileMap& Located() const { return located_; }

 private:
  std::vector<std::filesystem::path> allowed_;
  FileMap located_;
};

// The files that came with a job.
class ListedFiles final : public FileSource {
 public:
  explicit ListedFiles(FileMap files) : files_(std::move(files)) {}

  std::filesystem::path Locate(const std::filesystem::path& name, Asker asker) override;
  bool MayChange() const override { return false; }

 private:
  FileMap files_;
};

}  // namespace bakefarm
