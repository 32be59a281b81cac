#include "worker/rays/embree_rays.h"

#include <array>
#include <ranges>

#include "worker/rays/embree_device.h"

namespace bakefarm {
namespace {

constexpr size_t kPacket = 8;  // Wider packets fall back to single rays on AVX2.

// Embree hands this to the filters, as a pointer to its first member.
struct EmbreeQuery {
  RTCRayQueryContext base{};
  const World* world;
  Accept accept;
  const Ray* rays = nullptr;           // By ray id.
  std::array<bool, kPacket> veiled{};  // Likewise.

  explicit EmbreeQuery(const World& in, Accept faces = Accept::kAll) : world(&in), accept(faces) {
    rtcInitRayQueryContext(&base);
  }
  static EmbreeQuery& Of(const RTCFilterFunctionNArguments& args) {
    return *reinterpret_cast<EmbreeQuery*>(args.context);
  }
};

// A lone tile is traced directly; otherwise each tile is an instance, numbered alike.
uint32_t TriangleOf(const World& world, unsigned instance, unsigned primitive) {
  return instance == RTC_INVALID_GEOMETRY_ID ? primitive : world.tiles[instance].begin + primitive;
}

Site SiteOf(const RTCFilterFunctionNArguments& args, unsigned i) {
  return {TriangleOf(*EmbreeQuery::Of(args).world, RTCHitN_instID(args.hit, args.N, i, 0),
                     RTCHitN_primID(args.hit, args.N, i)),
          {RTCHitN_u(args.hit, args.N, i), RTCHitN_v(args.hit, args.N, i)}};
}

uint32_t ViewerOf(const RTCFilterFunctionNArguments& args, unsigned i) {
  return EmbreeQuery::Of(args).rays[RTCRayN_id(args.ray, args.N, i)].viewer;
}

bool IsBack(RTCRayN* ray, RTCHitN* hit, unsigned n, unsigned i) {
  return Dot(Vec3{RTCHitN_Ng_x(hit, n, i), RTCHitN_Ng_y(hit, n, i), RTCHitN_Ng_z(hit, n, i)},
             Vec3{RTCRayN_dir_x(ray, n, i), RTCRayN_dir_y(ray, n, i), RTCRayN_dir_z(ray, n, i)}) > 0;
}

void FilterHits(const RTCFilterFunctionNArguments* args) {
  const EmbreeQuery& query = EmbreeQuery::Of(*args);
  for (unsigned i = 0; i < args->N; ++i) {
    if (args->valid[i] == 0) continue;
    if (!Stops(*query.world, SiteOf(*args, i), IsBack(args->ray, args->hit, args->N, i), query.accept,
               ViewerOf(*args, i))) {
      args->valid[i] = 0;
    }
  }
}

// A filter can see one hit twice, so veils are only noted here, and counted by the caller.
void FilterShadows(const RTCFilterFunctionNArguments* args) {
  EmbreeQuery& query = EmbreeQuery::Of(*args);
  for (unsigned i = 0; i < args->N; ++i) {
    if (args->valid[i] == 0) continue;
    const Shadow shadow = ShadowOf(*query.world, SiteOf(*args, i), ViewerOf(*args, i));
    if (shadow == Shadow::kVeiled) query.veiled[RTCRayN_id(args->ray, args->N, i)] = true;
    if (shadow != Shadow::kBlocked) args->valid[i] = 0;
  }
}

// Single rays and packets share one layout, so N = 1 serves the former.
template <unsigned N>
void Store(const Ray& ray, void* packet, unsigned i) {
  auto* to = static_cast<RTCRayN*>(packet);
  RTCRayN_org_x(to, N, i) = ray.origin.x;
  RTCRayN_org_y(to, N, i) = ray.origin.y;
  RTCRayN_org_z(to, N, i) = ray.origin.z;
  RTCRayN_dir_x(to, N, i) = ray.direction.x;
  RTCRayN_dir_y(to, N, i) = ray.direction.y;
  RTCRayN_dir_z(to, N, i) = ray.direction.z;
  RTCRayN_tnear(to, N, i) = ray.start;
  RTCRayN_tfar(to, N, i) = ray.end;
  RTCRayN_mask(to, N, i) = ~0U;
  RTCRayN_id(to, N, i) = i;
}

template <unsigned N>
void ClearHit(void* packet, unsigned i) {
  auto* hit = static_cast<RTCHitN*>(packet);
  RTCHitN_geomID(hit, N, i) = RTC_INVALID_GEOMETRY_ID;
  RTCHitN_instID(hit, N, i, 0) = RTC_INVALID_GEOMETRY_ID;
}

template <unsigned N>
Hit LoadHit(const World& world, void* packet, unsigned i) {
  RTCRayN* ray = RTCRayHitN_RayN(static_cast<RTCRayHitN*>(packet), N);
  RTCHitN* hit = RTCRayHitN_HitN(static_cast<RTCRayHitN*>(packet), N);
  if (RTCHitN_geomID(hit, N, i) == RTC_INVALID_GEOMETRY_ID) return {};
  return {{TriangleOf(world, RTCHitN_instID(hit, N, i, 0), RTCHitN_primID(hit, N, i)),
           {RTCHitN_u(hit, N, i), RTCHitN_v(hit, N, i)}},
          RTCRayN_tfar(ray, N, i),
          IsBack(ray, hit, N, i)};
}

Shadow LoadShadow(float far, bool veiled) {
  if (far == -kInfinity) return Shadow::kBlocked;
  return veiled ? Shadow::kVeiled : Shadow::kClear;
}

// Calls `trace(first, count, valid)` for each packet's worth of rays.
template <typename Trace>
void ForEachPacket(size_t ray_count, Trace trace) {
  for (size_t first = 0; first < ray_count; first += kPacket) {
    const size_t count = std::min(kPacket, ray_count - first);
    alignas(64) std::array<int, kPacket> valid{};
    std::fill_n(valid.begin(), count, -1);
    trace(first, count, valid.data());
  }
}

}  // namespace

EmbreeScene::EmbreeScene(const World& world, int threads)
    : world_(&world), device_(NewEmbreeDevice(threads)), views_(world.tiles.size()) {
  for (const WorldTile& tile : world.tiles) tiles_.push_back(BuildTile(tile));
}

EmbreeScene::SceneHandle EmbreeScene::NewScene() const {
  SceneHandle scene(rtcNewScene(device_.get()), rtcReleaseScene);
  // Without ROBUST, rays slip between neighbouring triangles and light leaks in.
  rtcSetSceneFlags(scene.get(), RTC_SCENE_FLAG_ROBUST | RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS);
  return scene;
}

void EmbreeScene::Commit(RTCScene scene) const {
  rtcCommitScene(scene);
  ThrowIfFailed(device_.get());
}

// Faces that stop every ray go in one geometry and the rest in another, so that only those pay for a filter.
// Both number the triangles alike: Embree skips the ones whose indices are out of range.
EmbreeScene::SceneHandle EmbreeScene::BuildTile(const WorldTile& tile) const {
  SceneHandle scene = NewScene();
  const uint32_t count = tile.end - tile.begin;
  for (const bool solid : {true, false}) {
    const auto belongs = [&](uint32_t t) {
      return (world_->IsSolid(t) && world_->TraitsOf(t).StopsEveryRay()) == solid;
    };
    if (std::ranges::none_of(std::views::iota(tile.begin, tile.end), belongs)) continue;
    RTCGeometry geometry = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                               &world_->positions[tile.begin], 0, sizeof(Vec3), size_t{3} * count);
    auto* indices = static_cast<Corners<uint32_t>*>(rtcSetNewGeometryBuffer(
        geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, sizeof(Corners<uint32_t>), count));
    for (uint32_t t = 0; t < count; ++t) {
      indices[t] = belongs(tile.begin + t) ? Corners<uint32_t>{3 * t, 3 * t + 1, 3 * t + 2}
                                           : Corners<uint32_t>{kNone, kNone, kNone};
    }
    if (!solid) {
      rtcSetGeometryIntersectFilterFunction(geometry, FilterHits);
      rtcSetGeometryOccludedFilterFunction(geometry, FilterShadows);
    }
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene.get(), geometry);
    rtcReleaseGeometry(geometry);
  }
  Commit(scene.get());
  return scene;
}

