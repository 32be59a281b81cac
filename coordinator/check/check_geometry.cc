#include "coordinator/check/check_geometry.h"

#include <absl/container/btree_set.h>
#include <fmt/format.h>

#include <algorithm>

#include "coordinator/check/mesh_facts.h"
#include "coordinator/check/overlap_finder.h"

namespace bakefarm {
namespace {

constexpr size_t kSampledFaces = 16384;
constexpr size_t kMostTestedFaces = 1'000'000;  // Beside the sampled ones.
constexpr double kTallSceneM = 100;
constexpr double kHugeObjectM = 30;

class GeometryChecker {
 public:
  GeometryChecker(const ImportedScene& imported, Findings& findings)
      : imported_(imported),
        scene_(imported.scene),
        findings_(findings),
        meshes_(scene_.meshes.begin(), scene_.meshes.end()) {
    for (const Instance& instance : scene_.instances) {
      world_.Add(boxes_.emplace_back(instance.to_world.Around(meshes_[instance.mesh].bounds)));
      triangles_ += scene_.meshes[instance.mesh].triangles.size();
    }
  }

  void FindInsideOut() const {
    std::vector<DBox> contents;
    if (std::ranges::any_of(meshes_, &MeshFacts::faces_inward)) contents = Contents();
    ForEachMesh([&](uint32_t mesh, size_t instance) {
      if (meshes_[mesh].normals_oppose) {
        findings_.Add(
            "inside_out", NameOf(instance),
            "its normals point out of the backs of its faces. Recalculate them, or flip the faces.");
      } else if (meshes_[mesh].faces_inward && !IsRoom(instance, contents)) {
        findings_.Add(
            "inside_out", NameOf(instance),
            "is inside out: it is closed and its faces point inward, so it will bake black. Flip its faces.");
      }
    });
  }

  void FindUnusableUvs() const {
    ForEachMesh([&](uint32_t mesh, size_t instance) {
      if (!scene_.instances[instance].traits.IsLightmapped()) return;
      const std::string_view fault = FaultOfLightmapUvs(scene_.meshes[mesh], meshes_[mesh].area);
      if (fault.empty()) return;
      findings_.Add("unusable_uvs", NameOf(instance),
                    fmt::format("its TEXCOORD_1 UVs {}, so they cannot hold a lightmap.", fault));
    });
  }

  void FindTwins() const {
    const std::vector<OverlapFinder::Face> sample = Sample();
    OverlapFinder finder(sample);
    absl::btree_set<std::pair<uint32_t, uint32_t>> pairs;
    uint32_t instance = 0;
    const std::function<void(FaceId)> found = [&](FaceId other) {
      const Traits& own = scene_.instances[instance].traits;
      const Traits& others = scene_.instances[other.owner].traits;
      // Levels of detail are never drawn together.
      if (own.lod_group == others.lod_group && own.lod_level != others.lod_level) return;
      // A heap of copies has more pairs than anyone needs to hear of.
      if (pairs.size() <= 2 * boxes_.size()) pairs.insert(std::minmax(instance, other.owner));
    };
    const size_t stride = triangles_ / kMostTestedFaces + 1;
    for (; instance < boxes_.size(); ++instance) {
      const size_t count = scene_.meshes[scene_.instances[instance].mesh].triangles.size();
      for (size_t t = 0; t < count; t += stride) {
        if (IsSolid(instance, t)) finder.Test(FaceOf(instance, t), found);
      }
    }
    for (const OverlapFinder::Face& face : std::span(sample).first(stride > 1 ? sample.size() : 0)) {
      instance = face.id.owner;
      finder.Test(face, found);
    }
    for (const auto& [first, second] : pairs) {
      findings_.Add("coplanar_twins", NameOf(first),
                    fmt::format("has faces that lie on {} and face the same way, so they will flicker.",
                                first == second ? "one another" : "those of " + NameOf(second)));
    }
  }

  void FindCentimetres() const {
    std::vector<std::pair<double, size_t>> sizes;
    sizes.reserve(boxes_.size());
    for (size_t i = 0; i < boxes_.size(); ++i) sizes.emplace_back(MaxComponent(boxes_[i].Size()), i);
    const auto median = sizes.begin() + (std::ssize(sizes) - 1) / 2;
    std::ranges::nth_element(sizes, median);
    if (world_.Size().y < kTallSceneM || median->first < kHugeObjectM) return;
    findings_.Add(
        "centimetres", NameOf(median->second),
        fmt::format("is of middling size here but {:.0f} m across, in a scene {:.0f} m tall. If those are "
                    "centimetres, export in metres: sizes and lamps depend on it.",
                    median->first, world_.Size().y));
  }

