#include "coordinator/output/output_folder.h"

#include <algorithm>

#include "common/blob/file_digest.h"
#include "coordinator/output/manifest.h"

namespace bakefarm {
namespace {

namespace fs = std::filesystem;

fs::path Prepare(const fs::path& folder, const FileMap& inputs) {
  std::error_code error;
  for (const auto& [name, file] : inputs) {
    if (IsOutputName(file.filename()) && fs::equivalent(file.parent_path(), folder, error)) {
      throw InputError("{}: the bake would overwrite its own input. Choose another output folder", name);
    }
  }
  if (fs::is_regular_file(folder / kCheckpointFolder, error)) {
    throw InputError("{}: is in the way of the bake's checkpoint. Choose another output folder",
                     (folder / kCheckpointFolder).string());
  }
  fs::create_directories(folder, error);
  if (error) {
    throw InputError("{}: cannot be used as the output folder: {}", folder.string(), error.message());
  }
  return folder;
}

// A commit that was cut short leaves no manifest, but the new one is there, staged.
std::vector<std::string> EarlierFiles(const fs::path& manifest, const fs::path& staged) {
  for (const fs::path& file : {manifest, staged}) {
    if (fs::is_regular_file(file)) return FilesOfManifest(ReadFile(file));
  }
  return {};
}

// Other programs have folders of that name too.
bool HoldsCheckpoint(const fs::path& folder) {
  std::error_code missing;
  return std::ranges::any_of(fs::directory_iterator(folder / kCheckpointFolder, missing),
                             [](const fs::path& file) { return file.extension() == ".segment"; });
}

}  // namespace

OutputFolder::OutputFolder(fs::path folder)
    : folder_(std::move(folder)),
      files_(folder_),
      earlier_(EarlierFiles(folder_ / kManifestFile, StagedPath(kManifestFile))) {
  // A manifest that the user has deleted still leaves a bake's folder, if its checkpoint is there.
  const bool unlisted = !fs::exists(folder_ / kManifestFile) && HoldsCheckpoint(folder_);
  for (const fs::path& file : fs::directory_iterator(folder_)) {
    if (!IsOutputName(file.filename())) continue;
    if (unlisted) earlier_.push_back(file.filename());
    if (earlier_.empty()) CheckReplaceable(file.filename());
  }
}

void OutputFolder::CheckReplaceable(const std::string& name) const {
  if (!IsOutputName(name)) {
    throw std::runtime_error(fmt::format("\"{}\" is not the name of a bake's file", name));
  }
  if (fs::exists(folder_ / name) && std::ranges::count(earlier_, name) == 0) {
    throw InputError("{}: is not from a bake, and would be overwritten. Choose another output folder",
                     (folder_ / name).string());
  }
}

void OutputFolder::Stage(const std::string& name, std::string_view bytes) {
  FileWriter file = Begin(name);
  file.Append(bytes);
  file.Sync();
}

FileWriter OutputFolder::Begin(const std::string& name) {
  CheckReplaceable(name);
  const std::scoped_lock lock(mutex_);
  return files_.Begin(name);
}

bool OutputFolder::Keep(const std::string& name, const Digest& digest) {
  if (std::ranges::count(earlier_, name) == 0 || !fs::is_regular_file(folder_ / name) ||
      DigestOfFile(folder_ / name) != digest) {
    return false;
  }
  const std::scoped_lock lock(mutex_);
  files_.Drop(name);
  kept_.insert(name);
  return true;
}

bool OutputFolder::IsUnchanged(const std::string& name) const {
  const fs::path file = folder_ / name;
  return fs::is_regular_file(file) && fs::file_size(file) == fs::file_size(StagedPath(name)) &&
         DigestOfFile(file) == DigestOfFile(StagedPath(name));
}

void OutputFolder::Commit(std::string_view manifest) {
  for (const std::string& name : std::vector(files_.Names())) {
    kept_.insert(name);
    if (IsUnchanged(name)) files_.Drop(name);
  }
  Stage(kManifestFile, manifest);
  if (files_.Names().size() == 1 && IsUnchanged(kManifestFile)) return files_.Drop(kManifestFile);
  // The manifest goes first and comes back last, so a crash between renames never leaves a mix that loads.
  fs::remove(folder_ / kManifestFile);
  for (const std::string& name : earlier_) {
    if (!kept_.contains(name)) fs::remove(folder_ / name);
  }
  files_.Commit();
}

UsersFolder::UsersFolder(const fs::path& folder, const FileMap& inputs)
    : lock(Prepare(folder, inputs), "another bake"), output(folder) {}

}  // namespace bakefarm
