#include "coordinator/lights/sky_image.h"
#include "tests/probes/probed_scene.h"
#include "tests/support/program.h"

namespace bakefarm {
namespace {

using Probes = ProbedScene;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr Box kRoom{{-2, 0, -2}, {2, 3, 2}};

TEST_F(Probes, ReadTheGeometricSeriesAnywhereInAGlowingRoom) {
  constexpr Box kBlock{{0.3F, 0.04F, 0.2F}, {1.9F, 1, 0.9F}};
  scene.Add("Room", Flipped(Cuboid(kRoom.low, kRoom.high)) + Cuboid(kBlock.low, kBlock.high),
            Glowing(Rgb::All(1), Rgb::All(0.9F)));
  BakeProbes();
  for (int i = 0; i < 3000; ++i) {
    const Vec3 point = PointIn(kRoom, 0.01F);
    if (kBlock.Overlaps({point, point})) continue;
    ASSERT_NEAR(LightAt(point, random.Direction()), 10, 0.2) << point.x << " " << point.y << " " << point.z;
  }
  EXPECT_EQ(LightAt(kBlock.Center()), 0);
}

// Each way that people make a wall with no thickness, or almost none.
TEST_F(Probes, LetNoLightThroughAThinWallAtAnyAngle) {
  const Geometry shell = Cuboid(kRoom.low, kRoom.high);
  const Box lining = kRoom.Grown(-0.02F);
  const std::array walls = {Flipped(shell), shell, shell + Flipped(shell),
                            shell + Flipped(Cuboid(lining.low, lining.high))};
  const Basis axes = Basis::About(Normalize(Vec3{1, 2, 3}));
  for (size_t kind = 0; kind < walls.size(); ++kind) {
    Geometry room = walls[kind] + Cuboid({1, 0.03F, 1}, {1.9F, 2, 1.9F});
    for (Corners<Vec3>& corners : room.positions) {
      for (Vec3& corner : corners) corner = axes.ToWorld(corner);
    }
    scene = {};
    scene.Add("Room", room, Matte(Rgb::All(0.5F), {{"doubleSided", kind == 1}}));
    BakeProbes("sky = [1, 1, 1]\nquality = 'preview'");
    for (int i = 0; i < 2000; ++i) {
      const Vec3 inside = PointIn(kRoom, 0.05F);
      if (Length(inside) > 0.5F) {
        ASSERT_LT(LightAt(axes.ToWorld(inside), random.Direction()), 0.01) << kind;
      }
      const Vec3 outside{2.05F, inside.y, inside.z};
      ASSERT_GT(LightAt(axes.ToWorld(outside), axes.x), 0.75) << kind;
    }
  }
}

TEST_F(Probes, FindTheLightOfARoomThatIsSmallerThanACell) {
  constexpr Box kCloset{{0.1F, 0.1F, 0.1F}, {0.3F, 0.3F, 0.3F}};
  scene.Add("Floor", Floor(8), Matte({}));
  scene.Add("Closet", Flipped(Cuboid(kCloset.low, kCloset.high)), Glowing(Rgb::All(3)));
  BakeProbes("probe_spacing = 1");
  for (int i = 0; i < 100; ++i) EXPECT_NEAR(LightAt(PointIn(kCloset, 0.02F), random.Direction()), 3, 0.15);
  EXPECT_LT(LightAt({0.35F, 0.2F, 0.2F}, {-1, 0, 0}), 1e-3);
}

TEST_F(Probes, GiveTheCosineOfASunAndNeverRing) {
  const Vec3 to_sun = Normalize(Vec3{1, 2, 0.5F});
  scene.Add("Floor", Floor(2), Matte({}));
  scene.AddSun(kPi, -to_sun);
  BakeProbes();
  const ProbeVolume volume = FirstVolume();
  const ProbeBlend blend(volume, {0.2, 0.3, 0.1});
  for (int i = 0; i < 2000; ++i) {
    const Vec3 normal = random.Direction();
    const float cosine = std::max(0.0F, Dot(normal, to_sun));
    ASSERT_NEAR(LightAt({0.2F, 0.3F, 0.1F}, normal), cosine, 1e-4);
    ASSERT_NEAR(blend.Mean([&](const Probe& probe) { return probe.ahd.LightAt(normal); }).x, cosine, 1e-3);
    const float plain =
        blend.Mean([&](const Probe& probe) { return EvaluateSh(CosineConvolved(probe.whole), normal); }).x;
    ASSERT_GE(plain, 0);
    ASSERT_NEAR(plain, cosine, 0.13);
  }
}

TEST_F(Probes, StandWhereTheUserSaysAndSeeLampsAllRound) {
  std::vector<Vec3> lamps;
  scene.Add("Floor", Floor(3) + Cuboid({2, 0.5F, 2}, {2.4F, 1, 2.4F}) + Cuboid({-3, 1, -3}, {-1, 3, -1}),
            Matte({}));
  for (int i = 0; i < 12; ++i) {  // Too many to be key lamps.
    lamps.push_back(Vec3{0, 1, 0} + Vec3{i % 2 == 0 ? 0.8F : -0.8F, 0, 0} + random.Direction() * 0.02F);
    scene.AddLight({{"type", "point"}, {"intensity", i % 2 == 0 ? 1 : 2}}, lamps.back());
  }
  WriteFile(scratch / "at.txt",
            "\xEF\xBB\xBF# x y z\r\n0, 1, 0\r\n\r\n2.2\t0.9\t2.2\r\n-2 2 -2\r\n0 1.5 2\r\n");
  BakeProbes("probe_positions = 'at.txt'\nprobe_spacing = 0.5");
  const std::vector<Probe> probes = FirstVolume().probes;
  EXPECT_EQ(probes[0].position, (Vec3{0, 1, 0}));
  EXPECT_GT(probes[1].position.y, 1);
  EXPECT_EQ(probes[2].flags, Probe::kBuried);
  EXPECT_EQ(probes[3].position, (Vec3{0, 1.5F, 2}));
  for (const Probe& probe : std::span(probes).subspan(4)) EXPECT_EQ(probe.flags, Probe::kAdded);
  for (const float side : {-1.0F, 1.0F}) {
    float expected = 0;
    for (size_t i = 0; i < lamps.size(); ++i) {
      const Vec3 to = lamps[i] - Vec3{0, 1, 0};
      expected += (i % 2 == 0 ? 1.0F : 2.0F) * std::max(0.0F, to.x * side) / std::pow(Length(to), 3.0F) / kPi;
    }
    EXPECT_NEAR(LightAt({0, 1, 0}, {side, 0, 0}), expected, 0.02 * expected);
  }
}

TEST_F(Probes, AreRightAcrossTilesAndBetweenThem) {
  // Tiles are 10.24 m. The room belongs to tile 0 and reaches into tile 1, whose floor runs under it.
  constexpr Box kAstride{{2, 1, -1}, {7, 3, 1}};
  scene.Add("Room", Flipped(Cuboid(kAstride.low, kAstride.high)), Glowing(Rgb::All(5)));
  scene.Add("Floor", Quad({3, 0, 3}, {12, 0, 0}, {0, 0, -6}) + Cuboid({14, 0, 2}, {15, 4, 3}), Matte({}));
  scene.Add("Far", Quad({40, 0, 1}, {2, 0, 0}, {0, 0, -2}), Matte({}));
  BakeProbes("sky = [1, 1, 1]\nvoxel_size = 0.01", 0.2);
  EXPECT_EQ(ProbeFilesOf(out).size(), 3);
  for (int i = 0; i < 300; ++i) {
    const Vec3 inside = PointIn(kAstride, 0.05F);
    ASSERT_NEAR(LightAt(inside, random.Direction()), 5, 0.2);
    ASSERT_NEAR(LightAt({inside.x, 3.05F, inside.z}), 1, 0.07);
    ASSERT_NEAR(LightAt(random.Within({24, 1, -9}, {39, 30, 9})), 1, 0.1);
  }
}

TEST_F(Probes, TetrahedraFillTheAirOnce) {
  scene.Add("Room", Flipped(Cuboid(kRoom.low, kRoom.high)), Glowing(Rgb::All(1)));
  BakeProbes("probe_spacing = 0.2\nquality = 'preview'");
  const ProbeVolume volume = FirstVolume();
  for (int i = 0; i < 50; ++i) {
    const Vec3 point = random.Within({-1, 1, -1}, {1, 2, 1});
    const auto holds = [&](const Tetrahedron& corners) {
      for (size_t moved = 0; moved < 4; ++moved) {
        const auto at = [&](size_t c) { return c == moved ? point : volume.probes[corners[c]].position; };
        if (Dot(Cross(at(1) - at(0), at(2) - at(0)), at(3) - at(0)) < 0) return false;
      }
      return true;
    };
    EXPECT_EQ(std::ranges::count_if(volume.tetrahedra, holds), 1);
  }
}

TEST_F(Probes, AreTheSameBytesOnAnyThreadsAndRefuseEveryDamagedFile) {
  scene.Add("Floor", Floor(1) + Cuboid({0, 0, 0}, {0.5F, 0.5F, 0.5F}), Matte(Rgb::All(0.5F)));
  const std::string toml = "outputs = ['probes']\ntexel_size = 0.2\nprobe_spacing = 0.5\nquality = 'preview'";
  Bake(toml, 1);
  const std::string file = ReadFile(out / "probes_0.bin");
  Bake(toml, 3);
  EXPECT_TRUE(file == ReadFile(out / "probes_0.bin"));
  for (size_t size = 0; size < file.size(); size += 1 + size / 20) {
    EXPECT_THROW(ProbeVolume::Read(std::string_view(file).substr(0, size)), InputError) << size;
  }
  ProbeVolume looped = ProbeVolume::Read(file);
  looped.nodes.back().fill(looped.grid.root);
  EXPECT_THROW(ProbeVolume::Read(looped.Write()), InputError);
}

TEST_F(Probes, RelitMatchAFreshBake) {
  scene.Add("Porch", Floor(2) + Cuboid({-2, 0, -2}, {-1.8F, 2, 2}), Matte({0.8F, 0.5F, 0.3F}));
  Image sky(Int2{64, 32});
  sky.rect.ForEach([&](Int2 pixel) {
    const Vec3 d = SkyDirection(sky.Size(), pixel);
    sky[pixel] = {1 + 0.8F * d.x, 1 + 0.5F * d.y + 0.8F * d.x * d.z, 0.2F + 2 * Square(d.z + 0.3F)};
  });
  WriteFile(scratch / "sky.exr", EncodeHalfExr(sky));
  WriteFile(scratch / "at.txt", "0 1 0\n-1.5 0.3 1\n");
  const auto with_lamp = [](float candela) {
    return fmt::format(
        "probe_positions = 'at.txt'\nlight = [{{type = 'point', intensity = {}, position = [1, 1.5, 0], "
        "group = 'lamp'}}]\n",
        candela);
  };
  Bake("outputs = ['probes', 'prt']\ntexel_size = 0.15\nsky = [4, 4, 4]\n" + with_lamp(1));
  const auto relit = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"relight", out, "-o", scratch / "relit"});
    EXPECT_EQ(Program(flags).Wait().exit_code, 0);
    return ProbeVolume::Read(ReadFile(ProbeFilesOf(scratch / "relit").at(0))).probes;
  };
  const Probe sunlit = relit({"--sky", "0,0,0", "--group", "lamp=0", "--sun", "90,0,3.1416"})[0];
  EXPECT_NEAR(sunlit.beams[0].color.x, 1, 0.05);
  EXPECT_NEAR(sunlit.beams[0].direction.y, 1, 1e-3);
  const std::vector<Probe> probes = relit({"--sky", scratch / "sky.exr", "--group", "lamp=3"});

  BakeProbes("sky = 'sky.exr'\n" + with_lamp(3));
  for (const Probe& probe : std::span(probes).first(2)) {
    for (int i = 0; i < 50; ++i) {
      const Vec3 normal = random.Direction();
      const Rgb fresh = field->LightAt(probe.position.As<double>(), normal);
      ASSERT_LT(Length(probe.LightAt(normal) - fresh), 0.03 * Length(fresh));
    }
  }
}

