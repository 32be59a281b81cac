#include "coordinator/output/draft.h"

#include <algorithm>

#include "common/atlas/texels.h"
#include "common/blob/codec.h"
#include "common/system/files.h"

namespace bakefarm {

void Draft::Begin(Manifest manifest, const OutputFolder& output, const std::vector<Page>& pages) {
  const std::scoped_lock lock(mutex_);
  manifest_ = std::move(manifest);
  manifest_.Set("draft", true);
  for (const std::string& name : manifest_.SceneFiles()) staged_scenes_[name] = output.StagedPath(name);
  pages_ = pages;
  for (size_t page = 0; page < pages.size(); ++page) {
    page_files_.push_back(manifest_.AddPageFile(page, "lightmap", "exr"));
  }
  blocks_.resize(BlockIndex(pages).Count());
}

void Draft::Update(uint32_t block, const LitBlock& lit) {
  const std::scoped_lock lock(mutex_);
  blocks_.at(block) = lit;
}

void Draft::Open(float brightest) {
  const std::scoped_lock lock(mutex_);
  if (intensity_ > 0) return;
  intensity_ = IntensityFor(brightest);
  manifest_.Set("intensity", intensity_);
}

bool Draft::IsOpen() {
  const std::scoped_lock lock(mutex_);
  return intensity_ > 0;
}

std::vector<std::string> Draft::Names() {
  if (!IsOpen()) return {};
  std::vector<std::string> names = page_files_;
  for (const auto& [name, staged] : staged_scenes_) names.push_back(name);
  names.emplace_back(kManifestFile);
  return names;
}

Image Draft::ReadLight(const std::string& name) {
  const auto page = static_cast<uint32_t>(std::ranges::find(page_files_, name) - page_files_.begin());
  Image image(pages_[page].size);
  BlockIndex(pages_).ForEachIn(page, image.rect, [&](uint32_t block) {
    std::unique_lock lock(mutex_);
    const LitBlock lit = blocks_[block];
    lock.unlock();
    if (!lit.light) return;
    const auto survey = Decode<Survey>(lit.survey);
    const auto light = Decode<BlockLight>(*lit.light);
    light.sums.rect.ForEach(
        [&](Int2 p) { image[p] = light.sums[p].Unpacked().Mean() + survey.key_light[p].Value(); });
  });
  return image;
}

void Draft::Read(const std::string& name, const Take& take) {
  if (staged_scenes_.contains(name)) {
    const std::filesystem::path& staged = staged_scenes_.at(name);
    // The bake may have swapped it in just now.
    return ReadInChunks(std::filesystem::exists(staged) ? staged : staged.parent_path() / name, take);
  }
  InChunks(name == kManifestFile ? manifest_.Text() : EncodeHalfExr(ReadLight(name), intensity_), take);
}

}  // namespace bakefarm