RTCScene EmbreeScene::SeenFrom(uint32_t tile) const {
  if (tiles_.size() == 1) return tiles_[0].get();
  const std::scoped_lock lock(mutex_);
  if (!views_[tile]) {
    const Frame frame = Frame::OfTile(*world_, tile);
    SceneHandle view = NewScene();
    for (uint32_t other = 0; other < tiles_.size(); ++other) {
      const Corners<Vec3> axes = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
      const std::array<Vec3, 4> columns = {axes[0], axes[1], axes[2],
                                           frame.OriginOf(world_->tiles[other].cell)};
      RTCGeometry instance = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_INSTANCE);
      rtcSetGeometryInstancedScene(instance, tiles_[other].get());
      rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, columns.data());
      rtcCommitGeometry(instance);
      rtcAttachGeometryByID(view.get(), instance, other);
      rtcReleaseGeometry(instance);
    }
    Commit(view.get());
    views_[tile] = std::move(view);
  }
  return views_[tile].get();
}

Hit EmbreeRays::Intersect(const Ray& ray, Accept accept) const {
  EmbreeQuery query(frame_.GetWorld(), accept);
  RTCIntersectArguments args;
  rtcInitIntersectArguments(&args);
  args.context = &query.base;
  if (accept == Accept::kFronts) {
    args.flags = RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER;
    args.filter = FilterHits;
  }
  RTCRayHit single{};
  query.rays = &ray;
  Store<1>(ray, &single.ray, 0);
  ClearHit<1>(&single.hit, 0);
  rtcIntersect1(scene_, &single, &args);
  return LoadHit<1>(frame_.GetWorld(), &single, 0);
}

