// Times a whole import, findings included, against Assimp reading the same file with no post-processing.
//
//   bench_import FILE.glb [MEGABYTES]    With a size, it first writes a hilly scene that large.

#include <assimp/scene.h>

#include <assimp/Importer.hpp>

#include "common/system/files.h"
#include "common/time.h"
#include "coordinator/check/check_geometry.h"
#include "coordinator/import/load_scene.h"

namespace bakefarm {
namespace {

constexpr uint32_t kPatchSide = 256;  // In vertices, each a metre apart.
constexpr double kPatchMegabytes = 3.66;

// With the attributes that most meshes have.
gltf::Json AddPatch(Vec3 origin, gltf::Document& document) {
  std::vector<Vec3> positions, normals;
  std::vector<Vec2> uvs;
  std::vector<uint32_t> corners;
  for (uint32_t v = 0; v < kPatchSide * kPatchSide; ++v) {
    const Vec3 p = origin + Vector3<uint32_t>{v / kPatchSide, 0, v % kPatchSide}.As<float>();
    positions.push_back({p.x, 3 * std::sin(p.x / 9) + 2 * std::sin(p.z / 7), p.z});
    normals.push_back(Normalize(Vec3{-std::cos(p.x / 9) / 3, 1, -std::cos(p.z / 7) * 2 / 7}));
    uvs.push_back({p.x, p.z});
    if (std::max(v / kPatchSide, v % kPatchSide) + 1 == kPatchSide) continue;
    corners.insert(corners.end(), {v, v + 1, v + kPatchSide, v + 1, v + kPatchSide + 1, v + kPatchSide});
  }
  const auto add = [&]<typename T>(const std::vector<T>& values, const char* type) {
    return document.AddAccessor(gltf::Accessor::Of<T>(values, gltf::Component::kFloat, type));
  };
  return {{"attributes",
           {{"POSITION", add(positions, "VEC3")},
            {"NORMAL", add(normals, "VEC3")},
            {"TEXCOORD_0", add(uvs, "VEC2")}}},
          {"indices", document.AddAccessor(gltf::Accessor::OfIndices(corners))}};
}

void WriteHills(const std::string& file, double megabytes) {
  gltf::Document document{.json = {{"asset", {{"version", "2.0"}}}}};
  for (int i = 0; i < megabytes / kPatchMegabytes; ++i) {
    document.json["meshes"][i]["primitives"][0] =
        AddPatch(Int3{i / 12, 0, i % 12}.As<float>() * (kPatchSide - 1), document);
    document.json["nodes"][i]["mesh"] = i;
    document.json["scenes"][0]["nodes"][i] = i;
  }
  ReplaceFile(file, gltf::EncodeGlb(document));
}

void TimeOurs(const std::string& file) {
  const Time begun = Now();
  DiskFiles files(file);
  const LoadedScene loaded = LoadScene(files, file, {});
  const Time done = Now();
  Findings findings;
  CheckGeometry(loaded.imported, {}, findings);
  fmt::print("bakefarm {:.3f} s for {} triangles, of which findings {:.3f} s\n", Seconds(done - begun),
             loaded.report.triangles(), Seconds(Now() - done));
}

void TimeAssimp(const std::string& file) {
  const Time begun = Now();
  Assimp::Importer importer;
  if (importer.ReadFile(file, 0) == nullptr) throw std::runtime_error(importer.GetErrorString());
  fmt::print("Assimp   {:.3f} s\n", Seconds(Now() - begun));
}

}  // namespace
}  // namespace bakefarm

int main(int argc, char** argv) try {
  if (argc < 2) throw std::runtime_error("usage: bench_import FILE.glb [MEGABYTES]");
  if (argc > 2) bakefarm::WriteHills(argv[1], std::stod(argv[2]));
  for (int round = 0; round < 3; ++round) {
    bakefarm::TimeOurs(argv[1]);
    bakefarm::TimeAssimp(argv[1]);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
