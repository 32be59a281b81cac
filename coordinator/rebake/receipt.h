#pragma once

#include <optional>

#include "common/blob/blob.h"
#include "common/settings/settings.h"
#include "coordinator/import/file_source.h"
#include "proto/report.pb.h"

namespace bakefarm {

// A file that a bake asked for, whether or not it was there.
struct FileLookup {
  std::string name;
  FileSource::Asker asker = FileSource::Asker::kUser;
  Digest outcome;  // Of where it was and what it held, or of why it could not be read.

  static auto Fields(auto& self) { return std::tie(self.name, self.asker, self.outcome); }
};

// Notes all that a finished bake read and wrote, so that the same command can tell that it has nothing to do
// without importing the scene. The bake must find its files through it.
class Receipt final : public FileSource {
 public:
  // `files` must outlive it.
  Receipt(FileSource& files, const ScenePaths& scenes, const Settings& settings,
          std::filesystem::path folder);

  std::filesystem::path Locate(const std::filesystem::path& name, Asker asker) override;
  bool MayChange() const override { return files_.MayChange(); }

  // The report of the bake that last finished in the folder, if the command, every input, every output and
  // the checkpoint are as it left them. Throws InputError if another bake is using the folder.
  std::optional<v1::Report> ReportIfUnchanged() const;

  // Before the folder is changed.
  void Withdraw() const;
  // Once the output is committed.
  void Save(const v1::Report& report) const;

 private:
  bool StillHolds(const FileLookup& lookup) const;
  std::filesystem::path File() const;

  FileSource& files_;
  std::filesystem::path folder_;
  Digest command_;
  std::vector<FileLookup> lookups_;
};

}  // namespace bakefarm
