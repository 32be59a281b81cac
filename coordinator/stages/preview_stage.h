#pragma once

#include "coordinator/stages/assignment.h"
#include "coordinator/stages/bake_context.h"
#include "coordinator/stages/bake_state.h"

namespace bakefarm {

// Renders the lit scene. Of a large world it shows the tile at the camera, or else the one with most in it.
class Previewer {
 public:
  // Starts to look for a viewpoint, unless the scene has a camera or the state has one.
  Previewer(const BakeContext& bake, BakeState& state);

  // Starts the picture, unless the state has one and nothing in it has been lit again.
  void Start(std::span<const Assignment> lit);
  // Puts it in the state. Returns where it was taken from.
  Camera Finish();

 private:
  const Camera& GetCamera();
  DBox Subject() const;

  const BakeContext& bake_;
  BakeState& state_;
  Ticket viewpoint_;
  std::vector<Ticket> strips_;
};

}  // namespace bakefarm
