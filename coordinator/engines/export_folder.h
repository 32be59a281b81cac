#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "common/system/files.h"

namespace bakefarm::engines {

// Writes an export among the user's own files. It replaces or deletes a file only if its record, which it
// keeps in the folder, shows that an export wrote those very bytes. Nothing changes until Commit().
class ExportFolder {
 public:
  // Makes the folder if it is missing.
  explicit ExportFolder(const std::filesystem::path& folder);

  // Returns the name. Throws InputError if it would overwrite another file.
  std::string Stage(std::string name, std::string_view bytes);
  // For settings that the engine rewrites as its own.
  void StageIfMissing(const std::string& name, std::string_view bytes);
  // Swaps the files in, and deletes those that only the last export had.
  void Commit();

 private:
  using Record = std::set<std::pair<std::string, std::string>>;  // Names and digests.

  bool Exists(const std::string& name) const;
  bool IsAsExported(const std::string& name) const;
  void Save(const Record& record) const;

  std::filesystem::path folder_;
  FolderLock lock_;
  FileTransaction files_;
  Record earlier_, staged_;
};

}  // namespace bakefarm::engines
