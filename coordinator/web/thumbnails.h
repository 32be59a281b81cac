#pragma once

#include <map>
#include <mutex>

#include "common/time.h"
#include "coordinator/output/bake_files.h"

namespace bakefarm {

// Small PNG pictures of lightmap pages, for any thread. However many people watch, redrawing the pages of
// running bakes takes at most a hundredth of one core: until then, they get the last picture.
class Thumbnails {
 public:
  explicit Thumbnails(Clock clock = Now) : clock_(std::move(clock)) {}

  // `bake` tells these files from those of any other bake.
  std::string Get(const std::string& bake, BakeFiles& files, const std::string& lightmap);

 private:
  struct Picture {
    std::string png;
    bool of_draft = false;
    Time drawn, asked;
  };

  bool MayRedraw(const Picture& picture, Time now) const;

  Clock clock_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, Picture> pictures_;
  Time rest_until_;
};

}  // namespace bakefarm
