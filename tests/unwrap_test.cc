#include <gtest/gtest.h>

#include "common/atlas/footprint.h"
#include "coordinator/plan/pieces.h"
#include "examples/shapes.h"
#include "tests/support/scratch.h"
#include "worker/unwrap/authored_uvs.h"
#include "worker/unwrap/charting.h"
#include "worker/unwrap/packer.h"
#include "worker/unwrap/sheets.h"

namespace bakefarm {
namespace {

using namespace examples;

constexpr int kPage = 512;

// One unit is one texel.
Mesh MeshOf(const Geometry& geometry) {
  Mesh mesh;
  for (uint32_t t = 0; t < geometry.positions.size(); ++t) {
    mesh.triangles.push_back({3 * t, 3 * t + 1, 3 * t + 2});
    for (int c = 0; c < 3; ++c) {
      mesh.positions.push_back(geometry.positions[t][c]);
      if (!geometry.normals.empty()) mesh.normals.push_back(geometry.normals[t][c]);
      if (!geometry.lightmap_uvs.empty()) mesh.authored_lightmap_uvs.push_back(geometry.lightmap_uvs[t][c]);
    }
  }
  return mesh;
}

MeshLayout LayOut(const Mesh& mesh) {
  Charts charts = Unwrap(mesh, kPage);
  const std::vector<uint8_t> buried(charts.sizes.size());
  return PackSheets(std::move(charts), buried, kPage, 0);
}

// Each texel that a read can reach must be on its sheet, and stand for one place on one chart.
void ExpectEveryReadIsRight(const Mesh& mesh, const MeshLayout& layout) {
  std::vector<Grid<std::pair<uint32_t, Vec3>>> owners;
  owners.reserve(layout.sheet_sizes.size());
  for (const Int2 size : layout.sheet_sizes) owners.emplace_back(size, std::pair(kNone, Vec3{}));
  for (size_t t = 0; t < mesh.triangles.size(); ++t) {
    const ChartTriangle& triangle = layout.triangles[t];
    if (triangle.chart == kNone) continue;
    auto& sheet = owners[layout.SheetOf(t)];
    ForEachFootprintTexel(triangle.uv, kLitReach, FootprintBounds(triangle.uv, kLitReach), [&](Int2 texel) {
      ASSERT_TRUE(sheet.rect.Contains(texel));
      const Vec3 point =
          Interpolate(mesh.At(mesh.positions, t), NearestOnTriangle(triangle.uv, CenterOf(texel)).weights);
      if (sheet[texel].first == kNone) sheet[texel] = {triangle.chart, point};
      ASSERT_EQ(sheet[texel].first, triangle.chart);
      ASSERT_LT(Length(sheet[texel].second - point), 6);
    });
  }
}

TEST(Footprint, HoldsEveryTexelThatABilinearReadUses) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    Corners<Vec2> uv;
    for (Vec2& p : uv) p = {random.Between(2, trial % 2 == 0 ? 30 : 3), random.Between(2, 30)};
    Grid<uint8_t> reached(Int2{32, 32});
    ForEachFootprintTexel(uv, kLitReach, reached.rect, [&](Int2 texel) { reached[texel] = 1; });
    for (int read = 0; read < 200; ++read) {
      for (const Int2 texel :
           BilinearTaps(Interpolate(uv, WeightsOnEdge(read % 3, random.Between(0, 1)))).texels) {
        ASSERT_EQ(reached[texel], 1) << "trial " << trial;
      }
    }
  }
}

TEST(Unwrap, AWallOfBricksWithTJunctionsAndCracksIsOneChart) {
  Geometry wall;
  Rect{{}, {5, 6}}.ForEach([&](Int2 brick) {
    const Vec3 corner = Int3{10 * brick.x + 3 * (brick.y % 2), 4 * brick.y, 0}.As<float>();
    wall += Quad(corner, {9.995F, 0, 0}, {0, 3.995F, 0});
  });
  EXPECT_EQ(Unwrap(MeshOf(wall), kPage).sizes.size(), 1U);
}

TEST(Unwrap, CutsAtHardEdgesAndSpendsOneExtraTexelOnEachSide) {
  const Charts charts = Unwrap(MeshOf(Cuboid({}, {20, 20, 20})), kPage);
  EXPECT_EQ(charts.sizes, std::vector<Int2>(6, {21, 21}));
}

TEST(Unwrap, ASpiralRampDoesNotOverlapItself) {
  Geometry ramp;
  const auto at = [](int step, float radius) {
    const float angle = static_cast<float>(step) * kPi / 16;
    return Vec3{radius * std::cos(angle), angle * 2, radius * std::sin(angle)};
  };
  for (int step = 0; step < 100; ++step) {
    ramp.positions.push_back({at(step, 15), at(step + 1, 15), at(step + 1, 30)});
    ramp.positions.push_back({at(step, 15), at(step + 1, 30), at(step, 30)});
  }
  const Mesh mesh = MeshOf(ramp);
  ExpectEveryReadIsRight(mesh, LayOut(mesh));
}

TEST(Unwrap, LayersThatAreAHairApartShareNoTexel) {
  const auto wall = [](float y, float z) { return Quad({0, y, z}, {20, 0, 0}, {0, 10, 0}); };
  // The third touches both layers across a crack.
  const Charts charts = Unwrap(MeshOf(wall(0, 0) + wall(0, 0.01F) + wall(10, 0.005F)), kPage);
  EXPECT_NE(charts.triangles[0].chart, charts.triangles[2].chart);
  EXPECT_NE(charts.triangles[1].chart, charts.triangles[3].chart);
}

