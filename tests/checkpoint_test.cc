#include "coordinator/checkpoint/checkpoint.h"

#include <gtest/gtest.h>

#include "common/blob/codec.h"
#include "common/errors.h"
#include "common/system/files.h"
#include "tests/support/scratch.h"

namespace bakefarm {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSegment = "0123456789abcdef0123456789abcdef.segment";

std::string TwoResults() {
  return EncodeSegment("bake",
                       std::vector<StoredResult>{{"task 1", Blob("first")}, {"task 2", Blob("second")}});
}

// The number of results that a checkpoint of one segment gives back. Any that it does give must be right.
int Recovered(const std::string& segment, int expected_damage) {
  const Scratch scratch;
  fs::create_directory(scratch / "checkpoint");
  WriteFile(scratch / "checkpoint" / kSegment, segment);
  Checkpoint checkpoint(scratch / "checkpoint", "bake");
  int recovered = 0;
  for (const auto& [key, value] : {std::pair("task 1", "first"), std::pair("task 2", "second")}) {
    if (const std::optional<Blob> found = checkpoint.Find(key)) {
      EXPECT_EQ(found->Bytes(), value);
      ++recovered;
    }
  }
  EXPECT_EQ(checkpoint.DamagedSegments(), expected_damage);
  return recovered;
}

TEST(Checkpoint, EveryTruncationIsDetected) {
  const std::string segment = TwoResults();
  EXPECT_EQ(Recovered(segment, 0), 2);
  for (size_t size = 0; size < segment.size(); ++size) {
    EXPECT_EQ(Recovered(segment.substr(0, size), 1), 0) << size;
  }
}

TEST(Checkpoint, EveryChangedByteIsDetected) {
  for (size_t at = 0; at < TwoResults().size(); ++at) {
    std::string segment = TwoResults();
    ++segment[at];
    EXPECT_LT(Recovered(segment, 1), 2) << at;
  }
}

// Spelled out from proto/checkpoint.proto, so that a change to the format cannot go unnoticed.
std::string SegmentOfFormat(char version) {
  const auto record = [](const std::string& key, const std::string& value) {
    return std::string("\x1a\x1c\x0a\x06") + key + "\x12\x10" + DigestOf(value) + '\x18' +
           static_cast<char>(value.size());
  };
  const std::string index = std::string("\x08") + version + "\x12\x04" + "bake" + record("task 1", "first") +
                            record("task 2", "second");
  return "bakefarm" + DigestOf(index) + EncodeBytes(uint64_t{index.size()}) + index + "firstsecond";
}

TEST(Checkpoint, FormatOneOpensWhole) { EXPECT_EQ(Recovered(SegmentOfFormat(1), 0), 2); }

TEST(Checkpoint, ALaterFormatIsRefusedAndLeftAlone) {
  const Scratch scratch;
  WriteFile(scratch / kSegment, SegmentOfFormat(kCheckpointFormat + 1));
  EXPECT_THROW(Checkpoint(scratch / "", "bake"), InputError);
  EXPECT_TRUE(fs::exists(scratch / kSegment));
}

TEST(Checkpoint, AnotherBakesResultsGoOnlyWhenThisOneFinishes) {
  const Scratch scratch;
  const auto has_old_result = [&] { return Checkpoint(scratch / "", "old").Find("task").has_value(); };
  Checkpoint(scratch / "", "old").Add("task", Blob("result"));
  Checkpoint(scratch / "", "old").Tidy({});
  Checkpoint(scratch / "", "new").Add("other", Blob("result"));
  EXPECT_TRUE(has_old_result());
  Checkpoint(scratch / "", "new").Tidy({});
  EXPECT_FALSE(has_old_result());
}

TEST(FileTransaction, ChangesNothingUnlessItCommits) {
  const Scratch scratch;
  WriteFile(scratch / "file", "old");
  FileTransaction(scratch / "").Stage("file", "new");
  EXPECT_EQ(ReadFile(scratch / "file"), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch / ""), {}), 1);
}

}  // namespace
}  // namespace bakefarm
