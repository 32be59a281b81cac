#include "coordinator/web/thumbnails.h"

#include <gtest/gtest.h>

#include "common/system/files.h"

namespace bakefarm {
namespace {

using std::chrono::milliseconds;

// Pages that take a set time to read.
struct SlowPages final : BakeFiles {
  static constexpr Duration kCost = milliseconds(20);

  std::vector<std::string> Names() override { return {}; }
  void Read(const std::string& /*name*/, const Take& take) override {
    InChunks(EncodeHalfExr(Image(Int2{1024, 8}, Rgb::All(1))), take);
  }
  bool IsDraft() const override { return draft; }
  Image ReadLight(const std::string& name) override {
    now += kCost;
    ++reads[name];
    return BakeFiles::ReadLight(name);
  }

  bool draft = true;
  Time now;
  std::map<std::string, int> reads;
};

TEST(Thumbnails, WatchersShareAHundredthOfTheTimeFairly) {
  SlowPages pages;
  Thumbnails thumbnails([&] { return pages.now; });
  constexpr Duration kWatch = std::chrono::seconds(60);
  for (; pages.now < Time(kWatch); pages.now += milliseconds(10)) {
    for (const char* page : {"a", "b", "c"}) thumbnails.Get("job", pages, page);
  }
  const auto affordable = static_cast<double>(kWatch / 100 / SlowPages::kCost);
  // The first picture of each is not made to wait.
  for (const auto& [page, reads] : pages.reads) EXPECT_NEAR(reads - 1, affordable / 3, 1) << page;
}

TEST(Thumbnails, AFinishedPageReplacesItsDraftAtOnceAndIsDrawnOnce) {
  SlowPages pages;
  Thumbnails thumbnails([&] { return pages.now; });
  thumbnails.Get("job", pages, "a");
  pages.draft = false;
  EXPECT_EQ(DecodeByteImage(thumbnails.Get("job", pages, "a")).Size(), (Int2{512, 4}));
  EXPECT_EQ(pages.reads["a"], 2);
  pages.now += std::chrono::hours(1);
  thumbnails.Get("job", pages, "a");
  EXPECT_EQ(pages.reads["a"], 2);
}

}  // namespace
}  // namespace bakefarm
