#include "coordinator/vertex/bake_vertices.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <bit>
#include <deque>

namespace bakefarm {
namespace {

constexpr double kSamplesOfATexel = 16;
constexpr double kLeastFaceSamples = 64;
constexpr double kLeastInstanceSamples = 4096;  // A vertex of a plain prop has few faces to average.
constexpr double kMostFaceSamples = 4096;
constexpr size_t kSamplesOfATask = 100'000;
// Small instances are fitted together, up to this many triangles.
constexpr size_t kFacesOfAFit = 10'000;
constexpr size_t kGroupsInFlight = 32;

// Vertices that differ only in their UVs share one unknown, so that no seam shows. Returns each corner's.
std::vector<Corners<uint32_t>> WeldSmooth(const Mesh& mesh, uint32_t& next_unknown) {
  absl::flat_hash_map<std::array<float, 6>, uint32_t> numbers;
  std::vector<uint32_t> of_vertex(mesh.positions.size(), kNone);
  std::vector<Corners<uint32_t>> triangles = mesh.triangles;
  for (size_t t = 0; t < triangles.size(); ++t) {
    const Corners<Vec3> normals =
        ShadingNormals(UnitNormal(mesh.At(mesh.positions, t)), mesh.At(mesh.normals, t));
    for (int c = 0; c < 3; ++c) {
      uint32_t& unknown = of_vertex[triangles[t][c]];
      if (unknown == kNone) {
        const Vec3 p = mesh.positions[triangles[t][c]];
        const auto [entry, added] = numbers.try_emplace(
            std::array{p.x, p.y, p.z, normals[c].x, normals[c].y, normals[c].z}, next_unknown);
        next_unknown += added ? 1 : 0;
        unknown = entry->second;
      }
      triangles[t][c] = unknown;
    }
  }
  return triangles;
}

class VertexBaker {
 public:
  explicit VertexBaker(const TileWork& work) : work_(work) {}

  VertexLight Run() && {
    for (size_t i = 0; i < work_.instances.size(); ++i) {
      if (!work_.world.instances[work_.world_instances[i]].vertex_lit) continue;
      if (light_.primitives.empty()) work_.job.BeginStage("vertices", kTileStageEnd, 0);
      AddInstance(work_.instances[i], work_.world_instances[i]);
      if (open_.system.triangles.size() >= kFacesOfAFit) CloseGroup();
    }
    if (!open_.system.triangles.empty()) CloseGroup();
    while (!sampling_.empty()) StartFit();
    for (Group& group : fitting_) {
      const auto values = work_.job.Await<std::vector<VertexValue>>(group.tickets[0]);
      for (const auto& [value, unknown] : group.outputs) light_.values[value] = values[unknown];
    }
    return std::move(light_);
  }

 private:
  struct Group {
    VertexSystem system;
    std::vector<std::pair<uint32_t, uint32_t>> outputs;  // A value of the file, and the unknown that it is.
    std::vector<Ticket> tickets;
  };

  // Returns the first value of each primitive.
  std::vector<uint32_t> AddPrimitives(const InstanceSource& instance, const MeshSource& source) {
    std::vector<uint32_t> firsts;
    for (uint32_t index = 0; index < source.vertex_counts.size(); ++index) {
      const uint32_t count = source.vertex_counts[index];
      firsts.push_back(light_.values.size());
      if (count == 0) continue;
      light_.primitives.push_back({instance.node, index, firsts.back(), count,
                                   static_cast<uint32_t>(light_.ids.size()),
                                   static_cast<uint32_t>(instance.id.size())});
      light_.scenes.push_back(instance.file);
      light_.values.resize(light_.values.size() + count);
    }
    light_.ids += instance.id;
    return firsts;
  }

