#include "coordinator/check/check_geometry.h"

#include <absl/container/btree_set.h>
#include <fmt/format.h>

#include <algorithm>

#include "coordinator/check/mesh_facts.h"
#include "coordinator/check/overlap_finder.h"

namespace bakefarm {
namespace {

constexpr size_t kSampledFaces = 16384;
constexpr size_t kMostTestedFaces = 1'000'000;  // Beside the sampled ones, of each mesh's first instance.
constexpr size_t kMostTestedCopies = 100'000;   // Of its other instances.
constexpr double kTallSceneM = 100;
constexpr double kHugeObjectM = 30;

class GeometryChecker {
 public:
  GeometryChecker(const ImportedScene& imported, bool check_uvs, Findings& findings)
      : imported_(imported),
        scene_(imported.scene),
        findings_(findings),
        by_mesh_(InstancesByMesh(imported)) {
    for (const Instance& instance : scene_.instances) {
      world_.Add(boxes_.emplace_back(instance.to_world.Around(imported.meshes[instance.mesh].bounds)));
      triangles_ += imported.meshes[instance.mesh].triangles;
    }
    for (size_t index = 0; index < by_mesh_.size(); ++index) {
      const Mesh mesh = imported.meshes[index].mesh.Load();
      const MeshFacts& facts = meshes_.emplace_back(mesh);
      if (by_mesh_[index].empty()) continue;
      distinct_triangles_ += mesh.triangles.size();
      AddToSample(mesh, facts.area, by_mesh_[index]);
      if (check_uvs) FindUnusableUvs(mesh, facts.area, by_mesh_[index][0]);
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

  void FindTwins() const {
    OverlapFinder finder(sample_);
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
    const size_t first_stride = distinct_triangles_ / kMostTestedFaces + 1;
    const size_t copy_stride = (triangles_ - distinct_triangles_) / kMostTestedCopies + 1;
    for (size_t index = 0; index < by_mesh_.size(); ++index) {
      const Mesh mesh = imported_.meshes[index].mesh.Load();
      size_t stride = first_stride;
      for (const uint32_t own : by_mesh_[index]) {
        instance = own;
        for (size_t t = 0; t < mesh.triangles.size(); t += stride) {
          if (IsSolid(mesh, t)) finder.Test(FaceOf(mesh, instance, t), found);
        }
        stride = copy_stride;
      }
    }
    const bool skipped_any = std::max(first_stride, copy_stride) > 1;
    for (const OverlapFinder::Face& face : std::span(sample_).first(skipped_any ? sample_.size() : 0)) {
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
    for (uint32_t mesh = 0; mesh < by_mesh_.size(); ++mesh) {
      if (!by_mesh_[mesh].empty()) visit(mesh, by_mesh_[mesh][0]);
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
    return std::ranges::any_of(imported_.meshes[scene_.instances[instance].mesh].materials,
                               [&](uint32_t material) { return scene_.materials[material].Emits(); });
  }

  void FindUnusableUvs(const Mesh& mesh, double area, size_t instance) const {
    if (!scene_.instances[instance].traits.IsLightmapped()) return;
    const std::string_view fault = FaultOfLightmapUvs(mesh, area);
    if (fault.empty()) return;
    findings_.Add("unusable_uvs", NameOf(instance),
                  fmt::format("its TEXCOORD_1 UVs {}, so they cannot hold a lightmap.", fault));
  }

  // Decals lie on other faces on purpose.
  bool IsSolid(const Mesh& mesh, size_t triangle) const {
    return scene_.materials[mesh.materials[triangle]].IsSolid();
  }

  OverlapFinder::Face FaceOf(const Mesh& mesh, uint32_t instance, uint32_t triangle) const {
    const Transform& to_world = scene_.instances[instance].to_world;
    const Corners<Vec3> local = mesh.At(mesh.positions, triangle);
    Corners<DVec3> corners;
    for (int c = 0; c < 3; ++c) corners[c] = to_world.Point(local[c].As<double>()) - world_.Center();
    if (to_world.Mirrors()) std::swap(corners[1], corners[2]);
    return {corners, {instance, triangle}};
  }

  // Half of the sample is shared evenly among the instances, and half by their triangles.
  void AddToSample(const Mesh& mesh, double area, std::span<const uint32_t> instances) {
    const size_t count =
        1 + kSampledFaces / 2 / boxes_.size() + kSampledFaces / 2 * mesh.triangles.size() / triangles_;
    for (const uint32_t t : SampleFaces(mesh, area, count)) {
      if (!IsSolid(mesh, t)) continue;
      for (const uint32_t instance : instances) sample_.push_back(FaceOf(mesh, instance, t));
    }
  }

  const ImportedScene& imported_;
  const Scene& scene_;
  Findings& findings_;
  std::vector<std::vector<uint32_t>> by_mesh_;
  std::vector<MeshFacts> meshes_;
  std::vector<OverlapFinder::Face> sample_;
  std::vector<DBox> boxes_;  // Of the instances.
  DBox world_;
  size_t triangles_ = 0, distinct_triangles_ = 0;
};

}  // namespace

void CheckGeometry(const ImportedScene& imported, const Settings& settings, Findings& findings) {
  if (imported.scene.instances.empty()) return;
  const GeometryChecker checker(imported, settings.lightmap_uvs() != v1::UVS_UNWRAP, findings);
  checker.FindInsideOut();
  checker.FindTwins();
  checker.FindCentimetres();
}

}  // namespace bakefarm
