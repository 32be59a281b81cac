// Replays what bench_record wrote on every core and on the GPU, and compares their sums and their speed. It
// needs no library but the C library and NVIDIA's driver.
//
//   bench_replay [--emulated] PASS.bin...     fails if the sums differ, or if the GPU's do not repeat

#include <atomic>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <sstream>
#include <thread>

#include "bench/gpu/recording.h"
#include "common/blob/codec.h"
#include "worker/gpu/gpu.h"
#include "worker/gpu/snapshot.h"
#include "worker/rays/bvh_rays.h"
#include "worker/trace/gatherer.h"

namespace bakefarm {
namespace {

// Both follow the same paths until rounding parts them, so they agree far better than two seeds do.
constexpr double kMostDifference = 0.25;  // In standard errors, on average.
constexpr double kMostBias = 1e-3;

struct Replayed {
  std::vector<std::vector<TexelSums>> sums;
  double million_rays_per_s = 0;
};

// `gather(work, totals)` returns the rays that it traced.
Replayed Replay(const Recording& recording, unsigned thread_count, auto gather) {
  Replayed replayed{{recording.blocks.size(), std::vector<TexelSums>(Square(size_t{kBlockSide}))}};
  std::atomic<size_t> next = 0;
  std::atomic<uint64_t> rays = 0;
  const auto start = std::chrono::steady_clock::now();
  std::vector<std::jthread> threads(thread_count);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (size_t block = 0; (block = next++) < recording.blocks.size();) {
        std::vector<GuideTally> tallies(recording.blocks[block].guides.size());
        rays += gather(recording.blocks[block], GatherTotals{replayed.sums[block], tallies});
      }
    });
  }
  threads.clear();
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  replayed.million_rays_per_s = static_cast<double>(rays) / time.count();
  return replayed;
}

Replayed OnCores(const Recording& recording) {
  if (!BvhRays::IsSupported()) throw std::runtime_error("this processor has no AVX2");
  std::vector<const CacheBlock*> cache;
  cache.reserve(recording.cache.size());
  for (const CacheBlock& page : recording.cache) cache.push_back(&page);
  return Replay(recording, std::thread::hardware_concurrency(),
                [&](const GatherWork& work, GatherTotals totals) {
                  const Frame frame = Frame::OfTile(recording.world, work.tile);
                  HostRays rays(frame, std::make_unique<BvhRays>(recording.bvh, frame));
                  Gatherer(rays, recording.lights, recording.mapping, cache, nullptr).Run(work, totals);
                  return rays.RaysTraced();
                });
}

bool Compare(const char* file, Gpu& gpu) {
  std::ostringstream bytes;
  if (!(bytes << std::ifstream(file, std::ios::binary).rdbuf())) {
    throw std::runtime_error(std::string(file) + " cannot be read");
  }
  const auto snapshot = std::make_shared<Snapshot>(Decode<Snapshot>(bytes.view()));
  const auto& recording = snapshot->Open<Recording>();
  GatherScene scene{{snapshot, &recording.world},
                    {snapshot, &recording.lights},
                    {snapshot, &recording.mapping},
                    {snapshot, &recording.compact_bvh}};
  for (const CacheBlock& page : recording.cache) scene.cache.emplace_back(snapshot, &page);
  Cores cores(1);
  const auto on_gpu = [&](const GatherWork& work, GatherTotals totals) {
    return gpu.Gather(scene, work, totals, cores).value_or(0);
  };

  const Replayed host = OnCores(recording);
  const Replayed first = Replay(recording, gpu.BlocksAtOnce(), on_gpu);  // This one sends the scene.
  const Replayed second = Replay(recording, gpu.BlocksAtOnce(), on_gpu);
  double difference = 0;
  double noise = 1e-30;
  double excess = 0;
  double light = 1e-30;
  for (size_t block = 0; block < host.sums.size(); ++block) {
    for (size_t cell = 0; cell < host.sums[block].size(); ++cell) {
      const TexelSums& expected = host.sums[block][cell];
      const Rgb error = second.sums[block][cell].Mean() - expected.Mean();
      difference += Brightness(Abs(error));
      noise += std::sqrt(expected.VarianceOfMean()) + 1e-4 * Brightness(expected.Mean());
      excess += Brightness(error);
      light += Brightness(expected.Mean());
    }
  }
  const bool repeats = EncodeBytes(first.sums) == EncodeBytes(second.sums);
  std::printf("%s: %u cores %.1f Mrays/s, %s %.1f Mrays/s; %.4f standard errors apart, bias %+.4f%%; %s\n",
              file, std::thread::hardware_concurrency(), host.million_rays_per_s, gpu.Name().c_str(),
              second.million_rays_per_s, difference / noise, 100 * excess / light,
              repeats ? "repeats to the byte" : "DOES NOT REPEAT");
  return repeats && difference / noise < kMostDifference && std::abs(excess / light) < kMostBias;
}

}  // namespace
}  // namespace bakefarm

int main(int argc, char** argv) {
  try {
    const bool emulated = argc > 1 && std::string_view(argv[1]) == "--emulated";
    const auto files = std::span(argv, argc).subspan(emulated ? 2 : 1);
    if (files.empty()) throw std::runtime_error("usage: bench_replay [--emulated] PASS.bin...");
    bakefarm::Gpu gpu(emulated ? bakefarm::OpenEmulatedDevice() : bakefarm::OpenCudaDevice());
    bool agree = true;
    for (const char* file : files) agree = bakefarm::Compare(file, gpu) && agree;
    return agree ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
