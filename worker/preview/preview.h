#pragma once

#include <cstdint>
#include <vector>

#include "worker/geometry/mapping.h"
#include "worker/trace/traced_scene.h"

namespace bakefarm {

// The view that shows the most: from above for an open scene, from within for an interior.
Camera ChooseViewpoint(const TracedScene& scene, uint64_t& rays_traced);

struct PreviewStrip {
  Camera camera;
  Int2 picture_size;
  Rect part;
};

// Radiance as an engine would draw it: albedo times lightmap, with back faces culled.
Image RenderPreview(const TracedScene& scene, const Mapping& mapping, const std::vector<Image>& pages,
                    const PreviewStrip& strip, uint64_t& rays_traced);

}  // namespace bakefarm
