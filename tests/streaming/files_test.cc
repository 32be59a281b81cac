#include "coordinator/gltf/byte_range.h"
#include "coordinator/import/scene_labels.h"
#include "coordinator/output/manifest.h"
#include "coordinator/output/output_folder.h"
#include "coordinator/plan/measure.h"
#include "tests/farm/test_farm.h"
#include "tests/import/scene_files.h"
#include "tests/support/baked.h"

namespace bakefarm {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> LabelsOf(const ScenePaths& scenes) {
  std::vector<std::string> labels;
  for (const auto& [label, path] : LabelScenes(scenes)) labels.push_back(label);
  return labels;
}

TEST(SceneLabels, AreAsShortAsTellsTheFilesApart) {
  using testing::ElementsAre;
  EXPECT_THAT(LabelsOf({"a.glb", "./a.glb"}), ElementsAre(""));
  EXPECT_THAT(LabelsOf({"/w/south.glb", "north.fbx"}), ElementsAre("north", "south"));
  EXPECT_THAT(LabelsOf({"/w/1/cell.glb", "/w/0/cell.glb", "/w/sea.glb"}),
              ElementsAre("0/cell", "1/cell", "sea"));
  EXPECT_THAT(LabelsOf({"w/a.obj", "w/a.glb"}), ElementsAre("a.glb", "a.obj"));
  for (const char* label : {"north", "../x", "0/cell", "Straße 1"}) {
    EXPECT_TRUE(IsOutputName(SceneFileName(label)));
  }
  EXPECT_NE(SceneFileName("a b"), SceneFileName("a_b"));
  EXPECT_FALSE(IsOutputName("../a.lightmapped.glb"));
}

class SeveralFiles : public FarmTest {};

TEST_F(SeveralFiles, ShadeEachOtherAndGiveTheSameBytesInAnyOrderAndOnAFarm) {
  examples::SceneBuilder floor, roof;
  floor.Add("Slab", examples::Floor(1), examples::Matte({0, 0, 0}));
  roof.Add("Slab", examples::Floor(1, 1), examples::Matte({0, 0, 0}));
  floor.Save(scratch / "floor.glb");
  roof.Save(scratch / "roof.glb");
  const auto bake = [&](const char* first, const char* second, const char* folder) -> Words {
    return {"bake",         scratch / first, scratch / second, "-o",   scratch / folder,
            "--texel-size", "0.1",           "--sky",          "1,1,1"};
  };
  ASSERT_EQ(Program(bake("floor.glb", "roof.glb", "local")).Wait().exit_code, 0);
  StartLeader();
  StartWorker();
  ASSERT_EQ(RunClient(bake("roof.glb", "floor.glb", "farm")).exit_code, 0);
  for (const std::string& name : FilesOfManifest(ReadFile(scratch / "local/manifest.json"))) {
    EXPECT_TRUE(ReadFile(scratch / "local" / name) == ReadFile(scratch / "farm" / name)) << name;
  }

  const Baked baked(scratch / "farm");
  EXPECT_EQ(baked.manifest["scenes"], gltf::Json({"floor.lightmapped.glb", "roof.lightmapped.glb"}));
  EXPECT_EQ(baked.manifest["instances"][0]["id"], "floor/Root/Slab");
  EXPECT_EQ(baked.manifest["instances"][1]["id"], "roof/Root/Slab");
  EXPECT_NEAR(baked.LightAt({0, 1, 0}, kUp).x, 1, 0.01);
  // A square as wide as twice its height hides this much of the sky.
  const double hidden = 4 / std::numbers::pi * std::sqrt(0.5) * std::atan(std::sqrt(0.5));
  EXPECT_NEAR(baked.LightAt({0, 0, 0}, kUp).x, 1 - hidden, 0.02);
}

TEST_F(SceneFiles, LevelsOfDetailOfTwoFilesAreDifferentObjects) {
  examples::SceneBuilder scene;
  for (const char* name : {"Rock_LOD0", "Rock_LOD1"}) scene.Add(name, examples::Floor(1), {});
  const ScenePaths scenes = {scratch / "a.glb", scratch / "b.glb"};
  for (const fs::path& file : scenes) scene.Save(file);
  DiskFiles files = FilesFor(scenes, settings);
  const std::vector<Instance> instances = LoadScene(files, scenes, settings).imported.scene.instances;
  EXPECT_EQ(instances.at(0).traits.lod_group, instances.at(1).traits.lod_group);
  EXPECT_NE(instances.at(1).traits.lod_group, instances.at(3).traits.lod_group);
}

TEST_F(SceneFiles, AFileThatIsSavedOverIsNeverMixedWithItsOldSelf) {
  examples::SceneBuilder scene;
  scene.Add("Floor", examples::Floor(1), {});
  const LoadedScene loaded = Load(scene);
  const std::string before = gltf::EncodeGlb(loaded.files[0].document);
  const gltf::ByteRange in_place = gltf::ByteRange::OfFile(scratch / "scene.glb", true);
  const auto written = fs::last_write_time(scratch / "scene.glb");
  Put("scene.glb", std::string(in_place.Size(), 'x'));
  fs::last_write_time(scratch / "scene.glb", written + std::chrono::seconds(1));
  EXPECT_EQ(gltf::EncodeGlb(loaded.files[0].document), before);
  EXPECT_THROW(in_place.Read(), InputError);
}

TEST_F(SceneFiles, AreasFollowAnUnevenScale) {
  examples::SceneBuilder scene;
  scene.AddNode({{"mesh", scene.AddMesh(examples::Cuboid({}, {1, 1, 1}), {})}, {"scale", {2, -3, 5}}});
  EXPECT_NEAR(Measure(Load(scene).imported).area_m2, 2 * (6 + 15 + 10), 1e-9);
}

TEST(OutputFolders, LeaveUnchangedAndKeptFilesUntouched) {
  const Scratch scratch;
  const std::string manifest =
      R"({"format": 1, "instances": [], "pages": [{"lightmap": "lightmap_0.exr"}, {"lightmap": "lightmap_1.exr"}]})";
  const auto commit = [&](const std::function<void(OutputFolder&)>& fill) {
    OutputFolder output(scratch / "");
    output.Stage("lightmap_0.exr", "same");
    fill(output);
    output.Commit(manifest);
  };
  commit([](OutputFolder& output) { output.Stage("lightmap_1.exr", "old"); });
  const auto long_ago = fs::last_write_time(scratch / kManifestFile) - std::chrono::hours(1);
  for (const fs::path& file : fs::directory_iterator(scratch / "")) fs::last_write_time(file, long_ago);

  commit([](OutputFolder& output) {
    EXPECT_FALSE(output.Keep("lightmap_1.exr", DigestOf("other")));
    EXPECT_FALSE(output.Keep("lightmap_2.exr", DigestOf("")));
    EXPECT_TRUE(output.Keep("lightmap_1.exr", DigestOf("old")));
  });
  for (const fs::path& file : fs::directory_iterator(scratch / "")) {
    EXPECT_TRUE(fs::last_write_time(file) == long_ago);
  }
  EXPECT_EQ(ReadFile(scratch / "lightmap_1.exr"), "old");

  commit([](OutputFolder& output) { output.Stage("lightmap_1.exr", "new"); });
  EXPECT_EQ(ReadFile(scratch / "lightmap_1.exr"), "new");
  EXPECT_TRUE(fs::last_write_time(scratch / "lightmap_0.exr") == long_ago);
  EXPECT_TRUE(fs::last_write_time(scratch / kManifestFile) > long_ago);
}

}  // namespace
}  // namespace bakefarm
