#include "coordinator/import/scene_labels.h"

#include <algorithm>
#include <set>
#include <vector>

#include "common/text/utf8.h"

namespace bakefarm {
namespace {

namespace fs = std::filesystem;

// From the shortest to the whole path.
std::vector<std::string> LabelsFor(const fs::path& file) {
  std::vector<std::string> labels;
  fs::path tail = file.stem();
  for (fs::path rest = file.parent_path();; rest = rest.parent_path()) {
    labels.push_back(tail.generic_string());
    if (!rest.has_relative_path()) break;
    tail = rest.filename() / tail;
  }
  labels.insert(labels.end(), {file.filename().string(), file.generic_string()});
  for (std::string& label : labels) label = ValidUtf8(label);
  return labels;
}

}  // namespace

std::map<std::string, fs::path> LabelScenes(const ScenePaths& scenes) {
  FileMap distinct;
  for (const fs::path& scene : scenes) distinct.try_emplace(FileSource::Key(scene), scene);
  if (distinct.size() == 1) return {{"", scenes[0]}};

  std::map<std::string, size_t> claims;
  for (const auto& [key, scene] : distinct) {
    const std::vector<std::string> labels = LabelsFor(key);
    for (const std::string& label : std::set(labels.begin(), labels.end())) ++claims[label];
  }
  std::map<std::string, fs::path> labelled;
  for (const auto& [key, scene] : distinct) {
    const std::vector<std::string> labels = LabelsFor(key);
    const auto own = std::find_if(labels.begin(), labels.end() - 1,
                                  [&](const std::string& label) { return claims[label] == 1; });
    if (!labelled.try_emplace(*own, scene).second) {
      throw InputError("{}: has the same name as {}. Rename one", scene.string(), labelled[*own].string());
    }
  }
  return labelled;
}

std::string NameOfScenes(const ScenePaths& scenes) {
  const std::map<std::string, fs::path> labelled = LabelScenes(scenes);
  const std::string first = labelled.begin()->second.string();
  const size_t more = labelled.size() - 1;
  return more == 0 ? first : fmt::format("{} and {} more file{}", first, more, more == 1 ? "" : "s");
}

}  // namespace bakefarm
