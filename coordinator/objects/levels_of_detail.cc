#include "coordinator/objects/levels_of_detail.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

#include <map>
#include <optional>
#include <utility>

#include "common/scene/material.h"

namespace bakefarm {
namespace {

struct LevelName {
  std::string object;
  std::optional<uint32_t> level;
};

// Rock_LOD1, "Rock lod_1" and Blender's copy Rock_LOD1.002 are all level 1 of "rock".
LevelName SplitLevelName(std::string_view written) {
  constexpr std::string_view kSeparators = "_-. ";
  const std::string lower = absl::AsciiStrToLower(written);
  std::string_view name = lower;
  const auto digits_start = [&] { return name.find_last_not_of("0123456789") + 1; };
  if (const size_t copy = digits_start(); name.size() - copy >= 3 && name.substr(0, copy).ends_with('.')) {
    name = name.substr(0, copy - 1);
  }
  std::string_view object = name.substr(0, digits_start());
  absl::ConsumeSuffix(&object, "_");
  uint32_t level = 0;
  if (!absl::SimpleAtoi(name.substr(digits_start()), &level) || !absl::ConsumeSuffix(&object, "lod") ||
      (!object.empty() && kSeparators.find(object.back()) == std::string_view::npos)) {
    return {std::string(name)};
  }
  return {std::string(object.substr(0, object.find_last_not_of(kSeparators) + 1)), level};
}

class LevelFinder {
 public:
  explicit LevelFinder(const gltf::Element& nodes)
      : nodes_(nodes), details_(nodes.Count()), reached_(nodes.Count()) {}

  std::vector<NodeDetail> Run(const gltf::Element& roots) && {
    GroupByName(roots, kNone);
    for (uint32_t node = 0; node < details_.size(); ++node) GroupByName(nodes_.At(node)["children"], node);
    for (uint32_t node = 0; node < details_.size(); ++node) GroupByExtension(node);
    return std::move(details_);
  }

 private:
  using Levels = std::map<uint32_t, std::vector<uint32_t>>;  // The nodes of each, finest first.

  void GroupByName(const gltf::Element& siblings, uint32_t parent) {
    std::map<std::string, Levels> objects;
    std::vector<std::pair<std::string, uint32_t>> plain;
    const auto name_of = [&](uint32_t node) { return SplitLevelName(nodes_.At(node)["name"].Text("")); };
    for (const gltf::Element& sibling : siblings.Items()) {
      const uint32_t node = sibling.IndexInto(nodes_);
      reached_[node] = true;
      LevelName name = name_of(node);
      if (name.level) {
        objects[name.object][*name.level].push_back(node);
      } else if (!name.object.empty()) {
        plain.emplace_back(std::move(name.object), node);
      }
    }
    if (objects.empty()) return;
    if (parent != kNone && nodes_.At(parent)["mesh"]) plain.emplace_back(name_of(parent).object, parent);
    // Rock is the finest level if there is no Rock_LOD0.
    std::map<std::string, Levels> finest;
    for (const auto& [object, node] : plain) finest[object][0].push_back(node);
    for (auto& [object, levels] : objects) {
      levels.merge(finest[object]);
      AddGroup(levels);
    }
  }

  void GroupByExtension(uint32_t owner) {
    const gltf::Element ids = nodes_.At(owner).Extension("MSFT_lod")["ids"];
    if (!ids) return;
    Levels levels = {{0, {owner}}};
    for (const gltf::Element& id : ids.Items()) {
      const uint32_t node = id.IndexInto(nodes_);
      if (node == owner) id.Fail("makes a node its own level of detail");
      levels[levels.size()].push_back(node);
      if (!reached_[node]) details_[owner].coarser.push_back(node);
      reached_[node] = true;
    }
    AddGroup(levels);
  }

  void AddGroup(const Levels& levels) {
    if (levels.size() < 2) return;
    const uint32_t group = ++last_number_;
    for (const auto& [written, nodes] : levels) {
      const uint32_t level = written == levels.begin()->first ? 0 : ++last_number_;
      for (const uint32_t node : nodes) details_[node].level = {group, level};
    }
  }

  const gltf::Element& nodes_;
  std::vector<NodeDetail> details_;
  std::vector<bool> reached_;
  uint32_t last_number_ = 0;
};

}  // namespace

std::vector<NodeDetail> FindLevelsOfDetail(const gltf::Element& nodes, const gltf::Element& roots) {
  return LevelFinder(nodes).Run(roots);
}

}  // namespace bakefarm
