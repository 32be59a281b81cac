#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "common/scene/scene.h"
#include "coordinator/gltf/document.h"

namespace bakefarm::gltf {

// Halved until it fits. Colour is averaged in linear space.
ByteImage Shrunk(ByteImage image, int largest_side);

// The numbers of a scene's images, by the digest of their file and their largest side.
using KnownImages = std::map<std::pair<Digest, int>, uint32_t>;

// Adds materials and their images to a scene as its meshes ask for them. Only the textures that bear on
// light are decoded.
class MaterialImporter {
 public:
  struct Imported {
    uint32_t index = kNone;         // Into Scene::materials.
    std::vector<uint64_t> uv_sets;  // The TEXCOORD_n that belongs in each of Mesh::uvs.
  };

  MaterialImporter(const Document& document, float metal_bounce, Scene& scene, KnownImages& images);

  // `reference` is a primitive's "material", and may be absent.
  const Imported& Import(const Element& reference);

 private:
  Material Read(const Element& source, std::vector<uint64_t>& uv_sets);
  void ReadTranslucency(const Element& source, Material& material, std::vector<uint64_t>& uv_sets);
  TextureUse ReadTexture(const Element& info, int largest_side, std::vector<uint64_t>& uv_sets);
  uint32_t ImageIndex(const Element& reference, int largest_side);

  const Document& document_;
  float metal_bounce_;
  Scene& scene_;
  std::vector<Imported> materials_;  // The last is glTF's default.
  KnownImages& images_;
};

}  // namespace bakefarm::gltf
