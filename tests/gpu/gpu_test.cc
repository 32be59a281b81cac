// These run the GPU's code on an emulated device, and again on a real one where there is one.

#include "worker/gpu/gpu.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cli/local_farm.h"
#include "common/system/files.h"
#include "tests/farm/sockets.h"
#include "tests/support/baked.h"
#include "tests/support/program.h"
#include "worker/gpu/kernels.h"
#include "worker/gpu/self_check.h"
#include "worker/gpu/snapshot.h"

namespace bakefarm {
namespace {

using namespace examples;
using testing::HasSubstr;
using testing::ThrowsMessage;

bool HasGpu() {
  try {
    return OpenCudaDevice() != nullptr;
  } catch (const GpuUnfit&) {
    return false;
  }
}

// Small tiles, so that rays cross from one to the next.
class Yard {
 public:
  Yard() {
    SceneBuilder scene;
    scene.Add("floor", Floor(3), Matte({0.7F, 0.6F, 0.5F}));
    scene.Add("hut", Cuboid({-2, 0, -2}, {-1, 1, 0}), Matte({0.2F, 0.5F, 0.8F}));
    scene.Add("sign", Cuboid({2.2F, 0.5F, 0}, {2.4F, 1, 1}), Glowing({4, 2, 1}));
    scene.Add("pane", Floor(0.5F, 1.5F), Glass({0.9F, 0.5F, 0.5F}));
    scene.AddSun(3, {0.3F, -1, 0.2F});
    scene.Save(scratch_ / "scene.glb");
    settings_.set_texel_size(0.1);
    settings_.set_voxel_size(1.0 / 256);
    settings_.set_quality(v1::QUALITY_PREVIEW);
  }

  Baked Bake(const std::string& name, int threads, Offload* offload) const {
    LocalFarm farm(threads, MachineMemoryBytes(), offload);
    LiveBake live;
    BakeFile(scratch_ / "scene.glb", settings_, scratch_ / name, farm.GetScheduler(), live);
    return Baked(scratch_ / name);
  }
  std::string Path(const std::string& name) const { return scratch_ / name; }

 private:
  Scratch scratch_;
  Settings settings_;
};

float RelativeDifference(const Baked& a, const Baked& b) {
  float difference = 0;
  float light = 0;
  for (size_t page = 0; page < a.pages.size(); ++page) {
    a.pages[page].rect.ForEach([&](Int2 p) {
      difference += Brightness(Abs(a.pages[page][p] - b.pages[page][p]));
      light += Brightness(a.pages[page][p]);
    });
  }
  return difference / light;
}

// Counts launches, and can spoil them.
class WatchedDevice : public Device {
 public:
  WatchedDevice(std::unique_ptr<Device> inner, std::atomic<uint32_t>& samples, bool faulty = false)
      : inner_(std::move(inner)), samples_(samples), faulty_(faulty) {}

  std::string Name() const override { return "watched"; }
  std::shared_ptr<void> Allocate(size_t bytes) override { return inner_->Allocate(bytes); }
  void Upload(std::span<const std::byte> from, void* to) override { inner_->Upload(from, to); }
  void Download(const void* from, std::span<std::byte> to) override { inner_->Download(from, to); }
  void Launch(Kernel kernel, const DeviceBatch* batch, uint32_t threads) override {
    inner_->Launch(kernel, batch, threads);
    if (kernel != Kernel::kTraceSample) return;
    samples_ += threads;
    for (uint32_t i = 0; faulty_ && i < threads; i += 16) batch->samples[i].light.aimed.y += 0.1F;
  }

 private:
  std::unique_ptr<Device> inner_;
  std::atomic<uint32_t>& samples_;
  bool faulty_;
};

class OnDevice : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "Cuda" && !HasGpu()) GTEST_SKIP() << "no GPU";
  }
  static std::unique_ptr<Device> Open() {
    return GetParam() == "Cuda" ? OpenCudaDevice() : OpenEmulatedDevice();
  }
};

