// Writes examples/gallery.glb: a hall with sun through its windows, stained glass, lamps and instances.

#include <iostream>

#include "examples/scene_builder.h"

namespace bakefarm::examples {
namespace {

constexpr int kBays = 4;
constexpr float kBay = 3;
constexpr float kLength = kBays * kBay;
constexpr float kHalfWidth = 3.5F;
constexpr float kHeight = 4.6F;
constexpr float kWall = 0.6F;
constexpr float kSill = 0.7F;
constexpr float kLintel = 3.7F;
constexpr float kPier = 0.75F;
constexpr Rgb kPlaster{0.8F, 0.77F, 0.7F};

void Place(SceneBuilder& scene, const std::string& name, uint32_t mesh, Vec3 at) {
  scene.AddNode({{"name", name}, {"mesh", mesh}, {"translation", ToJson(at)}});
}

ByteImage FloorTiles() {
  constexpr int kTilePixels = 32;
  ByteImage image(Int2{12, 7} * kTilePixels);
  image.rect.ForEach([&](Int2 p) {
    const bool dark = (p.x / kTilePixels + p.y / kTilePixels) % 2 == 0;
    image[p] = dark ? Rgba8{176, 170, 162, 255} : Rgba8{222, 217, 206, 255};
  });
  return image;
}

void AddShell(SceneBuilder& scene) {
  const Vec3 corner{-kHalfWidth, 0, -kLength};
  const Vec3 across{2 * kHalfWidth, 0, 0};
  const Vec3 up{0, kHeight, 0};
  const Vec3 along{0, 0, kLength};
  scene.Add(
      "Floor", Quad(corner, along, across),
      Matte({1, 1, 1}, {{"pbrMetallicRoughness", {{"baseColorTexture", scene.AddTexture(FloorTiles())}}}}));
  scene.Add("Ceiling", Quad(corner + up, across, along), Matte(kPlaster));
  scene.Add("Far wall", Quad(corner, across, up), Matte({0.1F, 0.38F, 0.45F}));
  scene.Add("Near wall", Quad(corner + along, up, across), Matte(kPlaster));
  scene.Add("Side wall", Quad(corner + across, along, up), Matte({0.72F, 0.3F, 0.18F}));
}

// One bay of the window wall, from z = 0 to kBay.
Geometry WindowBay() {
  const auto slab = [](float bottom, float top, float start, float end) {
    return Cuboid({-kWall, bottom, start}, {0, top, end});
  };
  return slab(-0.1F, kHeight + 0.1F, -0.05F, kPier) +
         slab(-0.1F, kHeight + 0.1F, kBay - kPier, kBay - 0.05F) + slab(-0.1F, kSill, kPier, kBay - kPier) +
         slab(kLintel, kHeight + 0.1F, kPier, kBay - kPier) +
         Cuboid({-0.5F, kSill, kBay / 2 - 0.04F}, {-0.42F, kLintel, kBay / 2 + 0.04F}) +
         Cuboid({-0.51F, 2.66F, kPier}, {-0.41F, 2.74F, kBay - kPier});
}

void AddBays(SceneBuilder& scene) {
  const uint32_t window = scene.AddMesh(WindowBay(), Matte(kPlaster));
  const uint32_t beam = scene.AddMesh(
      Cuboid({-kHalfWidth, kHeight - 0.35F, -0.2F}, {kHalfWidth, kHeight, 0.2F}), Matte(kPlaster));
  const uint32_t column = scene.AddMesh(Lathe({{0.34F, 0},
                                               {0.34F, 0.14F},
                                               {0.24F, 0.26F},
                                               {0.2F, 3.95F},
                                               {0.32F, 4.12F},
                                               {0.32F, 4.25F},
                                               {0, 4.25F}},
                                              24),
                                        Matte(kPlaster));
  const uint32_t globe = scene.AddMesh(Sphere(0.13F, 12), Glowing({42, 29, 14}));
  const std::array<Rgb, kBays> tints = {
      {{0.15F, 0.55F, 1}, {1, 0.7F, 0.1F}, {1, 0.2F, 0.25F}, {0.3F, 0.9F, 0.4F}}};
  for (int bay = 0; bay < kBays; ++bay) {
    const float start = static_cast<float>(bay) * kBay - kLength;
    Place(scene, "Window", window, {-kHalfWidth, 0, start});
    scene.Add(
        "Stained glass",
        Quad({-kHalfWidth - 0.46F, 2.7F, start + kPier}, {0, kLintel - 2.7F, 0}, {0, 0, kBay - 2 * kPier}),
        Glass(tints.at(bay)));
    Place(scene, "Globe", globe, {kHalfWidth - 0.3F, 2.9F, start + kBay / 2});
    if (bay == 0) continue;
    Place(scene, "Beam", beam, {0, 0, start});
    Place(scene, "Column", column, {2, 0, start});
  }
  scene.Add("Corner", Cuboid({-kHalfWidth - kWall, -0.1F, -0.05F}, {-kHalfWidth, kHeight + 0.1F, 0.1F}),
            Matte(kPlaster));
}

void AddExhibits(SceneBuilder& scene) {
  scene.Add(
      "Dais",
      Cuboid({-2.2F, 0, -12}, {1.2F, 0.18F, -9.8F}) + Cuboid({-1.7F, 0.18F, -12}, {0.7F, 0.36F, -10.3F}),
      Matte(kPlaster));
  Place(scene, "Urn",
        scene.AddMesh(Lathe({{0.3F, 0},
                             {0.16F, 0.2F},
                             {0.3F, 0.5F},
                             {0.52F, 0.95F},
                             {0.55F, 1.3F},
                             {0.34F, 1.65F},
                             {0.2F, 1.85F},
                             {0.3F, 2.1F},
                             {0, 2.1F}},
                            32, true),
                      Matte({0.85F, 0.6F, 0.2F})),
        {-0.5F, 0.36F, -11.1F});
  scene.AddLight({{"type", "spot"},
                  {"intensity", 60},
                  {"color", {1, 0.9, 0.75}},
                  {"spot", {{"innerConeAngle", 0.15}, {"outerConeAngle", 0.45}}}},
                 {0.6F, 4.1F, -8.6F}, {-1.1F, -2.5F, -2.7F});
  scene.Add("Plinth", Cuboid({-0.9F, 0, -6.5F}, {-0.1F, 0.7F, -5.7F}), Matte(kPlaster));
  Place(scene, "Ball", scene.AddMesh(Sphere(0.48F, 40), Matte({0.85F, 0.85F, 0.85F})), {-0.5F, 1.17F, -6.1F});
}

void WriteGallery(const std::filesystem::path& file) {
  SceneBuilder scene;
  scene.GetDocument().json["nodes"][0]["name"] = "Gallery";
  AddShell(scene);
  AddBays(scene);
  AddExhibits(scene);
  scene.AddLight({{"type", "directional"}, {"intensity", 22}, {"color", {1, 0.96, 0.9}}}, {},
                 {1, -0.62F, -0.3F});
  scene.GetDocument().json["cameras"] =
      Json::parse(R"([{"type": "perspective", "perspective": {"yfov": 0.85, "znear": 0.1}}])");
  Json camera = Aimed({-2.3F, 1.7F, -0.5F}, {0.36F, 0, -1});
  camera["camera"] = 0;
  scene.AddNode(camera);
  scene.Save(file);
}

}  // namespace
}  // namespace bakefarm::examples

int main(int argc, char** argv) {
  try {
    bakefarm::examples::WriteGallery(argc > 1 ? argv[1] : "gallery.glb");
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