  void AddInstance(uint32_t in_region, uint32_t in_world) {
    const Instance& instance = work_.world.scene.instances[in_world];
    const Mesh mesh = work_.world.meshes[instance.mesh].mesh.Load();
    const MeshSource source = work_.world.meshes[instance.mesh].source.Load();
    const std::vector<uint32_t> firsts = AddPrimitives(work_.world.instances[in_world], source);
    const std::vector<Corners<uint32_t>> unknowns = WeldSmooth(mesh, open_.system.vertex_count);
    std::vector<bool> listed(source.source_vertex.size());
    for (uint32_t t = 0; t < unknowns.size(); ++t) {
      open_.system.triangles.push_back(unknowns[t]);
      AddFace({in_region, t, SamplesFor(instance.to_world, mesh.At(mesh.positions, t), unknowns.size())});
      for (int c = 0; c < 3; ++c) {
        // A vertex that was made to split a long edge is not in this instance's glTF mesh.
        const uint32_t vertex = source.PointOf(mesh.triangles[t][c]);
        if (vertex >= listed.size() || listed[vertex]) continue;
        listed[vertex] = true;
        open_.outputs.emplace_back(firsts[source.primitive_of_triangle[t]] + source.source_vertex[vertex],
                                   unknowns[t][c]);
      }
    }
  }

  uint32_t SamplesFor(const Transform& to_world, const Corners<Vec3>& corners, size_t faces) const {
    const auto edge = [&](int corner) {
      return to_world.Direction((corners[corner] - corners[0]).As<double>());
    };
    const double texels = Length(Cross(edge(1), edge(2))) / 2 / Square(work_.mapped.atlas.texel_size_m);
    return std::bit_ceil(static_cast<uint32_t>(
        std::clamp(texels * kSamplesOfATexel,
                   std::max(kLeastFaceSamples, kLeastInstanceSamples / static_cast<double>(faces)),
                   kMostFaceSamples) *
        work_.Effort()));
  }

  void AddFace(const SampledFace& face) {
    faces_.push_back(face);
    samples_ += face.samples;
    if (samples_ >= kSamplesOfATask) StartSampling();
  }

  void StartSampling() {
    TaskRequest request;
    pb::FaceTask& task = work_.DescribePaths(request, request.task.mutable_face());
    task.set_faces(request.Attach(Encode(faces_)));
    task.set_ao_distance_m(work_.settings.ao_distance());
    request.Expect<std::vector<FaceMoments>>(
        [count = faces_.size()](const std::vector<FaceMoments>& moments) {
          return moments.size() == count && std::ranges::all_of(moments, &FaceMoments::IsSound);
        });
    open_.tickets.push_back(work_.job.Submit(std::move(request)));
    faces_.clear();
    samples_ = 0;
  }

  void CloseGroup() {
    if (!faces_.empty()) StartSampling();
    sampling_.push_back(std::exchange(open_, {}));
    if (sampling_.size() > kGroupsInFlight) StartFit();
  }

  void StartFit() {
    Group& group = fitting_.emplace_back(std::move(sampling_.front()));
    sampling_.pop_front();
    VertexSystem system = std::move(group.system);
    for (Ticket& ticket : std::exchange(group.tickets, {})) {
      std::ranges::copy(work_.job.Await<std::vector<FaceMoments>>(ticket),
                        std::back_inserter(system.moments));
    }
    TaskRequest request;
    request.task.mutable_vertex_fit()->set_system(request.Share(Encode(system)));
    request.Expect<std::vector<VertexValue>>(
        [count = system.vertex_count](const std::vector<VertexValue>& values) {
          return values.size() == count && std::ranges::all_of(values, &VertexValue::IsSound);
        });
    group.tickets.push_back(work_.job.Submit(std::move(request)));
  }

  const TileWork& work_;
  VertexLight light_;
  Group open_;
  std::vector<SampledFace> faces_;  // Of the open group, and not yet sent.
  size_t samples_ = 0;
  std::deque<Group> sampling_, fitting_;
};

}  // namespace

VertexLight BakeVertices(const TileWork& work) { return VertexBaker(work).Run(); }

}  // namespace bakefarm