 private:
  const std::string& NameOf(size_t instance) const { return imported_.instances[instance].id; }

  // With its first instance.
  template <typename Visit>
  void ForEachMesh(Visit visit) const {
    std::vector<bool> seen(meshes_.size());
    for (size_t i = 0; i < boxes_.size(); ++i) {
      const uint32_t mesh = scene_.instances[i].mesh;
      if (!seen[mesh]) visit(mesh, i);
      seen[mesh] = true;
    }
  }

  // Everything that a room may hold, by its low x.
  std::vector<DBox> Contents() const {
    std::vector<DBox> contents = boxes_;
    for (const Lamp& lamp : scene_.lamps) {
      if (lamp.kind != LampKind::kSun) contents.push_back({lamp.position, lamp.position});
    }
    std::ranges::sort(contents, {}, [](const DBox& box) { return box.low.x; });
    return contents;
  }

  // Faces point inward on purpose where there is a lamp or an object inside, or they glow.
  bool IsRoom(size_t instance, std::span<const DBox> contents) const {
    const DBox& room = boxes_[instance];
    const DBox loose = room.Grown(0.01 * MinComponent(room.Size()));
    for (auto box =
             std::ranges::lower_bound(contents, loose.low.x, {}, [](const DBox& b) { return b.low.x; });
         box != contents.end() && box->low.x <= loose.high.x; ++box) {
      const bool inside = Min(box->low, loose.low) == loose.low && Max(box->high, loose.high) == loose.high;
      if (inside && box->Size() != room.Size()) return true;
    }
    return std::ranges::any_of(scene_.meshes[scene_.instances[instance].mesh].materials,
                               [&](uint32_t material) { return scene_.materials[material].Emits(); });
  }

  // Decals lie on other faces on purpose.
  bool IsSolid(uint32_t instance, size_t triangle) const {
    return scene_.materials[scene_.meshes[scene_.instances[instance].mesh].materials[triangle]].IsSolid();
  }

  OverlapFinder::Face FaceOf(uint32_t index, uint32_t triangle) const {
    const Instance& instance = scene_.instances[index];
    Corners<DVec3> corners = WorldTriangle(scene_, instance, triangle);
    for (DVec3& corner : corners) corner = corner - world_.Center();
    if (instance.to_world.Mirrors()) std::swap(corners[1], corners[2]);
    return {corners, {index, triangle}};
  }

  // Half is shared evenly among the instances, and half by their triangles.
  std::vector<OverlapFinder::Face> Sample() const {
    std::vector<std::vector<uint32_t>> of_mesh(meshes_.size());
    ForEachMesh([&](uint32_t index, size_t /*instance*/) {
      const Mesh& mesh = scene_.meshes[index];
      const size_t count =
          1 + kSampledFaces / 2 / boxes_.size() + kSampledFaces / 2 * mesh.triangles.size() / triangles_;
      of_mesh[index] = SampleFaces(mesh, meshes_[index].area, count);
    });
    std::vector<OverlapFinder::Face> sample;
    for (uint32_t i = 0; i < boxes_.size(); ++i) {
      for (const uint32_t t : of_mesh[scene_.instances[i].mesh]) {
        if (IsSolid(i, t)) sample.push_back(FaceOf(i, t));
      }
    }
    return sample;
  }

  const ImportedScene& imported_;
  const Scene& scene_;
  Findings& findings_;
  std::vector<MeshFacts> meshes_;
  std::vector<DBox> boxes_;  // Of the instances.
  DBox world_;
  size_t triangles_ = 0;
};

}  // namespace

void CheckGeometry(const ImportedScene& imported, const Settings& settings, Findings& findings) {
  if (imported.scene.instances.empty()) return;
  const GeometryChecker checker(imported, findings);
  checker.FindInsideOut();
  checker.FindTwins();
  if (settings.lightmap_uvs() != v1::UVS_UNWRAP) checker.FindUnusableUvs();
  checker.FindCentimetres();
}

}  // namespace bakefarm
