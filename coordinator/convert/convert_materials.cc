#include "coordinator/convert/convert_materials.h"

#include "common/image/image_codec.h"
#include "common/text/utf8.h"
#include "coordinator/convert/side_files.h"
#include "coordinator/gltf/byte_range.h"

namespace bakefarm::convert {
namespace {

using gltf::Json;

template <typename T>
T Property(const aiMaterial& material, T fallback, const char* key, unsigned type, unsigned index) {
  material.Get(key, type, index, fallback);
  return fallback;
}

float Share(float value) { return std::isnan(value) ? 0 : std::clamp(value, 0.0F, 1.0F); }

std::string TextureName(const aiMaterial& material, aiTextureType type) {
  aiString name;
  material.GetTexture(type, 0, &name);
  return name.C_Str();
}

// A mask with no alpha of its own is grey.
ByteImage Masked(const ByteImage& color, const ByteImage& mask) {
  const int channel = std::ranges::all_of(mask.cells, [](Rgba8 pixel) { return pixel[3] == 255; }) ? 0 : 3;
  ByteImage both(Max(color.Size(), mask.Size()));
  both.rect.ForEach([&](Int2 p) {
    both[p] = color[p * color.Size() / both.Size()];
    both[p][3] = mask[p * mask.Size() / both.Size()][channel];
  });
  return both;
}

class MaterialConverter {
 public:
  MaterialConverter(const aiScene& source, FileSource& files, const std::filesystem::path& scene,
                    gltf::Document& document)
      : source_(source), files_(files), scene_(scene), document_(document) {}

  Json Convert(const aiMaterial& material) {
    Json json = {{"name", ValidUtf8(material.GetName().C_Str())}};
    if (Property(material, 0, AI_MATKEY_TWOSIDED) != 0) json["doubleSided"] = true;
    AddColor(material, json);
    AddEmission(material, json);
    if (const std::string name = TextureName(material, aiTextureType_NORMALS); !name.empty()) {
      json["normalTexture"] = Use(material, aiTextureType_NORMALS, ImageOf(name));
    }
    return json;
  }

 private:
  // In the tools that write these formats a texture replaces the colour, whatever that was left at.
  void AddColor(const aiMaterial& material, Json& json) {
    const std::string texture = TextureName(material, aiTextureType_DIFFUSE);
    const std::string mask = TextureName(material, aiTextureType_OPACITY);
    const aiColor3D white(1, 1, 1);
    const aiColor3D color = texture.empty() ? Property(material, white, AI_MATKEY_COLOR_DIFFUSE) : white;
    const float opacity = mask.empty() ? Share(Property(material, 1.0F, AI_MATKEY_OPACITY)) : 1;
    Json& pbr = json["pbrMetallicRoughness"];
    pbr = {{"baseColorFactor", {Share(color.r), Share(color.g), Share(color.b), opacity}},
           {"metallicFactor", Share(Property(material, 0.0F, AI_MATKEY_METALLIC_FACTOR))},
           {"roughnessFactor", Share(Property(material, 1.0F, AI_MATKEY_ROUGHNESS_FACTOR))}};
    if (opacity < 1 || !mask.empty()) json["alphaMode"] = "BLEND";
    if (!mask.empty()) {
      pbr["baseColorTexture"] = Use(material, texture.empty() ? aiTextureType_OPACITY : aiTextureType_DIFFUSE,
                                    MaskedImageOf(texture, mask));
    } else if (!texture.empty()) {
      pbr["baseColorTexture"] = Use(material, aiTextureType_DIFFUSE, ImageOf(texture));
    }
  }

  void AddEmission(const aiMaterial& material, Json& json) {
    aiColor3D glow = Property(material, aiColor3D(), AI_MATKEY_COLOR_EMISSIVE);
    if (const std::string name = TextureName(material, aiTextureType_EMISSIVE); !name.empty()) {
      json["emissiveTexture"] = Use(material, aiTextureType_EMISSIVE, ImageOf(name));
      if (glow.IsBlack()) glow = {1, 1, 1};
    }
    const float strength = std::max({1.0F, glow.r, glow.g, glow.b});
    json["emissiveFactor"] = {Share(glow.r / strength), Share(glow.g / strength), Share(glow.b / strength)};
    if (strength > 1) Extend(json, "KHR_materials_emissive_strength", {{"emissiveStrength", strength}});
  }

