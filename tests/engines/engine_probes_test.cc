
#include <bit>

#include "common/blob/codec.h"
#include "coordinator/engines/plane_tree.h"
#include "tests/engines/exported_bake.h"
#include "tests/formats/decoders.h"

namespace bakefarm {
namespace {

// What Godot does with its probe data, and the Unity package with the same.
struct EngineProbes {
  std::optional<std::array<float, 4>> WeightsAt(Vec3 p, Tetrahedron& corners) const {
    int32_t link = 0;
    while (link >= 0) {
      const engines::PlaneNode& node = tree.at(link);
      const int32_t next = Dot(node.normal, p) > node.offset ? node.over : node.under;
      EXPECT_TRUE(next < 0 || next > link);
      link = next;
    }
    if (link == INT32_MIN) return std::nullopt;
    corners = tetrahedra.at(-link - 1);
    std::array<float, 4> weights{};
    for (size_t c = 0; c < 4; ++c) {
      const auto at = [&](size_t i) { return points.at(corners[(c + i) % 4]); };
      const Vec3 across = Cross(at(2) - at(1), at(3) - at(1));
      weights[c] = Dot(p - at(1), across) / Dot(at(0) - at(1), across);
    }
    return weights;
  }

  // Each coefficient is multiplied by its factor and its polynomial.
  Rgb LightAt(Vec3 p, Vec3 n, const Sh<float>& factors) const {
    Tetrahedron corners{};
    const std::array<float, 4> weights = WeightsAt(p, corners).value_or(std::array<float, 4>{});
    const Sh<float> terms = {
        1, n.y, n.z, n.x, n.x * n.y, n.y * n.z, 3 * n.z * n.z - 1, n.x * n.z, n.x * n.x - n.y * n.y};
    Rgb light;
    for (size_t c = 0; c < 4; ++c) {
      for (size_t k = 0; k < kShCount; ++k) {
        light += sh.at(corners[c])[k] * (weights[c] * factors[k] * terms[k]);
      }
    }
    return light;
  }

  std::vector<Vec3> points;
  std::vector<Sh<Rgb>> sh;
  std::vector<Tetrahedron> tetrahedra;
  std::vector<engines::PlaneNode> tree;
};

// Six tetrahedra to each cell of a grid whose inner points are shaken.
EngineProbes ShakenGrid(int cells, float shake) {
  EngineProbes probes;
  Random random(2);
  const auto number = [&](Int3 p) {
    return static_cast<uint32_t>((p.z * (cells + 1) + p.y) * (cells + 1) + p.x);
  };
  for (int z = 0; z <= cells; ++z) {
    Rect{{}, {cells + 1, cells + 1}}.ForEach([&](Int2 xy) {
      const Int3 p{xy.x, xy.y, z};
      const bool inner = MinComponent(p) > 0 && MaxComponent(p) < cells;
      probes.points.push_back(p.As<float>() + random.Direction() * (inner ? shake : 0));
      if (MaxComponent(p) == cells) return;
      std::array axes = {0, 1, 2};
      for (int order = 0; order < 6; ++order, std::ranges::next_permutation(axes)) {
        Int3 corner = p;
        Tetrahedron& added = probes.tetrahedra.emplace_back(Tetrahedron{number(p)});
        for (size_t i = 0; i < 3; ++i) {
          ++corner[axes[i]];
          added[i + 1] = number(corner);
        }
      }
    });
  }
  probes.tetrahedra.push_back({0, 1, 2, 3});  // Has no volume.
  probes.tree = engines::BuildPlaneTree(probes.points, probes.tetrahedra);
  return probes;
}

TEST(PlaneTree, FindsTheTetrahedronOfEveryPointInsideAndNoneOutside) {
  for (const float shake : {0.0F, 0.15F}) {
    const EngineProbes probes = ShakenGrid(8, shake);
    EXPECT_LT(probes.tree.size(), 20 * probes.tetrahedra.size());
    Random random(7);
    for (int i = 0; i < 5000; ++i) {
      Vec3 p = random.Within(Vec3::All(-1), Vec3::All(9));
      if (i % 2 == 0) p = {std::floor(p.x) + 0.5F, std::floor(p.y) + 0.5F, p.z};  // On faces.
      Tetrahedron corners{};
      const auto weights = probes.WeightsAt(p, corners);
      ASSERT_EQ(weights.has_value(), MinComponent(p) >= 0 && MaxComponent(p) <= 8);
      EXPECT_GT(std::ranges::min(weights.value_or(std::array<float, 4>{})), -1e-4F);
    }
  }
}

// Two tiles, far apart, whose probes hold light that is linear in their position, which tetrahedra and
// voxels both blend exactly.
class ProbeExport : public ExportedBake {
 protected:
  static constexpr std::array<DVec3, 2> kOrigins = {{{0, 0, 0}, {256, 0, -256}}};

  static Sh<Rgb> RadianceAt(Vec3 local) {
    Sh<Rgb> sh{};
    for (size_t k = 0; k < kShCount; ++k) {
      sh[k] = Rgb{1, 2, 3} * (k == 0 ? 30 + Dot(local, Vec3{1, 2, 3}) : 1 + 0.3F * static_cast<float>(k));
    }
    return sh;
  }
  static Rgb TrueLight(Vec3 local, Vec3 normal) {
    return EvaluateSh(CosineConvolved(RadianceAt(local)), normal);
  }

