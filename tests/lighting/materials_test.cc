#include "common/sampling/warp.h"
#include "tests/lighting/lit_floor.h"
#include "worker/geometry/surface.h"

namespace bakefarm {
namespace {

class Materials : public LitFloor {
 protected:
  Material Imported(const Json& material) {
    scene.Add("Sample", Floor(1, 1), material);
    return Load().imported.scene.materials.back();
  }
  // Red, then green.
  Json TwoColors(int wrap) {
    ByteImage image(Int2{2, 1});
    image.cells = {{255, 0, 0, 255}, {0, 255, 0, 255}};
    const Json texture = scene.AddTexture(image);
    GltfJson()["samplers"] = {{{"magFilter", 9728}, {"wrapS", wrap}}};
    GltfJson()["textures"][0]["sampler"] = 0;
    return texture;
  }
};

TEST_F(Materials, DiffuseTransmissionGlowsOnTheFarSide) {
  const Json paper = {{"diffuseTransmissionFactor", 0.5}, {"diffuseTransmissionColorFactor", {1, 0.5, 0}}};
  scene.Add("Paper", Floor(2, 1),
            Matte({1, 1, 1}, {{"extensions", {{"KHR_materials_diffuse_transmission", paper}}}}));
  scene.AddSun(kPi, {0, -1, 0});
  Bake();
  ExpectWithinOnePercent([](Vec3 p) { return Rgb{0.5F, 0.25F, 0} * FormFactorOf(LevelSquare(2, 1), p); });
}

TEST_F(Materials, AnEmissiveTextureFollowsItsUvSetTransformAndWrap) {
  Geometry panel = Quad({-1, 1, -1}, {2, 0, 0}, {0, 0, 2});
  panel.lightmap_uvs = panel.uvs;
  panel.uvs.assign(2, {});
  Json material = Glowing({1, 1, 1});
  material["emissiveTexture"] = TwoColors(33648);  // Mirrored.
  // The texture's u is then 1 + 2 v, which runs along Z through green, red, red and green.
  material["emissiveTexture"]["extensions"]["KHR_texture_transform"] = {
      {"texCoord", 1}, {"rotation", kPi / 2}, {"scale", {1, 2}}, {"offset", {1, 0}}};
  scene.Add("Panel", panel, material);
  const World world(WholeScene(Load().imported));
  Random random(1);
  for (int i = 0; i < 100; ++i) {
    const Site site{world.instances[1].begin + i % 2,
                    SampleTriangle({random.Between(0, 1), random.Between(0, 1)})};
    const bool red = std::abs(Interpolate(world.positions[site.triangle], site.weights).z) < 0.5F;
    EXPECT_EQ(Emission(world, world.MaterialOf(site.triangle), site), (red ? Rgb{1, 0, 0} : Rgb{0, 1, 0}));
  }
}

TEST_F(Materials, AnUnlitOneBouncesItsColourAndIgnoresItsFallback) {
  const Material material = Imported({{"pbrMetallicRoughness", {{"baseColorFactor", {0.5, 0, 0, 1}}}},
                                      {"emissiveFactor", {1, 1, 1}},
                                      {"extensions", {{"KHR_materials_unlit", Json::object()}}}});
  EXPECT_EQ(material.base_color.rgb.x, 0.5F);
  EXPECT_EQ(material.metallic, 0);
  EXPECT_FALSE(material.Emits());
}

TEST_F(Materials, SpecularGlossinessBouncesTheDiffuseColourOrAMetalsOwn) {
  const auto color = [&](double diffuse) {
    const Json glossy = {{"diffuseFactor", {diffuse, 0, 0, 1}}, {"specularFactor", {0.75, 0.5, 0}}};
    return Imported({{"extensions", {{"KHR_materials_pbrSpecularGlossiness", glossy}}}}).base_color.rgb;
  };
  EXPECT_EQ(color(0.25), (Rgb{0.25F, 0, 0}));
  EXPECT_EQ(color(0), (Rgb{0.75F, 0.5F, 0}));
}

TEST_F(Materials, AKtx2TextureFallsBackOrIsRefusedByName) {
  const Json texture = TwoColors(10497);
  scene.GetDocument().images.emplace_back(Blob("\xabKTX 20"));
  GltfJson()["images"].push_back({{"name", "Bricks"}});
  GltfJson()["textures"][0]["extensions"]["KHR_texture_basisu"]["source"] = 1;
  EXPECT_TRUE(
      Imported({{"pbrMetallicRoughness", {{"baseColorTexture", texture}}}}).base_color_texture.Present());
  GltfJson()["textures"][0].erase("source");
  ExpectRefusal("", "KTX2 image \"Bricks\"");
}

}  // namespace
}  // namespace bakefarm
