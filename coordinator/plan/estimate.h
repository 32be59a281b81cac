#pragma once

// What a bake will take, before any of it is done. The dry run prints it, and the refusal rests on it.

#include <filesystem>
#include <string>
#include <vector>

#include "common/settings/settings.h"
#include "coordinator/plan/measure.h"

namespace bakefarm {

struct Estimate {
  struct Tile {
    double texels = 0;
    uint64_t triangles = 0;  // Of the instances that it owns.
  };

  std::vector<Tile> tiles;  // As in Scene::tiles.
  double texel_size_m = 0;
  double texels = 0;  // Of the pages, so with gutters and gaps.
  uint64_t pages = 0;
  double memory_bytes = 0;
  double least_memory_bytes = 0;  // With one region lit at a time.
  double output_bytes = 0;
  double disk_bytes = 0;  // With the checkpoint and scratch files.
  double core_seconds = 0;
  int threads = 1;
  std::string memory_remedy;  // What takes most of the memory, and the flag that would help.
};

// A world with more has a far field.
inline constexpr uint64_t kMostExactTriangles = 1'000'000;

// Whether a world is lit in one piece. This decides the result, so it must not follow the memory limit.
// `surface_texels` is its area in texels.
bool IsOneRegion(size_t tiles, uint64_t triangles, double surface_texels, const Settings& settings);

// How many regions of a large world can be lit at once in the memory that the bake may use. At least 1.
size_t RegionsThatFit(double texels_each, const Settings& settings);

Estimate EstimateBake(const ImportedScene& imported, const Settings& settings, double texel_size_m,
                      const SceneMeasures& measures);

// Throws InputError, naming the flag that would help, if the bake cannot fit in the memory that it may use,
// or on the disk of its checkpoint. That folder need not exist.
void CheckFits(const Estimate& estimate, const Settings& settings,
               const std::filesystem::path& checkpoint_folder);

}  // namespace bakefarm
