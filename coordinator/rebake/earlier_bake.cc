#include "coordinator/rebake/earlier_bake.h"

#include "coordinator/checkpoint/summary_file.h"
#include "coordinator/stages/region_runner.h"

namespace bakefarm {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFinishedFile = "finished-bake";

}  // namespace

std::optional<BakeState> LoadFinishedBake(Checkpoint& checkpoint) {
  return LoadSummary<BakeState>(checkpoint, kFinishedFile);
}

void SaveFinishedBake(Checkpoint& checkpoint, BakeState& state) {
  checkpoint.Flush();
  SaveSummary(checkpoint, kFinishedFile, state);
  ForgetRegions(checkpoint);
  checkpoint.Tidy(StoredBlobsOf(state));
}

bool IsFinishedBakeSound(const fs::path& checkpoint_folder) {
  return std::ranges::all_of(fs::directory_iterator(checkpoint_folder), [](const fs::path& file) {
    if (file.extension() != kSegmentExtension && file.filename() != kFinishedFile) return true;
    const std::optional<SegmentContents> contents = ReadSegmentIndex(file);
    // A bake's samples are checked when they are used.
    return contents && (!contents->bake_id.empty() ||
                        std::ranges::all_of(contents->records, [&](const SegmentRecord& record) {
                          return ReadSegmentRecord(file, record).has_value();
                        }));
  });
}

void ForgetFinishedBake(const fs::path& checkpoint_folder) {
  if (!fs::exists(checkpoint_folder / kFinishedFile)) return;
  Checkpoint checkpoint(checkpoint_folder, "no bake has this id");
  ForgetRegions(checkpoint);
  checkpoint.Tidy({});
  fs::remove(checkpoint_folder / kFinishedFile);
}

void AdoptFinishedBake(const fs::path& from, const fs::path& checkpoint_folder) {
  if (!fs::exists(from / kFinishedFile) || fs::exists(checkpoint_folder / kFinishedFile)) return;
  fs::create_directory(checkpoint_folder);
  for (const fs::path& file : fs::directory_iterator(from)) {
    if (file.extension() != kSegmentExtension || fs::exists(checkpoint_folder / file.filename())) continue;
    fs::create_hard_link(file, checkpoint_folder / file.filename());
  }
  fs::create_hard_link(from / kFinishedFile, checkpoint_folder / kFinishedFile);
}

}  // namespace bakefarm
