#include "coordinator/gltf/compression.h"

#include <draco/compression/decode.h>
#include <meshoptimizer.h>

namespace bakefarm::gltf {
namespace {

constexpr std::string_view kMeshopt = "EXT_meshopt_compression";
constexpr std::string_view kRatifiedMeshopt = "KHR_meshopt_compression";
constexpr uint64_t kBestMeshoptRatio = 1024;

// The library asserts what it needs of its arguments, so each is checked here.
decltype(&meshopt_decodeVertexBuffer) MeshoptDecoder(const Element& mode, uint64_t count, uint64_t stride) {
  const std::string name = mode.Text();
  const bool indices = stride == 2 || stride == 4;
  if (name == "ATTRIBUTES" && stride > 0 && stride <= 256 && stride % 4 == 0) {
    return meshopt_decodeVertexBuffer;
  }
  if (name == "TRIANGLES" && indices && count % 3 == 0) return meshopt_decodeIndexBuffer;
  if (name == "INDICES" && indices) return meshopt_decodeIndexSequence;
  mode.Fail("is \"{}\", which cannot hold {} elements of {} bytes", name, count, stride);
}

decltype(&meshopt_decodeFilterOct) MeshoptFilter(const Element& filter, uint64_t stride) {
  const std::string name = filter.Text("NONE");
  const bool four_components = stride == 4 || stride == 8;
  if (name == "NONE") return nullptr;
  if (name == "OCTAHEDRAL" && four_components) return meshopt_decodeFilterOct;
  if (name == "QUATERNION" && stride == 8) return meshopt_decodeFilterQuat;
  if (name == "EXPONENTIAL" && stride % 4 == 0) return meshopt_decodeFilterExp;
  if (name == "COLOR" && four_components) return meshopt_decodeFilterColor;
  filter.Fail("is \"{}\", which is not a filter for elements of {} bytes", name, stride);
}

void ConvertAttribute(const draco::Mesh& mesh, const Element& id, Accessor& accessor) {
  const draco::PointAttribute* attribute = mesh.GetAttributeByUniqueId(id.Whole());
  if (attribute == nullptr || accessor.type[0] == 'M') {
    id.Fail("names no attribute of the compressed mesh that fits its accessor");
  }
  const auto width = static_cast<int8_t>(accessor.Width());
  accessor.bytes.clear();
  accessor.bytes.reserve(mesh.num_points() * accessor.ElementSize());
  WithType(accessor.component, [&]<typename T>(T) {
    for (draco::PointIndex point(0); point < mesh.num_points(); ++point) {
      std::array<T, 4> value{};
      if (!attribute->ConvertValue<T>(attribute->mapped_index(point), width, value.data())) {
        id.Fail("has a value that its accessor's type cannot hold");
      }
      accessor.bytes.append(reinterpret_cast<const char*>(value.data()), width * sizeof(T));
    }
  });
}

}  // namespace

bool IsCompression(std::string_view extension) {
  return extension == kDraco || extension == kMeshopt || extension == kRatifiedMeshopt;
}

Element MeshoptOf(const Element& owner) {
  return owner.Extension(owner.Extension(kMeshopt) ? kMeshopt : kRatifiedMeshopt);
}

ByteRange DecodeMeshopt(const Element& extension, ByteRange stored) {
  const uint64_t count = extension["count"].Whole();
  const uint64_t stride = extension["byteStride"].Whole();
  const auto decode = MeshoptDecoder(extension["mode"], count, stride);
  const auto filter = MeshoptFilter(extension["filter"], stride);
  if (count * stride > stored.Size() * kBestMeshoptRatio) {
    extension.Fail("claims {} elements, which its {} bytes cannot hold", count, stored.Size());
  }
  return ByteRange::Deferred(count * stride, [=, stored = std::move(stored)] {
    const std::string packed = stored.Read();
    std::string bytes(count * stride, '\0');
    if (decode(bytes.data(), count, stride, reinterpret_cast<const unsigned char*>(packed.data()),
               packed.size()) != 0) {
      extension.Fail("cannot be decoded: its data is damaged");
    }
    if (filter != nullptr) filter(bytes.data(), count, stride);
    return bytes;
  });
}

void DecodeDraco(const Element& primitive, const std::string& stored, Document& document) {
  const Element extension = primitive.Extension(kDraco);
  draco::DecoderBuffer buffer;
  buffer.Init(stored.data(), stored.size());
  draco::Mesh mesh;
  try {
    const draco::Status status = draco::Decoder().DecodeBufferToGeometry(&buffer, &mesh);
    if (!status.ok()) extension.Fail("cannot be decoded: {}", status.error_msg());
  } catch (const std::bad_alloc&) {
    extension.Fail("cannot be decoded: it claims more data than memory can hold");
  }

  // Encoders split and join vertices, and do not all update the counts.
  const auto fill = [&](const Element& reference, auto write) {
    const uint32_t index = reference.IndexInto(document.Root()["accessors"]);
    if (document.accessors[index].Count() > 0) return;  // It has plain data too, or is shared.
    Accessor accessor = document.accessors[index].Load();
    write(accessor);
    document.accessors[index] = LazyAccessor(std::move(accessor));
    document.json["accessors"][index]["count"] = document.accessors[index].Count();
  };
  for (const std::string& name : extension["attributes"].Keys()) {
    fill(primitive["attributes"][name],
         [&](Accessor& accessor) { ConvertAttribute(mesh, extension["attributes"][name], accessor); });
  }
  fill(primitive["indices"], [&](Accessor& accessor) {
    std::vector<uint32_t> corners;
    for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face) {
      for (const draco::PointIndex point : mesh.face(face)) corners.push_back(point.value());
    }
    accessor = Accessor::OfIndices(corners);
  });
}

void DropCompression(Json& json) {
  for (const char* list : {"extensionsUsed", "extensionsRequired"}) {
    if (Element(json)[list].Count() == 0) continue;
    std::erase_if(json[list].get_ref<Json::array_t&>(), [](const Json& name) {
      return name.is_string() && IsCompression(name.get<std::string>());
    });
    if (json[list].empty()) json.erase(list);
  }
  if (!json.contains("meshes")) return;
  for (Json& mesh : json["meshes"]) {
    if (!mesh.contains("primitives")) continue;
    for (Json& primitive : mesh["primitives"]) {
      if (!Element(primitive).Extension(kDraco)) continue;
      primitive.erase("mode");  // Draco gives lists.
      primitive["extensions"].erase(std::string(kDraco));
      if (primitive["extensions"].empty()) primitive.erase("extensions");
    }
  }
}

}  // namespace bakefarm::gltf
