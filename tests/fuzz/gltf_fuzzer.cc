#include <cstdlib>
#include <cstring>

#include "coordinator/check/check_geometry.h"
#include "coordinator/check/missing_textures.h"
#include "coordinator/gltf/import.h"
#include "coordinator/gltf/instancing.h"
#include "tests/support/scratch.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most_size);

namespace bakefarm {
namespace {

using gltf::Json;

gltf::Document ReadBytes(std::string_view bytes) {
  static const Scratch kScratch;
  const std::filesystem::path file = kScratch / "scene.glb";
  std::filesystem::remove(file);
  WriteFile(file, bytes);
  ListedFiles files(FileMap{{"scene.glb", file}});
  return gltf::ReadDocument(files, "scene.glb");
}

// As a bake reads, checks and writes it.
void Exercise(std::string_view bytes) {
  gltf::Document document = ReadBytes(bytes);
  Findings findings;
  FindMissingTextures(document, findings);
  gltf::ExpandInstancing(document);
  CheckGeometry(gltf::Import(document, {}), {}, findings);
  DropMissingTextures(document);
  ReadBytes(gltf::EncodeGlb(document));
}

void ListValues(Json& value, std::vector<Json*>& values, int depth = 0) {
  constexpr int kDeepest = 12;
  if (!value.is_structured() || depth > kDeepest) return;
  for (Json& child : value) {
    values.push_back(&child);
    ListValues(child, values, depth + 1);
  }
}

void ChangeOneValue(Json& json, Random& random) {
  static const Json kOdd =
      Json::parse(R"([0, 1, 2, 3, 4, 5, 6, -1, 0.5, 1e-30, 1e30, 1e300, 255, 65535, 4294967296,
      5120, 5121, 5122, 5123, 5125, 5126, "SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT4", "", true, null, [], {}])");
  std::vector<Json*> values;
  ListValues(json, values);
  if (values.empty()) return;
  const auto pick = [&](auto& list) -> auto& { return list[random.Below(static_cast<int>(list.size()))]; };
  Json& value = *pick(values);
  const int change = random.Below(4);
  if (change == 0 && value.is_structured() && !value.empty()) {
    value.erase(std::next(value.begin(), random.Below(static_cast<int>(value.size()))));
  } else if (change == 1 && value.is_array() && !value.empty()) {
    value.push_back(Json(pick(value)));
  } else if (change == 1 && value.is_number()) {
    value = value.get<double>() + random.Below(9) - 4;
  } else {
    value = change == 2 ? Json(*pick(values)) : pick(kOdd);
  }
}

}  // namespace
}  // namespace bakefarm

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace bakefarm;
  try {
    gltf::BlamingScene("scene", [&] { Exercise({reinterpret_cast<const char*>(data), size}); });
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer.
  }
  return 0;
}

// Most changes of bytes only break the JSON, so most of these change one of its values.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most_size, unsigned seed) {
  using namespace bakefarm;
  Random random(seed);
  if (size == 0 || data[0] != '{' || random.Below(4) == 0) return LLVMFuzzerMutate(data, size, most_size);
  gltf::Json json = gltf::Json::parse(data, data + size, nullptr, false);
  if (json.is_discarded()) return LLVMFuzzerMutate(data, size, most_size);
  ChangeOneValue(json, random);
  return json.dump().copy(reinterpret_cast<char*>(data), most_size);
}
