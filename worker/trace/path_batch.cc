#include "worker/trace/path_batch.h"

#include "common/math/prefetch.h"

namespace bakefarm {

void PathBatch::Trace(size_t count, auto bounce_at, std::vector<Hit>& hits) {
  queued_.resize(count);
  hits.resize(count);
  for (size_t i = 0; i < count; ++i) queued_[i] = bounce_at(i).AsRay();
  rays_.Intersect(queued_, hits);
}

[[gnu::flatten]] void PathBatch::Arrive(std::span<const Hit> hits, auto onward_at,
                                        std::span<SampleLight> found) {
  for (std::vector<uint32_t>* list : {&misses_, &backs_, &fronts_}) list->resize(hits.size());
  size_t misses = 0;
  size_t backs = 0;
  size_t fronts = 0;
  for (uint32_t i = 0; i < hits.size(); ++i) {
    misses_[misses] = backs_[backs] = fronts_[fronts] = i;
    const auto missed = static_cast<size_t>(!hits[i]);
    const auto back = static_cast<size_t>(hits[i].back) & ~missed;
    misses += missed;
    backs += back;
    fronts += 1 - missed - back;
  }
  // Hits are all over the scene, so what they will read is asked for well ahead.
  const World& world = rays_.GetFrame().GetWorld();
  for (size_t k = 0; k < fronts; ++k) Prefetch(mapping_.triangles[hits[fronts_[k]].site.triangle]);
  for (size_t k = 0; k < backs; ++k) Prefetch(world.looks[hits[backs_[k]].site.triangle].material);
  texels_.resize(fronts);
  for (size_t k = 0; k < fronts; ++k) {
    const Hit& hit = hits[fronts_[k]];
    __builtin_prefetch(texels_[k] = tracer_.CacheTexel(hit));
    Prefetch(world.looks[hit.site.triangle]);
    if (!world.colors.empty()) Prefetch(world.colors[hit.site.triangle]);
  }

  arrived_.clear();
  const auto arrive = [&](uint32_t i, const PackedRgb* texel) {
    Onward at = onward_at(i);
    if (tracer_.Arrive(at.path, at.hit, found[at.sample].path, texel)) arrived_.push_back(at);
  };
  for (size_t k = 0; k < misses; ++k) arrive(misses_[k], nullptr);
  for (size_t k = 0; k < backs; ++k) arrive(backs_[k], nullptr);
  for (size_t k = 0; k < fronts; ++k) arrive(fronts_[k], texels_[k]);
}

[[gnu::flatten]] void PathBatch::Leave(std::span<PathParts> parts, std::span<SampleLight> found) {
  leaving_.clear();
  aims_.clear();
  const World& world = rays_.GetFrame().GetWorld();
  for (const Onward& at : arrived_) {
    Prefetch(world.positions[at.hit.site.triangle]);
    Prefetch(world.normals[at.hit.site.triangle]);
    Prefetch(world.face_normals[at.hit.site.triangle]);
  }
  for (Onward& at : arrived_) {
    const auto aim = [&](const ShadingPoint& point, const Arrival& arrival) {
      shadows_.Add(aims_.size(), point, arrival, at.path.throughput * UnshadowedLight(point, arrival));
      aims_.push_back({at.sample, arrival.group});
    };
    if (tracer_.Leave(at.path, at.hit, aim)) leaving_.push_back(at);
  }
  shadows_.Trace([&](uint32_t i, Rgb light, Rgb passed) {
    found[aims_[i].sample].path.indirect += light * passed;
    if (!parts.empty()) parts[aims_[i].sample].AddLight(aims_[i].group, light * passed, false);
  });
}

void PathBatch::Follow(std::span<const Bounce> bounces, uint32_t seed, std::span<const uint32_t> indices,
                       std::span<PathParts> parts, std::span<SampleLight> found) {
  Trace(bounces.size(), [&](size_t i) -> const Bounce& { return bounces[i]; }, first_hits_);
  Arrive(
      first_hits_,
      [&](uint32_t i) {
        return Onward{{bounces[i], SobolPoint(seed, indices[i]), parts.empty() ? nullptr : &parts[i]},
                      first_hits_[i],
                      i};
      },
      found);
  while (!arrived_.empty()) {
    Leave(parts, found);
    Trace(leaving_.size(), [&](size_t i) -> const Bounce& { return leaving_[i].path.bounce; }, hits_);
    Arrive(hits_, [&](uint32_t i) { return Onward{leaving_[i].path, hits_[i], leaving_[i].sample}; }, found);
  }
}

}  // namespace bakefarm
