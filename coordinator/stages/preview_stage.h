#pragma once

#include <optional>
#include <vector>

#include "coordinator/stages/shared_scene.h"

namespace bakefarm {

// Renders the lit scene, from its own camera if it has one.
class Preview {
 public:
  // Starts to look for a viewpoint.
  Preview(Job& job, const SharedScene& scene, const std::optional<Camera>& camera);

  void Start(const MappedScene& mapped, const std::vector<Image>& pages);
  // Linear radiance.
  Image Await();

 private:
  Job& job_;
  std::optional<Camera> camera_;
  Ticket viewpoint_;
  std::vector<Ticket> strips_;
};

}  // namespace bakefarm
