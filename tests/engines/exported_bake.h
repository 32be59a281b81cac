#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "common/system/files.h"
#include "coordinator/engines/baked_scene.h"
#include "coordinator/gltf/nodes.h"
#include "coordinator/gltf/primitives.h"
#include "tests/support/baked.h"
#include "tests/support/program.h"

namespace bakefarm {

inline constexpr const char* kAwkwardName = "Inn \"A\"\\\n[ext_resource] <b>$(x)\xC3\xA9";
inline constexpr Vec3 kToSun = Vec3{1, 2, 0.5F} / 2.2912878F;

// A floor that needs several pages of 64, and two copies of a box, one of them turned and mirrored. The sun
// gives 1 to a surface that faces it, and nothing bounces.
inline examples::SceneBuilder SunnyYard() {
  examples::SceneBuilder scene;
  scene.Add("floor", examples::Floor(4), examples::Matte({}));
  const uint32_t box = scene.AddMesh(examples::Cuboid({0, 0.2F, 0}, {1, 0.7F, 0.6F}), examples::Matte({}));
  scene.AddNode({{"name", kAwkwardName}, {"mesh", box}, {"extras", {{"mine", 1}}}});
  scene.AddNode(
      {{"mesh", box}, {"translation", {-2, 0, 1}}, {"rotation", {0, 0.6, 0, 0.8}}, {"scale", {-1, 1, 1}}});
  scene.AddSun(kPi, -kToSun);
  return scene;
}

// The middle of a face, as an engine has it from a .glb file whose nodes are all under an unmoved root.
struct FacePoint {
  uint32_t node;
  gltf::Element primitive;
  DVec3 position;
  Vec3 normal;
  Vec2 uv;
};

inline void ForEachFacePoint(const gltf::Document& document,
                             const std::function<void(const FacePoint&)>& visit) {
  const gltf::Element root = document.Root();
  for (uint32_t node = 0; node < root["nodes"].Count(); ++node) {
    if (!root["nodes"].At(node)["mesh"]) continue;
    const Transform to_world = gltf::LocalTransform(root["nodes"].At(node));
    for (const gltf::Element& primitive : engines::TrianglePrimitivesOf(root, node)) {
      const gltf::Accessor positions = engines::AttributeOf(document, primitive, "POSITION");
      const gltf::Accessor uvs = engines::AttributeOf(document, primitive, "TEXCOORD_1");
      const std::vector<uint32_t> corners = gltf::CornersOf(document, primitive);
      for (size_t first = 0; first < corners.size(); first += 3) {
        Corners<Vec3> p;
        Corners<Vec2> uv;
        for (size_t c = 0; c < 3; ++c) {
          p[c] = engines::Vec3At(positions, corners[first + c]);
          uv[c] = engines::Vec2At(uvs, corners[first + c]);
        }
        const Vec2 weights{0.2F, 0.35F};
        visit({node, primitive, to_world.Point(Interpolate(p, weights).As<double>()),
               to_world.Normal(UnitNormal(p)), Interpolate(uv, weights)});
      }
    }
  }
}

inline Rgb ReadAtUv(const Image& image, Vec2 uv) {
  return ReadBilinear(image, uv * image.Size().As<float>());
}

// Three channels from `first` on, from 0 to 1.
inline Image ChannelsOf(const std::string& png, size_t first = 0) {
  const ByteImage bytes = DecodeByteImage(png);
  Image image(bytes.rect);
  bytes.rect.ForEach([&](Int2 p) {
    image[p] = Int3{bytes[p][first], bytes[p][(first + 1) % 4], bytes[p][(first + 2) % 4]}.As<float>() / 255;
  });
  return image;
}

class ExportedBake : public testing::Test {
 protected:
  void BakeScene(const examples::SceneBuilder& scene, std::vector<std::string> flags = {}) const {
    scene.Save(scratch_ / "in.glb");
    flags.insert(flags.begin(), {"bake", scratch_ / "in.glb", "-o", scratch_ / "out", "--sky", "0.1,0.2,0.3",
                                 "--texel-size", "0.1", "--page-size", "64", "--quality", "preview"});
    const Finished run = Program(flags).Wait();
    if (run.exit_code != 0) throw std::runtime_error(run.messages);
  }
  Finished TryExport(const std::string& engine, std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {"export", scratch_ / "out", "-o", scratch_ / "game", "--engine", engine});
    return Program(flags).Wait();
  }
  void Export(const std::string& engine, std::vector<std::string> flags = {}) const {
    const Finished run = TryExport(engine, std::move(flags));
    if (run.exit_code != 0) throw std::runtime_error(run.messages);
  }

  std::filesystem::path Path(const std::string& name) const { return scratch_ / name; }
  std::string File(const std::string& name) const { return ReadFile(scratch_ / "game" / name); }
  gltf::Document SceneFile(const std::string& name = "scene.glb") const {
    return gltf::ReadDocument(scratch_ / "game" / name);
  }

  static void ExpectLight(Rgb found, Rgb expected, float tolerance) {
    EXPECT_LE(MaxComponent(Abs(found - expected)), tolerance * MaxComponent(expected) + 1e-4F)
        << found.y << " for " << expected.y;
  }

 private:
  Scratch scratch_;
};

}  // namespace bakefarm
