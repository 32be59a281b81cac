#include <gmock/gmock.h>

#include "tests/engines/exported_bake.h"

namespace bakefarm {
namespace {

// With a bake that release 0.2.0 made.
class ExportFolderTest : public ExportedBake {
 protected:
  ExportFolderTest() {
    std::filesystem::copy(BAKEFARM_SOURCE_DIR "/tests/farm/format1/term-1/jobs/64aec186e765/out",
                          Path("out"));
    std::filesystem::create_directory(Path("game"));
  }

  std::map<std::string, std::string> Files() const {
    std::map<std::string, std::string> files;
    for (const std::filesystem::path& file : std::filesystem::directory_iterator(Path("game"))) {
      files[file.filename()] = ReadFile(file);
    }
    return files;
  }
  void ExpectRefusal(const std::string& engine, const std::string& cause,
                     std::vector<std::string> flags = {}) const {
    const auto before = Files();
    const Finished run = TryExport(engine, std::move(flags));
    EXPECT_EQ(run.exit_code, 2);
    EXPECT_THAT(run.messages, testing::HasSubstr(cause));
    EXPECT_TRUE(Files() == before);
  }
};

TEST_F(ExportFolderTest, ReplacesAndDeletesOnlyItsOwnFiles) {
  WriteFile(Path("game/notes.txt"), "mine");
  Export("unity");
  const auto first = Files();
  const auto written = std::filesystem::last_write_time(Path("game/color_0.exr"));
  Export("unity");
  EXPECT_EQ(std::filesystem::last_write_time(Path("game/color_0.exr")), written);
  for (const char* engine : {"bevy", "gltf", "unity"}) Export(engine);
  EXPECT_TRUE(Files() == first);

  WriteFile(Path("game/color_0.exr"), "painted over");
  ExpectRefusal("unity", "color_0.exr");
  Export("godot");
  EXPECT_EQ(File("color_0.exr"), "painted over");
  WriteFile(Path("game/light_0.exr.import"), "as Godot rewrote it");
  Export("godot");
  EXPECT_EQ(File("light_0.exr.import"), "as Godot rewrote it");
}

TEST_F(ExportFolderTest, RefusesToOverwriteTheUsersFiles) {
  WriteFile(Path("game/scene.glb"), "mine");
  ExpectRefusal("unity", "scene.glb: is not from an export");
  WriteFile(Path("game/bakefarm_export.json"), "{}");
  ExpectRefusal("gltf", "bakefarm_export.json");
  ExpectRefusal("gltf", "the bake's own folder", {"-o", Path("out")});
}

TEST_F(ExportFolderTest, NamesWhatIsWrongWithItsInput) {
  ExpectRefusal("unreal", "unity");
  ExpectRefusal("unity", "--exposure", {"--exposure", "0"});
  ExpectRefusal("unity", "missing.glb", {"--source", Path("missing.glb")});
  const gltf::Json manifest = gltf::Json::parse(ReadFile(Path("out/manifest.json")));
  const auto spoil = [&](const char* pointer, const gltf::Json& value) {
    gltf::Json spoilt = manifest;
    spoilt[gltf::Json::json_pointer(pointer)] = value;
    WriteFile(Path("out/manifest.json"), spoilt.dump());
  };
  spoil("/scenes/0", "../scene.glb");
  ExpectRefusal("bevy", "scenes[0]");
  spoil("/instances/0/lightmap_index", 7);
  ExpectRefusal("bevy", "lightmap_index");
  spoil("/instances/0/node", 700);
  ExpectRefusal("godot", "node 700");
  spoil("/pages/0/lightmap", "lightmap_9.exr");
  ExpectRefusal("gltf", "lightmap_9.exr");
  std::filesystem::remove(Path("out/manifest.json"));
  ExpectRefusal("unity", "not a finished bake");
}

TEST_F(ExportedBake, TakesASceneWithNothingStatic) {
  BakeScene({});
  for (const char* engine : {"unity", "godot", "bevy", "gltf"}) {
    EXPECT_EQ(TryExport(engine).exit_code, 0) << engine;
  }
}

}  // namespace
}  // namespace bakefarm
