#include "coordinator/convert/side_files.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <assimp/MemoryIOWrapper.h>

#include "common/system/files.h"
#include "coordinator/gltf/byte_range.h"

namespace bakefarm::convert {
namespace {

namespace fs = std::filesystem;

struct HeldBytes {
  std::string bytes;
};

class HeldStream final : private HeldBytes, public Assimp::MemoryIOStream {
 public:
  explicit HeldStream(std::string contents)
      : HeldBytes{std::move(contents)},
        MemoryIOStream(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()) {}
};

Assimp::IOStream* OpenStream(const fs::path& file, bool may_change) {
  const gltf::ByteRange bytes = gltf::ByteRange::OfFile(file, may_change);
  return new HeldStream(bytes.Part(bytes.Part(0, 3).Read() == kByteOrderMark ? 3 : 0).Read());
}

}  // namespace

fs::path LocateSideFile(FileSource& files, const fs::path& scene, std::string_view name) {
  const fs::path folder = scene.parent_path();
  const fs::path written = absl::StrReplaceAll(absl::StripAsciiWhitespace(name), {{"\\", "/"}, {"\"", ""}});
  std::vector<fs::path> names = {folder / written};
  const std::string text = written.string();
  for (size_t slash = text.find('/'); slash != std::string::npos; slash = text.find('/', slash + 1)) {
    names.push_back(folder / fs::path(text.substr(slash + 1)).relative_path());
  }
  names.push_back(folder / "textures" / written.filename());
  names.push_back(folder / scene.stem().concat(".fbm") / written.filename());
  return files.LocateAny(names);
}

AssimpFiles::AssimpFiles(FileSource& files, fs::path scene)
    : files_(files),
      scene_(std::move(scene)),
      scene_file_(files.Locate(scene_, FileSource::Asker::kUser)),
      scene_name_(scene_.filename().string()) {}

Assimp::IOStream* AssimpFiles::Open(const char* name, const char* /*mode*/) {
  if (name == scene_name_) return OpenStream(scene_file_, files_.MayChange());
  try {
    Assimp::IOStream* stream = OpenStream(LocateSideFile(files_, scene_, name), files_.MayChange());
    missing.reset();  // Assimp falls back on the library that is named after the scene.
    return stream;
  } catch (const MissingFile& error) {
    if (!missing) missing = error.what();
  } catch (const InputError& error) {
    if (!refused) refused = error.what();
  }
  return nullptr;
}

void AssimpFiles::Close(Assimp::IOStream* stream) { delete stream; }

}  // namespace bakefarm::convert
