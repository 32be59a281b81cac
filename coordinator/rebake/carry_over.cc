#include "coordinator/rebake/carry_over.h"

#include "coordinator/rebake/renewals.h"

namespace bakefarm {
namespace {

// The file may number its meshes and materials differently now.
StoredMesh Restored(const RefinedMesh& refined, const StoredMesh& imported) {
  Mesh mesh = refined.mesh.Load();
  RenumberMaterials(mesh, refined.materials, imported.materials);
  MeshSource source = refined.source.Load();
  const MeshSource now = imported.source.Load();
  source.gltf_mesh = now.gltf_mesh;
  source.name = now.name;
  return {mesh, source};
}

void RestoreMeshes(const BakeState& earlier, const Comparison& comparison, ImportedScene& world) {
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> restored;
  for (size_t i = 0; i < comparison.matches.size(); ++i) {
    const uint32_t before = comparison.matches[i].earlier;
    if (before == kNone || earlier.refined_of_instance[before] == kNone) continue;
    uint32_t& mesh = world.scene.instances[i].mesh;
    const auto [found, added] =
        restored.try_emplace({earlier.refined_of_instance[before], mesh}, world.meshes.size());
    if (added) world.meshes.push_back(Restored(earlier.refined[found->first.first], world.meshes[mesh]));
    mesh = found->second;
  }
}

}  // namespace

bool IsAnEdit(const BakeState& earlier, const Comparison& comparison) {
  double all = 0;
  for (uint32_t i = 0; i < earlier.atlas.instances.size(); ++i) all += TexelsOfInstance(earlier.atlas, i);
  double kept = 0;
  size_t strangers = 0;
  for (const Comparison::Match& match : comparison.matches) {
    if (match.has_place) kept += TexelsOfInstance(earlier.atlas, match.earlier);
    if (!match.has_place) ++strangers;
  }
  return 2 * kept >= all && strangers <= std::max<size_t>(comparison.matches.size() / 2, 1);
}

std::vector<uint32_t> CarryOver(const BakeContext& bake, BakeState earlier, const Comparison& comparison,
                                BakeState& state) {
  RestoreMeshes(earlier, comparison, bake.world);
  bake.regions.MeshesChanged();
  const Scene& scene = bake.world.scene;

  std::vector<uint32_t> tiles(earlier.tiles.size(), kNone);
  for (size_t before = 0; before < tiles.size(); ++before) {
    const auto found = std::ranges::lower_bound(scene.tiles, earlier.tiles[before]);
    if (found == scene.tiles.end() || *found != earlier.tiles[before]) continue;
    tiles[before] = found - scene.tiles.begin();
    state.tile_outputs[tiles[before]] = std::move(earlier.tile_outputs[before]);
  }
  for (Page& page : earlier.atlas.pages) page.tile = tiles[page.tile];

  std::vector<InstanceLayout> instances(scene.instances.size());
  std::vector<bool> stays(earlier.atlas.instances.size());
  std::vector<uint32_t> unplaced;
  for (uint32_t i = 0; i < instances.size(); ++i) {
    if (!scene.instances[i].traits.IsLightmapped()) continue;
    const Comparison::Match& match = comparison.matches[i];
    if (match.earlier != kNone) instances[i] = earlier.atlas.instances[match.earlier];
    if (match.has_place &&
        earlier.atlas.pages[SheetsOf(earlier.atlas, match.earlier)[0].page].tile == scene.instances[i].tile) {
      stays[match.earlier] = true;
      state.drift[i] = std::move(earlier.drift[match.earlier]);
    } else {
      unplaced.push_back(i);
    }
  }
  state.holes = std::move(earlier.holes);
  for (uint32_t before = 0; before < stays.size(); ++before) {
    if (!stays[before]) std::ranges::copy(SheetsOf(earlier.atlas, before), std::back_inserter(state.holes));
  }

  state.atlas = std::move(earlier.atlas);
  state.atlas.instances = std::move(instances);
  state.far_drift = std::move(earlier.far_drift);
  state.density = earlier.density;
  state.notes = std::move(earlier.notes);
  state.pages = std::move(earlier.pages);
  state.samples_per_texel = earlier.samples_per_texel;
  state.intensity = earlier.intensity;
  state.preview = std::move(earlier.preview);
  return unplaced;
}

void RecordRefinedMeshes(const ImportedScene& world, std::span<const StoredMesh> imported,
                         std::span<const Instance> imported_instances, BakeState& state) {
  absl::flat_hash_map<uint32_t, uint32_t> numbers;
  for (size_t i = 0; i < imported_instances.size(); ++i) {
    const StoredMesh& before = imported[imported_instances[i].mesh];
    const StoredMesh& baked = world.meshes[world.scene.instances[i].mesh];
    if (baked.mesh.Id() == before.mesh.Id()) {
      state.refined_of_instance.push_back(kNone);
      continue;
    }
    const auto [number, added] = numbers.try_emplace(world.scene.instances[i].mesh, state.refined.size());
    if (added) state.refined.push_back({baked.mesh, baked.source, before.materials});
    state.refined_of_instance.push_back(number->second);
  }
}

}  // namespace bakefarm
