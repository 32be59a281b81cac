#pragma once

#include <filesystem>
#include <string>

#include "common/system/files.h"

namespace bakefarm {

// Where one leader keeps a farm's data. A new leader renames the folder, so nothing that an old one goes on
// to write can land in it. That holds whatever Redis forgets, provided that nobody makes a missing parent.
class Term {
 public:
  explicit Term(std::filesystem::path folder) : folder_(std::move(folder)) {}

  bool IsCurrent() const;
  std::string Name() const { return folder_.filename(); }

  std::filesystem::path Jobs() const { return folder_ / "jobs"; }
  std::filesystem::path Checkpoints() const { return folder_ / "checkpoints"; }
  std::filesystem::path Uploads() const { return folder_ / "uploads"; }
  std::filesystem::path Incoming() const { return folder_ / "incoming"; }
  std::filesystem::path Trash() const { return folder_ / "trash"; }

  // Quick, whatever the size. EmptyTrash() frees the room.
  void Discard(const std::filesystem::path& path) const;
  void EmptyTrash() const;
  uint64_t FreeBytes() const;

 private:
  std::filesystem::path folder_;
};

// A farm's data folder, which docs/farm.md describes. Coordinators with Redis may share it.
class DataFolder {
 public:
  // Creates it if it is missing. Throws InputError if it cannot be used.
  DataFolder(const std::filesystem::path& folder, bool shared);

  const std::string& FarmId() const { return farm_id_; }
  // Takes the data from whichever leader had it last.
  Term BeginTerm() const;

 private:
  std::filesystem::path folder_;
  FolderLock lock_;
  std::string farm_id_;
};

}  // namespace bakefarm
