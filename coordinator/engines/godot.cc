// The resource holds only numbers and our own file names. What concerns a node is in that node's extras.

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "coordinator/engines/exporting.h"
#include "coordinator/engines/probe_mesh.h"
#include "coordinator/engines/tilts.h"
#include "coordinator/lights/import_lamps.h"

namespace bakefarm::engines {
namespace {

constexpr int kShSlices = 4;

// Godot reads L0 + dot(L1, n). The slices are L0, then L1 / (8 L0) + 0.5 for y, z and x.
Image GodotShSlices(const Image& light, const Grid<TexelTilt>& tilts, Int2 slice_size) {
  constexpr std::array<int, 3> kAxes = {1, 2, 0};
  Image slices(slice_size * Int2{1, kShSlices});
  light.rect.ForEach([&](Int2 p) {
    for (int color = 0; color < 3; ++color) {
      const Vec3 tilt = tilts[p].tilts[color];
      slices[p][color] = light[p][color] / (1 + Dot(tilt, tilts[p].normal));
      for (int slice = 1; slice < kShSlices; ++slice) {
        slices[p + Int2{0, slice * slice_size.y}][color] = tilt[kAxes[slice - 1]] / 8 + 0.5F;
      }
    }
  });
  return slices;
}

// The text of a LightmapGIData, with the textures that it names.
class GodotResource {
 public:
  explicit GodotResource(ExportFolder& folder) : folder_(folder) {}

  // Returns how the resource refers to it.
  std::string AddTexture(const std::string& name, std::string_view bytes, int slices) {
    folder_.Stage(name, bytes);
    // Godot's own compression would mix the charts that share a block.
    folder_.StageIfMissing(
        name + ".import",
        fmt::format("[remap]\n\nimporter=\"2d_array_texture\"\ntype=\"CompressedTexture2DArray\"\n\n"
                    "[params]\n\ncompress/mode=3\ncompress/channel_pack=1\nmipmaps/generate=false\n"
                    "slices/horizontal=1\nslices/vertical={}\n",
                    slices));
    textures_ += fmt::format("[ext_resource type=\"CompressedTexture2DArray\" path=\"{}\" id=\"{}\"]\n", name,
                             ++count_);
    return fmt::format("ExtResource(\"{}\")", count_);
  }
  void Set(std::string_view property, std::string_view value) {
    properties_ += fmt::format("{} = {}\n", property, value);
  }
  void SetTextures(std::string_view property, const std::vector<std::string>& textures) {
    if (!textures.empty()) {
      Set(property, fmt::format("Array[TextureLayered]([{}])", fmt::join(textures, ", ")));
    }
  }
  std::string Text() const {
    return fmt::format("[gd_resource type=\"LightmapGIData\" format=3]\n\n{}\n[resource]\n{}", textures_,
                       properties_);
  }