TEST_P(OnDevice, ABakeMatchesTheProcessorsAndRepeatsToTheByte) {
  const Yard yard;
  std::atomic<uint32_t> samples = 0;
  const std::unique_ptr<Gpu> gpu = CheckedGpu(std::make_unique<WatchedDevice>(Open(), samples));
  const Baked first = yard.Bake("first", 1, gpu.get());
  EXPECT_GT(samples, 100'000U);
  EXPECT_LT(RelativeDifference(yard.Bake("processor", 2, nullptr), first), 1e-3F);
  EXPECT_EQ(RelativeDifference(yard.Bake("second", 4, gpu.get()), first), 0);
}

INSTANTIATE_TEST_SUITE_P(Gpu, OnDevice, testing::Values("Emulated", "Cuda"),
                         [](const auto& test) { return test.param; });

TEST(Gpu, OneThatComputesWronglyIsRefused) {
  std::atomic<uint32_t> samples = 0;
  EXPECT_THAT([&] { CheckedGpu(std::make_unique<WatchedDevice>(OpenEmulatedDevice(), samples, true)); },
              ThrowsMessage<GpuUnfit>(HasSubstr("disagree on 256 of 2048")));
}

TEST(Gpu, WorkThatDoesNotFitIsLeftToTheProcessorOrEndsTheBake) {
  const Yard yard;
  Gpu gpu(OpenEmulatedDevice(1000));
  EXPECT_THAT([&] { yard.Bake("failed", 2, &gpu); },
              ThrowsMessage<std::exception>(HasSubstr("too little memory")));
  std::atomic<int> told = 0;
  gpu.WhenUnfit([&](const GpuUnfit&) { ++told; });
  EXPECT_EQ(RelativeDifference(yard.Bake("processor", 2, nullptr), yard.Bake("left", 2, &gpu)), 0);
  EXPECT_GT(told, 0);
}

TEST(Gpu, AskingForOneThatIsNotThereNamesTheCause) {
  const Yard yard;
  const ReservedPort nobody;
  const std::vector<std::vector<std::string>> commands = {
      {"bake", yard.Path("scene.glb"), "-o", yard.Path("out"), "--rays", "cuda"},
      {"worker", "--coordinator", nobody.Text(), "--cache", yard.Path("cache"), "--rays", "cuda"}};
  for (const auto& command : commands) {
    const Finished finished = Program(command, {{"CUDA_VISIBLE_DEVICES", "-1"}}).Wait();
    EXPECT_EQ(finished.exit_code, 2);
    EXPECT_THAT(finished.messages, testing::ContainsRegex("--rays cuda: .*(driver|no GPU|without CUDA)"));
  }
  EXPECT_FALSE(std::filesystem::exists(yard.Path("out")));
}

// In another process, where a pointer that was not moved would lead nowhere.
TEST(Gpu, ARecordedPassReplaysAlikeOnBothBackEnds) {
  const Yard yard;
  WriteFile(yard.Path("bake.toml"), "texel_size = 0.1\nvoxel_size = 0.004\nquality = 'preview'\n");
  const auto tools = std::filesystem::path(BAKEFARM_PROGRAM).parent_path();
  const Finished recorded =
      Program(tools / "bench_record", {yard.Path("scene.glb"), yard.Path("bake.toml"), yard.Path("out")}, {})
          .Wait();
  ASSERT_EQ(recorded.exit_code, 0) << recorded.messages;
  const Finished replayed =
      Program(tools / "bench_replay", {"--emulated", yard.Path("out/pass.bin")}, {}).Wait();
  EXPECT_EQ(replayed.exit_code, 0) << replayed.output << replayed.messages;
  EXPECT_THAT(replayed.output, HasSubstr("repeats to the byte"));
}

TEST(Snapshot, HoldsNestedVectorsWhereverItIsMoved) {
  using Nested = std::vector<Grid<int>>;
  Snapshot moved;
  {
    Snapshot original(Nested{Grid<int>(Int2{3, 2}, 7), {}, Grid<int>(Int2{1, 1}, 9)});
    original.Open<Nested>();
    moved = original;
  }
  const auto& grids = moved.Open<Nested>();
  ASSERT_EQ(grids.size(), 3U);
  EXPECT_EQ(grids[0].cells, std::vector(6, 7));
  EXPECT_TRUE(grids[1].cells.empty());
  EXPECT_EQ(static_cast<const void*>(grids[2].cells.data() + 16),
            moved.Bytes().data() + moved.Bytes().size());
  EXPECT_EQ(grids[2].cells, std::vector{9});
}

}  // namespace
}  // namespace bakefarm
