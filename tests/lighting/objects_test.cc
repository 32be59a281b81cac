#include "coordinator/objects/object_settings.h"
#include "tests/lighting/lit_floor.h"

namespace bakefarm {
namespace {

class Objects : public LitFloor {
 protected:
  uint32_t AddRoof(const Json& extras, const Json& material = Matte({})) {
    return scene.AddNode(
        {{"name", "Roof"}, {"mesh", scene.AddMesh(Floor(1, 1), material)}, {"extras", extras}});
  }
  // Outside the scene's tree.
  uint32_t AddLooseNode(const Json& node) {
    GltfJson()["nodes"].push_back(node);
    return GltfJson()["nodes"].size() - 1;
  }
  uint32_t AddFloats(const char* type, const std::vector<float>& values) {
    return scene.GetDocument().AddAccessor(
        {.type = type,
         .bytes = {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)}});
  }
  static Rgb UnderRoof(Vec3 point) { return Rgb::All(1 - FormFactorOf(LevelSquare(1, 1), point)); }

  // Every face above the floor reads 1, at its middle and near each corner.
  void ExpectAllWhite(size_t faces) {
    float worst = 0;
    for (const Baked::Face& face : baked->faces) {
      if (face.corners[0].y < 0) continue;
      --faces;
      for (const Vec2 weights :
           {Vec2{0.33F, 0.33F}, Vec2{0.02F, 0.02F}, Vec2{0.96F, 0.02F}, Vec2{0.02F, 0.96F}}) {
        worst = std::max(
            worst, std::abs(ReadBilinear(baked->pages[face.page], Interpolate(face.texels, weights)).x - 1));
      }
    }
    EXPECT_EQ(faces, 0U);
    RecordProperty("worst_error_percent", fmt::format("{:.3f}", 100 * worst));
    EXPECT_LT(worst, 0.01);
  }
  void RemoveFloor() { GltfJson()["nodes"][1].erase("mesh"); }

