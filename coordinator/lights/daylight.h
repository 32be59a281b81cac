#pragma once

// A clear day, after Preetham, Shirley and Smits (1999). `to_sun` must not be below the horizon.

#include "common/image/grid.h"

namespace bakefarm {

inline constexpr float kSunRadiusRad = 0.265F * kPi / 180;

// Lux on a surface that faces the sun.
Rgb Sunlight(Vec3 to_sun, float turbidity);

// Equirectangular, in cd/m², without the sun's disc. Below the horizon is grey ground that both light.
Image DaylightSky(Vec3 to_sun, float turbidity);

}  // namespace bakefarm
