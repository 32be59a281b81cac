#pragma once

#include <memory>
#include <span>
#include <utility>

#include "worker/rays/ray.h"

namespace bakefarm {

// One of the processor's ways to trace rays, in the frame of one tile.
class RayBackEnd {
 public:
  virtual ~RayBackEnd() = default;

  virtual Hit Intersect(const Ray& ray, Accept accept) const = 0;
  virtual Shadow Occluded(const Ray& ray) const = 0;
  virtual void IntersectAll(std::span<const Ray> rays, std::span<Hit> hits) const {
    for (size_t i = 0; i < rays.size(); ++i) hits[i] = Intersect(rays[i], Accept::kAll);
  }
  virtual void OccludedAll(std::span<const Ray> rays, std::span<Shadow> shadows) const {
    for (size_t i = 0; i < rays.size(); ++i) shadows[i] = Occluded(rays[i]);
  }
};

// Traces and counts one thread's rays on any back end, so that what uses rays is compiled once for all of
// them.
class HostRays {
 public:
  HostRays(const Frame& frame, std::unique_ptr<const RayBackEnd> back_end)
      : frame_(frame), back_end_(std::move(back_end)) {}

  const Frame& GetFrame() const { return frame_; }
  uint64_t RaysTraced() const { return rays_traced_; }

  Hit Intersect(const Ray& ray, Accept accept = Accept::kAll) {
    ++rays_traced_;
    return back_end_->Intersect(ray, accept);
  }
  Shadow Occluded(const Ray& ray) {
    ++rays_traced_;
    return back_end_->Occluded(ray);
  }

  // Many rays at once are much faster.
  void Intersect(std::span<const Ray> rays, std::span<Hit> hits) {
    rays_traced_ += rays.size();
    back_end_->IntersectAll(rays, hits);
  }
  void Occluded(std::span<const Ray> rays, std::span<Shadow> shadows) {
    rays_traced_ += rays.size();
    back_end_->OccludedAll(rays, shadows);
  }

 private:
  Frame frame_;
  std::unique_ptr<const RayBackEnd> back_end_;
  uint64_t rays_traced_ = 0;
};

static_assert(RayTracer<HostRays>);

}  // namespace bakefarm
