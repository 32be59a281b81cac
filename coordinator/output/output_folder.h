#pragma once

#include <filesystem>
#include <mutex>
#include <set>
#include <vector>

#include "common/blob/blob.h"
#include "common/system/files.h"
#include "coordinator/import/file_source.h"

namespace bakefarm {

// Writes a bake's files. An earlier result stays whole until Commit(). Whatever would overwrite a file that
// no bake wrote throws InputError instead. Any thread may stage or keep a file.
class OutputFolder {
 public:
  // The folder must exist.
  explicit OutputFolder(std::filesystem::path folder);

  void Stage(const std::string& name, std::string_view bytes);
  // For a file that comes in parts. The caller syncs it.
  FileWriter Begin(const std::string& name);
  std::filesystem::path StagedPath(const std::string& name) const { return files_.StagedPath(name); }
  // Makes a file of the earlier result part of this one. Returns false, and does not, if it is missing or has
  // another digest.
  bool Keep(const std::string& name, const Digest& digest);

  // Swaps the files in, and deletes those that only the earlier result had. A file that would stay the same
  // is not touched, nor is the manifest if all do.
  void Commit(std::string_view manifest);

 private:
  void CheckReplaceable(const std::string& name) const;
  bool IsUnchanged(const std::string& name) const;

  std::filesystem::path folder_;
  std::mutex mutex_;
  FileTransaction files_;
  std::vector<std::string> earlier_;
  std::set<std::string> kept_;
};

// An output folder that the user named: made if it is missing, and kept from other bakes.
struct UsersFolder {
  // Throws InputError if it cannot be used, or if a bake could overwrite one of `inputs` there.
  UsersFolder(const std::filesystem::path& folder, const FileMap& inputs);

  FolderLock lock;
  OutputFolder output;
};

}  // namespace bakefarm
