#include "coordinator/web/thumbnails.h"

#include <algorithm>

#include "coordinator/output/tone_map.h"

namespace bakefarm {
namespace {

constexpr int kThumbnailSide = 512;
constexpr size_t kMostThumbnails = 128;
constexpr int kRestPerWork = 100;
constexpr Duration kWatchedFor = std::chrono::seconds(5);

// Picks texels and does not average them, which would hide the noise that people are watching.
Image Shrunk(const Image& page) {
  const int step = CeilDiv(std::max(page.Size().x, page.Size().y), kThumbnailSide);
  Image small(Int2{CeilDiv(page.Size().x, step), CeilDiv(page.Size().y, step)});
  small.rect.ForEach([&](Int2 p) { small[p] = page[p * step]; });
  return small;
}

}  // namespace

// The oldest picture that somebody is watching goes first, so that each has its turn.
bool Thumbnails::MayRedraw(const Picture& picture, Time now) const {
  return now >= rest_until_ && std::ranges::none_of(pictures_, [&](const auto& entry) {
           const Picture& other = entry.second;
           return other.of_draft && now - other.asked < kWatchedFor && other.drawn < picture.drawn;
         });
}

std::string Thumbnails::Get(const std::string& bake, BakeFiles& files, const std::string& lightmap) {
  const std::scoped_lock lock(mutex_);
  const Time now = clock_();
  if (const auto found = pictures_.find({bake, lightmap}); found != pictures_.end()) {
    Picture& picture = found->second;
    picture.asked = now;
    if (picture.of_draft == files.IsDraft() && !(picture.of_draft && MayRedraw(picture, now))) {
      return picture.png;
    }
  } else if (pictures_.size() == kMostThumbnails) {
    pictures_.erase(
        std::ranges::min_element(pictures_, {}, [](const auto& entry) { return entry.second.asked; }));
  }
  std::string png = EncodePng(ToneMap(Shrunk(files.ReadLight(lightmap))));
  pictures_[{bake, lightmap}] = {png, files.IsDraft(), now, now};
  if (files.IsDraft()) rest_until_ = now + (clock_() - now) * kRestPerWork;
  return png;
}

}  // namespace bakefarm
