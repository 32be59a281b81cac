#include "coordinator/plan/estimate.h"

#include <algorithm>
#include <map>

#include "common/errors.h"
#include "common/settings/values.h"
#include "common/space/region_limits.h"
#include "common/system/process.h"
#include "coordinator/layers/plan_layers.h"
#include "coordinator/plan/packing_rules.h"

namespace bakefarm {
namespace {

namespace fs = std::filesystem;

constexpr double kMostWholeTexels = 3e6;

// A chart has a rim of texels along its border, and is at least 2 by 2.
constexpr double kRimTexels = 0.8;
constexpr double kLeastChartTexels = 3;
constexpr double kPageFill = 0.85;

constexpr double kBytesPerTexel = 300;
constexpr double kBytesPerTriangle = 550;
constexpr double kBytesPerVoxel = 100;
constexpr double kBytesPerInstance = 2000;
constexpr double kBytesPerMesh = 8000;
constexpr double kProgramBytes = 80e6;

constexpr double kSampleBytesPerTexel = 230;
constexpr double kFinishedBytesPerTexel = 32;  // In the scratch file, and again in the checkpoint.
constexpr double kCheckpointBytesPerTriangle = 70;
constexpr double kPageBytesPerTexel = 5;
constexpr double kLayerShareInPages = 0.05;  // Of the bytes that layers take in memory.
constexpr double kLayerShareFinished = 0.5;  // Likewise.
constexpr double kManifestBytesPerInstance = 400;
// Buried faces are counted as if they had texels, so a bake may need a good deal less than is estimated.
constexpr double kSureShareOfDisk = 0.6;

constexpr double kCoreSecondsToStart = 0.7;
constexpr double kCoreSecondsPerTriangle = 10e-6;

double CoreSecondsPerTexel(v1::Quality quality) {
  if (quality == v1::QUALITY_PREVIEW) return 3e-6;
  return quality == v1::QUALITY_FINAL ? 50e-6 : 11e-6;
}

double TexelsOf(const TileMeasures& tile, double texel_size_m, const Settings& settings) {
  const pb::PackingRules rules = PackingFor(settings);
  const double padding = settings.padding() + 2 * rules.margin_texels() + (rules.cell_texels() - 1) / 2.0;
  const double least =
      std::max<double>(kLeastChartTexels + padding * (padding + 3), Square(rules.cell_texels()));
  const double rim = kRimTexels + padding / 2;
  return (tile.lightmapped_m2 / Square(texel_size_m) + rim * tile.border_m / texel_size_m +
          static_cast<double>(tile.charts) * least) /
         kPageFill;
}

// What is in memory at one time.
struct Held {
  double bytes_per_texel = 0;
  double texels = 0, triangles = 0, voxels = 0;

  double Bytes() const {
    return texels * bytes_per_texel + triangles * kBytesPerTriangle + voxels * kBytesPerVoxel;
  }
};

// A region has its own tile, and half of the way into each neighbour.
Held LargestRegion(const std::vector<Int3>& cells, const std::vector<Estimate::Tile>& tiles,
                   double bytes_per_texel) {
  std::map<Int3, double> triangles;
  for (size_t i = 0; i < cells.size(); ++i) triangles[cells[i]] = static_cast<double>(tiles[i].triangles);
  Held largest;
  for (size_t i = 0; i < cells.size(); ++i) {
    Held region{bytes_per_texel, tiles[i].texels};
    for (int n = 0; n < 27; ++n) {
      const Int3 step = Int3{n % 3, n / 3 % 3, n / 9} - Int3::All(1);
      const auto found = triangles.find(cells[i] + step);
      if (found != triangles.end()) region.triangles += std::ldexp(found->second, -Dot(step, step));
    }
    if (region.Bytes() > largest.Bytes()) largest = region;
  }
  return largest;
}

std::string RemedyFor(const Held& held, bool whole, const Estimate& estimate, const Settings& settings) {
  const char* where = whole ? "" : " in one region";
  if (held.voxels * kBytesPerVoxel > held.Bytes() / 3) {
    return fmt::format("{:.0f} million voxels. Raise --voxel-size, or use --rays bvh", held.voxels / 1e6);
  }
  if (whole && estimate.tiles.size() > 1 && (settings.rays() == v1::RAYS_OCTREE || !settings.far_field())) {
    return "whole world being held at once. Use --rays bvh and --far-field";
  }
  if (held.texels * held.bytes_per_texel > held.Bytes() / 3) {
    return fmt::format("{:.3g} million texels of {:.3g} m{}. Raise --texel-size, or lower --max-texels",
                       held.texels / 1e6, estimate.texel_size_m, where);
  }
  return fmt::format("{:.3g} million triangles{}. Lower --voxel-size, which makes tiles smaller",
                     held.triangles / 1e6, where);
}

uint64_t MemoryLimit(const Settings& settings) {
  return settings.has_memory_limit() ? settings.memory_limit() : MachineMemoryBytes();
}

// Returns the texels that are being sampled at one time.
double AddMemory(const ImportedScene& imported, const Settings& settings, const SceneMeasures& measures,
                 double bytes_per_texel, Estimate& estimate) {
  const bool whole = IsOneRegion(estimate.tiles.size(), measures.triangles,
                                 measures.lightmapped_m2 / Square(estimate.texel_size_m), settings);
  Held held =
      whole ? Held{bytes_per_texel, estimate.texels, 0,
                   settings.rays() == v1::RAYS_OCTREE ? measures.area_m2 / Square(settings.voxel_size()) : 0}
            : LargestRegion(imported.scene.tiles, estimate.tiles, bytes_per_texel);
  if (whole || measures.triangles <= kMostExactTriangles) {
    held.triangles = static_cast<double>(measures.triangles);
  }
  const auto at_once = static_cast<double>(
      whole ? 1 : std::min(RegionsThatFit(held.texels, settings), RegionsAtOnce(estimate.threads)));
  const double fixed_bytes = kProgramBytes +
                             static_cast<double>(imported.instances.size()) * kBytesPerInstance +
                             static_cast<double>(imported.meshes.size()) * kBytesPerMesh;
  estimate.least_memory_bytes = fixed_bytes + held.Bytes();
  estimate.memory_bytes = fixed_bytes + held.Bytes() * at_once;
  estimate.memory_remedy = held.Bytes() < fixed_bytes
                               ? fmt::format("{} instances and the program itself. Raise --memory-limit",
                                             imported.instances.size())
                               : RemedyFor(held, whole, estimate, settings);
  return held.texels * at_once;
}

void AddDisk(const ImportedScene& imported, double layer_bytes_per_texel, double sampled_texels,
             Estimate& estimate) {
  double mesh_bytes = 0;
  double triangles = 0;
  for (const StoredMesh& stored : imported.meshes) {
    mesh_bytes += static_cast<double>(stored.mesh.Encoded().Size());
    triangles += stored.triangles;
  }
  estimate.output_bytes =
      estimate.texels * (kPageBytesPerTexel + layer_bytes_per_texel * kLayerShareInPages) + mesh_bytes +
      static_cast<double>(imported.instances.size()) * kManifestBytesPerInstance;
  // The meshes are spilled as they are read, and again on their way out.
  estimate.disk_bytes =
      estimate.output_bytes + 2 * mesh_bytes + triangles * kCheckpointBytesPerTriangle +
      sampled_texels * (kSampleBytesPerTexel + layer_bytes_per_texel) +
      estimate.texels * (kFinishedBytesPerTexel + layer_bytes_per_texel * kLayerShareFinished);
}

// A resumed bake has written part of what it needs.
double RoomFor(const fs::path& checkpoint_folder) {
  std::error_code error;
  uint64_t room = 0;
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(checkpoint_folder, error)) {
    if (const uint64_t size = file.file_size(error); !error) room += size;
  }
  fs::path folder = fs::absolute(checkpoint_folder);
  while (!fs::exists(folder, error) && folder.has_relative_path()) folder = folder.parent_path();
  return static_cast<double>(room + fs::space(folder).available);
}

std::string RoughSize(double bytes) { return SizeText(static_cast<uint64_t>(std::min(bytes, 1e19))); }

}  // namespace

