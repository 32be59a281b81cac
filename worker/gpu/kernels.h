#pragma once

// What each thread of the GPU does. No thread writes what another does, and sums are taken in the order of
// the samples, so a result is the same bytes whatever else is in its batch.

#include <algorithm>

#include "worker/rays/compact_bvh.h"
#include "worker/trace/texel_samples.h"

namespace bakefarm {

// One block's work. Its pointers are the device's.
struct DeviceJob {
  const World* world = nullptr;
  const Lights* lights = nullptr;
  const Mapping* mapping = nullptr;
  const CompactBvh* bvh = nullptr;
  std::vector<const CacheBlock*> cache;
  GatherWork work;
  Groups<uint32_t> patch_runs;

  static auto Fields(auto& self) {
    return std::tie(self.world, self.lights, self.mapping, self.bvh, self.cache, self.work, self.patch_runs);
  }
};

struct DeviceSample {
  SampleLight light;
  uint32_t rays = 0;
};

struct RunSums {
  TexelSums sums;
  uint32_t rays = 0;
};

// Runs, samples and patches are numbered through all its jobs.
struct DeviceBatch {
  std::vector<DeviceJob> jobs;
  std::vector<uint32_t> first_runs{0}, first_patches{0};  // Of each job, and then their number.
  std::vector<uint32_t> first_samples{0};                 // Of each run, likewise.
  DeviceSample* samples = nullptr;
  RunSums* sums = nullptr;
  float* tallies = nullptr;

  static auto Fields(auto& self) {
    return std::tie(self.jobs, self.first_runs, self.first_patches, self.first_samples, self.samples,
                    self.sums, self.tallies);
  }
};

enum class Kernel : uint8_t { kTraceSample, kSumRun, kTallyBin };

inline constexpr uint32_t kGuideBins = kGuideSide * kGuideSide;

HOST_DEVICE inline uint32_t OwnerOf(uint32_t item, const std::vector<uint32_t>& firsts) {
  // NOLINTNEXTLINE(modernize-use-ranges): a GPU cannot call those.
  return std::upper_bound(firsts.begin(), firsts.end(), item) - firsts.begin() - 1;
}

// The steps of a Gatherer, for one sample.
HOST_DEVICE inline void TraceSample(const DeviceBatch& batch, uint32_t sample) {
  const uint32_t run_number = OwnerOf(sample, batch.first_samples);
  const uint32_t job_number = OwnerOf(run_number, batch.first_runs);
  const DeviceJob& job = batch.jobs[job_number];
  const TexelRun& run = job.work.runs[run_number - batch.first_runs[job_number]];
  const SobolPoint random(job.work.seed, run.first_index + sample - batch.first_samples[run_number]);
  CompactRays rays(*job.bvh, Frame::OfTile(*job.world, job.work.tile));

  SampleLight found;
  Vec2 square = random.Pair(Dimension(0, Draw::kBounce));
  found.Steer(job.work.GuideOf(run), square);
  const TexelOrigin origin(rays.GetFrame(), *job.mapping, run);
  const ShadingPoint point = origin.At(random.Pair(Dimension(0, Draw::kJitter)));
  SampleLights(rays.GetFrame(), *job.lights, point, random, 0,
               [&](const Arrival& arrival) { found.aimed += ShadowedLight(rays, point, arrival); });
  const Bounce bounce = origin.BounceFrom(point, SampleCosineHemisphere(square));
  const Hit hit = rays.Intersect(bounce.AsRay());
  found.path = PathTracer<CompactRays>(rays, *job.lights, *job.mapping, {job.cache.data(), job.cache.size()})
                   .Follow(bounce, hit, random);
  batch.samples[sample] = {found, rays.RaysTraced()};
}

HOST_DEVICE inline void SumRun(const DeviceBatch& batch, uint32_t run) {
  RunSums total;
  for (uint32_t i = batch.first_samples[run]; i < batch.first_samples[run + 1]; ++i) {
    batch.samples[i].light.AddTo(total.sums);
    total.rays += batch.samples[i].rays;
  }
  batch.sums[run] = total;
}

// The threads of one patch read the same samples, in step.
HOST_DEVICE inline void TallyBin(const DeviceBatch& batch, uint32_t thread) {
  const uint32_t patch = thread / kGuideBins;
  const auto bin = static_cast<int>(thread % kGuideBins);
  const uint32_t job = OwnerOf(patch, batch.first_patches);
  float tally = 0;
  for (const uint32_t own_run : batch.jobs[job].patch_runs[patch - batch.first_patches[job]]) {
    const uint32_t run = batch.first_runs[job] + own_run;
    for (uint32_t i = batch.first_samples[run]; i < batch.first_samples[run + 1]; ++i) {
      if (batch.samples[i].light.bin == bin) tally += batch.samples[i].light.Lesson();
    }
  }
  batch.tallies[thread] = tally;
}

HOST_DEVICE inline void RunThread(Kernel kernel, const DeviceBatch& batch, uint32_t thread) {
  if (kernel == Kernel::kTraceSample) TraceSample(batch, thread);
  if (kernel == Kernel::kSumRun) SumRun(batch, thread);
  if (kernel == Kernel::kTallyBin) TallyBin(batch, thread);
}

}  // namespace bakefarm
