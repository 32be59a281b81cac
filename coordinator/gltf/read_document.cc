
#include <algorithm>
#include <set>

#include "coordinator/gltf/check_structure.h"
#include "coordinator/gltf/compression.h"
#include "coordinator/gltf/container.h"
#include "coordinator/gltf/document.h"
#include "coordinator/gltf/primitives.h"
#include "coordinator/gltf/stored_accessor.h"
#include "coordinator/import/limits.h"

namespace bakefarm::gltf {
namespace {

namespace fs = std::filesystem;

// A scene up to this size is copied, so that the artist may save over it during the bake.
constexpr uint64_t kMostCopiedBytes = uint64_t{128} << 20U;

ByteRange OpenDataUri(const ByteRange& uri) {
  constexpr size_t kLongestHeader = 256;
  const size_t comma = uri.Part(0, kLongestHeader).Read().find(',');
  if (comma == std::string::npos) throw InputError("a data URI has no comma before its data");
  return uri.Part(comma + 1).FromBase64();
}

// Finds and checks everything first, and only then keeps it, so that a bad file costs little.
class DocumentReader {
 public:
  DocumentReader(FileSource& files, fs::path folder, Container container)
      : files_(files),
        folder_(std::move(folder)),
        document_{.json = std::move(container.json)},
        root_(document_.Root()),
        binary_(std::move(container.binary)),
        embedded_(std::move(container.embedded)) {}

  Document Read() && {
    CheckStructure(root_);
    FindViews();
    FindImages();
    for (const Element& accessor : root_["accessors"].Items()) {
      accessors_.emplace_back(root_, accessor, views_);
    }
    std::vector<Element> plain, compressed;
    for (const Element& primitive : PrimitivesOf(root_)) {
      (primitive.Extension(kDraco) ? compressed : plain).push_back(primitive);
    }
    const std::set<uint32_t> other_views = ViewsOfExtensions(compressed);
    const std::vector<bool> in_draco = AccessorsInDraco(compressed);
    const bool copied = CheckSize(in_draco, other_views) <= kMostCopiedBytes || has_meshopt_;
    CheckPrimitives(root_, plain, [&](uint32_t index, const auto& take) {
      if (in_draco[index]) root_["accessors"].At(index).Fail("is used both with and without Draco");
      accessors_[index].ReadInParts(take);
    });

    for (size_t i = 0; i < accessors_.size(); ++i) {
      if (in_draco[i] || copied) {
        document_.accessors.emplace_back(in_draco[i] ? accessors_[i].Form() : accessors_[i].Read());
      } else {
        document_.accessors.push_back(accessors_[i].InPlace());
      }
    }
    for (const Element& primitive : compressed) {
      DecodeDraco(primitive, ViewOf(primitive.Extension(kDraco)).Read(), document_);
    }
    for (const ByteRange& image : images_) document_.images.push_back(Spill(Blob(image.Read())));
    for (const uint32_t view : other_views) document_.other_views[view] = views_[view].Read();
    DropCompression(document_.json);
    CheckPrimitives(document_, compressed);
    TurnStripsAndFansIntoLists(document_);
    return std::move(document_);
  }

 private:
  // Throws MissingFile, without the element's path, if it names no file.
  ByteRange OpenUri(const Element& element) const {
    std::string uri = element.Text();
    if (const auto found = embedded_.find(uri); found != embedded_.end()) return OpenDataUri(found->second);
    if (uri.starts_with("data:")) {
      std::erase_if(uri, [](char c) { return c == '\n' || c == '\r'; });
      return OpenDataUri(ByteRange::Holding(std::move(uri)));
    }
    fs::path file;
    try {
      file = files_.LocateUri(folder_, uri);
    } catch (const MissingFile&) {
      throw;
    } catch (const InputError& error) {
      element.Fail("names {}", error.what());
    }
    return ByteRange::OfFile(file, files_.MayChange());
  }

  ByteRange OpenBuffer(uint32_t index) const {
    const Element uri = root_["buffers"].At(index)["uri"];
    if (!uri) return index == 0 ? binary_ : ByteRange();
    try {
      return OpenUri(uri);
    } catch (const MissingFile& error) {
      uri.Fail("names {}", error.what());
    }
  }

