#include "tests/support/baked.h"

#include <map>

#include "cli/local_farm.h"
#include "cli/settings_file.h"
#include "common/system/files.h"
#include "coordinator/gltf/import.h"
#include "tests/support/scratch.h"

namespace bakefarm {

Baked::Baked(const std::filesystem::path& folder)
    : manifest(gltf::Json::parse(ReadFile(folder / "manifest.json"))) {
  for (const gltf::Json& page : manifest["pages"]) {
    pages.push_back(DecodeLinearImage(ReadFile(folder / page["lightmap"].get<std::string>())));
    for (Rgb& texel : pages.back().cells) texel = texel * manifest["intensity"].get<float>();
  }
  for (size_t file = 0; file < manifest["scenes"].size(); ++file) {
    const gltf::Document document = gltf::ReadDocument(folder / manifest["scenes"][file].get<std::string>());
    if (file == 0) scene_json = document.json;
    AddFaces(document, file);
  }
}

void Baked::AddFaces(const gltf::Document& document, size_t file) {
  std::map<uint32_t, gltf::Json> entries;
  for (const gltf::Json& entry : manifest["instances"]) {
    if (entry["scene"] == file) entries[entry["node"]] = entry;
  }

  const ImportedScene imported = gltf::Import(document, {});
  const Scene scene = WholeScene(imported);
  for (size_t i = 0; i < imported.instances.size(); ++i) {
    if (!entries.contains(imported.instances[i].node)) continue;
    const gltf::Json& entry = entries.at(imported.instances[i].node);
    const auto [sx, sy, ox, oy] = entry["scale_offset"].get<std::array<float, 4>>();
    const Instance& instance = scene.instances[i];
    const Mesh& mesh = scene.meshes[instance.mesh];
    for (size_t t = 0; t < mesh.triangles.size(); ++t) {
      Face face{WorldTriangle(scene, instance, t), mesh.At(mesh.authored_lightmap_uvs, t),
                entry["lightmap_index"]};
      for (Vec2& uv : face.texels) {
        uv = (uv * Vec2{sx, sy} + Vec2{ox, oy}) * pages.at(face.page).Size().As<float>();
      }
      if (instance.to_world.Mirrors()) {
        std::swap(face.corners[1], face.corners[2]);
        std::swap(face.texels[1], face.texels[2]);
      }
      faces.push_back(face);
    }
  }
}

Baked Baked::From(const examples::SceneBuilder& scene, const Settings& settings) {
  const Scratch scratch;
  scene.Save(scratch / "scene.glb");
  LocalFarm farm(2);
  LiveBake live;
  v1::Report report = BakeFile(scratch / "scene.glb", settings, scratch / "out", farm.GetScheduler(), live);
  Baked baked(scratch / "out");
  baked.report = std::move(report);
  return baked;
}

Baked Baked::From(const examples::SceneBuilder& scene, const std::string& toml) {
  const Scratch scratch;
  WriteFile(scratch / "bake.toml", toml);
  return From(scene, ReadSettingsFile(scratch / "bake.toml"));
}

Rgb Baked::LightAt(DVec3 point, Vec3 normal) const {
  const auto [page, at] = Locate(point, normal);
  return ReadBilinear(pages[page], at);
}

PagePoint Baked::Locate(DVec3 point, Vec3 normal) const {
  for (const auto& [corners, texels, page] : faces) {
    const DVec3 facing = AreaNormal(corners);
    const DVec3 unit = Normalize(facing);
    if (Dot(unit, normal.As<double>()) < 0.99 || std::abs(Dot(point - corners[0], unit)) > 1e-3) continue;
    const auto weight = [&](int a, int b) {
      return static_cast<float>(Dot(Cross(corners[a] - point, corners[b] - point), facing) /
                                Dot(facing, facing));
    };
    if (std::min({weight(1, 2), weight(2, 0), weight(0, 1)}) < -1e-5F) continue;
    return {page, Interpolate(texels, {weight(2, 0), weight(0, 1)})};
  }
  throw std::runtime_error(fmt::format("no lightmapped face at ({}, {}, {})", point.x, point.y, point.z));
}

}  // namespace bakefarm
