#include <absl/strings/str_replace.h>

#include "tests/import/scene_files.h"

namespace bakefarm {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Convert = SceneFiles;

constexpr std::string_view kObj = R"(mtllib my walls.mtl
o Wall
v 0 0 0
v 100 0 0
v 0 0 200
vt 0 0
vt 1 0
vt 0 0.25
usemtl Brick
f 1/1 2/2 3/3
)";

// Z is up, and a unit is a centimetre.
constexpr std::string_view kFbx = R"(; FBX 7.4.0 project file
FBXHeaderExtension:  {
  FBXVersion: 7400
}
GlobalSettings:  {
  Properties70:  {
    P: "UpAxis", "int", "Integer", "",2
    P: "UpAxisSign", "int", "Integer", "",1
    P: "FrontAxis", "int", "Integer", "",1
    P: "FrontAxisSign", "int", "Integer", "",-1
    P: "CoordAxis", "int", "Integer", "",0
    P: "CoordAxisSign", "int", "Integer", "",1
    P: "UnitScaleFactor", "double", "Number", "",1
  }
}
Objects:  {
  Geometry: 1, "Geometry::Wall", "Mesh" {
    Vertices: *9 {
      a: 0,0,0,100,0,0,0,0,200
    }
    PolygonVertexIndex: *3 {
      a: 0,1,-3
    }
  }
  Model: 2, "Model::Wall", "Mesh" {
    Version: 232
    Properties70:  {
      P: "Lcl Translation", "Lcl Translation", "", "A",0,300,0
      P: "team", "KString", "", "U", "red"
    }
  }
}
Connections:  {
  C: "OO",2,0
  C: "OO",1,2
}
)";

std::string RedPng() { return EncodePng(ByteImage(Int2{2, 2}, {255, 0, 0, 255})); }

void ExpectCorners(const Corners<DVec3>& got, const Corners<DVec3>& expected) {
  for (int c = 0; c < 3; ++c) EXPECT_LT(Length(got[c] - expected[c]), 1e-5) << c;
}

TEST_F(Convert, AnFbxFilesOwnUnitsAndUpAxisAreHonoured) {
  const LoadedScene loaded = Load("wall.FBX", kFbx);
  ExpectCorners(WorldTriangles(loaded).at(0), {{{0, 0, -3}, {1, 0, -3}, {0, 2, -3}}});
  EXPECT_EQ(loaded.imported.instances[0].id, "Root/Wall");
  EXPECT_EQ(loaded.files[0].document.json["nodes"][1]["extras"], gltf::Json({{"team", "red"}}));
}

TEST_F(Convert, ATurnedAndStretchedNodeKeepsItsPartsSoThatItCanBeAnimated) {
  const LoadedScene loaded = Load(
      "a.fbx", absl::StrReplaceAll(kFbx, {{"P: \"team\"", R"(P: "Lcl Rotation", "Lcl Rotation", "", "A",0,0,90
      P: "Lcl Scaling", "Lcl Scaling", "", "A",2,1,1
      P: "team")"}}));
  ExpectCorners(WorldTriangles(loaded).at(0), {{{0, 0, -3}, {0, 0, -5}, {0, 2, -3}}});
  EXPECT_FALSE(loaded.files[0].document.json["nodes"][1].contains("matrix"));
}

TEST_F(Convert, AnObjFileIsInMetresWithYUpUnlessTheSettingsSayOtherwise) {
  ExpectCorners(WorldTriangles(Load("a.obj", kObj)).at(0), {{{0, 0, 0}, {100, 0, 0}, {0, 0, 200}}});
  settings.set_unit(0.01);
  settings.set_up_axis(v1::UP_Z);
  ExpectCorners(WorldTriangles(Load("a.obj", kObj)).at(0), {{{0, 0, 0}, {1, 0, 0}, {0, 2, 0}}});
}

TEST_F(Convert, TexturesAreFoundFromPathsOnTheArtistsWindowsMachine) {
  Put("Maps/brick wall.png", RedPng());
  for (const char* path : {R"(C:\Users\ann\art\maps\Brick Wall.PNG)", R"(.\Maps\brick wall.png)",
                           R"(\\nas\Maps\brick wall.png)"}) {
    Put("my walls.mtl",
        fmt::format("\xef\xbb\xbfnewmtl Brick\r\nKd 0 0 0\r\nKe 0 4 2\r\nmap_Kd {}\r\n", path));
    const Scene scene =
        WholeScene(Load("a.obj", "\xef\xbb\xbf" + absl::StrReplaceAll(kObj, {{"\n", "\r\n"}})).imported);
    EXPECT_EQ(scene.images.at(0).cells[0], (Rgba8{255, 0, 0, 255})) << path;
    EXPECT_EQ(scene.materials.at(0).base_color.rgb, (Rgb{1, 1, 1}));
    EXPECT_EQ(scene.materials.at(0).emission, (Rgb{0, 4, 2}));
    EXPECT_EQ(scene.meshes[0].At(scene.meshes[0].uvs[0], 0)[2], (Vec2{0, 0.75F}));
  }
}

TEST_F(Convert, AFarmReadsTheSameSceneFromJustTheFilesThatTheClientFound) {
  Put("art/a.obj", kObj);
  Put("art/my walls.mtl", "newmtl Brick\nmap_Kd D:\\work\\brick.png\n");
  Put("art/textures/brick.png", RedPng());
  DiskFiles disk = FilesFor(scratch / "art/a.obj", settings);
  const LoadedScene local = LoadScene(disk, scratch / "art/a.obj", settings);
  FileMap uploads = disk.Located();
  ASSERT_EQ(uploads.size(), 3U);
  int number = 0;
  for (auto& [name, file] : uploads) {
    const std::filesystem::path upload = scratch / std::to_string(++number);
    std::filesystem::rename(std::exchange(file, upload), upload);
  }
  ListedFiles listed(uploads);
  EXPECT_EQ(gltf::EncodeGlb(LoadScene(listed, scratch / "art/a.obj", settings).files[0].document),
            gltf::EncodeGlb(local.files[0].document));
}

TEST_F(Convert, WhatIsMissingOutsideOrBrokenIsNamed) {
  EXPECT_THAT(Found(Load("art/a.obj", kObj)), ElementsAre("missing_materials "));
  Put("art/my walls.mtl", "newmtl Brick\nmap_Kd gone.png\n");
  EXPECT_THAT(Refusal("art/a.obj", kObj), HasSubstr("gone.png, which cannot be read"));
  Put("private.png", RedPng());
  Put("art/my walls.mtl", "newmtl Brick\nmap_Kd ../private.png\n");
  EXPECT_THAT(Refusal("art/a.obj", kObj), HasSubstr("outside the scene's folder"));
  Put("private.mtl", "newmtl Brick\n");
  EXPECT_THAT(Refusal("art/b.obj", absl::StrReplaceAll(kObj, {{"my walls", "../private"}})),
              HasSubstr("outside the scene's folder"));
  EXPECT_THAT(Refusal("c.obj", absl::StrReplaceAll(kObj, {{"100", "nan"}})),
              HasSubstr("not a finite number"));
  EXPECT_THAT(Refusal("c.obj", absl::StrReplaceAll(kObj, {{"3/3", "9/3"}})), HasSubstr("out of range"));
  EXPECT_THAT(Refusal("c.fbx", kFbx.substr(0, kFbx.find("Polygon"))), HasSubstr("cannot be read"));
}

}  // namespace
}  // namespace bakefarm
