#include "coordinator/output/output_folder.h"

#include <algorithm>

#include "coordinator/output/tone_map.h"

namespace bakefarm {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr int kOutputFormat = 1;
constexpr const char* kManifest = "manifest.json";
constexpr const char* kScene = "scene.glb";
constexpr const char* kPreview = "preview.png";

std::string PageName(size_t page) { return std::format("lightmap_{}.exr", page); }

fs::path Prepare(const fs::path& folder, const fs::path& input) {
  std::error_code error;
  if (fs::equivalent(folder / kScene, input, error)) {
    throw InputError("{}: the bake would overwrite its own input. Choose another output folder",
                     input.string());
  }
  fs::create_directories(folder, error);
  if (error) {
    throw InputError("{}: cannot be used as the output folder: {}", folder.string(), error.message());
  }
  return folder;
}

// The number of pages that an earlier bake left. Throws InputError if files that the bake would replace
// are someone else's.
size_t EarlierPages(const fs::path& folder, bool has_checkpoint) {
  const auto refuse = [&](const std::string& name) {
    throw InputError("{}: is not from a bake, and would be overwritten. Choose another output folder",
                     (folder / name).string());
  };
  if (fs::exists(folder / kManifest)) {
    const Json manifest = fs::is_regular_file(folder / kManifest)
                              ? Json::parse(ReadFile(folder / kManifest), nullptr, false)
                              : Json();
    if (!manifest.contains("format") || !manifest.contains("pages") || !manifest.contains("instances")) {
      refuse(kManifest);
    }
    return manifest["pages"].size();
  }
  for (const std::string& name : {std::string(kScene), std::string(kPreview), PageName(0)}) {
    if (!has_checkpoint && fs::exists(folder / name)) refuse(name);
  }
  return 0;
}

// 1 if the brightest texel suits half floats, or else the power of two that puts it near their top.
float ChooseIntensity(const std::vector<Image>& pages) {
  float peak = 0;
  for (const Image& page : pages) {
    for (const Rgb texel : page.cells) {
      if (!IsFinite(texel)) throw std::runtime_error("the light overflowed; nothing was written");
      peak = std::max(peak, MaxComponent(texel));
    }
  }
  if (peak < 1e-30F || (peak >= 0.1F && peak <= 65000)) return 1;
  return std::exp2(std::ceil(std::log2(peak / 65000)));
}

}  // namespace

OutputFolder::OutputFolder(const fs::path& folder, const fs::path& input)
    : folder_(Prepare(folder, input)),
      lock_(folder_),
      files_(folder_),
      earlier_pages_(EarlierPages(folder_, fs::exists(CheckpointFolder()))) {}

void OutputFolder::StageScene(gltf::ExportedScene scene) {
  files_.Stage(kScene, scene.glb);
  nodes_ = std::move(scene.nodes);
}

void OutputFolder::StagePages(std::vector<Image> pages) {
  intensity_ = ChooseIntensity(pages);
  for (size_t page = 0; page < pages.size(); ++page) {
    for (Rgb& texel : pages[page].cells) texel = texel / intensity_;
    files_.Stage(PageName(page), EncodeHalfExr(pages[page]));
  }
}

void OutputFolder::StagePreview(const Image& radiance) {
  files_.Stage(kPreview, EncodePng(ToneMap(radiance)));
  has_preview_ = true;
}

void OutputFolder::Commit(const Scene& scene, const Atlas& atlas) {
  Json manifest = {{"format", kOutputFormat},
                   {"scenes", {kScene}},
                   {"intensity", intensity_},
                   {"texel_size", std::stod(std::format("{}", atlas.texel_size_m))},
                   {"tile_size", scene.grid.TileSize()},
                   {"pages", Json::array()},
                   {"instances", Json::array()}};
  if (has_preview_) manifest["preview"] = kPreview;
  for (size_t i = 0; i < atlas.pages.size(); ++i) {
    const auto [size, tile] = atlas.pages[i];
    const Int3 cell = scene.tiles[tile];
    manifest["pages"].push_back(
        {{"lightmap", PageName(i)}, {"size", {size.x, size.y}}, {"tile", {cell.x, cell.y, cell.z}}});
  }
  for (const gltf::MappedNode& node : nodes_) {
    manifest["instances"].push_back({{"id", node.id},
                                     {"scene", 0},
                                     {"node", node.node},
                                     {"lightmap_index", node.page},
                                     {"scale_offset", node.scale_offset}});
  }
  files_.Stage(kManifest, manifest.dump(1) + "\n");
  // The manifest goes first and comes back last, so a crash between renames never leaves a mix that loads.
  fs::remove(folder_ / kManifest);
  files_.Commit();

  if (earlier_pages_ > 0 && !has_preview_) fs::remove(folder_ / kPreview);
  for (size_t page = atlas.pages.size(); page < earlier_pages_; ++page) fs::remove(folder_ / PageName(page));
}

}  // namespace bakefarm
