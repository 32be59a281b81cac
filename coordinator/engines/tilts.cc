#include "coordinator/engines/tilts.h"

#include <algorithm>

#include "common/atlas/footprint.h"

namespace bakefarm::engines {
namespace {

constexpr float kMostTilt = 2;  // That of one lamp, in two bands of spherical harmonics.

// Light that seems to come from below the surface would be divided by almost nothing.
Vec3 Tamed(Vec3 tilt, Vec3 normal) {
  if (normal == Vec3{} || !IsFinite(tilt)) return {};
  tilt = tilt - normal * std::min(Dot(tilt, normal), 0.0F);
  return tilt * (kMostTilt / std::max(Length(tilt), kMostTilt));
}

}  // namespace

TiltReader::TiltReader(const BakedOutput& bake, std::string_view preferred)
    : bake_(bake), from_sh_(bake.Has("sh") && (preferred == "sh" || !bake.Has("directional"))) {}

Grid<TexelTilt> TiltReader::NormalsOf(const BakedPage& page) {
  std::erase_if(scenes_, [&](const auto& held) {
    return std::ranges::count(page.instances, held.first, &BakedInstance::scene) == 0;
  });
  Grid<TexelTilt> texels(page.size);
  Grid<float> distances(page.size, kInfinity);
  for (const BakedInstance& instance : page.instances) {
    const BakedScene& scene = scenes_.try_emplace(instance.scene, bake_, instance.scene).first->second;
    scene.ForEachFace(instance, page.size, [&](const BakedScene::Face& face) {
      if (SignedArea(face.texels) == 0) return;
      ForEachFootprintTexel(face.texels, kLitReach, texels.rect, [&](Int2 p) {
        const NearestPoint nearest = NearestOnTriangle(face.texels, CenterOf(p));
        if (nearest.distance_squared >= distances[p]) return;
        distances[p] = nearest.distance_squared;
        texels[p].normal = Normalize(Interpolate(face.normals, nearest.weights));
      });
    });
  }
  return texels;
}

Grid<TexelTilt> TiltReader::Read(size_t page) {
  Grid<TexelTilt> texels = NormalsOf(bake_.pages[page]);
  if (from_sh_) {
    const Image mean = bake_.ReadFloats(page, "sh", 0);
    for (int axis = 0; axis < 3; ++axis) {
      const Image moment = bake_.ReadFloats(page, "sh", 1 + axis);
      texels.rect.ForEach([&](Int2 p) {
        for (int color = 0; color < 3; ++color) {
          texels[p].tilts[color][axis] = 2 * moment[p][color] / mean[p][color];
        }
      });
    }
  } else {
    const ByteImage directional = bake_.ReadBytes(page, "directional");
    texels.rect.ForEach([&](Int2 p) {
      const auto [x, y, z, ambient] = directional[p];
      const Vec3 direction = Normalize(Int3{x, y, z}.As<float>() - Vec3::All(127.5F));
      texels[p].tilts.fill(direction * (255 / std::max<float>(ambient, 1) - 1));
    });
  }
  for (TexelTilt& texel : texels.cells) {
    for (Vec3& tilt : texel.tilts) tilt = Tamed(tilt, texel.normal);
  }
  return texels;
}

}  // namespace bakefarm::engines
