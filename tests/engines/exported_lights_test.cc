#include <gmock/gmock.h>

#include "coordinator/output/manifest.h"
#include "tests/engines/exported_bake.h"

namespace bakefarm {
namespace {

// Those of the first light.
gltf::Json LightFacts(const gltf::Document& scene) {
  for (const gltf::Json& node : scene.json.at("nodes")) {
    if (node.contains("extensions")) return node.at("extras").at("baked_lighting");
  }
  return {};
}

TEST_F(ExportedBake, MarksTheLightsOfAFileWhoseNameIsNotPlain) {
  examples::SceneBuilder lights;
  lights.AddSun(1, -kToSun);
  lights.Save(Path("my lights.glb"));
  BakeScene(SunnyYard(), {Path("my lights.glb")});
  Export("bevy");
  EXPECT_EQ(LightFacts(SceneFile(SceneFileName("my lights"))), gltf::Json({{"baked", true}}));
}

TEST_F(ExportedBake, MarksTheLightsThatProbesHold) {
  BakeScene(SunnyYard(), {"--outputs", "probes"});
  for (const char* engine : {"godot", "bevy"}) {
    Export(engine);
    EXPECT_TRUE(LightFacts(SceneFile()).value("in_probes", false)) << engine;
  }
}

TEST_F(ExportedBake, NamesAMixedLightThatHasNoNode) {
  WriteFile(Path("mixed.toml"),
            "[[light]]\nname = 'Torch'\nposition = [0, 2, 0]\nintensity = 1\nmode = 'mixed'");
  BakeScene(SunnyYard(), {"--outputs", "shadowmask", "--config", Path("mixed.toml")});
  EXPECT_THAT(TryExport("bevy").messages, testing::ContainsRegex("Torch.* channel 0"));
}

}  // namespace
}  // namespace bakefarm
