#include "coordinator/plan/estimate.h"

#include "tests/import/scene_files.h"
#include "tests/support/baked.h"
#include "tests/support/program.h"

namespace bakefarm {
namespace {

class Estimates : public SceneFiles {
 protected:
  Estimate EstimateFor(const examples::SceneBuilder& scene, double texel_size_m) const {
    const LoadedScene loaded = Load(scene);
    return EstimateBake(loaded.imported, settings, texel_size_m, Measure(loaded.imported));
  }

  std::string RefusalOf(const Estimate& estimate) const {
    try {
      CheckFits(estimate, settings, scratch / "out/checkpoint");
    } catch (const InputError& error) {
      return error.what();
    }
    return "no refusal";
  }
};

TEST_F(Estimates, CountTheLeastSizeOfEachChartAndBakeNothing) {
  examples::Geometry pebbles;
  Rect{{}, {12, 12}}.ForEach([&](Int2 p) {
    const Vec3 at = Int3{p.x, 0, p.y}.As<float>();
    pebbles += examples::Cuboid(at, at + Vec3::All(0.1F));
  });
  examples::SceneBuilder scene;
  scene.Add("Pebbles", pebbles, examples::Matte({0.5, 0.5, 0.5}));
  scene.Save(scratch / "in.glb");
  const Finished dry =
      Program({"bake", scratch / "in.glb", "-o", scratch / "out", "--texel-size", "1", "--dry-run", "--json"})
          .Wait();
  ASSERT_EQ(dry.exit_code, 0) << dry.messages;
  EXPECT_FALSE(std::filesystem::exists(scratch / "out"));
  const auto real =
      static_cast<double>(Baked::From(scene, "texel_size = 1\nquality = 'preview'").report.texels());
  EXPECT_NEAR(gltf::Json::parse(dry.output)["texels"].get<double>() / real, 1, 0.3);
}

TEST_F(Estimates, MemoryFollowsATileAndOutputTheWorld) {
  examples::SceneBuilder small, large;
  small.Add("Ground", examples::Floor(640), {});
  large.Add("Ground", examples::Floor(1920), {});
  const Estimate few = EstimateFor(small, 0.25);
  const Estimate many = EstimateFor(large, 0.25);
  EXPECT_EQ(many.pages, 15U * 15);
  EXPECT_NEAR(many.memory_bytes / few.memory_bytes, 1, 0.05);
  EXPECT_NEAR(many.output_bytes / few.output_bytes, 9, 0.1);
}

TEST_F(Estimates, ARefusalNamesTheFlagThatHelps) {
  examples::SceneBuilder scene;
  scene.Add("Ground", examples::Floor(100), {});
  settings.set_memory_limit(uint64_t{1} << 30U);
  EXPECT_EQ(RefusalOf(EstimateFor(scene, 1)), "no refusal");
  EXPECT_THAT(RefusalOf(EstimateFor(scene, 0.01)), testing::ContainsRegex("of memory.*Raise --texel-size"));
  settings.set_memory_limit(uint64_t{1} << 62U);
  EXPECT_THAT(RefusalOf(EstimateFor(scene, 1e-5)), testing::ContainsRegex("of disk.*Raise --texel-size"));
}

}  // namespace
}  // namespace bakefarm
