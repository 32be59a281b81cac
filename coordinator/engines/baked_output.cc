#include "coordinator/engines/baked_output.h"

#include "coordinator/output/manifest.h"

namespace bakefarm::engines {
namespace {

std::filesystem::path HoldingBake(const std::filesystem::path& folder) {
  if (std::error_code missing; !std::filesystem::is_regular_file(folder / kManifestFile, missing)) {
    throw InputError("{}: has no {}, so it is not a finished bake", folder.string(), kManifestFile);
  }
  return folder;
}

std::string OutputNameAt(const gltf::Element& element) {
  if (!IsOutputName(element.Text())) element.Fail("is not the name of a bake's file");
  return element.Text();
}

BakedPage PageAt(const gltf::Element& entry) {
  constexpr double kLargestSide = 8192;
  const auto [width, height] = entry["size"].Numbers<2>({0, 0});
  if (std::min(width, height) < 1 || std::max(width, height) > kLargestSide) {
    entry["size"].Fail("is not that of a page");
  }
  BakedPage page{.size = {static_cast<int>(width), static_cast<int>(height)}};
  for (const std::string& key : entry.Keys()) {
    for (const gltf::Json& name : entry.Raw()[key]) {  // A string is a list of itself.
      if (name.is_string() && IsOutputName(name)) page.files[key].push_back(name);
    }
  }
  return page;
}

}  // namespace

BakedOutput::BakedOutput(const std::filesystem::path& folder, float exposure)
    : folder_(HoldingBake(folder)), lock_(folder, "a bake", FolderLock::Mode::kShared), exposure_(exposure) {
  const gltf::Json manifest = gltf::Json::parse(Read(kManifestFile), nullptr, false);
  Blaming((folder / kManifestFile).string(), [&] {
    if (!manifest.is_object()) throw InputError("is not a JSON object");
    ReadManifest(gltf::Element(manifest));
  });
}

void BakedOutput::ReadManifest(const gltf::Element& manifest) {
  if (manifest["format"].Whole() != 1) manifest["format"].Fail("is from a later release of bakefarm");
  intensity = manifest["intensity"].Within(1e-37F, 1e37F, 1);
  for (const gltf::Element& name : manifest["scenes"].Items()) scenes.push_back(OutputNameAt(name));
  if (scenes.empty()) manifest["scenes"].Fail("must name a file");
  for (const gltf::Element& page : manifest["pages"].Items()) pages.push_back(PageAt(page));
  instances_of_scene.resize(scenes.size());
  for (const gltf::Element& entry : manifest["instances"].Items()) {
    const auto [sx, sy, ox, oy] = entry["scale_offset"].Numbers<4>({1, 1, 0, 0});
    const BakedInstance instance{entry["id"].Text(),
                                 entry["scene"].IndexInto(manifest["scenes"]),
                                 static_cast<uint32_t>(entry["node"].Whole()),
                                 entry["lightmap_index"].IndexInto(manifest["pages"]),
                                 {sx, sy},
                                 {ox, oy}};
    instances_of_scene[instance.scene].push_back(instance);
    pages[instance.page].instances.push_back(instance);
  }
  for (const gltf::Element& tile : manifest["tiles"].Items()) {
    if (tile["probes"]) probe_files.push_back(OutputNameAt(tile["probes"]));
  }
  lists_lights = static_cast<bool>(manifest["baked_lights"]);
  for (const gltf::Element& id : manifest["baked_lights"].Items()) lights[id.Text()] = {id.Text()};
  for (const gltf::Element& entry : manifest["shadowmask"].Items()) {
    const std::string id = entry["light"].Text();
    if (entry["mixed"].Flag()) lights[id] = {id, static_cast<int>(entry["channel"].Within(0, 3, 0))};
  }
  if (scenes.size() == 1) return;
  for (const auto& [id, light] : lights) {
    // A label may have folders in it, so any slash may be its end.
    for (size_t end = id.find('/'); end != std::string::npos; end = id.find('/', end + 1)) {
      light_prefixes[SceneFileName(id.substr(0, end))] = id.substr(0, end + 1);
    }
  }
}

std::string BakedOutput::Read(const std::string& name) const {
  try {
    return ReadFile(folder_ / name);
  } catch (const std::system_error& error) {
    throw InputError("{}: cannot be read: {}", (folder_ / name).string(), error.code().message());
  }
}

gltf::Document BakedOutput::ReadScene(size_t scene) const {
  const std::filesystem::path file = folder_ / scenes[scene];
  return gltf::BlamingScene(file.string(), [&] {
    gltf::Document document = gltf::ReadDocument(file);
    const gltf::Element root = document.Root();
    for (const BakedInstance& instance : instances_of_scene[scene]) {
      if (instance.node >= root["nodes"].Count() || !root["nodes"].At(instance.node)["mesh"]) {
        throw InputError("has no mesh at node {}, where the manifest has one", instance.node);
      }
    }
    return document;
  });
}

ProbeVolume BakedOutput::ReadProbes(const std::string& name) const {
  const std::string bytes = Read(name);
  return Blaming((folder_ / name).string(), [&] { return ProbeVolume::Read(bytes); });
}

const std::string& BakedOutput::FileOf(size_t page, std::string_view key, size_t index) const {
  const auto found = pages[page].files.find(key);
  if (found == pages[page].files.end() || index >= found->second.size()) {
    throw InputError("{}: pages[{}].{} lacks a file", (folder_ / kManifestFile).string(), page, key);
  }
  return found->second[index];
}

template <typename Decode>
auto BakedOutput::ReadImage(size_t page, const std::string& name, Decode decode) const {
  const std::string bytes = Read(name);
  return Blaming((folder_ / name).string(), [&] {
    auto image = decode(bytes);
    if (image.Size() != pages[page].size) throw InputError("does not have the size that the manifest gives");
    return image;
  });
}

Image BakedOutput::ReadFloats(size_t page, std::string_view key, size_t index) const {
  return ReadImage(page, FileOf(page, key, index), DecodeLinearImage);
}

ByteImage BakedOutput::ReadBytes(size_t page, std::string_view key) const {
  return ReadImage(page, FileOf(page, key), DecodeByteImage);
}

Image BakedOutput::ReadLight(size_t page) const {
  Image light = ReadFloats(page, "lightmap");
  for (Rgb& texel : light.cells) texel = texel * (intensity * exposure_);
  return light;
}

float BrightestOf(const Image& light) {
  float brightest = 0;
  for (const Rgb texel : light.cells) brightest = std::max(brightest, MaxComponent(texel));
  return brightest;
}

}  // namespace bakefarm::engines
