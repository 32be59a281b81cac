#include "common/texture/small_formats.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "common/errors.h"
#include "common/system/files.h"
#include "common/texture/bc6h_block.h"
#include "common/texture/containers.h"
#include "common/texture/shared_scale.h"
#include "coordinator/output/manifest.h"
#include "coordinator/plan/packing_rules.h"
#include "tests/formats/decoders.h"
#include "tests/support/baked.h"
#include "tests/support/program.h"

namespace bakefarm {
namespace {

MipLevel AllUsed(const Image& light) { return {light, Grid<uint8_t>(light.rect, 1)}; }

// OpenImageIO is the decoder.
Image ThroughBc6h(const MipLevel& level) {
  return DecodeLinearImage(EncodeSmall(level, v1::FORMAT_BC6H_DDS, 0, 1));
}

TEST(Bc6h, KeepsFlatLightAsWellAsAHalfFloat) {
  for (const float level : {0.0F, 1e-3F, 0.37F, 1.0F, 900.0F, 60000.0F}) {
    const Image light(Int2{8, 4}, Rgb{1, 0.6F, 0.3F} * level);
    for (const Rgb texel : ThroughBc6h(AllUsed(light)).cells) {
      for (int c = 0; c < 3; ++c) EXPECT_NEAR(texel[c], light.cells[0][c], 0x1p-10F * light.cells[0][c]);
    }
  }
}

// A ramp that is even in the bits of a half float lies on a line, so only the spacing of the 16 points
// and the rounding of the ends remain. The four heights need the four modes.
TEST(Bc6h, FollowsRampsOfEveryHeightInBothDirections) {
  for (const float stops : {0.002F, 1.0F, 6.0F, 14.0F, -0.002F, -1.0F, -6.0F, -14.0F}) {
    Image light(Int2{4, 4});
    for (size_t i = 0; i < 16; ++i) {
      const float at = stops * static_cast<float>(i) / 15 - std::trunc(stops / 2);
      light.cells[i] = Rgb{1, 2, 0.5F} * (std::exp2(std::floor(at)) * (1 + at - std::floor(at)));
    }
    const Image decoded = ThroughBc6h(AllUsed(light));
    light.rect.ForEach([&](Int2 p) {
      for (int c = 0; c < 3; ++c) {
        EXPECT_NEAR(decoded[p][c] / light[p][c], 1, 0.002 + 0.012 * std::abs(stops)) << stops;
      }
    });
  }
}

// One line cannot hold two ramps of different hues. The farther apart they are, the coarser the mode.
TEST(Bc6h, HoldsTwoRampsInEveryPartitionAndMode) {
  int parted_blocks = 0;
  for (const auto& [ratio, tolerance] :
       {std::pair{1.15F, 0.012}, {1.5F, 0.02}, {2.4F, 0.04}, {30.0F, 0.08}, {1000.0F, 0.15}}) {
    for (const unsigned partition : bc6h::kPartitions) {
      Image light(Int2{4, 4});
      for (unsigned i = 0; i < 16; ++i) {
        const float ramp = 1 + 0.14F * static_cast<float>(i * 7 % 16) / 15;
        light.cells[i] = ((partition >> i & 1U) != 0 ? Rgb{ratio, 1, 1 / ratio} : Rgb{1, ratio, 1}) * ramp;
      }
      const std::string file = EncodeSmall(AllUsed(light), v1::FORMAT_BC6H_DDS, 0, 1);
      parted_blocks += WordAt<uint32_t>(file, 148) % 4 != 3 ? 1 : 0;
      const Image decoded = DecodeLinearImage(file);
      double error = 0;
      light.rect.ForEach([&](Int2 p) { error += Brightness(Abs(decoded[p] / light[p] - Rgb::All(1))) / 16; });
      EXPECT_LT(error, tolerance) << ratio << " " << partition;
    }
  }
  // One line does as well for the ramps that lie closest.
  EXPECT_GT(parted_blocks, 120);
}

// The texels of the two regions each take one of the ends, which lie anywhere that the mode allows.
bc6h::Block RandomBlock(Random& random, size_t trial) {
  bc6h::Block block{.mode = trial % bc6h::kModes.size(), .partition = trial % bc6h::kPartitions.size()};
  const bc6h::Mode& mode = bc6h::kModes[block.mode];
  for (size_t end = 0; end < 4; ++end) {
    for (int c = 0; c < 3; ++c) {
      const auto first = static_cast<float>(block.ends[0][c]);
      const float reach = end == 0 ? kInfinity : mode.Reach(c);
      block.ends[end][c] = FloorToInt(random.Between(std::max(first - reach - 1, 2048 / mode.Step() + 2),
                                                     std::min(first + reach + 1, 65536 / mode.Step() - 2)));
    }
  }
  for (size_t i = 1; i < 16; ++i) {
    block.indices[i] = random.Between(0, 1) < 0.5F ? 0 : bc6h::LastIndex(mode.regions);
  }
  return block;
}

TEST(Bc6h, WritesEveryModeAsADecoderReadsIt) {
  Random random(2);
  for (size_t trial = 0; trial < 20 * bc6h::kModes.size(); ++trial) {
    const bc6h::Block block = RandomBlock(random, trial);
    const bc6h::Mode& mode = bc6h::kModes[block.mode];
    std::string bytes;
    block.AppendTo(bytes);
    const Image decoded = DecodeLinearImage(WriteBc6hDds({4, 4}, {&bytes, 1}));
    for (size_t i = 0; i < 16; ++i) {
      const size_t region = mode.regions == 2 ? bc6h::kPartitions[block.partition] >> i & 1U : 0;
      for (int c = 0; c < 3; ++c) {
        const auto step = static_cast<int>(mode.Step());
        const int half =
            (block.ends[2 * region + (block.indices[i] > 0 ? 1 : 0)][c] * step + step / 2) * 31 / 64;
        ASSERT_EQ(decoded.cells[i][c], std::ldexp(1024 + half % 1024, half / 1024 - 25)) << mode.id;
      }
    }
  }
}

TEST(Bc6h, KeepsADarkRoomDarkBesideALitOne) {
  Image light(Int2{4, 4});
  Rect{{}, {4, 2}}.ForEach(
      [&](Int2 p) { light[p] = Rgb{1, 0.8F, 0.6F} * static_cast<float>(4 + p.x + p.y); });
  const Image decoded = ThroughBc6h(AllUsed(light));
  Rect{{0, 2}, {4, 4}}.ForEach([&](Int2 p) { EXPECT_LT(MaxComponent(decoded[p]), 1e-3); });
  // Only the coarsest mode reaches both. Its ends are 40% apart, so they miss by 10% on average.
  EXPECT_LT(MeanError(decoded, light), 0.1);
}

TEST(Bc6h, SpendsNothingOnUnusedTexels) {
  MipLevel level{Image(Int2{4, 4}, {5000, 0, 0}), Grid<uint8_t>(Int2{4, 4})};
  Rect{{1, 1}, {3, 3}}.ForEach([&](Int2 p) {
    level.light[p] = {0.1F, 0.2F, 0.3F};
    level.used[p] = 1;
  });
  EXPECT_LT(MeanError(ThroughBc6h(level), Image(Int2{4, 4}, {0.1F, 0.2F, 0.3F})), 1e-3);
}

Image RandomLight(float least_stop, float most_stop) {
  Random random(5);
  Image light(Int2{32, 32});
  for (Rgb& texel : light.cells) {
    texel = random.Within(Rgb::All(0.01F), Rgb::All(1)) * std::exp2(random.Between(least_stop, most_stop));
  }
  return light;
}

TEST(Rgb9e5, IsWithinHalfAStep) {
  Image light = RandomLight(-8, 15);
  light.cells[0] = {};
  light.cells[1] = {1.9999F, 1, 0};  // Rounds up into the next exponent.
  const Image decoded = UnpackRgb9e5(PackRgb9e5(light.cells), light.Size());
  light.rect.ForEach(
      [&](Int2 p) { EXPECT_LE(MaxComponent(Abs(decoded[p] - light[p])), MaxComponent(light[p]) / 511); });
  EXPECT_EQ(UnpackRgb9e5(PackRgb9e5({{Rgb{1e9F, -1, 0}}}), {1, 1}).cells[0], (Rgb{65408, 0, 0}));
}

Image UnpackRgbm(const std::string& png, float range) {
  const ByteImage packed = DecodeByteImage(png);
  Image light(packed.rect);
  std::ranges::transform(packed.cells, light.cells.begin(), [&](Rgba8 p) {
    return Rgb{kSrgbBytes[p[0]], kSrgbBytes[p[1]], kSrgbBytes[p[2]]} *
           (std::pow(static_cast<float>(p[3]) / 255, 2.2F) * range);
  });
  return light;
}

TEST(Rgbm, HoldsSunAndShadeTogether) {
  const Image light = RandomLight(2, 15);
  const Image decoded =
      UnpackRgbm(EncodeSmall(AllUsed(light), v1::FORMAT_RGBM_PNG, 0, 1), RgbmRange(AllUsed(light)));
  light.rect.ForEach(
      [&](Int2 p) { EXPECT_LE(MaxComponent(Abs(decoded[p] - light[p])), 0.01F * MaxComponent(light[p])); });
}

TEST(Ktx2, StoresAlignedLevelsSmallestFirstAfterItsDescriptor) {
  const std::string file = EncodeSmall(AllUsed(Image(Int2{16, 32}, kUp)), v1::FORMAT_BC6H_KTX2, 2, 1);
  EXPECT_TRUE(file.starts_with("\xAB\x4B\x54\x58\x20\x32\x30\xBB\x0D\x0A\x1A\x0A"));
  EXPECT_EQ((WordAt<std::array<uint32_t, 11>>(file, 12)),
            (std::array<uint32_t, 11>{143, 1, 16, 32, 0, 0, 1, 3, 0, 152, 44}));
  EXPECT_EQ((WordAt<std::array<uint64_t, 9>>(file, 80)),
            (std::array<uint64_t, 9>{368, 512, 512, 240, 128, 128, 208, 32, 32}));
  EXPECT_EQ((WordAt<std::array<uint32_t, 11>>(file, 152)),
            (std::array<uint32_t, 11>{44, 0, 0x280002, 0x10185, 0x303, 16, 0, 0x807F0000, 0, 0, 0x3F800000}));
  EXPECT_EQ(file.size(), 368 + 512);
}

// Tiles that face up, under a white sky, between tiles that face the black ground. So each chart is flat,
// and its neighbours on the page are very different.
examples::SceneBuilder BrightAndDarkTiles() {
  examples::SceneBuilder scene;
  Random random(3);
  for (int mesh = 0; mesh < 3; ++mesh) {
    examples::Geometry tiles;
    for (int i = 0; i < 12; ++i) {
      const Vec3 u{random.Between(0.1F, 2.5F), 0, 0};
      const Vec3 v{random.Between(-1, 1), 0, random.Between(0.1F, 2)};
      const Vec3 at{4 * static_cast<float>(i), 0, 4 * static_cast<float>(mesh)};
      tiles += i % 2 == 0 ? examples::Quad(at, u, v) : examples::Quad(at, v, u);
    }
    scene.Add("tiles", tiles, examples::Matte({}));
  }
  scene.AddSun(100 * kPi, {0, -1, 0});
  return scene;
}

TEST(Mips, NeverMixChartsAtAnyLevelInAnyFormat) {
  const Scratch scratch;
  BrightAndDarkTiles().Save(scratch / "in.glb");
  for (const std::string format : {"rgb9e5_ktx2", "bc6h_ktx2"}) {
    const Finished run =
        Program({"bake", scratch / "in.glb", "-o", scratch / "out", "--sky", "1,1,1", "--texel-size", "0.1",
                 "--quality", "preview", "--page-size", "128", "--format", format, "--mips", "3"})
            .Wait();
    ASSERT_EQ(run.exit_code, 0) << run.messages;
    const Baked baked(scratch / "out");
    Random random(1);
    for (const Baked::Face& face : baked.faces) {
      const Ktx2File file(
          ReadFile(scratch / "out" / baked.manifest["pages"][face.page][format].get<std::string>()));
      ASSERT_EQ(file.levels.size(), 4);
      const float expected = AreaNormal(face.corners).y > 0 ? 101 : 1;
      Int2 size{file.size.x, file.size.y};
      float scale = 1;
      for (const std::string& level : file.levels) {
        const Image light = format == "bc6h_ktx2" ? DecodeLinearImage(WriteBc6hDds(size, {&level, 1}))
                                                  : UnpackRgb9e5(level, size);
        const float along = random.Between(0, 1);
        for (const Vec2 weights : {Vec2{0, 0}, {1, 0}, {0, 1}, {along, 0}, {0, along}, {along, 1 - along}}) {
          ASSERT_NEAR(ReadBilinear(light, Interpolate(face.texels, weights) * scale).y, expected,
                      0.02 * expected)
              << format << scale;
        }
        size = size / Int2{2, 2};
        scale /= 2;
      }
    }
  }
  EXPECT_FALSE(std::filesystem::exists(scratch / "out/rgb9e5_0.ktx2"));
}

TEST(SmallFormats, MatchTheExrOfABake) {
  const Scratch scratch;
  examples::SceneBuilder scene;
  scene.Add("room", examples::Floor(3) + examples::Cuboid({0, 0, 0}, {1, 1, 1}),
            examples::Matte({0.7F, 0.4F, 0.3F}));
  scene.AddSun(4e5F, {1, -2, 0.5F});
  scene.Save(scratch / "in.glb");
  const Finished run =
      Program({"bake", scratch / "in.glb", "-o", scratch / "out", "--sky", "9000,12000,20000", "--texel-size",
               "0.05", "--quality", "preview", "--format", "bc6h_dds,bc6h_ktx2,rgb9e5_ktx2,rgbm_png"})
          .Wait();
  ASSERT_EQ(run.exit_code, 0) << run.messages;
  const gltf::Json manifest = gltf::Json::parse(ReadFile(scratch / "out/manifest.json"));
  ASSERT_GT(manifest["intensity"], 1);
  const gltf::Json& page = manifest["pages"][0];
  const auto file = [&](const char* key) { return ReadFile(scratch / "out" / page[key].get<std::string>()); };
  const Image exr = DecodeLinearImage(file("lightmap"));
  EXPECT_LT(MeanError(DecodeLinearImage(file("bc6h_dds")), exr), 0.01);
  EXPECT_EQ(Ktx2File(file("bc6h_ktx2")).levels[0], file("bc6h_dds").substr(148));
  EXPECT_LT(MeanError(UnpackRgb9e5(Ktx2File(file("rgb9e5_ktx2")).levels[0], exr.Size()), exr), 0.002);
  EXPECT_LT(MeanError(UnpackRgbm(file("rgbm_png"), page["rgbm_png_range"]), exr), 0.005);
  EXPECT_THAT(FilesOfManifest(manifest.dump()),
              testing::IsSupersetOf({"bc6h_0.dds", "bc6h_0.ktx2", "rgb9e5_0.ktx2", "rgbm_0.png"}));
}

TEST(SmallFormats, AuthoredUvsAreKeptOnlyIfTheyLeaveRoom) {
  // Two squares of 20 texels, 4 texels apart.
  examples::Geometry halves;
  for (const float x : {0.0F, 2.4F}) {
    examples::Geometry square = examples::Quad({x, 0, 0}, {0, 0, 2}, {2, 0, 0});
    square.lightmap_uvs = square.uvs;
    for (Corners<Vec2>& corners : square.lightmap_uvs) {
      for (Vec2& uv : corners) uv = (uv * 2 + Vec2{x, 0}) * (1 / 4.4F);
    }
    halves += square;
  }
  examples::SceneBuilder scene;
  scene.Add("halves", halves, examples::Matte({}));
  const auto notes = [&](const std::string& more) {
    return Baked::From(scene, "sky = \"1,1,1\"\ntexel_size = 0.1\nquality = \"preview\"\n" + more)
        .report.notes();
  };
  EXPECT_THAT(notes("format = [\"rgb9e5_ktx2\"]"), testing::Contains(testing::HasSubstr("Kept")));
  EXPECT_THAT(notes("format = [\"rgb9e5_ktx2\"]\nmips = 2"),
              testing::Contains(testing::HasSubstr("too close")));
}

TEST(PackingFor, LeavesTheLayoutAloneUnlessBlocksOrMipsNeedRoom) {
  Settings settings;
  settings.add_format(v1::FORMAT_RGBM_PNG);
  EXPECT_EQ(PackingFor(settings).cell_texels(), 1);
  EXPECT_EQ(LargestChartFor(settings), settings.page_size());
  settings.set_mips(2);
  EXPECT_THROW(PackingFor(settings), InputError);
  settings.add_format(v1::FORMAT_BC6H_DDS);
  EXPECT_EQ(PackingFor(settings).cell_texels(), 16);
  settings.set_page_size(100);
  EXPECT_THROW(PackingFor(settings), InputError);
}

}  // namespace
}  // namespace bakefarm
