#pragma once

#include "coordinator/checkpoint/checkpoint.h"
#include "coordinator/stages/bake_state.h"

namespace bakefarm {

// The state of the last bake that finished in a checkpoint's folder.
std::optional<BakeState> LoadFinishedBake(Checkpoint& checkpoint);
// Replaces it, and deletes what only earlier bakes needed.
void SaveFinishedBake(Checkpoint& checkpoint, BakeState& state);
// Whether all that was kept for a rebake passes its checksums. It changes nothing.
bool IsFinishedBakeSound(const std::filesystem::path& checkpoint_folder);

// Deletes that bake with all of its work. An unfinished one is left to be resumed.
void ForgetFinishedBake(const std::filesystem::path& checkpoint_folder);

// Gives a checkpoint's folder the finished bake of another, by hard links, unless it has one.
void AdoptFinishedBake(const std::filesystem::path& from, const std::filesystem::path& checkpoint_folder);

}  // namespace bakefarm
