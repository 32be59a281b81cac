// glTFast negates x, flips v and reverses each triangle. Every value here is given as it is after that.

#include <algorithm>

#include "common/blob/codec.h"
#include "coordinator/engines/exporting.h"
#include "coordinator/engines/probe_mesh.h"
#include "coordinator/engines/tilts.h"
#include "coordinator/engines/vertex_tables.h"
#include "coordinator/gltf/nodes.h"

namespace bakefarm::engines {
namespace {

using gltf::Json;

constexpr Vec3 kMirror{-1, 1, 1};

// Unity reads colour * (dot(n, rgb - 0.5) + 0.5) / a.
Rgba8 UnityDirection(const TexelTilt& texel) {
  const Vec3 tilt = (texel.tilts[0] + texel.tilts[1] + texel.tilts[2]) * kMirror / 3;
  const Vec3 rgb = tilt * (0.5F / std::max(Length(tilt), 1.0F)) + Vec3::All(0.5F);
  const auto [r, g, b] = std::array{ToByte(rgb.x), ToByte(rgb.y), ToByte(rgb.z)};
  const Vec3 stored = Int3{r, g, b}.As<float>() / 255 - Vec3::All(0.5F);
  return {r, g, b, ToByte(Dot(texel.normal * kMirror, stored) + 0.5F)};
}

Json StageUnityPages(Exporting& exporting) {
  const BakedOutput& bake = exporting.bake;
  TiltReader tilts(bake, "directional");
  Json pages = Json::array();
  for (size_t page = 0; page < bake.pages.size(); ++page) {
    Json& files = pages.emplace_back();
    files["color"] = exporting.folder.Stage(fmt::format("color_{}.exr", page),
                                            exporting.EncodeUnscaled(bake.ReadLight(page)));
    if (TiltReader::CanRead(bake)) {
      ByteImage directions(bake.pages[page].size);
      std::ranges::transform(tilts.Read(page).cells, directions.cells.begin(), UnityDirection);
      files["direction"] =
          exporting.folder.Stage(fmt::format("direction_{}.png", page), EncodePng(directions));
    }
    if (bake.Has("shadowmask")) {
      files["shadowMask"] = exporting.folder.Stage(fmt::format("shadowmask_{}.png", page),
                                                   bake.Read(bake.FileOf(page, "shadowmask")));
    }
  }
  return pages;
}

Json UnityMesh(const std::vector<VertexTable>& tables) {
  Json parts = Json::array();
  for (const VertexTable& table : tables) {
    Json& part = parts.emplace_back(Json{{"sourceVertices", table.source_vertices}});
    for (const Vec3 p : table.positions) {
      for (const float value : {-p.x, p.y, p.z}) part["positions"].push_back(value);
    }
    for (const Vec2 uv : table.lightmap_uvs) {
      for (const float value : {uv.x, 1 - uv.y}) part["uvs"].push_back(value);
    }
    for (size_t first = 0; first + 2 < table.corners.size(); first += 3) {
      for (const size_t corner : {0, 2, 1}) part["triangles"].push_back(table.corners[first + corner]);
    }
  }
  return {{"parts", std::move(parts)}};
}

// Importers make up names for unnamed nodes, and rename a scene's only root after its file.
void KeepPaths(gltf::Document& document) {
  const uint32_t chosen = gltf::ChooseScene(document.Root(), "");
  Json& json = document.json;
  Json& scene = json["scenes"][chosen];
  if (scene.value("nodes", Json()).empty()) return;
  for (Json& node : json["nodes"]) node.emplace("name", "node");
  json["nodes"].push_back({{"name", "bakefarm"}, {"children", scene["nodes"]}});
  scene["nodes"] = {json["nodes"].size() - 1};
}

void StageUnityScene(Exporting& exporting, size_t index, Json& data) {
  const BakedOutput& bake = exporting.bake;
  BakedScene scene(bake, index);
  std::optional<SourceMeshes> source;
  if (!exporting.options.sources.empty()) source.emplace(exporting.options.sources[index]);
  std::map<uint32_t, int> table_of_mesh;
  std::vector<std::string> without_table;
  for (const BakedInstance& instance : bake.instances_of_scene[index]) {
    const auto [table, added] =
        table_of_mesh.emplace(scene.document.json["nodes"][instance.node]["mesh"], -1);
    if (const auto tables =
            source && added ? source->TablesFor(scene.document, instance.node) : std::nullopt) {
      table->second = static_cast<int>(data["meshes"].size());
      data["meshes"].push_back(UnityMesh(*tables));
    }
    if (source && table->second < 0) without_table.push_back(instance.id);
    const auto [scale, offset] = std::pair(instance.scale, instance.offset);
    data["instances"].push_back({{"id", instance.id},
                                 {"scene", index},
                                 {"path", scene.nodes[instance.node].path},
                                 {"lightmapIndex", instance.page},
                                 {"scaleOffset", {scale.x, scale.y, offset.x, 1 - scale.y - offset.y}},
                                 {"mesh", table->second}});
  }
  if (!without_table.empty()) {
    exporting.notes.push_back(fmt::format(
        R"(Instances with no vertex table: {}, such as "{}". The bake cut their meshes, or --source is not what was baked. Take them from {}.)",
        without_table.size(), without_table[0], bake.scenes[index]));
  }
  for (const auto& [node, light] : scene.lights) {
    data["lights"].push_back(
        {{"scene", index}, {"path", scene.nodes[node].path}, {"maskChannel", light.mask_channel}});
  }
  KeepPaths(scene.document);
  data["scenes"].push_back(exporting.folder.Stage(bake.scenes[index], gltf::EncodeGlb(scene.document)));
}

// SphericalHarmonicsL2 is a plain sum over the polynomials, of which three change sign with x.
std::string UnityProbes(ProbeMesh mesh) {
  constexpr Sh<float> kMirrored = {1, 1, 1, -1, -1, 1, 1, -1, 1};
  for (Vec3& point : mesh.points) point *= kMirror;
  for (PlaneNode& node : mesh.tree) node.normal *= kMirror;
  for (Sh<Rgb>& sh : mesh.radiance) {
    for (size_t k = 0; k < kShCount; ++k) sh[k] = sh[k] * (kMirrored[k] * kShCosine[k] * kShConstants[k]);
  }
  return EncodeBytes(mesh.points) + EncodeBytes(mesh.radiance) + EncodeBytes(mesh.tetrahedra) +
         EncodeBytes(mesh.tree);
}

}  // namespace

void ExportUnity(Exporting& exporting) {
  const size_t sources = exporting.options.sources.size();
  const size_t scenes = exporting.bake.scenes.size();
  if (sources != 0 && sources != scenes) {
    throw InputError(
        "--source must name each file that was baked, in the order of the manifest's scenes: {}, not {}",
        scenes, sources);
  }
  Json data = {{"format", 1}, {"pages", StageUnityPages(exporting)}};
  for (const char* list : {"scenes", "instances", "lights", "meshes"}) data[list] = Json::array();
  for (size_t scene = 0; scene < scenes; ++scene) StageUnityScene(exporting, scene, data);
  if (std::optional<ProbeMesh> probes = ReadProbeMesh(exporting)) {
    data["probes"] = exporting.folder.Stage("probes.bytes", UnityProbes(std::move(*probes)));
  }
  exporting.folder.Stage("bakefarm_unity.json", data.dump() + "\n");
}

}  // namespace bakefarm::engines
