#include "coordinator/stages/tile_stage.h"

#include <algorithm>

#include "coordinator/probes/bake_probes.h"
#include "coordinator/probes/given_positions.h"
#include "coordinator/vertex/bake_vertices.h"

namespace bakefarm {
namespace {

bool BakesProbes(const Settings& settings) {
  return std::ranges::count(settings.outputs(), v1::OUTPUT_PROBES) > 0;
}

std::vector<TileFile> FilesOfTile(const TileWork& work) {
  std::vector<TileFile> files;
  const auto add = [&](const char* kind, const auto& contents) {
    files.push_back({kind, "bin", Spill(Blob(contents.Write()))});
  };
  if (BakesProbes(work.settings)) {
    const ProbeVolume volume = BakeProbes(work);
    add("probes", volume);
    if (work.light_groups > 0) add("transfer", BakeTransfer(work, volume));
  }
  if (const VertexLight light = BakeVertices(work); !light.primitives.empty()) add("vertex", light);
  return files;
}

// Empty if the tile has no files.
Digest SourceOfTile(const BakeContext& bake, uint32_t tile, const std::vector<DVec3>& probe_positions) {
  std::vector<Digest> parts;
  for (const uint32_t i : bake.regions.OfTile(tile)) {
    const InstanceSource& source = bake.world.instances[i];
    if (BakesProbes(bake.settings) || source.vertex_lit) parts.push_back(bake.print.instances[i].Whole());
    if (!source.vertex_lit) continue;
    const StoredMesh& mesh = bake.world.meshes[bake.world.scene.instances[i].mesh];
    parts.back() += fmt::format("{} {} {} {}", source.file, source.node, source.id, mesh.source.Id());
  }
  if (parts.empty()) return {};
  std::ranges::sort(parts);
  return DigestOf(bake.print.sample_settings + bake.print.finish_settings + EncodeBytes(parts) +
                  EncodeBytes(probe_positions));
}

bool AnyEditNear(const Edits& edits, const DBox& bounds, double margin_m) {
  return std::ranges::any_of(
             edits.boxes,
             [&](const EditedBox& box) { return bounds.Grown(margin_m).Overlaps(box.bounds); }) ||
         std::ranges::any_of(edits.lamps, [&](const Lamp& lamp) {
           return bounds.Grown(margin_m).Overlaps({lamp.position, lamp.position});
         });
}

}  // namespace

bool AnyTileOutputs(const Settings& settings) {
  return BakesProbes(settings) || std::ranges::count(settings.outputs(), v1::OUTPUT_VERTEX) > 0;
}

std::vector<std::vector<TileFile>> BakeTileOutputs(const BakeContext& bake, Job& job, const Region& region,
                                                   const MappedScene& mapped, std::span<const Blob> caches,
                                                   std::span<const uint32_t> tiles) {
  const std::vector<std::vector<DVec3>> given =
      ShareOut(bake.world.probe_positions, bake.regions.TileBounds());
  std::vector<std::vector<TileFile>> files;
  for (const uint32_t tile : tiles) {
    TileWork work{job, bake.settings, bake.layers.groups, bake.world, mapped, caches};
    for (const uint32_t instance : bake.regions.OfTile(tile)) {
      work.world_instances.push_back(instance);
      work.instances.push_back(region.local.at(instance));
    }
    work.tile = region.tiles[work.instances.at(0)];
    work.probe_positions = given[tile];
    files.push_back(FilesOfTile(work));
  }
  return files;
}

std::set<uint32_t> MarkStaleTiles(const BakeContext& bake, const Edits& edits,
                                  std::span<const Renewal> renewals, BakeState& state) {
  std::set<uint32_t> relit;
  for (const Renewal& renewal : renewals) relit.insert(bake.world.scene.instances[renewal.instance].tile);
  const std::vector<std::vector<DVec3>> given =
      ShareOut(bake.world.probe_positions, bake.regions.TileBounds());
  std::set<uint32_t> stale;
  for (uint32_t tile = 0; tile < state.tile_outputs.size(); ++tile) {
    TileOutputs& outputs = state.tile_outputs[tile];
    const Digest earlier = std::exchange(outputs.source, SourceOfTile(bake, tile, given[tile]));
    if (outputs.source.empty()) {
      outputs.files.clear();
    } else if (outputs.source != earlier || relit.contains(tile) ||
               AnyEditNear(edits, bake.regions.TileBounds()[tile], bake.regions.Margin())) {
      stale.insert(tile);
    }
  }
  return stale;
}

}  // namespace bakefarm
