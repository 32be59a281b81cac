#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/scene/scene.h"
#include "common/settings/settings.h"
#include "coordinator/gltf/element.h"

namespace bakefarm {

// All that was said of one node.
struct NodeSettings {
  v1::Object values;
  v1::Object from_user;  // The part that the settings file gave, which may name any file.
  v1::Object for_children;
};

// Merges what a node inherits, the extras of its mesh and light, its own extras and the [[object]] tables
// that match it. Later ones win.
class ObjectResolver {
 public:
  struct Node {
    gltf::Element node, mesh, light;  // The last two may be absent.
    std::string_view id;
    bool has_light = false;
    size_t label_size = 0;  // Of the part of the id that names its file, which a pattern may leave out.
  };

  explicit ObjectResolver(const Settings& settings);

  NodeSettings Resolve(const v1::Object& inherited, const Node& node);
  // On settings that have had no effect so far.
  std::vector<std::string> Notes() const;

 private:
  struct Rule {
    v1::Object values;
    bool matched = false;
    bool matched_light = false;
  };

  std::vector<Rule> rules_;
  std::vector<std::string> not_lights_;  // Nodes whose extras describe a light that they do not have.
};

// * stands for any text, and ? for one character.
bool MatchesPattern(std::string_view pattern, std::string_view text);

// For a sky or a glowing mesh. No engine draws their direct light, so mixed means full.
LightShares SharesOf(v1::Mode mode, float bounce);
void SetMode(Lamp& lamp, v1::Mode mode, float bounce);

}  // namespace bakefarm
