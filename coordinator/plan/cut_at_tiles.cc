#include "coordinator/plan/cut_at_tiles.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "coordinator/check/mesh_facts.h"
#include "coordinator/import/limits.h"
#include "coordinator/plan/tile_cutter.h"

namespace bakefarm {
namespace {

using CutLevels = std::map<uint32_t, int>;  // By instance. Its pieces are 2^level tiles a side.

DBox WorldBox(const ImportedScene& imported, uint32_t index) {
  const Instance& instance = imported.scene.instances[index];
  return instance.to_world.Around(imported.meshes[instance.mesh].bounds);
}

// The cubes that an instance's box touches, or 0 if it is no larger than one.
double CubeCount(const ImportedScene& imported, uint32_t index, int level) {
  const DBox box = WorldBox(imported, index);
  const double tile_m = imported.scene.grid.TileSize();
  const double cube_m = std::ldexp(tile_m, level);
  if (MaxComponent(box.Size()) <= cube_m * (1 + 1e-5)) return 0;
  const auto cube_at = [&](double at_m) { return std::floor((at_m + tile_m / 2) / cube_m); };
  double count = 1;
  for (int axis = 0; axis < 3; ++axis) count *= cube_at(box.high[axis]) - cube_at(box.low[axis]) + 1;
  return count;
}

bool MustStayWhole(const StoredMesh& stored, const Settings& settings) {
  if (stored.source.Load().is_skinned) return true;  // Joints cannot be blended along an edge.
  if (!stored.has_authored_uvs || settings.lightmap_uvs() == v1::UVS_UNWRAP) return false;
  if (settings.lightmap_uvs() == v1::UVS_KEEP) return true;
  const Mesh mesh = stored.mesh.Load();
  return FaultOfLightmapUvs(mesh, MeshFacts(mesh).area).empty();
}

CutLevels FindOversized(ImportedScene& imported, const Settings& settings) {
  CutLevels levels;
  std::vector<uint32_t> left_shared;
  std::vector<std::vector<uint32_t>> by_mesh = InstancesByMesh(imported);
  for (size_t mesh = 0; mesh < by_mesh.size(); ++mesh) {
    std::vector<uint32_t>& large = by_mesh[mesh];
    std::erase_if(large, [&](uint32_t index) {
      return !imported.scene.instances[index].traits.IsLightmapped() || CubeCount(imported, index, 0) == 0;
    });
    if (large.empty() || MustStayWhole(imported.meshes[mesh], settings)) continue;
    // Each instance is cut in its own places, and so needs its own copy.
    if (large.size() > limits::kCutInstances ||
        (large.size() - 1) * imported.meshes[mesh].triangles > limits::kCutCopiedTriangles) {
      left_shared.insert(left_shared.end(), large.begin(), large.end());
      continue;
    }
    for (const uint32_t index : large) levels[index] = 0;
  }
  if (!left_shared.empty()) {
    imported.notes.push_back(
        fmt::format("Larger than a tile, but left whole so that they keep sharing their mesh: {} instances, "
                    "such as \"{}\".",
                    left_shared.size(), imported.instances[left_shared[0]].id));
  }
  return levels;
}

// Raises the levels until the pieces are within their limits.
void Coarsen(ImportedScene& imported, CutLevels& levels) {
  for (int least = 0;; ++least) {
    double total = 0;
    for (auto& [index, level] : levels) {
      level = std::max(level, least);
      while (CubeCount(imported, index, level) > limits::kPiecesOfInstance) ++level;
      total += CubeCount(imported, index, level);
    }
    if (total <= limits::kPieces) break;
  }
  std::erase_if(levels, [&](const auto& cut) { return CubeCount(imported, cut.first, cut.second) == 0; });
  const auto coarsest = std::ranges::max_element(levels, {}, &CutLevels::value_type::second);
  if (coarsest == levels.end() || coarsest->second == 0) return;
  imported.notes.push_back(fmt::format(
      "\"{}\" crosses too many tiles to be cut at every border, so its pieces are {:g} m across.",
      imported.instances[coarsest->first].id, std::ldexp(imported.scene.grid.TileSize(), coarsest->second)));
}

void AddPieces(const PlacedInstance& whole, int level, ImportedScene& imported,
               std::vector<PlacedInstance>& placed) {
  Mesh mesh = imported.meshes[whole.instance.mesh].mesh.Load();
  mesh.authored_lightmap_uvs = {};
  const std::string name = whole.source.id.substr(whole.source.id.rfind('/') + 1);
  bool first = true;
  CutIntoCubes(std::move(mesh), imported.meshes[whole.instance.mesh].source.Load(), whole.instance.to_world,
               imported.scene.grid, level, [&](TilePiece piece) {
                 PlacedInstance& own = placed.emplace_back(whole);
                 own.tile = piece.tile;
                 own.instance.mesh = imported.meshes.size();
                 own.source.piece =
                     fmt::format("{}_tile_{}_{}_{}", name, piece.cell.x, piece.cell.y, piece.cell.z);
                 own.source.id += "/" + own.source.piece;
                 piece.source.has_other_primitives = std::exchange(first, false);
                 imported.meshes.emplace_back(piece.mesh, piece.source);
               });
}

void DropUnusedMeshes(ImportedScene& imported) {
  const std::vector<std::vector<uint32_t>> by_mesh = InstancesByMesh(imported);
  std::vector<StoredMesh> used;
  for (size_t mesh = 0; mesh < by_mesh.size(); ++mesh) {
    for (const uint32_t index : by_mesh[mesh]) imported.scene.instances[index].mesh = used.size();
    if (!by_mesh[mesh].empty()) used.push_back(std::move(imported.meshes[mesh]));
  }
  imported.meshes = std::move(used);
}

}  // namespace

void CutAtTiles(ImportedScene& imported, const Settings& settings) {
  CutLevels levels = FindOversized(imported, settings);
  Coarsen(imported, levels);
  if (levels.empty()) return;
  const Scene& scene = imported.scene;
  std::vector<PlacedInstance> placed;
  for (uint32_t i = 0; i < scene.instances.size(); ++i) {
    PlacedInstance whole{scene.tiles[scene.instances[i].tile], scene.instances[i],
                         std::move(imported.instances[i])};
    if (levels.contains(i)) {
      AddPieces(whole, levels[i], imported, placed);
    } else {
      placed.push_back(std::move(whole));
    }
  }
  SetInstances(std::move(placed), imported);
  DropUnusedMeshes(imported);
}

}  // namespace bakefarm
