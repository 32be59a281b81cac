#include <cstdlib>

#include "common/blob/codec.h"
#include "common/errors.h"
#include "coordinator/checkpoint/segment.h"
#include "tests/support/scratch.h"

namespace bakefarm {
namespace {

void OpenSegment(std::string_view bytes) {
  static const Scratch kScratch;
  const std::filesystem::path file = kScratch / "segment";
  std::filesystem::remove(file);
  WriteFile(file, bytes);
  try {
    const std::optional<SegmentContents> contents = ReadSegmentIndex(file);
    if (!contents) return;
    for (const SegmentRecord& record : contents->records) {
      if (record.size > bytes.size() || record.offset > bytes.size() - record.size) std::abort();
      const std::optional<Blob> result = ReadSegmentRecord(file, record);
      if (result && result->Bytes() != bytes.substr(record.offset, record.size)) std::abort();
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a later format.
  }
}

}  // namespace
}  // namespace bakefarm

// No mutation passes a checksum. So unless the input starts as a segment does, its first byte is the size
// of an index, which is given a true header.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace bakefarm;
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  if (input.empty() || input[0] == 'b') {
    OpenSegment(input);
  } else {
    const std::string_view index = input.substr(1, data[0]);
    OpenSegment("bakefarm" + DigestOf(index) + EncodeBytes(uint64_t{index.size()}) +
                std::string(input.substr(1)));
  }
  return 0;
}