bool IsOneRegion(size_t tiles, uint64_t triangles, double surface_texels, const Settings& settings) {
  // The octree back end would have to voxelize the far field finely.
  return tiles == 1 || (triangles <= kMostExactTriangles && surface_texels <= kMostWholeTexels) ||
         !settings.far_field() || settings.rays() == v1::RAYS_OCTREE;
}

size_t RegionsThatFit(double texels_each, const Settings& settings) {
  const Held region{kBytesPerTexel, texels_each, kMostExactTriangles};
  return std::max<size_t>(1,
                          static_cast<size_t>(static_cast<double>(MemoryLimit(settings)) / region.Bytes()));
}

Estimate EstimateBake(const ImportedScene& imported, const Settings& settings, double texel_size_m,
                      const SceneMeasures& measures) {
  Estimate estimate{.texel_size_m = texel_size_m,
                    .threads = settings.has_threads() ? settings.threads() : UsableCores()};
  double wanted = 0;
  for (const TileMeasures& tile : measures.tiles) {
    wanted += estimate.tiles.emplace_back(TexelsOf(tile, texel_size_m, settings), tile.triangles).texels;
  }
  const double share =
      settings.has_max_texels() ? std::min(static_cast<double>(settings.max_texels()) / wanted, 1.0) : 1;
  for (Estimate::Tile& tile : estimate.tiles) {
    tile.texels *= share;
    estimate.texels += tile.texels;
    estimate.pages +=
        static_cast<uint64_t>(std::min(std::ceil(tile.texels / Square(settings.page_size())), 1e12));
  }
  const double layer_bytes = LayerBytesPerTexel(PlanLayers(settings, imported.scene.light_names));
  const double sampled_texels =
      AddMemory(imported, settings, measures, kBytesPerTexel + layer_bytes, estimate);
  AddDisk(imported, layer_bytes, sampled_texels, estimate);
  estimate.core_seconds = kCoreSecondsToStart + estimate.texels * CoreSecondsPerTexel(settings.quality()) +
                          static_cast<double>(measures.triangles) * kCoreSecondsPerTriangle;
  return estimate;
}

void CheckFits(const Estimate& estimate, const Settings& settings, const fs::path& checkpoint_folder) {
  const uint64_t limit_bytes = MemoryLimit(settings);
  if (estimate.least_memory_bytes > static_cast<double>(limit_bytes)) {
    throw InputError("the bake needs about {} of memory and {} {}, because of its {}",
                     RoughSize(estimate.least_memory_bytes),
                     settings.has_memory_limit() ? "--memory-limit is" : "the machine has",
                     SizeText(limit_bytes), estimate.memory_remedy);
  }
  if (const double room = RoomFor(checkpoint_folder); estimate.disk_bytes * kSureShareOfDisk > room) {
    throw InputError(
        "the bake needs about {} of disk and has {}, for {:.3g} million texels of {:.3g} m. Raise "
        "--texel-size, lower --max-texels, or choose an --output on another disk",
        RoughSize(estimate.disk_bytes), RoughSize(room), estimate.texels / 1e6, estimate.texel_size_m);
  }
}

}  // namespace bakefarm