  Json Use(const aiMaterial& material, aiTextureType type, uint32_t image) {
    constexpr int kClampToEdge = 33071;
    constexpr int kRepeat = 10497;
    const auto wrap = [](int mode) { return mode == aiTextureMapMode_Clamp ? kClampToEdge : kRepeat; };
    Json& textures = document_.json["textures"];
    Json use = {{"index", textures.size()}};
    textures.push_back({{"source", image}, {"sampler", textures.size()}});
    document_.json["samplers"].push_back(
        {{"wrapS", wrap(Property(material, 0, AI_MATKEY_MAPPINGMODE_U(type, 0)))},
         {"wrapT", wrap(Property(material, 0, AI_MATKEY_MAPPINGMODE_V(type, 0)))}});
    if (const int set = Property(material, 0, AI_MATKEY_UVWSRC(type, 0)); set > 0) use["texCoord"] = set;
    const aiUVTransform uv = Property(material, aiUVTransform(), AI_MATKEY_UVTRANSFORM(type, 0));
    if (uv.mScaling != aiVector2D(1, 1) || uv.mTranslation != aiVector2D(0, 0)) {
      Extend(use, "KHR_texture_transform",
             {{"scale", {uv.mScaling.x, uv.mScaling.y}},
              {"offset", {uv.mTranslation.x, 1 - uv.mScaling.y - uv.mTranslation.y}}});
    }
    return use;
  }

  void Extend(Json& owner, const std::string& extension, Json value) {
    owner["extensions"][extension] = std::move(value);
    Json& used = document_.json["extensionsUsed"];
    if (std::count(used.begin(), used.end(), extension) == 0) used.push_back(extension);
  }

  std::string BytesOf(const std::string& name) const {
    const aiTexture* embedded = source_.GetEmbeddedTexture(name.c_str());
    if (embedded != nullptr && embedded->mHeight == 0) {
      return {reinterpret_cast<const char*>(embedded->pcData), embedded->mWidth};
    }
    return gltf::ByteRange::OfFile(LocateSideFile(files_, scene_, name), files_.MayChange()).Read();
  }

  // glTF holds only PNG and JPEG.
  uint32_t ImageOf(const std::string& name) {
    return AddImage(name, "", [&] {
      std::string bytes = BytesOf(name);
      if (ImageFormat(bytes) == "png" || ImageFormat(bytes) == "jpeg") return bytes;
      return EncodePng(Decoded(name, bytes));
    });
  }

  uint32_t MaskedImageOf(const std::string& color, const std::string& mask) {
    if (color == mask) return ImageOf(color);
    return AddImage(color, mask, [&] {
      const ByteImage white(Int2{1, 1}, {255, 255, 255, 255});
      return EncodePng(
          Masked(color.empty() ? white : Decoded(color, BytesOf(color)), Decoded(mask, BytesOf(mask))));
    });
  }

  static ByteImage Decoded(const std::string& name, const std::string& bytes) {
    return Blaming(name, [&] { return DecodeByteImage(bytes); });
  }

  uint32_t AddImage(const std::string& name, const std::string& mask,
                    const std::function<std::string()>& make) {
    const auto [known, added] = images_.try_emplace({name, mask}, document_.images.size());
    if (!added) return known->second;
    // Without its folders, which are the artist's business.
    const std::string& whole = name.empty() ? mask : name;
    document_.json["images"].push_back({{"name", ValidUtf8(whole.substr(whole.find_last_of("/\\") + 1))}});
    StoredBlob& file = document_.images.emplace_back();
    try {
      file = Spill(Blob(make()));
    } catch (const MissingFile& error) {
      document_.missing_images[known->second] = fmt::format("names {}", error.what());
    }
    return known->second;
  }

  const aiScene& source_;
  FileSource& files_;
  const std::filesystem::path& scene_;
  gltf::Document& document_;
  std::map<std::pair<std::string, std::string>, uint32_t> images_;  // By name and mask.
};

}  // namespace

void ConvertMaterials(const aiScene& source, FileSource& files, const std::filesystem::path& scene,
                      gltf::Document& document) {
  MaterialConverter converter(source, files, scene, document);
  for (const aiMaterial* material : std::span(source.mMaterials, source.mNumMaterials)) {
    Json json = Blaming(fmt::format("material \"{}\"", material->GetName().C_Str()),
                        [&] { return converter.Convert(*material); });
    document.json["materials"].push_back(std::move(json));
  }
}

}  // namespace bakefarm::convert