 private:
  ExportFolder& folder_;
  std::string textures_, properties_;
  int count_ = 0;
};

std::string GodotProbeData(const ProbeMesh& mesh) {
  std::vector<float> points;
  std::vector<float> sh;
  std::vector<int32_t> tetrahedra;
  std::vector<int32_t> bsp;
  for (const Vec3 p : mesh.points) points.insert(points.end(), {p.x, p.y, p.z});
  for (const Sh<Rgb>& probe : mesh.radiance) {
    for (const Rgb c : probe) sh.insert(sh.end(), {c.x / kPi, c.y / kPi, c.z / kPi, 1});
  }
  for (const Tetrahedron& corners : mesh.tetrahedra) {
    tetrahedra.insert(tetrahedra.end(), corners.begin(), corners.end());
  }
  for (const PlaneNode& node : mesh.tree) {
    std::ranges::copy(std::bit_cast<std::array<int32_t, 6>>(node), std::back_inserter(bsp));
  }
  const auto [low, size] = std::pair(mesh.bounds.low, mesh.bounds.Size());
  return fmt::format(
      "{{\n\"baked_exposure\": 1.0,\n\"bounds\": AABB({}, {}, {}, {}, {}, {}),\n\"bsp\": "
      "PackedInt32Array({}),\n"
      "\"interior\": false,\n\"points\": PackedVector3Array({}),\n\"sh\": PackedColorArray({:.5g}),\n"
      "\"tetrahedra\": PackedInt32Array({})\n}}",
      low.x, low.y, low.z, size.x, size.y, size.z, fmt::join(bsp, ", "), fmt::join(points, ", "),
      fmt::join(sh, ", "), fmt::join(tetrahedra, ", "));
}

// Returns the mask channel of the first mixed sun, as Godot masks only one light, or -1.
int StageGodotScenes(Exporting& exporting, Int2 slice_size, bool has_probes) {
  const BakedOutput& bake = exporting.bake;
  int sun_channel = bake.lights.contains("sky") ? bake.lights.at("sky").mask_channel : -1;
  for (size_t index = 0; index < bake.scenes.size(); ++index) {
    BakedScene scene(bake, index);
    for (const BakedInstance& instance : bake.instances_of_scene[index]) {
      const auto shrink = bake.pages[instance.page].size.As<double>() / slice_size.As<double>();
      const auto [offset, scale] = std::pair(instance.offset * shrink, instance.scale * shrink);
      scene.Annotate(
          instance.node,
          {{"id", instance.id}, {"slice", instance.page}, {"rect", {offset.x, offset.y, scale.x, scale.y}}});
    }
    scene.AnnotateLights(has_probes);
    for (const auto& [node, light] : scene.lights) {
      const gltf::Element root = scene.document.Root();
      if (sun_channel < 0 &&
          PunctualLightOf(root, root["nodes"].At(node))["type"].Text("") == "directional") {
        sun_channel = light.mask_channel;
      }
    }
    exporting.folder.Stage(bake.scenes[index], gltf::EncodeGlb(scene.document));
  }
  return sun_channel;
}

}  // namespace

void ExportGodot(Exporting& exporting) {
  const BakedOutput& bake = exporting.bake;
  Int2 slice_size;
  for (const BakedPage& page : bake.pages) slice_size = Max(slice_size, page.size);
  const std::optional<ProbeMesh> probes = ReadProbeMesh(exporting);
  const int sun_channel = StageGodotScenes(exporting, slice_size, probes.has_value());

  const bool directional = TiltReader::CanRead(bake);
  GodotResource resource(exporting.folder);
  TiltReader tilts(bake, "sh");
  std::vector<std::string> lightmaps;
  std::vector<std::string> masks;
  for (size_t page = 0; page < bake.pages.size(); ++page) {
    const Image light = bake.ReadLight(page);
    // The name tells the number of slices, as an .import file that is there is left alone.
    lightmaps.push_back(resource.AddTexture(
        fmt::format("{}_{}.exr", directional ? "light_sh" : "light", page),
        exporting.EncodeUnscaled(directional ? GodotShSlices(light, tilts.Read(page), slice_size)
                                             : light.Cropped({{}, slice_size})),
        directional ? kShSlices : 1));
    if (sun_channel < 0) continue;
    ByteImage mask = bake.ReadBytes(page, "shadowmask").Cropped({{}, slice_size});
    for (Rgba8& texel : mask.cells) texel = {texel[sun_channel], texel[sun_channel], texel[sun_channel], 255};
    masks.push_back(resource.AddTexture(fmt::format("shadow_{}.png", page), EncodePng(mask), 1));
  }
  resource.SetTextures("lightmap_textures", lightmaps);
  resource.SetTextures("shadowmask_textures", masks);
  resource.Set("uses_spherical_harmonics", fmt::to_string(directional));
  resource.Set("_uses_packed_directional", fmt::to_string(directional));
  if (probes) resource.Set("probe_data", GodotProbeData(*probes));
  exporting.folder.Stage("lightmap.tres", resource.Text());
}

}  // namespace bakefarm::engines
