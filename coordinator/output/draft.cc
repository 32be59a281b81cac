#include "coordinator/output/draft.h"

#include <algorithm>

#include "common/atlas/texels.h"
#include "common/blob/codec.h"
#include "common/system/files.h"

namespace bakefarm {

void Draft::Begin(const std::vector<Page>& pages) {
  const std::scoped_lock lock(mutex_);
  pages_ = pages;
  finished_.resize(pages.size());
  blocks_.resize(BlockIndex(pages).Count());
}

void Draft::SetPage(uint32_t page, const Stored<FinishedTexels>& texels) {
  const std::scoped_lock lock(mutex_);
  finished_.at(page) = texels;
}

void Draft::SetScenes(Manifest manifest, const OutputFolder& output) {
  const std::scoped_lock lock(mutex_);
  manifest_ = std::move(manifest);
  manifest_.Set("draft", true);
  for (const std::string& name : manifest_.SceneFiles()) staged_scenes_[name] = output.StagedPath(name);
  for (size_t page = 0; page < pages_.size(); ++page) {
    page_files_.push_back(manifest_.AddPageFile(page, "lightmap", "exr"));
  }
}

void Draft::Update(uint32_t block, const LitBlock& lit) {
  const std::scoped_lock lock(mutex_);
  blocks_.at(block) = lit;
}

void Draft::Open(float brightest) {
  const std::scoped_lock lock(mutex_);
  if (intensity_ == 0) intensity_ = IntensityFor(brightest);
}

bool Draft::IsOpen() {
  const std::scoped_lock lock(mutex_);
  return intensity_ > 0 && !staged_scenes_.empty();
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
  const auto finished = [&] {
    const std::scoped_lock lock(mutex_);
    return finished_[page];
  }();
  Image image = finished ? finished->Load().light : Image(pages_[page].size);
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
  if (name != kManifestFile) return InChunks(EncodeHalfExr(ReadLight(name), intensity_), take);
  Manifest manifest = manifest_;
  manifest.Set("intensity", intensity_);
  InChunks(manifest.Text(), take);
}

}  // namespace bakefarm
