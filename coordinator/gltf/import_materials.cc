#include "coordinator/gltf/import_materials.h"

#include <algorithm>

namespace bakefarm::gltf {
namespace {

// Bounced light cannot show finer colour. Averaging a mask would close its holes or erase its wires.
constexpr int kLargestColorSide = 1024;
constexpr int kLargestDataSide = 4096;
constexpr float kBrightest = 1e12F;

ByteImage Halve(const ByteImage& image) {
  ByteImage half(Int2{CeilDiv(image.Size().x, 2), CeilDiv(image.Size().y, 2)});
  half.rect.ForEach([&](Int2 p) {
    Rgba sum{{}, 0};
    Rect{p * 2, p * 2 + Int2{2, 2}}.ForEach([&](Int2 from) {
      const Rgba8 pixel = image[image.Clamp(from)];
      sum = sum + Rgba{{kSrgbBytes[pixel[0]], kSrgbBytes[pixel[1]], kSrgbBytes[pixel[2]]},
                       static_cast<float>(pixel[3]) / 255} *
                      0.25F;
    });
    half[p] = {ToSrgbByte(sum.rgb.x), ToSrgbByte(sum.rgb.y), ToSrgbByte(sum.rgb.z), ToByte(sum.alpha)};
  });
  return half;
}

Wrap ReadWrap(const Element& element) {
  constexpr uint64_t kClampToEdge = 33071;
  constexpr uint64_t kMirroredRepeat = 33648;
  const uint64_t code = element.Whole(0);
  if (code == kClampToEdge) return Wrap::kClamp;
  return code == kMirroredRepeat ? Wrap::kMirror : Wrap::kRepeat;
}

AlphaMode ReadAlphaMode(const Element& element) {
  const std::string mode = element.Text("OPAQUE");
  if (mode == "MASK") return AlphaMode::kMask;
  if (mode == "BLEND") return AlphaMode::kBlend;
  if (mode != "OPAQUE") element.Fail("is \"{}\", but must be OPAQUE, MASK or BLEND", mode);
  return AlphaMode::kOpaque;
}

// Exporters overshoot 1 a little, and a surface must not give back more light than it gets.
float Unit(double value) { return static_cast<float>(std::clamp(value, 0.0, 1.0)); }

// This model gives a metal no diffuse colour, and its own as the specular one.
void FindGlossyMetal(const Element& glossy, Material& material) {
  if (!glossy || !IsBlack(material.base_color.rgb) || glossy["specularGlossinessTexture"]) return;
  material.base_color.rgb = Min(glossy["specularFactor"].Color(1), {1, 1, 1});
  material.metallic = 1;
}

}  // namespace

ByteImage Shrunk(ByteImage image, int largest_side) {
  while (std::max(image.Size().x, image.Size().y) > largest_side) image = Halve(image);
  return image;
}

MaterialImporter::MaterialImporter(const Document& document, float metal_bounce, Scene& scene,
                                   KnownImages& images)
    : document_(document),
      metal_bounce_(metal_bounce),
      scene_(scene),
      materials_(document.Root()["materials"].Count() + 1),
      images_(images) {}

const MaterialImporter::Imported& MaterialImporter::Import(const Element& reference) {
  const Element all = document_.Root()["materials"];
  const size_t index = reference ? reference.IndexInto(all) : all.Count();
  Imported& imported = materials_[index];
  if (imported.index == kNone) {
    imported.index = scene_.materials.size();
    scene_.materials.push_back(Read(all.At(index), imported.uv_sets));
  }
  return imported;
}

Material MaterialImporter::Read(const Element& source, std::vector<uint64_t>& uv_sets) {
  const Element pbr = source["pbrMetallicRoughness"];
  const Element glossy = source.Extension("KHR_materials_pbrSpecularGlossiness");
  const auto color = (glossy ? glossy["diffuseFactor"] : pbr["baseColorFactor"]).Numbers<4>({1, 1, 1, 1});

  Material material{.base_color = {{Unit(color[0]), Unit(color[1]), Unit(color[2])}, Unit(color[3])},
                    .metallic = 0,
                    .metal_bounce = metal_bounce_,
                    .alpha_cutoff = static_cast<float>(source["alphaCutoff"].Number(0.5)),
                    .alpha_mode = ReadAlphaMode(source["alphaMode"]),
                    .double_sided = source["doubleSided"].Flag()};
  material.base_color_texture =
      ReadTexture(glossy ? glossy["diffuseTexture"] : pbr["baseColorTexture"],
                  material.alpha_mode == AlphaMode::kMask ? kLargestDataSide : kLargestColorSide, uv_sets);
  // All else in an unlit material is a fallback for programs that do not know the extension.
  if (source.Extension("KHR_materials_unlit")) return material;

  const Element transmission = source.Extension("KHR_materials_transmission");
  material.emission =
      source["emissiveFactor"].Color(0) *
      source.Extension("KHR_materials_emissive_strength")["emissiveStrength"].Within(0, kBrightest, 1);
  material.transmission = Unit(transmission["transmissionFactor"].Number(0));
  if (!glossy) material.metallic = Unit(pbr["metallicFactor"].Number(1));
  FindGlossyMetal(glossy, material);
  ReadTranslucency(source, material, uv_sets);
  if (material.Emits()) {
    material.emission_texture = ReadTexture(source["emissiveTexture"], kLargestColorSide, uv_sets);
  }
  if (material.transmission > 0) {
    material.transmission_texture =
        ReadTexture(transmission["transmissionTexture"], kLargestDataSide, uv_sets);
  }
  if (!glossy && material.metallic > 0 &&
      (material.transmission > 0 || material.translucency > 0 || metal_bounce_ < 1)) {
    material.metallic_texture = ReadTexture(pbr["metallicRoughnessTexture"], kLargestDataSide, uv_sets);
  }
  return material;
}

void MaterialImporter::ReadTranslucency(const Element& source, Material& material,
                                        std::vector<uint64_t>& uv_sets) {
  const Element diffuse = source.Extension("KHR_materials_diffuse_transmission");
  material.translucency = Unit(diffuse["diffuseTransmissionFactor"].Number(0));
  if (material.translucency == 0) return;
  material.translucent_color = Min(diffuse["diffuseTransmissionColorFactor"].Color(1), {1, 1, 1});
  material.translucency_texture =
      ReadTexture(diffuse["diffuseTransmissionTexture"], kLargestColorSide, uv_sets);
  material.translucent_color_texture =
      ReadTexture(diffuse["diffuseTransmissionColorTexture"], kLargestColorSide, uv_sets);
}

TextureUse MaterialImporter::ReadTexture(const Element& info, int largest_side,
                                         std::vector<uint64_t>& uv_sets) {
  if (!info) return {};
  const Element root = document_.Root();
  const Element texture = root["textures"].At(info["index"].IndexInto(root["textures"]));
  const Element webp = texture.Extension("EXT_texture_webp")["source"];
  const bool has_plain =
      texture["source"] && !(webp && document_.missing_images.contains(texture["source"].Whole()));
  const Element source = has_plain ? texture["source"] : webp;
  if (const Element ktx2 = texture.Extension("KHR_texture_basisu")["source"]; ktx2 && !source) {
    const Element image = root["images"].At(ktx2.IndexInto(root["images"]));
    info.Fail(
        "needs the KTX2 image \"{}\", which cannot be decoded and has no fallback. Export the scene with "
        "PNG, JPEG or WebP textures",
        image["name"].Text(image["uri"].Text(fmt::format("images[{}]", ktx2.Whole())).substr(0, 100)));
  }
  if (!source) {
    texture.Fail("has no PNG, JPEG or WebP image. Export the scene without texture compression");
  }
  TextureUse use{.image = ImageIndex(source, largest_side)};

  const Element transform = info.Extension("KHR_texture_transform");
  const auto scale = transform["scale"].Numbers<2>({1, 1});
  const auto offset = transform["offset"].Numbers<2>({0, 0});
  const double angle = transform["rotation"].Number(0);
  use.u_axis = (Vector2<double>{std::cos(angle), -std::sin(angle)} * scale[0]).As<float>();
  use.v_axis = (Vector2<double>{std::sin(angle), std::cos(angle)} * scale[1]).As<float>();
  use.offset = Vector2<double>{offset[0], offset[1]}.As<float>();

  const uint64_t set = transform["texCoord"].Whole(info["texCoord"].Whole(0));
  if (std::ranges::count(uv_sets, set) == 0) uv_sets.push_back(set);
  if (uv_sets.size() > 2) info.Fail("uses a third UV set, and the textures that bear on light may use two");
  use.uv_set = uv_sets[0] == set ? 0 : 1;

  if (texture["sampler"]) {
    constexpr uint64_t kNearest = 9728;
    const Element sampler = root["samplers"].At(texture["sampler"].IndexInto(root["samplers"]));
    use.wrap_u = ReadWrap(sampler["wrapS"]);
    use.wrap_v = ReadWrap(sampler["wrapT"]);
    use.nearest = sampler["magFilter"].Whole(0) == kNearest;
  }
  return use;
}

uint32_t MaterialImporter::ImageIndex(const Element& reference, int largest_side) {
  const Element all = document_.Root()["images"];
  const uint32_t source = reference.IndexInto(all);
  const auto [known, added] =
      images_.try_emplace({document_.images[source].Id(), largest_side}, scene_.images.size());
  if (!added) return known->second;

  ByteImage image;
  try {
    image = DecodeByteImage(document_.StoredImage(source).Load().Bytes());
  } catch (const InputError& error) {
    all.At(source).Fail("{}", error.what());
  }
  scene_.images.push_back(Shrunk(std::move(image), largest_side));
  return known->second;
}

}  // namespace bakefarm::gltf
