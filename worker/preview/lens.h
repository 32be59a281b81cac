#pragma once

#include <algorithm>

#include "worker/trace/visibility.h"

namespace bakefarm {

// Turns points of a picture into rays.
class Lens {
 public:
  Lens(const Frame& frame, const Camera& camera, Int2 picture_size)
      : origin_(frame.FromWorld(camera.position)),
        forward_(camera.forward),
        center_(picture_size.As<float>() * 0.5F) {
    const auto pixel = static_cast<float>(std::tan(camera.vertical_fov_rad / 2)) / center_.y;
    right_ = Normalize(Cross(camera.forward, camera.up)) * pixel;
    down_ = Cross(camera.forward, right_);
  }

  Ray Through(Vec2 pixel) const {
    return Ray::From(kCamera, origin_,
                     Normalize(forward_ + right_ * (pixel.x - center_.x) + down_ * (pixel.y - center_.y)));
  }

 private:
  Vec3 origin_, forward_, right_, down_;
  Vec2 center_;
};

// Carries a ray on past the backs of single-sided faces, which engines do not draw.
template <RayTracer Rays>
Hit SkipCulled(Rays& rays, const Ray& ray, Hit hit) {
  while (IsDeadSide(rays.GetFrame().GetWorld(), hit)) {
    const Hit twin = FrontTwin(rays, ray, hit);
    hit = twin ? twin : rays.Intersect(ray.After(hit.distance));
  }
  return hit;
}

}  // namespace bakefarm
