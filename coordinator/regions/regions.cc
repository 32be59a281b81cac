#include "coordinator/regions/regions.h"

#include <deque>
#include <numeric>

#include "coordinator/plan/estimate.h"

namespace bakefarm {
namespace {

// This decides the result, so it must not follow the memory limit.
constexpr double kLeastMarginM = 128;

constexpr size_t kTilesCoarsenedAtOnce = 4;

// Gives a scene only those of the world's images that its lamps and these materials use.
void AddImages(const Scene& world, const std::vector<bool>& materials_used, Scene& scene) {
  scene.images.resize(world.images.size());
  const auto keep = [&](uint32_t image) {
    if (image != kNone && scene.images[image].cells.empty()) scene.images[image] = world.images[image];
  };
  for (size_t m = 0; m < world.materials.size(); ++m) {
    if (!materials_used[m]) scene.materials[m] = {};
    for (const TextureUse* use : Material::Textures(scene.materials[m])) keep(use->image);
  }
  for (const Lamp& lamp : world.lamps) keep(lamp.image);
}

}  // namespace

Regions::Regions(Job& job, const ImportedScene& world, const v1::Settings& settings, double expected_texels)
    : job_(job),
      world_(world),
      rays_(settings.rays()),
      of_tile_(world.scene.tiles.size()),
      tile_bounds_(of_tile_.size()) {
  uint64_t triangles = 0;
  for (const Instance& instance : world.scene.instances) {
    const auto number = static_cast<uint32_t>(bounds_.size());
    bounds_.push_back(instance.to_world.Around(world.meshes[instance.mesh].bounds));
    of_tile_[instance.tile].push_back(number);
    tile_bounds_[instance.tile].Add(bounds_.back());
    triangles += world.meshes[instance.mesh].triangles;
    if (IsItsOwnStandIn(number)) stand_ins_.push_back(number);
  }
  all_exact_ = triangles <= kMostExactTriangles;
  whole_ = IsOneRegion(of_tile_.size(), triangles, expected_texels, settings);
  own_ = of_tile_;
  if (whole_) {
    own_.assign(1, Select([](const DBox&) { return true; }));
    return;
  }
  bare_ = world.scene;
  bare_.instances = std::vector<Instance>();
  bare_.images.clear();
  bare_.sky = Scene().sky;
}

bool Regions::IsItsOwnStandIn(uint32_t instance) const {
  constexpr double kLeastTriangleM2 = 256;
  const double size_m = MaxComponent(bounds_[instance].Size());
  return size_m >= kLeastMarginM &&
         Square(size_m) >= kLeastTriangleM2 * world_.meshes[world_.scene.instances[instance].mesh].triangles;
}

DBox Regions::BoundsOf(std::span<const uint32_t> instances) const {
  DBox bounds;
  for (const uint32_t number : instances) {
    const Instance& instance = world_.scene.instances[number];
    const DVec3 middle = GetGrid().Origin(world_.scene.tiles[instance.tile]);
    const DBox reach =
        instance.traits.IsLightmapped() ? bounds_[number] : DBox{middle, middle}.Grown(GetGrid().TileSize());
    bounds.Add(DBox{Max(bounds_[number].low, reach.low), Min(bounds_[number].high, reach.high)});
  }
  return bounds;
}

// A box must pass if any box inside it does.
template <typename Test>
std::vector<uint32_t> Regions::Select(Test passes) const {
  std::vector<uint32_t> found;
  for (size_t tile = 0; tile < of_tile_.size(); ++tile) {
    if (!passes(tile_bounds_[tile])) continue;
    std::ranges::copy_if(of_tile_[tile], std::back_inserter(found),
                         [&](uint32_t i) { return passes(bounds_[i]); });
  }
  return found;
}

std::vector<uint32_t> Regions::Overlapping(const DBox& box) const {
  return Select([&](const DBox& other) { return box.Overlaps(other); });
}

// All in the frame of one tile, so that one BVH serves. The sky is left black.
Scene Regions::SceneOf(std::span<const uint32_t> instances, const DBox& middle) const {
  std::vector<bool> materials_used(world_.scene.materials.size());
  for (const uint32_t instance : instances) {
    for (const uint32_t m : world_.meshes[world_.scene.instances[instance].mesh].materials) {
      materials_used[m] = true;
    }
  }
  Scene scene = bare_;
  AddImages(world_.scene, materials_used, scene);
  scene.tiles = {scene.grid.TileAt(middle.Center())};
  absl::flat_hash_map<uint32_t, uint32_t> meshes;
  for (const uint32_t number : instances) {
    Instance& instance = scene.instances.emplace_back(world_.scene.instances[number]);
    const auto [mesh, added] = meshes.try_emplace(instance.mesh, scene.meshes.size());
    if (added) scene.meshes.push_back(world_.meshes[instance.mesh].mesh.Load());
    instance.mesh = mesh->second;
    instance.tile = 0;
  }
  return scene;
}

std::shared_ptr<const Region> Regions::Share(const Scene& scene, std::vector<uint32_t> instances) const {
  auto region =
      std::make_shared<Region>(SharedScene(job_, scene, Encode(scene), rays_), std::move(instances));
  for (uint32_t i = 0; i < region->instances.size(); ++i) region->local[region->instances[i]] = i;
  region->instances.resize(scene.instances.size(), kNone);
  for (const Instance& instance : scene.instances) region->tiles.push_back(instance.tile);
  return region;
}

std::shared_ptr<const Region> Regions::Everything() const {
  const std::scoped_lock lock(mutex_);
  if (!everything_) everything_ = Share(WholeScene(world_), own_[0]);
  return everything_;
}

const FarField& Regions::Far() const {
  const std::scoped_lock lock(mutex_);
  if (far_) return *far_;
  FarField far(world_.scene.grid);
  std::deque<Ticket> tickets;
  const auto finish_all_but = [&](size_t count) {
    for (; tickets.size() > count; tickets.pop_front()) {
      far.Add(job_.Await<std::vector<FarCell>>(tickets.front()));
    }
  };
  for (size_t tile = 0; tile < of_tile_.size(); ++tile) {
    std::vector<uint32_t> instances;
    std::ranges::set_difference(of_tile_[tile], stand_ins_, std::back_inserter(instances));
    if (instances.empty()) continue;
    Scene scene = SceneOf(instances, tile_bounds_[tile]);
    scene.lamps.clear();
    TaskRequest request;
    request.task.mutable_coarsen()->set_scene(request.Share(Encode(scene)));
    request.Expect<std::vector<FarCell>>([layer = FinestFarLayer(scene.grid)](const auto& cells) {
      return std::ranges::all_of(cells, [&](const FarCell& cell) {
        return cell.code.Layer() == layer && IsFinite(cell.bounds.Size() + cell.reflected + cell.emitted);
      });
    });
    tickets.push_back(job_.Submit(std::move(request)));
    finish_all_but(kTilesCoarsenedAtOnce);
  }
  finish_all_but(0);
  return far_.emplace(std::move(far));
}

double Regions::Margin() const { return std::max(kLeastMarginM, GetGrid().TileSize() / 2); }

std::shared_ptr<const Region> Regions::Around(std::span<const DBox> places) const {
  if (whole_) return Everything();
  const ExactZone zone(world_.scene, places, Margin());
  const FarField* far = all_exact_ ? nullptr : &Far();
  // A box is left out if it touches a beam, so all that it could hold must be there in its place.
  const std::vector<uint32_t> near = Select([&](const DBox& box) {
    return far == nullptr || zone.IsNear(box) || zone.IsInABeam(box.Grown(far->Reach()));
  });
  std::vector<uint32_t> exact;
  std::ranges::set_union(near, stand_ins_, std::back_inserter(exact));
  Scene scene = SceneOf(exact, places[0]);
  scene.sky = world_.scene.sky;
  std::erase_if(scene.lamps, [&](const Lamp& lamp) {
    return lamp.kind != LampKind::kSun &&
           zone.DistanceTo({lamp.position, lamp.position}) > Margin() + lamp.range_m;
  });
  if (far != nullptr) far->AddTo(scene, zone);
  return Share(scene, std::move(exact));
}

std::shared_ptr<const Region> Regions::Touching(std::span<const uint32_t> own) const {
  constexpr double kGapM = 0.01;
  if (whole_) return Everything();
  const DBox bounds = BoundsOf(own).Grown(kGapM);
  const std::vector<uint32_t> touching = Overlapping(bounds);
  Scene scene = SceneOf(touching, bounds);
  std::erase_if(scene.lamps, [&](const Lamp& lamp) {
    return lamp.kind != LampKind::kSun &&
           !bounds.Grown(kLeastMarginM).Overlaps({lamp.position, lamp.position});
  });
  return Share(scene, touching);
}

}  // namespace bakefarm
