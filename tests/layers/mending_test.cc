#include "tests/layers/layered_floor.h"

namespace bakefarm {
namespace {

using Layers = LayeredFloor;

// Its walls are a fifth of a texel thick, and stand on a floor that runs on under them.
TEST_F(Layers, NoneLeaksIntoASealedRoom) {
  constexpr float kInside = 1.03F;
  scene.Add("Room",
            Cuboid({-1.05F, -0.1F, -1.05F}, {1.05F, 1.02F, 1.05F}) +
                Flipped(Cuboid({-kInside, -0.05F, -kInside}, {kInside, 1, kInside})),
            Matte({0.5F, 0.5F, 0.5F}));
  BakedLayers out = BakeInto("out", R"(
    outputs = ["sh", "shadowmask", "prt"]
    sky = [1, 1, 1]
    quality = "preview"
    light = [{type = "sun", direction = [-1, -1, -1], intensity = 3, mode = "mixed"},
             {position = [1.8, 1, 1.8], intensity = 3, group = "street"}])",
                             0.1);
  EXPECT_NEAR(out.At({1.5F, 0, 0}).Mask(0), 1, 0.01);
  for (int i = -10; i <= 10; ++i) {
    for (const Vec3 p :
         {Vec3{1.02F, 0, 0.1F * static_cast<float>(i)}, Vec3{0.1F * static_cast<float>(i), 0, 1.02F}}) {
      const BakedLayers::Point texel = out.At(p);
      EXPECT_LT(std::max({texel.Mask(0), texel.Exr("sky", 0).x, texel.Exr("bounce", 0).x, texel.Group(3).x,
                          texel.FromSh(kUp).x}),
                1e-3)
          << i;
    }
  }
}

TEST_F(Layers, FollowTheNormalsOfACurvedSurface) {
  scene = SceneBuilder();
  scene.Add("Ball", Sphere(1, 48), Matte({}));
  BakedLayers out = BakeInto("out", "outputs = ['sh', 'ao', 'prt']\nsky = [1, 1, 1]", 0.1);
  Random random(1);
  for (int i = 0; i < 100; ++i) {
    const Corners<DVec3>& face =
        out.baked.faces[random.Below(static_cast<int>(out.baked.faces.size()))].corners;
    if (Area(face) < 1e-3) continue;
    const Vec3 middle = ((face[0] + face[1] + face[2]) / 3).As<float>();
    const Vec3 normal = Normalize(middle);
    const BakedLayers::Point texel = out.At(middle, normal);
    EXPECT_NEAR(texel.FromSh(normal).x, 1, 0.01);
    EXPECT_LT(DegreesBetween(texel.Direction("ao"), normal), 2);
    // Relit by a sky of 1 + y / 2 + yz.
    const float relit = texel.Exr("sky", 0).x / kShConstants[0] +
                        texel.Exr("sky", 1).x / 2 / kShConstants[1] + texel.Exr("sky", 5).x / kShConstants[5];
    EXPECT_NEAR(relit / (1 + normal.y / 3 + normal.y * normal.z / 4), 1, 0.03);
  }
}

TEST_F(Layers, TooManyGroupsAreRefused) {
  std::string lights;
  for (int i = 3; i <= 33; ++i) lights += fmt::format("[[light]]\nintensity = 1\ngroup = 'g{}'\n", i);
  EXPECT_NO_THROW(Load(lights));
  ExpectRefusal("outputs = ['prt']\n" + lights, "The first too many is \"g32\"");
}

}  // namespace
}  // namespace bakefarm
