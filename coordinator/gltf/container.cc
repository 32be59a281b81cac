#include "coordinator/gltf/container.h"

#include <absl/strings/escaping.h>

#include "common/blob/codec.h"
#include "common/system/files.h"
#include "coordinator/gltf/document.h"
#include "coordinator/import/limits.h"

namespace bakefarm::gltf {
namespace {

struct Chunks {
  ByteRange json, binary;
};

Chunks SplitGlb(const ByteRange& file) {
  if (file.Part(0, 4).Read() != glb::kMagic) return {.json = file};
  const auto number_at = [&](uint64_t offset) { return Decode<uint32_t>(file.Part(offset, 4).Read()); };
  if (file.Size() < glb::kHeaderSize) throw InputError("the GLB header is cut short");
  if (number_at(4) != glb::kVersion) {
    throw InputError("the GLB header gives version {}, but only 2 can be read", number_at(4));
  }
  const uint64_t size = number_at(8);
  if (size > file.Size()) {
    throw InputError("the file is cut short: its GLB header gives {} bytes, but it has {}", size,
                     file.Size());
  }
  Chunks chunks;
  uint64_t at = glb::kHeaderSize;
  // These two come first. Any later chunk is an extension's.
  for (int i = 0; i < 2 && at + glb::kChunkHeaderSize <= size; ++i) {
    const std::string kind = file.Part(at + 4, 4).Read();
    const ByteRange data = file.Part(at + glb::kChunkHeaderSize, number_at(at));
    if (data.Size() < number_at(at)) {
      throw InputError("the GLB chunk at byte {} runs past the end of the file", at);
    }
    if (kind == glb::kJsonChunk) chunks.json = data;
    if (kind == glb::kBinaryChunk) chunks.binary = data;
    at += glb::kChunkHeaderSize + data.Size();
  }
  return chunks;
}

// Follows only the strings and brackets of JSON, in constant memory and far faster than a parser.
class JsonOutline {
 public:
  struct Span {
    uint64_t begin, end;
  };

  explicit JsonOutline(const ByteRange& text) {
    const uint64_t start = text.Part(0, 3).Read() == kByteOrderMark ? 3 : 0;
    for (uint64_t offset = start; offset < text.Size(); offset += kChunkBytes) {
      const std::string chunk = text.Part(offset, kChunkBytes).Read();
      for (size_t i = 0; i < chunk.size(); ++i) {
        if (in_string_) {
          i += TakeText(std::string_view(chunk).substr(i), offset + i);
        } else {
          TakeMark(chunk[i], offset + i);
        }
      }
    }
    if (values_ == 0) throw InputError("the file is empty");
    if (depth_ > 0) {
      throw InputError("the file is cut short: its JSON ends after {} bytes, unfinished", text.Size());
    }
  }

  // The insides of the strings that are the data URI of a buffer or image, where they have no escapes.
  const std::vector<Span>& DataUris() const { return data_uris_; }

 private:
  static constexpr size_t kHeadSize = 16;  // Enough to tell the strings that matter here.

  void TakeMark(char mark, uint64_t offset) {
    if (mark == ' ' || mark == '\n' || mark == '\r' || mark == '\t') return;
    if (values_ == 0 && mark != '{') {
      throw InputError("is not a scene that can be read: it must be glTF (.gltf or .glb), OBJ or FBX");
    }
    if (mark == '"') {
      in_string_ = true;
      plain_ = true;
      begin_ = offset + 1;
      head_.clear();
    } else if (mark == ':') {
      (depth_ == 1 ? section_ : key_) = head_;
    } else if (mark == '{' || mark == '[' || mark == ',') {
      if (mark != ',') ++depth_;
      CountValue(mark);
    } else if (mark == '}' || mark == ']') {
      --depth_;
    }
  }

  void CountValue(char mark) {
    key_.clear();
    // Copying and writing JSON recurse.
    if (depth_ > limits::kJsonDepth) {
      throw InputError("the JSON nests more than {} levels deep", limits::kJsonDepth);
    }
    if (++values_ > limits::kJsonValues) {
      throw InputError("the JSON has more values than the limit of {}", limits::kJsonValues);
    }
    if (mark == '{' && depth_ == 3 && section_ == "nodes" && ++nodes_ > limits::kNodes) {
      throw InputError("the scene has more nodes than the limit of {}", limits::kNodes);
    }
  }

  // Returns the position of the last character that it took.
  size_t TakeText(std::string_view text, uint64_t offset) {
    if (std::exchange(escaped_, false)) return 0;
    // Escapes may be dense, so the search for the end is not repeated after each.
    if (offset >= searched_to_) searched_to_ = offset + std::min(text.find('"'), text.size());
    const std::string_view run = text.substr(0, searched_to_ - offset);
    const size_t stop = std::min(run.find('\\'), run.size());
    head_ += run.substr(0, std::min(stop, kHeadSize - head_.size()));
    if (stop < run.size()) {
      escaped_ = true;
      plain_ = false;
    } else if (stop < text.size()) {
      in_string_ = false;
      if (plain_ && depth_ == 3 && key_ == "uri" && head_.starts_with("data:") &&
          (section_ == "buffers" || section_ == "images")) {
        data_uris_.push_back({begin_, offset + stop});
      }
    }
    return stop;
  }

  int64_t depth_ = 0;
  uint64_t values_ = 0, nodes_ = 0;
  std::string section_, key_;  // The root's member that is being read, and the innermost one.
  bool in_string_ = false, escaped_ = false, plain_ = true;
  uint64_t begin_ = 0, searched_to_ = 0;
  std::string head_;
  std::vector<Span> data_uris_;
};

}  // namespace

Container OpenContainer(const ByteRange& file) {
  const Chunks chunks = SplitGlb(file);
  const JsonOutline outline(chunks.json);
  uint64_t size = chunks.json.Size();
  for (const auto [begin, end] : outline.DataUris()) size -= end - begin;
  if (size > limits::kJsonBytes) {
    throw InputError("the JSON has {} bytes, and the limit is {} GiB", size, limits::kJsonBytes >> 30U);
  }

  Container container{.binary = chunks.binary};
  std::string text;
  uint64_t done = 0;
  for (const auto [begin, end] : outline.DataUris()) {
    const std::string stand_in = fmt::format("data:{}", begin);
    container.embedded[stand_in] = chunks.json.Part(begin, end - begin);
    text += chunks.json.Part(done, begin - done).Read() + stand_in;
    done = end;
  }
  text += chunks.json.Part(done).Read();
  try {
    container.json = Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw InputError("is not a glTF file (.gltf or .glb): JSON {}",
                     absl::Utf8SafeCEscape(what.substr(what.find(' ') + 1, 200)));
  }
  return container;
}

}  // namespace bakefarm::gltf
