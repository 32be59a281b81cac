#include "coordinator/stages/export_stage.h"

#include <deque>

#include "common/blob/file_digest.h"
#include "coordinator/layers/layer_export.h"
#include "coordinator/stages/page_files.h"

namespace bakefarm {
namespace {

constexpr size_t kLeastPagesAtOnce = 3;
constexpr uint64_t kMostBytesAtOnce = uint64_t{256} << 20U;

// A new intensity changes every page, so the old one stays while it suits.
float ChooseIntensity(const BakeState& state) {
  const float brightest = state.Brightest();
  const bool suits = state.intensity > 0 && IntensityFor(brightest / state.intensity) == 1;
  return suits ? state.intensity : IntensityFor(brightest);
}

// The lights that an engine must not draw again.
std::vector<std::string> BakedLightNames(const ImportedScene& world) {
  std::vector<std::string> names;
  for (size_t i = 0; i < world.lamp_names.size(); ++i) {
    const Lamp& lamp = world.scene.lamps.at(i);
    if (lamp.shares.direct > 0 && lamp.mixed == 0) names.push_back(world.lamp_names[i]);
  }
  return names;
}

class PageExporter {
 public:
  PageExporter(const BakeContext& bake, BakeState& state, Manifest& manifest, OutputFolder& output)
      : bake_(bake), state_(state), manifest_(manifest), output_(output) {
    *file_settings_.mutable_outputs() = bake.settings.outputs();
    *file_settings_.mutable_format() = bake.settings.format();
    file_settings_.set_mips(bake.settings.mips());
  }

  void Run() && {
    const size_t at_once = kLeastPagesAtOnce + bake_.job.Counts().threads;
    for (size_t page = 0; page < state_.pages.size(); ++page) {
      if (!KeepFiles(page)) Start(page);
      while (started_.size() > at_once || (started_.size() > 1 && bytes_started_ > kMostBytesAtOnce)) {
        FinishFirst();
      }
    }
    while (!started_.empty()) FinishFirst();
  }

 private:
  struct Started {
    size_t page;
    std::vector<LayerFiles> layers;
    std::vector<PageFile> files;
  };

  bool KeepFiles(size_t number) {
    PageState& page = state_.pages[number];
    const Digest source = DigestOf(fmt::format("{} {} {} {}", page.texels.Id(), number, state_.intensity,
                                               file_settings_.SerializeAsString()));
    if (std::exchange(page.files_source, source) != source ||
        !std::ranges::all_of(
            page.files, [&](const WrittenFile& file) { return output_.Keep(file.name, file.content); })) {
      return false;
    }
    manifest_.PageEntry(number) = nlohmann::ordered_json::parse(page.entry);
    return true;
  }

  void Start(size_t page) {
    FinishedTexels texels = state_.pages[page].texels.Load();
    Started& started =
        started_.emplace_back(page, StartLayerFiles(bake_.job, bake_.layers, texels, state_.intensity));
    started.files = StartPageFiles(bake_.job, Encode(texels), bake_.settings, state_.intensity);
    bytes_started_ += state_.pages[page].texels.Encoded().Size();
  }

  void FinishFirst() {
    auto [number, layers, files] = std::move(started_.front());
    started_.pop_front();
    StagePageFiles(bake_.job, number, std::move(files), manifest_, output_);
    StageLayerFiles(bake_.job, number, std::move(layers), manifest_, output_);
    PageState& page = state_.pages[number];
    bytes_started_ -= page.texels.Encoded().Size();
    page.entry = manifest_.PageEntry(number).dump();
    page.files.clear();
    for (const nlohmann::ordered_json& value : manifest_.PageEntry(number).flatten()) {
      if (value.is_string()) page.files.push_back({value, DigestOfFile(output_.StagedPath(value))});
    }
  }

  const BakeContext& bake_;
  BakeState& state_;
  Manifest& manifest_;
  OutputFolder& output_;
  Settings file_settings_;
  std::deque<Started> started_;
  uint64_t bytes_started_ = 0;
};

}  // namespace

void ExportPages(const BakeContext& bake, BakeState& state, Manifest& manifest, OutputFolder& output) {
  state.intensity = ChooseIntensity(state);
  manifest.Set("intensity", state.intensity);
  PageExporter(bake, state, manifest, output).Run();
  manifest.Set("baked_lights", BakedLightNames(bake.world));
  DescribeLayers(bake.layers, bake.world, manifest);
}

void ExportTiles(const BakeContext& bake, const BakeState& state, Manifest& manifest, OutputFolder& output) {
  std::vector<std::vector<uint32_t>> pages(state.tiles.size());
  for (uint32_t page = 0; page < state.atlas.pages.size(); ++page) {
    pages[state.atlas.pages[page].tile].push_back(page);
  }
  for (uint32_t tile = 0; tile < state.tiles.size(); ++tile) {
    manifest.AddTile(state.tiles[tile], bake.regions.TileBounds()[tile], pages[tile]);
    for (const TileFile& file : state.tile_outputs[tile].files) {
      ExportBlob(manifest.AddTileFile(tile, file.kind, file.extension), file.bytes, output);
    }
  }
}

void ExportBlob(const std::string& name, const StoredBlob& bytes, OutputFolder& output) {
  if (!output.Keep(name, bytes.Id())) output.Stage(name, bytes.Load().Bytes());
}

}  // namespace bakefarm
