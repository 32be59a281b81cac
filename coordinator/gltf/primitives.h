#pragma once

#include <functional>

#include "coordinator/gltf/document.h"

namespace bakefarm::gltf {

enum class Mode : uint8_t {
  kPoints,
  kLines,
  kLineLoop,
  kLineStrip,
  kTriangles,
  kTriangleStrip,
  kTriangleFan
};

Mode ModeOf(const Element& primitive);
// Of every mesh.
std::vector<Element> PrimitivesOf(const Element& root);
// By the JSON alone.
uint64_t TriangleCountOf(const Element& root, const Element& primitive);
// Its indices, or else each vertex in turn.
std::vector<uint32_t> CornersOf(const Document& document, const Element& primitive);

// Hands an accessor's values to `take`, in order, in any number of parts.
using ReadParts = std::function<void(uint32_t accessor, const std::function<void(const Accessor&)>& take)>;

// Throws InputError unless attributes agree in length, positions are finite and indices are in range.
void CheckPrimitives(const Element& root, std::span<const Element> primitives, const ReadParts& read);
void CheckPrimitives(const Document& document, std::span<const Element> primitives);

void TurnStripsAndFansIntoLists(Document& document);

}  // namespace bakefarm::gltf