Shadow EmbreeRays::Occluded(const Ray& ray) const {
  EmbreeQuery query(frame_.GetWorld());
  RTCOccludedArguments args;
  rtcInitOccludedArguments(&args);
  args.context = &query.base;
  RTCRay single{};
  query.rays = &ray;
  Store<1>(ray, &single, 0);
  rtcOccluded1(scene_, &single, &args);
  return LoadShadow(single.tfar, query.veiled[0]);
}

void EmbreeRays::IntersectAll(std::span<const Ray> rays, std::span<Hit> hits) const {
  EmbreeQuery query(frame_.GetWorld());
  RTCIntersectArguments args;
  rtcInitIntersectArguments(&args);
  args.context = &query.base;
  RTCRayHit8 packet{};
  ForEachPacket(rays.size(), [&](size_t first, size_t count, const int* valid) {
    for (unsigned i = 0; i < count; ++i) {
      Store<kPacket>(rays[first + i], &packet.ray, i);
      ClearHit<kPacket>(&packet.hit, i);
    }
    query.rays = &rays[first];
    rtcIntersect8(valid, scene_, &packet, &args);
    for (unsigned i = 0; i < count; ++i) hits[first + i] = LoadHit<kPacket>(frame_.GetWorld(), &packet, i);
  });
}

void EmbreeRays::OccludedAll(std::span<const Ray> rays, std::span<Shadow> shadows) const {
  EmbreeQuery query(frame_.GetWorld());
  RTCOccludedArguments args;
  rtcInitOccludedArguments(&args);
  args.context = &query.base;
  RTCRay8 packet{};
  ForEachPacket(rays.size(), [&](size_t first, size_t count, const int* valid) {
    for (unsigned i = 0; i < count; ++i) Store<kPacket>(rays[first + i], &packet, i);
    query.veiled = {};
    query.rays = &rays[first];
    rtcOccluded8(valid, scene_, &packet, &args);
    for (unsigned i = 0; i < count; ++i) shadows[first + i] = LoadShadow(packet.tfar[i], query.veiled[i]);
  });
}

}  // namespace bakefarm