  ProbeExport() {
    std::filesystem::copy(BAKEFARM_SOURCE_DIR "/tests/farm/format1/term-1/jobs/64aec186e765/out",
                          Path("out"));
    gltf::Json manifest = gltf::Json::parse(ReadFile(Path("out/manifest.json")));
    const EngineProbes cell = ShakenGrid(1, 0);
    for (const DVec3 origin : kOrigins) {
      ProbeVolume volume{.grid = {origin, {{}, {4, 2, 3}}, {{}, 4}, 0.5F, 256, {ProbeLink::Kind::kBrick, 0}},
                         .bricks = {{0, 1, 2, 3, 4, 5, 6, 7}},
                         .tetrahedra = cell.tetrahedra};
      for (const Vec3 corner : cell.points) {
        volume.probes.push_back(
            {.position = corner * 4, .whole = RadianceAt(corner * 4), .soft = RadianceAt(corner * 4)});
      }
      const std::string name = fmt::format("probes_{}.bin", manifest["tiles"].size());
      WriteFile(Path("out/" + name), volume.Write());
      manifest["tiles"].push_back({{"probes", name}});
    }
    WriteFile(Path("out/manifest.json"), manifest.dump());
  }

  // With an exposure of 2.
  static void ExpectTrueLight(const std::function<Rgb(size_t, Vec3, Vec3)>& light_at) {
    Random random(4);
    for (size_t i = 0; i < 100; ++i) {
      const Vec3 local = random.Within(Vec3::All(0.25F), {3.75F, 1.75F, 2.75F});
      const Vec3 normal = random.Direction();
      ExpectLight(light_at(i % 2, local + kOrigins[i % 2].As<float>(), normal), TrueLight(local, normal) * 2,
                  1e-3F);
    }
  }
};

TEST_F(ProbeExport, UnitySumsPlainPolynomialsWithXNegated) {
  Export("unity", {"--exposure", "2"});
  const std::string file = File("probes.bytes");
  std::string_view bytes = file;
  EngineProbes probes;
  codec::Read(bytes, probes.points);
  codec::Read(bytes, probes.sh);
  codec::Read(bytes, probes.tetrahedra);
  codec::Read(bytes, probes.tree);
  ExpectTrueLight([&](size_t, Vec3 p, Vec3 n) {
    return probes.LightAt({-p.x, p.y, p.z}, {-n.x, n.y, n.z}, {1, 1, 1, 1, 1, 1, 1, 1, 1});
  });
}

template <typename Record, typename Number>
std::vector<Record> PackedArray(const std::string& resource, const std::string& key) {
  const size_t start = resource.find('(', resource.find('"' + key + '"')) + 1;
  const auto numbers =
      gltf::Json::parse('[' + resource.substr(start, resource.find(')', start) - start) + ']')
          .get<std::vector<Number>>();
  std::vector<Record> records(numbers.size() * sizeof(Number) / sizeof(Record));
  std::memcpy(static_cast<void*>(records.data()), numbers.data(), records.size() * sizeof(Record));
  return records;
}

TEST_F(ProbeExport, GodotConvolvesRadianceOverPi) {
  Export("godot", {"--exposure", "2"});
  const std::string resource = File("lightmap.tres");
  EngineProbes probes{PackedArray<Vec3, float>(resource, "points"),
                      {},
                      PackedArray<Tetrahedron, uint32_t>(resource, "tetrahedra"),
                      PackedArray<engines::PlaneNode, int32_t>(resource, "bsp")};
  for (const Sh<Rgba>& colors : PackedArray<Sh<Rgba>, float>(resource, "sh")) {
    std::ranges::transform(colors, probes.sh.emplace_back().begin(), &Rgba::rgb);
  }
  // Ramamoorthi and Hanrahan's constants for irradiance.
  constexpr Sh<float> kFactors = {0.886227F, 1.023328F, 1.023328F, 1.023328F, 0.858086F,
                                  0.858086F, 0.247708F, 0.858086F, 0.429043F};
  ExpectTrueLight([&](size_t, Vec3 p, Vec3 n) { return probes.LightAt(p, n, kFactors); });
}

TEST_F(ProbeExport, BevyReadsEachSideOfTheAmbientCube) {
  Export("bevy", {"--exposure", "2"});
  const gltf::Json volumes = gltf::Json::parse(File("bakefarm_bevy.json"))["irradiance_volumes"];
  ASSERT_EQ(volumes.size(), 2);
  for (size_t tile = 0; tile < 2; ++tile) {
    const Ktx2File file(File(volumes[tile]["voxels"]));
    const Int3 resolution = file.size / Int3{1, 2, 3};
    ASSERT_EQ(resolution, (Int3{8, 4, 6}));
    const Image rows = UnpackRgb9e5(file.levels[0], {file.size.x, file.size.y * file.size.z});
    const auto vector = [&](const char* key) {
      return std::bit_cast<Vec3>(volumes[tile][key].get<std::array<float, 3>>());
    };
    Random random(9);
    for (int i = 0; i < 60; ++i) {
      const Int3 voxel{random.Below(resolution.x), random.Below(resolution.y), random.Below(resolution.z)};
      const Vec3 unit = (voxel.As<float>() + Vec3::All(0.5F)) / resolution.As<float>() - Vec3::All(0.5F);
      const Vec3 local = vector("translation") + unit * vector("scale") - kOrigins[tile].As<float>();
      Vec3 normal;
      normal[i % 3] = i % 2 == 0 ? 1 : -1;
      const Int3 at = voxel + resolution * Int3{0, normal[i % 3] < 0 ? 1 : 0, i % 3};
      ExpectLight(rows[{at.x, at.z * file.size.y + at.y}] * volumes[tile]["intensity"].get<float>(),
                  TrueLight(local, normal) * 2, 0.003F);
    }
  }
}

}  // namespace
}  // namespace bakefarm
