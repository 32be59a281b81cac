#pragma once

#include "coordinator/gltf/byte_range.h"
#include "coordinator/gltf/document.h"

namespace bakefarm::gltf {

inline constexpr std::string_view kDraco = "KHR_draco_mesh_compression";

bool IsCompression(std::string_view extension);

// A buffer's or a buffer view's meshopt extension, under either of its names. It may be absent.
Element MeshoptOf(const Element& owner);
// The bytes of the view whose extension this is. `stored` is the data that it names.
ByteRange DecodeMeshopt(const Element& extension, ByteRange stored);

// Fills the accessors of a primitive that has the Draco extension. Their types are kept.
void DecodeDraco(const Element& primitive, const std::string& stored, Document& document);

// Once all is decoded, takes the extensions out of the JSON.
void DropCompression(Json& json);

}  // namespace bakefarm::gltf