  // A buffer is opened only if a view needs it: meshopt's plain fallback is often not shipped.
  void FindViews() {
    std::vector<std::optional<ByteRange>> buffers(root_["buffers"].Count());
    for (const Element& view : root_["bufferViews"].Items()) {
      const Element meshopt = MeshoptOf(view);
      if (meshopt) has_meshopt_ = true;
      const Element& source = meshopt ? meshopt : view;
      const uint32_t index = source["buffer"].IndexInto(root_["buffers"]);
      std::optional<ByteRange>& buffer = buffers[index];
      if (!buffer) buffer = OpenBuffer(index);
      const uint64_t offset = source["byteOffset"].Whole(0);
      const uint64_t size = source["byteLength"].Whole();
      if (offset + size > buffer->Size()) {
        source.Fail("ends at byte {}, but buffers[{}] has {}", offset + size, index, buffer->Size());
      }
      views_.push_back(meshopt ? DecodeMeshopt(meshopt, buffer->Part(offset, size))
                               : buffer->Part(offset, size));
    }
  }

  const ByteRange& ViewOf(const Element& user) const {
    return views_[user["bufferView"].IndexInto(root_["bufferViews"])];
  }

  void FindImages() {
    for (const Element& image : root_["images"].Items()) {
      try {
        images_.push_back(image["uri"] ? OpenUri(image["uri"]) : ViewOf(image));
      } catch (const MissingFile& error) {
        document_.missing_images[images_.size()] = fmt::format("names {}", error.what());
        images_.emplace_back();
      }
    }
  }

  std::vector<bool> AccessorsInDraco(std::span<const Element> compressed) const {
    const Element all = root_["accessors"];
    std::vector<bool> marks(all.Count());
    const auto mark = [&](const Element& reference) {
      const uint32_t index = reference.IndexInto(all);
      marks[index] = !all.At(index)["bufferView"];
    };
    for (const Element& primitive : compressed) {
      mark(primitive["indices"]);
      for (const std::string& name : primitive.Extension(kDraco)["attributes"].Keys()) {
        mark(primitive["attributes"][name]);
      }
    }
    return marks;
  }

  // Those that no accessor, image or compressed mesh uses.
  std::set<uint32_t> ViewsOfExtensions(std::span<const Element> compressed) const {
    std::set<uint32_t> views;
    if (root_["extensionsUsed"].Count() == 0) return views;
    for (uint32_t view = 0; view < views_.size(); ++view) views.insert(views.end(), view);
    const auto strike = [&](const Element& user) {
      if (user["bufferView"]) views.erase(user["bufferView"].Whole());
    };
    for (const Element& image : root_["images"].Items()) strike(image);
    for (const Element& primitive : compressed) strike(primitive.Extension(kDraco));
    for (const Element& accessor : root_["accessors"].Items()) {
      strike(accessor);
      if (const Element sparse = accessor["sparse"]) {
        std::ranges::for_each(std::array{sparse["indices"], sparse["values"]}, strike);
      }
    }
    return views;
  }

  // Returns the size. Many accessors may name the same few bytes, or none.
  uint64_t CheckSize(const std::vector<bool>& in_draco, const std::set<uint32_t>& other_views) const {
    uint64_t bytes = 0;
    for (size_t i = 0; i < accessors_.size(); ++i) {
      const Element accessor = root_["accessors"].At(i);
      bytes += accessors_[i].SizeBytes();
      if (accessors_[i].SizeBytes() > limits::kZeroBytes && !accessor["bufferView"] && !in_draco[i]) {
        accessor.Fail("has no buffer view, and is larger than the limit of {} MiB for that",
                      limits::kZeroBytes >> 20U);
      }
    }
    for (const ByteRange& image : images_) bytes += image.Size();
    for (const uint32_t view : other_views) bytes += views_[view].Size();
    if (bytes > limits::kDataBytes) {
      throw InputError("the accessors and images come to {} bytes, and the limit is {} GiB", bytes,
                       limits::kDataBytes >> 30U);
    }
    return bytes;
  }

  FileSource& files_;
  fs::path folder_;
  Document document_;
  Element root_;
  ByteRange binary_;
  std::map<std::string, ByteRange> embedded_;
  std::vector<ByteRange> views_, images_;
  std::vector<StoredAccessor> accessors_;
  bool has_meshopt_ = false;
};

}  // namespace

Document ReadDocument(const fs::path& file) {
  DiskFiles files(file);
  return ReadDocument(files, file);
}

Document ReadDocument(FileSource& files, const fs::path& file) {
  const ByteRange bytes = ByteRange::OfFile(files.Locate(file, FileSource::Asker::kUser), files.MayChange());
  return DocumentReader(files, file.parent_path(), OpenContainer(bytes)).Read();
}

}  // namespace bakefarm::gltf
