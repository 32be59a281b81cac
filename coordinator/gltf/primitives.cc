#include "coordinator/gltf/primitives.h"

#include <algorithm>
#include <numeric>
#include <optional>

namespace bakefarm::gltf {
namespace {

uint64_t StatedCount(const Element& root, const Element& reference) {
  return root["accessors"].At(reference.IndexInto(root["accessors"]))["count"].Whole();
}

uint64_t CornerCount(const Element& root, const Element& primitive) {
  const Element position = primitive["attributes"]["POSITION"];
  return position ? StatedCount(root, primitive["indices"] ? primitive["indices"] : position) : 0;
}

// Reads each accessor once, however many primitives share it.
class PrimitiveChecker {
 public:
  PrimitiveChecker(const Element& root, const ReadParts& read)
      : root_(root), read_(read), finite_(root["accessors"].Count()), needed_vertices_(finite_.size()) {}

  void Check(const Element& primitive) {
    const Element position = primitive["attributes"]["POSITION"];
    if (!position) return;
    const uint64_t vertices = StatedCount(root_, position);
    CheckLengths(primitive["attributes"], vertices);
    for (const Element& target : primitive["targets"].Items()) CheckLengths(target, vertices);
    if (const uint64_t corners = CornerCount(root_, primitive);
        ModeOf(primitive) == Mode::kTriangles && corners % 3 != 0) {
      primitive.Fail("has {} corners, which is not a multiple of 3", corners);
    }
    CheckFinite(position);
    if (const Element indices = primitive["indices"]; indices && NeededVertices(indices) > vertices) {
      indices.Fail("holds vertex {}, but there are only {} vertices", NeededVertices(indices) - 1, vertices);
    }
  }

 private:
  void CheckLengths(const Element& attributes, uint64_t vertices) const {
    for (const std::string& name : attributes.Keys()) {
      const uint64_t count = StatedCount(root_, attributes[name]);
      if (count != vertices) attributes[name].Fail("has {} values, but POSITION has {}", count, vertices);
    }
  }

  void CheckFinite(const Element& reference) {
    if (finite_[reference.Whole()]) return;
    finite_[reference.Whole()] = true;
    size_t first = 0;
    read_(reference.Whole(), [&](const Accessor& part) {
      const size_t numbers = part.component == Component::kFloat ? part.bytes.size() / sizeof(float) : 0;
      for (size_t i = 0; i < numbers; ++i) {
        if (!std::isfinite(part.Raw<float>(i))) {
          reference.Fail("is not a finite number at vertex {}", first + i / part.Width());
        }
      }
      first += part.Count();
    });
  }

  uint64_t NeededVertices(const Element& reference) {
    uint64_t& needed = needed_vertices_[reference.Whole()];
    if (needed > 0) return needed;
    read_(reference.Whole(), [&](const Accessor& part) {
      if (part.Width() != 1 || part.component == Component::kFloat) {
        reference.Fail("must name whole-number scalars");
      }
      if (part.Count() > 0) needed = std::max(needed, uint64_t{std::ranges::max(part.Indices())} + 1);
    });
    return needed;
  }

  const Element& root_;
  const ReadParts& read_;
  std::vector<bool> finite_;
  std::vector<uint64_t> needed_vertices_;
};

}  // namespace

Mode ModeOf(const Element& primitive) {
  const uint64_t mode = primitive["mode"].Whole(static_cast<uint64_t>(Mode::kTriangles));
  if (mode > static_cast<uint64_t>(Mode::kTriangleFan)) {
    primitive["mode"].Fail("is {}, which is not a glTF primitive mode", mode);
  }
  return static_cast<Mode>(mode);
}

std::vector<Element> PrimitivesOf(const Element& root) {
  std::vector<Element> primitives;
  for (const Element& mesh : root["meshes"].Items()) {
    for (const Element& primitive : mesh["primitives"].Items()) primitives.push_back(primitive);
  }
  return primitives;
}

uint64_t TriangleCountOf(const Element& root, const Element& primitive) {
  const Mode mode = ModeOf(primitive);
  if (mode < Mode::kTriangles) return 0;
  const uint64_t corners = CornerCount(root, primitive);
  return mode == Mode::kTriangles ? corners / 3 : std::max<uint64_t>(corners, 2) - 2;
}

std::vector<uint32_t> CornersOf(const Document& document, const Element& primitive) {
  if (primitive["indices"]) return document.accessors[primitive["indices"].Whole()].Load().Indices();
  std::vector<uint32_t> corners(document.accessors[primitive["attributes"]["POSITION"].Whole()].Count());
  std::iota(corners.begin(), corners.end(), 0U);
  return corners;
}

void CheckPrimitives(const Element& root, std::span<const Element> primitives, const ReadParts& read) {
  PrimitiveChecker checker(root, read);
  for (const Element& primitive : primitives) checker.Check(primitive);
}

void CheckPrimitives(const Document& document, std::span<const Element> primitives) {
  CheckPrimitives(document.Root(), primitives,
                  [&](uint32_t index, const auto& take) { take(document.accessors[index].Load()); });
}

void TurnStripsAndFansIntoLists(Document& document) {
  const Element root = document.Root();
  for (size_t m = 0; m < root["meshes"].Count(); ++m) {
    const Element primitives = root["meshes"].At(m)["primitives"];
    for (size_t p = 0; p < primitives.Count(); ++p) {
      const Mode mode = ModeOf(primitives.At(p));
      if (mode <= Mode::kTriangles || TriangleCountOf(root, primitives.At(p)) == 0) continue;
      const std::vector<uint32_t> run = CornersOf(document, primitives.At(p));
      std::vector<uint32_t> list;
      for (size_t i = 0; i + 2 < run.size(); ++i) {
        const size_t turned = mode == Mode::kTriangleStrip ? i % 2 : 0;
        list.insert(list.end(),
                    {run[mode == Mode::kTriangleFan ? 0 : i], run[i + 1 + turned], run[i + 2 - turned]});
      }
      Json& primitive = document.json["meshes"][m]["primitives"][p];
      primitive["indices"] = document.AddAccessor(Accessor::OfIndices(list));
      primitive.erase("mode");
    }
  }
}

}  // namespace bakefarm::gltf
