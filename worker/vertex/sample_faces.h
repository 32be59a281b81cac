#pragma once

#include "common/vertex/vertex_light.h"
#include "worker/geometry/mapping.h"
#include "worker/trace/traced_scene.h"

namespace bakefarm {

// proto/tasks.proto gives the meaning of these.
struct FaceBatch {
  uint32_t tile = 0;
  std::vector<SampledFace> faces;
  uint32_t seed = 0;
  float ao_distance_m = 0;
  std::vector<const CacheBlock*> cache;  // For each page. Null where there is none.
};

// Traces light and occlusion at points all over each face.
std::vector<FaceMoments> SampleFaces(const TracedScene& scene, const Mapping& mapping, const FaceBatch& batch,
                                     uint64_t& rays_traced);

}  // namespace bakefarm
