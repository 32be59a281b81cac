#include "coordinator/import/file_source.h"

#include <absl/strings/match.h>

#include <algorithm>

#include <optional>
#include "common/text/uri.h"

namespace bakefarm {
namespace {

namespace fs = std::filesystem;

// Scenes made on Windows name their files in any case.
fs::path MatchCase(const fs::path& name) {
  std::error_code error;
  if (fs::exists(name, error) || !name.has_relative_path()) return name;
  const fs::path folder = name.has_parent_path() ? MatchCase(name.parent_path()) : ".";
  if (fs::exists(folder / name.filename(), error)) return folder / name.filename();
  std::vector<fs::path> matches;
  for (const fs::path& entry : fs::directory_iterator(folder, error)) {
    if (absl::EqualsIgnoreCase(entry.filename().string(), name.filename().string())) matches.push_back(entry);
  }
  return matches.size() == 1 ? matches[0] : name;
}

}  // namespace

fs::path FileSource::LocateAny(const std::vector<fs::path>& names) {
  std::optional<std::string> missing, refused;
  for (const fs::path& name : names) {
    try {
      return Locate(name, Asker::kScene);
    } catch (const InputError& error) {
      std::optional<std::string>& cause =
          dynamic_cast<const MissingFile*>(&error) != nullptr ? missing : refused;
      if (!cause) cause = fmt::format("{}, which {}", name.string(), error.what());
    }
  }
  if (refused) throw InputError("{}", *refused);
  throw MissingFile("{}", missing.value_or("nothing"));
}

// Some exporters do not escape a percent sign.
fs::path FileSource::LocateUri(const fs::path& folder, std::string_view uri) {
  return LocateAny({folder / WithForwardSlashes(Unescape(uri)), folder / WithForwardSlashes(uri)});
}

DiskFiles::DiskFiles(const ScenePaths& scenes, const std::vector<fs::path>& more_folders)
    : allowed_(more_folders) {
  for (const fs::path& scene : scenes) {
    allowed_.push_back(scene.has_parent_path() ? scene.parent_path() : ".");
  }
  std::error_code missing;
  for (fs::path& folder : allowed_) folder = fs::canonical(folder, missing);
  std::erase(allowed_, fs::path());
}

fs::path DiskFiles::Locate(const fs::path& name, Asker asker) {
  // Longer than any system takes, and MatchCase() recurses once for each folder.
  constexpr size_t kLongestName = 4096;
  if (name.native().size() > kLongestName) throw MissingFile("cannot be read: its name is too long");
  std::error_code error;
  const fs::path file = fs::canonical(asker == Asker::kScene ? MatchCase(name) : name, error);
  if (error) throw MissingFile("cannot be read: {}", error.message());
  const auto holds = [&](const fs::path& folder) {
    return std::ranges::mismatch(folder, file).in1 == folder.end();
  };
  if (asker == Asker::kScene && std::ranges::none_of(allowed_, holds)) {
    throw InputError("is outside the scene's folder. If the scene may read it, add --allow-folder \"{}\"",
                     file.parent_path().string());
  }
  if (!fs::is_regular_file(file)) throw InputError("cannot be read: it is not a file");
  return located_[Key(name)] = file;
}

fs::path ListedFiles::Locate(const fs::path& name, Asker /*asker*/) {
  const auto found = files_.find(Key(name));
  if (found == files_.end()) throw MissingFile("is not among the job's files");
  return found->second;
}

}  // namespace bakefarm
