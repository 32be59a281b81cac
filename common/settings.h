#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <variant>

#include "common/math/vec.h"

namespace bakefarm {

enum class Quality : uint8_t { kPreview, kDefault, kFinal };
enum class RayBackEnd : uint8_t { kEmbree, kOctree };

// What to do with a mesh's own TEXCOORD_1.
enum class UvPolicy : uint8_t { kKeepIfSound, kKeep, kUnwrap };

// A uniform radiance, or an equirectangular image.
using SkySetting = std::variant<Vec3, std::filesystem::path>;

struct Settings {
  std::optional<SkySetting> sky;
  std::optional<double> texel_size_m;  // Chosen from the scene when absent.
  std::optional<uint64_t> max_texels;
  std::optional<uint64_t> memory_limit_bytes;  // The machine's memory when absent.
  Quality quality = Quality::kDefault;
  RayBackEnd rays = RayBackEnd::kEmbree;
  UvPolicy lightmap_uvs = UvPolicy::kKeepIfSound;
  int page_size = 4096;
  int padding = 0;  // Texels between charts, beyond those that bilinear reads need.
  double voxel_size_m = 0.25;
  float metal_bounce = 1;
  bool bounce_cache = true;
  bool denoise = true;
  uint32_t seed = 0;
};

}  // namespace bakefarm