TEST(Unwrap, CopesWithSliversDuplicatesSpecksAndFacesWithNoArea) {
  Geometry mess = Floor(10) + Floor(10) + Flipped(Floor(10)) + Cuboid({0, 5, 0}, {0.01F, 5.01F, 0.01F}) +
                  Cuboid({0, 7, 0}, {40, 7.001F, 3});
  mess.positions.push_back({{{0, 9, 0}, {50, 9, 0}, {25, 9, 0.001F}}});
  mess.positions.push_back({{{1, 1, 1}, {2, 2, 2}, {3, 3, 3}}});
  mess.positions.push_back({{{4, 4, 4}, {4, 4, 4}, {4, 4, 4}}});
  const Mesh mesh = MeshOf(mess);
  const MeshLayout layout = LayOut(mesh);
  ExpectEveryReadIsRight(mesh, layout);
  for (size_t t = 0; t < mesh.triangles.size(); ++t) {
    EXPECT_EQ(layout.triangles[t].chart == kNone, t + 2 >= mesh.triangles.size()) << t;
  }
}

TEST(Unwrap, CurvedSurfacesKeepAnEvenDensityAndSpillOntoMoreSheets) {
  const Mesh mesh = MeshOf(Sphere(200, 48));
  const MeshLayout layout = LayOut(mesh);
  EXPECT_GT(layout.sheet_sizes.size(), 1U);
  ExpectEveryReadIsRight(mesh, layout);
  for (size_t t = 0; t < mesh.triangles.size(); ++t) {
    if (layout.triangles[t].chart == kNone) continue;
    EXPECT_NEAR(std::sqrt(SignedArea(layout.triangles[t].uv) / Area(mesh.At(mesh.positions, t))), 1, 0.25)
        << t;
  }
}

TEST(Unwrap, ALargeMeshIsSharedAmongTasksWithItsPiecesWhole) {
  Geometry boxes;
  Rect{{}, {80, 80}}.ForEach([&](Int2 p) {
    boxes += Cuboid(Int3{2 * p.x, 0, 2 * p.y}.As<float>(), Int3{2 * p.x + 1, 1, 2 * p.y + 1}.As<float>());
  });
  const std::vector<std::vector<uint32_t>> lists = SplitForUnwrapping(MeshOf(boxes));
  EXPECT_GT(lists.size(), 2U);
  std::vector<int> uses(boxes.positions.size());
  for (const std::vector<uint32_t>& list : lists) {
    for (size_t i = 0; i < list.size(); ++i) {
      ++uses[list[i]];
      ASSERT_EQ(list[i] % 12, i % 12);
    }
  }
  EXPECT_EQ(uses, std::vector<int>(uses.size(), 1));
}

TEST(Pack, PlacesRandomShapesTightlyAndWithoutOverlap) {
  Random random(2);
  std::vector<Shape> shapes(3000);
  for (Shape& shape : shapes) shape = Shape::Rectangle({1 + random.Below(90), 1 + random.Below(12)});
  const Packing packing = Pack(shapes, kPage);
  std::vector<Grid<int>> pages(packing.page_sizes.begin(), packing.page_sizes.end());
  double used = 0;
  for (size_t i = 0; i < shapes.size(); ++i) {
    const auto [page, offset] = packing.placements[i];
    Rect{offset, offset + shapes[i].size}.ForEach([&](Int2 p) {
      ASSERT_TRUE(pages[page].rect.Contains(p));
      ASSERT_EQ(pages[page][p]++, 0);
      ++used;
    });
  }
  double total = 0;
  for (const Int2 size : packing.page_sizes) {
    EXPECT_LE(std::max(size.x, size.y), kPage);
    total += size.x * size.y;
  }
  EXPECT_GT(used / total, 0.9);
}

// Two 40 by 80 walls, with their UVs in the given rectangles.
std::string FaultOf(Vec2 first_size, Vec2 second_corner, Vec2 second_size, bool keep_unsound = false) {
  Geometry walls = Quad({}, {40, 0, 0}, {0, 80, 0}) + Quad({0, 0, 50}, {40, 0, 0}, {0, 80, 0});
  walls.lightmap_uvs = walls.uvs;
  for (size_t t = 0; t < 4; ++t) {
    for (Vec2& uv : walls.lightmap_uvs[t]) uv = t < 2 ? uv * first_size : second_corner + uv * second_size;
  }
  return LayOutAuthoredUvs(MeshOf(walls), kPage, keep_unsound).fault;
}

TEST(AuthoredUvs, AreKeptOnlyWhenSoundOrInsistedOn) {
  const Vec2 size{0.45F, 0.9F};
  EXPECT_EQ(FaultOf(size, {0.5F, 0}, size), "");
  EXPECT_EQ(FaultOf(size, {0.3F, 0}, size), "overlap");
  EXPECT_EQ(FaultOf(size, {0.452F, 0}, size), "leave no room for gutters at this texel size");
  EXPECT_EQ(FaultOf(size, {0.5F, 0}, size * 0.3F), "have an uneven density");
  EXPECT_EQ(FaultOf(size * 0.3F, {0.5F, 0}, size * 0.3F), "leave most of their square empty");
  EXPECT_EQ(FaultOf(size, {0.7F, 0}, size), "leave the unit square");
  EXPECT_EQ(FaultOf(size, {0.3F, 0}, size, true), "");
}

}  // namespace
}  // namespace bakefarm
