#pragma once

#include "common/scene/scene.h"
#include "common/settings/settings.h"
#include "coordinator/import/file_source.h"

namespace bakefarm {

// Azimuth 0 is -Z, and 90 is +X.
Vec3 ToSun(float elevation_deg, float azimuth_deg);
// From the directions of a sky image to those of the world.
Basis SkyTurn(float rotation_rad);

// Gives the scene the sky that the settings name, or else a white one, and that sky's sun if it has one.
// Throws InputError.
void LoadSky(FileSource& files, const Settings& settings, Scene& scene,
             const std::vector<Lamp>& unbaked_suns = {});

}  // namespace bakefarm
