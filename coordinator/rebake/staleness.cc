#include "coordinator/rebake/staleness.h"

#include "coordinator/regions/gather_nearby.h"
#include "coordinator/regions/region_atlas.h"

namespace bakefarm {
namespace {

constexpr uint32_t kPhotonsInATask = 20'000;
constexpr size_t kLeastTasks = 4;
constexpr size_t kMostTasks = 64;
constexpr size_t kMostSources = 4000;
constexpr int kMostRounds = 4;
// Darker texels count as having this share of the light of those that the edits reach.
constexpr float kDriftDarkness = 0.02F;
// Light on the far field is summed over cubes of 32 m. If it comes to this share of the world's typical
// light, that place is looked at exactly.
constexpr TileGrid kCubes{32.0 / kTileVoxels};
constexpr float kFarShare = 0.005F;
constexpr double kFarLimitsToRenew = 4;

struct Cluster {
  Edits edits;
  DBox bounds;
};

// Their light does not enter the boxes, but has to get out of them.
void AddLampsInside(const Scene& world, Edits& edits) {
  std::ranges::copy_if(world.lamps, std::back_inserter(edits.lamps), [&](const Lamp& lamp) {
    const DBox reach = DBox{lamp.position, lamp.position}.Grown(
        lamp.radius + (lamp.IsPanel() ? Length(lamp.half_size_m) : 0));
    return lamp.kind != LampKind::kSun &&
           std::ranges::any_of(edits.boxes, [&](const EditedBox& box) { return box.bounds.Overlaps(reach); });
  });
}

std::vector<Cluster> ClustersOf(const BakeContext& bake, const Edits& edits, double ambient) {
  std::vector<DBox> places;
  places.reserve(edits.boxes.size() + edits.lamps.size());
  for (const EditedBox& box : edits.boxes) places.push_back(box.bounds);
  for (const Lamp& lamp : edits.lamps) places.push_back({lamp.position, lamp.position});
  std::vector<Cluster> clusters;
  for (const std::vector<uint32_t>& members : GatherNearby(bake.regions, places)) {
    Cluster& cluster = clusters.emplace_back();
    for (const uint32_t i : members) {
      cluster.bounds.Add(places[i]);
      if (i >= edits.boxes.size()) {
        cluster.edits.lamps.push_back(edits.lamps[i - edits.boxes.size()]);
        continue;
      }
      EditedBox& box = cluster.edits.boxes.emplace_back(edits.boxes[i]);
      // It may be the lid of something that glows.
      for (const uint32_t other : bake.regions.Overlapping(box.bounds)) {
        box.glow = std::max(box.glow, bake.print.instances[other].glow);
      }
      box.glow += ambient;
    }
    AddLampsInside(bake.world.scene, cluster.edits);
    cluster.edits.reach_m = bake.layers.ao_distance_m;
    const std::set<uint32_t> own(members.begin(), members.end());
    for (uint32_t i = 0; i < edits.boxes.size(); ++i) {
      if (!own.contains(i)) cluster.edits.elsewhere.push_back(places[i]);
    }
  }
  return clusters;
}

class DriftFinder {
 public:
  DriftFinder(const BakeContext& bake, BakeState& state)
      : bake_(bake), state_(state), typical_(state.TypicalLight()) {}

  bool Run(const Edits& edits) {
    if (edits.boxes.size() + edits.lamps.size() > kMostSources) return false;
    // Transfer must follow an edit even where no light falls today.
    const double ambient = std::ranges::count(bake_.settings.outputs(), v1::OUTPUT_PRT) > 0 ? typical_ : 0;
    const std::vector<Cluster> clusters = ClustersOf(bake_, edits, ambient);
    return clusters.size() <= bake_.regions.Count() / 2 + 1 &&
           std::ranges::all_of(clusters, [&](const Cluster& cluster) { return Follow(cluster); });
  }

 private:
  bool Follow(const Cluster& cluster) {
    std::vector<DBox> places = {cluster.bounds};
    for (int round = 0; round < kMostRounds && places.size() <= kMostPlaces; ++round) {
      const std::shared_ptr<const Region> region = bake_.regions.Around(places);
      const RegionAtlas atlas(state_.atlas, *region, region->instances);
      const Influence influence = Trace(cluster, *region, atlas);
      const std::map<Int3, double> far = SumOverCubes(influence);
      if (AddFarPlaces(far, places)) continue;
      AddFarDrift(far);
      Deposit(influence, *region, atlas);
      return true;
    }
    return false;
  }

