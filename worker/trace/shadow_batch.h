#pragma once

#include <cstdint>
#include <vector>

#include "worker/trace/visibility.h"

namespace bakefarm {

// Collects shadow rays so that they can be traced in packets.
template <RayTracer Rays>
class ShadowBatch {
 public:
  explicit ShadowBatch(Rays& rays) : rays_(rays) {}

  // `light` is what `owner` gets if the way is clear.
  void Add(uint32_t owner, const ShadingPoint& point, const Arrival& arrival, Rgb light) {
    if (IsBlack(light)) return;
    queued_.push_back(ShadowRay(rays_, point, arrival));
    stakes_.push_back({owner, light});
  }

  // Calls `receive(owner, light, transmittance)` for everything added, in order, and empties the batch.
  template <typename Receive>
  void Trace(Receive receive) {
    shadows_.resize(queued_.size());
    rays_.Occluded(queued_, shadows_);
    for (size_t i = 0; i < queued_.size(); ++i) {
      receive(stakes_[i].owner, stakes_[i].light, Transmittance(rays_, queued_[i], shadows_[i]));
    }
    queued_.clear();
    stakes_.clear();
  }

 private:
  struct Stake {
    uint32_t owner;
    Rgb light;
  };

  Rays& rays_;
  std::vector<Ray> queued_;
  std::vector<Stake> stakes_;
  std::vector<Shadow> shadows_;
};

}  // namespace bakefarm
