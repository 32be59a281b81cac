// Bakes a scene, and records the pass that takes the most samples, for bench_replay.
//
//   bench_record SCENE SETTINGS.toml FOLDER     writes FOLDER/pass.bin, and the bake beside it

#include <iostream>
#include <map>
#include <mutex>

#include "bench/gpu/recording.h"
#include "cli/local_farm.h"
#include "cli/settings_file.h"
#include "common/blob/codec.h"
#include "common/system/files.h"
#include "coordinator/bake.h"
#include "worker/gpu/offload.h"
#include "worker/gpu/snapshot.h"

namespace bakefarm {
namespace {

class Recorder : public Offload {
 public:
  std::optional<uint64_t> Gather(const GatherScene& scene, const GatherWork& work, GatherTotals /*totals*/,
                                 Cores& /*cores*/) override {
    const std::scoped_lock lock(mutex_);
    Pass& pass = passes_[{scene.mapping.get(), scene.cache}];
    pass.scene = scene;
    pass.blocks.push_back(work);
    for (const TexelRun& run : work.runs) pass.samples += run.count;
    return std::nullopt;
  }

  Recording Largest() const {
    if (passes_.empty()) throw std::runtime_error("the bake gathered nothing");
    const Pass& pass =
        std::ranges::max_element(passes_, {}, [](const auto& entry) { return entry.second.samples; })->second;
    const GatherScene& scene = pass.scene;
    Recording recording{*scene.world, *scene.lights, *scene.mapping, BuildBvh(*scene.world, 1), *scene.bvh,
                        {},           pass.blocks};
    for (const auto& page : scene.cache) recording.cache.push_back(page ? *page : CacheBlock());
    return recording;
  }

 private:
  struct Pass {
    GatherScene scene;
    std::vector<GatherWork> blocks;
    uint64_t samples = 0;
  };

  std::mutex mutex_;
  std::map<std::pair<const Mapping*, decltype(GatherScene::cache)>, Pass> passes_;
};

void Record(const std::filesystem::path& scene, const std::filesystem::path& settings_file,
            const std::filesystem::path& folder) {
  Settings settings = ReadSettingsFile(settings_file);
  settings.set_fresh(true);
  Recorder recorder;
  LocalFarm farm(UsableCores(), MachineMemoryBytes(), &recorder);
  LiveBake live;
  BakeFile(scene, settings, folder, farm.GetScheduler(), live);
  FileWriter(folder / "pass.bin").Append(EncodeBytes(Snapshot(recorder.Largest())));
}

}  // namespace
}  // namespace bakefarm

int main(int argc, char** argv) {
  try {
    if (argc != 4) throw std::runtime_error("usage: bench_record SCENE SETTINGS.toml FOLDER");
    bakefarm::Record(argv[1], argv[2], argv[3]);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