  Influence Trace(const Cluster& cluster, const Region& region, const RegionAtlas& atlas) const {
    const MappedScene mapped = atlas.With(region);
    const Blob edits = Encode(cluster.edits);
    const size_t batches =
        std::clamp(cluster.edits.boxes.size() + cluster.edits.lamps.size(), kLeastTasks, kMostTasks);
    std::vector<Ticket> tickets;
    for (uint32_t batch = 0; batch < batches; ++batch) {
      TaskRequest request;
      pb::InfluenceTask& task = mapped.Describe(request, request.task.mutable_influence());
      task.set_edits(request.Attach(edits));
      task.set_has_far_field(region.instances.back() == kNone);
      task.set_batch(batch);
      task.set_batches(batches);
      task.set_photons(kPhotonsInATask);
      request.Expect<Influence>(
          [pages = atlas.world_pages.size(), instances = region.local.size()](const auto& found) {
            return std::ranges::all_of(found.texels, [&](const Influence::OnTexel& hit) {
              return hit.page < pages && hit.instance < instances && hit.light >= 0;
            });
          });
      tickets.push_back(bake_.job.Submit(std::move(request)));
    }
    Influence all;
    for (Ticket& ticket : tickets) {
      const auto part = bake_.job.Await<Influence>(ticket);
      all.texels.insert(all.texels.end(), part.texels.begin(), part.texels.end());
      all.far.insert(all.far.end(), part.far.begin(), part.far.end());
    }
    return all;
  }

  static std::map<Int3, double> SumOverCubes(const Influence& influence) {
    std::map<Int3, double> light;
    for (const Influence::OnFarField& hit : influence.far) light[kCubes.TileAt(hit.position)] += hit.light_m2;
    return light;
  }

  double FarLimit() const { return kFarShare * typical_ * Square(kCubes.TileSize()); }

  // Too little to look at, but it adds up from edit to edit.
  void AddFarDrift(std::map<Int3, double> light) {
    for (const auto& [cube, light_m2] : std::exchange(state_.far_drift, {})) light[cube] += light_m2;
    for (const auto& [cube, light_m2] : light) {
      if (light_m2 <= kFarLimitsToRenew * FarLimit()) {
        state_.far_drift.push_back({cube, static_cast<float>(light_m2)});
        continue;
      }
      const DVec3 middle = kCubes.Origin(cube);
      for (const uint32_t instance :
           bake_.regions.Overlapping(DBox{middle, middle}.Grown(kCubes.TileSize() / 2))) {
        state_.drift[instance].assign(SheetsOf(state_.atlas, instance).size(),
                                      Grid<float>(Int2{1, 1}, kInfinity));
      }
    }
  }

  // Returns whether there were any.
  bool AddFarPlaces(const std::map<Int3, double>& light, std::vector<DBox>& places) const {
    const TileGrid& grid = bake_.world.scene.grid;
    std::map<Int3, DBox> by_tile;
    for (const auto& [cube, light_m2] : light) {
      const DVec3 middle = kCubes.Origin(cube);
      if (light_m2 > FarLimit()) by_tile[grid.TileAt(middle)].Add(middle);
    }
    for (const auto& [tile, box] : by_tile) places.push_back(box);
    return !by_tile.empty();
  }

  void Deposit(const Influence& influence, const Region& region, const RegionAtlas& atlas) {
    std::map<uint32_t, std::vector<size_t>> by_page;
    for (size_t i = 0; i < influence.texels.size(); ++i) by_page[influence.texels[i].page].push_back(i);
    std::vector<float> had(influence.texels.size());
    double weighted = 0;
    double weights = 0;
    for (const auto& [page, hits] : by_page) {
      const Image light = state_.pages[atlas.world_pages[page]].texels.Load().light;
      for (const size_t i : hits) {
        const Influence::OnTexel& hit = influence.texels[i];
        had[i] = Brightness(light[light.Clamp(hit.texel)]);
        if (!std::isfinite(hit.light)) continue;
        weighted += static_cast<double>(hit.light) * had[i];
        weights += hit.light;
      }
    }
    const float darkness = kDriftDarkness * static_cast<float>(weights > 0 ? weighted / weights : 0) + 1e-30F;
    for (size_t i = 0; i < had.size(); ++i) {
      const Influence::OnTexel& hit = influence.texels[i];
      AddChange(region.instances[hit.instance], atlas.world_pages[hit.page], hit.texel,
                hit.light / (had[i] + darkness));
    }
  }

  void AddChange(uint32_t instance, uint32_t page, Int2 texel, float share) {
    const std::vector<Sheet> sheets = SheetsOf(state_.atlas, instance);
    const auto sheet = std::ranges::find_if(
        sheets, [&](const Sheet& s) { return s.page == page && s.rect.Contains(texel); });
    if (sheet == sheets.end()) return;
    state_.drift[instance].resize(sheets.size());
    Grid<float>& drift = state_.drift[instance][sheet - sheets.begin()];
    const Int2 size = sheet->rect.Size();
    // Equal squares, so that none is a sliver that one photon tips over.
    if (drift.cells.empty()) {
      drift = Grid<float>(Int2{CeilDiv(size.x, kDriftSquare), CeilDiv(size.y, kDriftSquare)});
    }
    drift[(texel - sheet->rect.low) * drift.Size() / size] +=
        share * static_cast<float>(drift.cells.size()) / static_cast<float>(size.x * size.y);
  }

  static constexpr size_t kMostPlaces = 8;

  const BakeContext& bake_;
  BakeState& state_;
  float typical_;
};

}  // namespace

bool AddDrift(const BakeContext& bake, const Edits& edits, BakeState& state) {
  return DriftFinder(bake, state).Run(edits);
}

}  // namespace bakefarm