  std::map<std::string, Traits> LoadTraits(const std::string& toml = "") const {
    const ImportedScene imported = Load(toml).imported;
    std::map<std::string, Traits> traits;
    for (size_t i = 0; i < imported.instances.size(); ++i) {
      traits[imported.instances[i].id] = imported.scene.instances[i].traits;
    }
    return traits;
  }
};

TEST_F(Objects, LevelsOfDetailByNameDoNotShadowOneAnother) {
  RemoveFloor();
  scene.Add("Rock_LOD0", Cuboid({0, 1, 0}, {1, 2, 1}), Matte({}));
  scene.Add("Rock_LOD1", Cuboid({0, 1, 0}, {1, 2, 1}), Matte({}));
  scene.Add("Rock_LOD2.001", Cuboid({0.2F, 1.2F, 0.2F}, {1.3F, 1.8F, 0.8F}), Matte({}));
  for (const char* rays : {"bvh", "embree", "octree"}) {
    Bake(fmt::format("sky = [1, 1, 1]\nrays = '{}'", rays), 0.1);
    ExpectAllWhite(36);
  }
}

TEST_F(Objects, LevelsOfDetailByExtensionDoNotShadowOneAnother) {
  RemoveFloor();
  const uint32_t mesh = scene.AddMesh(Cuboid({0, 1, 0}, {1, 2, 1}), Matte({}));
  const uint32_t coarse = AddLooseNode({{"mesh", mesh}});
  const uint32_t small = AddLooseNode({{"mesh", mesh}, {"scale", {0.9, 0.9, 0.9}}});
  scene.AddNode({{"mesh", mesh}, {"extensions", {{"MSFT_lod", {{"ids", {coarse, small}}}}}}});
  Bake("sky = [1, 1, 1]", 0.1);
  ExpectAllWhite(36);
}

TEST_F(Objects, OnlyTheFinestLevelShadowsOthersAndEachLevelItself) {
  scene.Add("Roof", Floor(1, 1), Matte({}));
  scene.Add("Roof_LOD1", Floor(2, 2) + Floor(1, 3), Matte({}));
  Bake("sky = [1, 1, 1]");
  ExpectWithinOnePercent(UnderRoof);
  ExpectWithinOnePercent([](Vec3 p) { return UnderRoof(p - Vec3{0, 2, 0}); }, 1.9F, 2);
}

TEST_F(Objects, ACoarseLevelInsideAnotherObjectIsStillShadowedByIt) {
  const uint32_t mesh = scene.AddMesh(Floor(1, 1), Matte({}));
  const auto level = [&](const char* name) { return AddLooseNode({{"name", name}, {"mesh", mesh}}); };
  const Json chairs = {level("Chair_LOD0"), level("Chair_LOD1")};
  scene.AddNode({{"name", "House_LOD0"}, {"mesh", mesh}, {"children", chairs}});
  scene.AddNode({{"name", "House_LOD1"}, {"mesh", mesh}});
  const std::map<std::string, Traits> traits = LoadTraits();
  const Traits& chair = traits.at("Root/House_LOD0/Chair_LOD1");
  EXPECT_TRUE(traits.at("Root/House_LOD0").ExistsFor(chair));
  EXPECT_FALSE(traits.at("Root/House_LOD1").ExistsFor(chair));
  EXPECT_FALSE(traits.at("Root/House_LOD0/Chair_LOD0").ExistsFor(chair));
}

TEST_F(Objects, LeavingOutTheOnlyEmitterBringsNoWhiteSky) {
  scene.Add("Glow", Floor(1, 1), Glowing({2, 2, 2}));
  EXPECT_TRUE(IsBlack(Load("object = [{name = 'Glow', exclude = true}]").imported.scene.sky.cells[0]));
}

TEST_F(Objects, NamesThatOnlyLookLikeLevelsAreNot) {
  for (const char* name : {"Clod1", "Clod2", "Lone_LOD1", "Lodge"}) scene.Add(name, Floor(1, 1), Matte({}));
  for (const auto& [id, traits] : LoadTraits()) EXPECT_EQ(traits.lod_group, 0U) << id;
}

TEST_F(Objects, OneThatCastsNoShadowIsStillLit) {
  AddRoof({{"bakefarm_casts_shadows", 0}});
  scene.AddSun(kPi, {0, -1, 0});
  Bake("sky = [1, 1, 1]");
  ExpectWithinOnePercent([](Vec3) { return Rgb::All(2); });
  EXPECT_NEAR(LightAt({0, 1, 0}).x, 2, 0.01);
}

TEST_F(Objects, OneThatCastsNoShadowStillGlows) {
  scene.Add("Glow", Flipped(Floor(1, 1)), Glowing({2, 2, 2}));
  Bake("object = [{name = 'Glow', casts_shadows = false}]");
  ExpectWithinOnePercent([](Vec3 p) { return Rgb::All(2 * FormFactorOf(LevelSquare(1, 1), p)); });
}

TEST_F(Objects, OneWithNoLightmapStillCastsItsShadow) {
  const uint32_t roof = AddRoof({{"bakefarm", {{"receives_lightmap", false}}}});
  scene.AddNode({{"mesh", GltfJson()["nodes"][roof]["mesh"]},
                 {"translation", {900, -5, 0}},
                 {"extras", {{"bakefarm_receives_lightmap", false}}}});
  Bake("sky = [1, 1, 1]");
  ExpectWithinOnePercent(UnderRoof);
  EXPECT_EQ(baked->manifest["instances"].size(), 1U);
  EXPECT_FALSE(baked->scene_json["meshes"][1]["primitives"][0]["attributes"].contains("TEXCOORD_1"));
}

TEST_F(Objects, OneThatIsLeftOutStaysInTheOutput) {
  const uint32_t roof = AddRoof({{"bakefarm_exclude", true}});
  Bake("sky = [1, 1, 1]");
  ExpectWithinOnePercent([](Vec3) { return Rgb::All(1); });
  EXPECT_EQ(baked->manifest["instances"].size(), 1U);
  EXPECT_TRUE(baked->scene_json["nodes"][roof].contains("mesh"));
}

TEST_F(Objects, ASceneWithNoLightmapIsASuccessWithNoPages) {
  Bake("object = [{name = '*', receives_lightmap = false}]");
  EXPECT_TRUE(baked->pages.empty());
}

TEST_F(Objects, ATexelScaleMultipliesEachSide) {
  scene.AddNode({{"mesh", 0}, {"translation", {0, -1, 0}}, {"extras", {{"bakefarm_texel_scale", 3}}}});
  Bake("sky = [1, 1, 1]", 0.1);
  for (const Baked::Face& face : baked->faces) {
    const double texels_a_metre = std::sqrt(std::abs(SignedArea(face.texels)) / Area(face.corners));
    EXPECT_NEAR(texels_a_metre, face.corners[0].y < 0 ? 30 : 10, 0.5);
  }
}

TEST_F(Objects, ChildrenInheritAndLaterSettingsWin) {
  const uint32_t child = AddLooseNode({{"name", "Tür"}, {"mesh", 0}});
  scene.AddNode({{"name", "Inn"},
                 {"mesh", 0},
                 {"children", {child}},
                 {"extras", {{"bakefarm_texel_scale", 2}, {"bakefarm_casts_shadows", "off"}}}});
  EXPECT_EQ(LoadTraits()["Root/Inn/Tür"].texel_scale, 2);
  auto traits = LoadTraits(
      "object = [{name = 'Inn', texel_scale = 3}, {name = 'T?r', texel_scale = 4}, {name = '*/Inn/*', "
      "texel_scale = 5}]");
  EXPECT_EQ(traits["Root/Floor"].texel_scale, 1);
  EXPECT_EQ(traits["Root/Inn"].texel_scale, 3);
  EXPECT_EQ(traits["Root/Inn/Tür"].texel_scale, 5);
  EXPECT_EQ(traits["Root/Inn/Tür"].casts_shadows, 0U);
}

TEST(ObjectPattern, MatchesWholeNames) {
  EXPECT_TRUE(MatchesPattern("a*b*c", "abbcbc"));
  EXPECT_TRUE(MatchesPattern("T?r [2]*", "Tür [2]"));
  EXPECT_FALSE(MatchesPattern("a*b", "abc"));
  EXPECT_FALSE(MatchesPattern("Rock", "Rock.001"));
}

TEST_F(Objects, MistakesAreNamed) {
  EXPECT_EQ(Load("object = [{name = 'Flor', exclude = true}]").imported.notes,
            std::vector<std::string>{"[[object]] \"Flor\" matches no node."});
  ExpectRefusal("object = [{exclude = true}]", "needs a name");
  const uint32_t roof = AddRoof({{"bakefarm_cast_shadow", false}});
  ExpectRefusal("", "Did you mean \"casts_shadows\"?");
  GltfJson()["nodes"][roof]["extras"] = {{"bakefarm_texel_scale", -1}};
  ExpectRefusal("", "(\"Roof\").extras.bakefarm_texel_scale");
}

TEST_F(Objects, GpuInstancesBecomeNodes) {
  const Json attributes = {{"TRANSLATION", AddFloats("VEC3", {-0.5F, 0, 0, 0.5F, 0, 0})},
                           {"SCALE", AddFloats("VEC3", {0.5F, 1, 1, 1, 1, 0.5F})},
                           {"ROTATION", AddFloats("VEC4", {0, 0, 0, 1, 0, 0.7071F, 0, 0.7071F})}};
  scene.AddNode({{"name", "Half"},
                 {"mesh", scene.AddMesh(Floor(1), Matte({}))},
                 {"translation", {0, 1, 0}},
                 {"extensions", {{"EXT_mesh_gpu_instancing", {{"attributes", attributes}}}}}});
  GltfJson()["extensionsUsed"] = GltfJson()["extensionsRequired"] = {"EXT_mesh_gpu_instancing"};
  Bake("sky = [1, 1, 1]");
  ExpectWithinOnePercent(UnderRoof);
  EXPECT_EQ(baked->manifest["instances"][2]["id"], "Root/Half/Half_1");
  EXPECT_EQ(baked->scene_json.dump().find("gpu_instancing"), std::string::npos);
}

TEST_F(Objects, AnyOfSeveralScenesCanBeChosen) {
  GltfJson()["scenes"].push_back(
      {{"name", "Night"}, {"nodes", {AddLooseNode({{"name", "Other"}, {"mesh", 0}})}}});
  EXPECT_TRUE(LoadTraits().contains("Root/Floor"));
  EXPECT_TRUE(LoadTraits("gltf_scene = 1").contains("Other"));
  ExpectRefusal("gltf_scene = 'Day'", "1 \"Night\"");
  Bake("gltf_scene = 'Night'", 0.5);
  EXPECT_EQ(baked->scene_json["scene"], 1);
}

TEST_F(Objects, AnAnimatedNodeIsBakedOnlyIfMarkedStatic) {
  GltfJson()["animations"] = {
      {{"channels", {{{"target", {{"node", AddRoof(Json::object())}, {"path", "translation"}}}}}}}};
  EXPECT_FALSE(LoadTraits().contains("Root/Roof"));
  EXPECT_TRUE(LoadTraits("object = [{name = 'Roof', static = true}]").contains("Root/Roof"));
  EXPECT_TRUE(LoadTraits("object = [{name = 'Root', static = false}]").empty());
}

TEST_F(Objects, AStaticMorphedAndSkinnedMeshIsBakedInItsPose) {
  const auto each_vertex = [&](const char* type, const std::vector<float>& value) {
    std::vector<float> values;
    for (int i = 0; i < 6; ++i) values.insert(values.end(), value.begin(), value.end());
    return AddFloats(type, values);
  };
  const uint32_t mesh = scene.AddMesh(Floor(1), Matte({}));
  const uint32_t joints = scene.GetDocument().AddAccessor(
      {.component = gltf::Component::kUint8, .type = "VEC4", .bytes = std::string(24, 0)});
  GltfJson()["meshes"][mesh]["primitives"][0].merge_patch(
      {{"targets", {{{"POSITION", each_vertex("VEC3", {0, 1, 0})}}}},
       {"attributes", {{"JOINTS_0", joints}, {"WEIGHTS_0", each_vertex("VEC4", {1, 0, 0, 0})}}}});
  GltfJson()["skins"] = {{{"joints", {scene.AddNode({{"translation", {0, 0.75, 0}}})}}}};
  scene.AddNode({{"mesh", mesh},
                 {"skin", 0},
                 {"weights", {0.25}},
                 {"translation", {0, 9, 0}},
                 {"extras", {{"bakefarm_static", true}}}});
  Bake("sky = [1, 1, 1]");
  ExpectWithinOnePercent(UnderRoof);
  EXPECT_NEAR(LightAt({0, 1, 0}).x, 1, 0.01);
}

}  // namespace
}  // namespace bakefarm
