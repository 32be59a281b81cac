#include "coordinator/rebake/receipt.h"

#include "common/blob/file_digest.h"
#include "coordinator/checkpoint/summary_file.h"
#include "coordinator/output/manifest.h"
#include "coordinator/rebake/earlier_bake.h"

namespace bakefarm {
namespace {

namespace fs = std::filesystem;

constexpr const char* kReceiptFile = "receipt";

struct SavedReceipt {
  Digest command;
  std::vector<FileLookup> lookups;
  Digest folder;
  std::string report;

  static auto Fields(auto& self) { return std::tie(self.command, self.lookups, self.folder, self.report); }
};

Digest OutcomeOf(FileSource& files, const fs::path& name, FileSource::Asker asker) {
  try {
    const fs::path file = files.Locate(name, asker);
    return DigestOf(file.string() + DigestOfFile(file));
  } catch (const std::runtime_error& error) {
    return DigestOf(error.what());
  }
}

// Of the outputs' contents, and of the names and sizes in the checkpoint, whose files have their own
// checksums.
Digest DigestOfFolder(const fs::path& folder) {
  std::vector<std::string> parts;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (IsOutputName(file.filename()) && fs::is_regular_file(file)) {
      parts.push_back(file.filename().string() + DigestOfFile(file));
    }
  }
  for (const fs::path& file : fs::directory_iterator(folder / kCheckpointFolder)) {
    if (file.filename() == kReceiptFile || !fs::is_regular_file(file)) continue;
    parts.push_back(fmt::format("{} {}", file.filename().string(), fs::file_size(file)));
  }
  std::ranges::sort(parts);
  return DigestOf(EncodeBytes(parts));
}

}  // namespace

Receipt::Receipt(FileSource& files, const ScenePaths& scenes, const Settings& settings, fs::path folder)
    : files_(files), folder_(std::move(folder)) {
  std::vector<std::string> words(scenes.begin(), scenes.end());
  words.emplace_back(kVersion);
  words.push_back(settings.SerializeAsString());
  command_ = DigestOf(EncodeBytes(words));
}

fs::path Receipt::Locate(const fs::path& name, Asker asker) {
  const auto is_same = [&](const FileLookup& lookup) {
    return lookup.name == name.native() && lookup.asker == asker;
  };
  if (std::ranges::none_of(lookups_, is_same)) {
    lookups_.push_back({name, asker, OutcomeOf(files_, name, asker)});
  }
  return files_.Locate(name, asker);
}

std::optional<v1::Report> Receipt::ReportIfUnchanged() const {
  std::error_code unusable;
  if (!fs::is_regular_file(File(), unusable)) return std::nullopt;
  const FolderLock lock(folder_, "another bake");
  const std::optional<SavedReceipt> saved = ReadSummaryFile<SavedReceipt>(File());
  v1::Report report;
  if (!saved || saved->command != command_ ||
      !std::ranges::all_of(saved->lookups, [&](const FileLookup& lookup) { return StillHolds(lookup); }) ||
      saved->folder != DigestOfFolder(folder_) || !IsFinishedBakeSound(folder_ / kCheckpointFolder) ||
      !report.ParseFromString(saved->report)) {
    return std::nullopt;
  }
  return report;
}

void Receipt::Withdraw() const { fs::remove(File()); }

void Receipt::Save(const v1::Report& report) const {
  // A file that changed during the bake may have been read in either state.
  if (!fs::is_directory(File().parent_path()) ||
      !std::ranges::all_of(lookups_, [&](const FileLookup& lookup) { return StillHolds(lookup); })) {
    return;
  }
  WriteSummaryFile(File(),
                   SavedReceipt{command_, lookups_, DigestOfFolder(folder_), report.SerializeAsString()});
}

bool Receipt::StillHolds(const FileLookup& lookup) const {
  return OutcomeOf(files_, lookup.name, lookup.asker) == lookup.outcome;
}

fs::path Receipt::File() const { return folder_ / kCheckpointFolder / kReceiptFile; }

}  // namespace bakefarm