TEST_F(Probes, FollowAnEditAndAreKeptWithoutOne) {
  const auto rebake = [&] {
    scene.Save(scratch / "scene.glb");
    LocalFarm farm(2);
    LiveBake live;
    const Settings settings = ReadSettingsFile(scratch / "bake.toml");
    BakeFile(scratch / "scene.glb", settings, out, farm.GetScheduler(), live);
    field = std::make_unique<ProbeField>(ProbeFilesOf(out));
    return ReadFile(out / "probes_0.bin");
  };
  scene.Add("Floor", Floor(10), Matte({}));
  BakeProbes("sky = [1, 1, 1]\nquality = 'preview'", 0.25);
  const std::string first = ReadFile(out / "probes_0.bin");
  EXPECT_TRUE(rebake() == first);
  scene.Add("Box", Flipped(Cuboid({0, 0.1F, 0}, {0.5F, 0.6F, 0.5F})), Matte({}));
  rebake();
  EXPECT_LT(LightAt({0.25F, 0.3F, 0.25F}), 0.01);
  EXPECT_NEAR(LightAt({5, 0.3F, 5}), 1, 0.05);
}

TEST_F(Probes, BadSettingsAreRefusedByName) {
  scene.Add("Floor", Floor(2), Matte({}));
  WriteFile(scratch / "at.txt", "0 1 0\n0 one 0\n");
  EXPECT_THAT([&] { BakeProbes("probe_positions = 'at.txt'"); },
              ThrowsMessage<InputError>(HasSubstr("at.txt: line 2")));
  EXPECT_THAT([&] { BakeProbes("probe_spacing = 0.002"); },
              ThrowsMessage<InputError>(HasSubstr("Raise --probe-spacing")));
}

TEST_F(Probes, TheCommandAnswersEachLine) {
  const auto ask = [&](const std::string& lines) {
    WriteFile(scratch / "lines.txt", lines);
    return Program("sh", {"-c", R"(bakefarm probe "$0" < "$1")", out, scratch / "lines.txt"}, {}).Wait();
  };
  scene.Add("Floor", Floor(2), Matte({}));
  scene.AddSun(2 * kPi, {0, -1, 0});
  Bake("texel_size = 0.5");
  EXPECT_THAT(ask("").messages, HasSubstr("--outputs probes"));
  BakeProbes();
  EXPECT_EQ(ask("0 1 0 0 5 0\r\n\n0 1 0  0 -1 0").output, "2 2 2\n0 0 0\n");
  const Finished refused = ask("0 1 0 0 1 0\n0 1 nan 0 1 0\n");
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_THAT(refused.messages, HasSubstr("line 2"));
}

}  // namespace
}  // namespace bakefarm
