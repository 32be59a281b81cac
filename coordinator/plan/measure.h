#pragma once

#include <cstdint>
#include <vector>

#include "coordinator/gltf/imported.h"

namespace bakefarm {

// Of the instances that a tile owns. Lengths are weighted by the texel scale.
struct TileMeasures {
  double lightmapped_m2 = 0;
  double border_m = 0;  // Of the charts. This and their number are guesses, made without unwrapping.
  uint64_t charts = 0;
  uint64_t triangles = 0;
};

struct SceneMeasures {
  double area_m2 = 0;
  double lightmapped_m2 = 0;  // Weighted by the square of the texel scale.
  uint64_t triangles = 0;     // Counting every instance.
  DBox bounds;
  std::vector<TileMeasures> tiles;  // As in Scene::tiles.
};

// It reads each mesh once, however many instances that has.
SceneMeasures Measure(const ImportedScene& imported);

// A mesh's area by the way that it faces, which gives the area of any instance in constant time.
class Facings {
 public:
  explicit Facings(const Mesh& mesh);

  // Exact for a uniform scale, and for faces that share a few directions.
  double AreaUnder(const Transform& to_world) const;

 private:
  std::vector<DVec3> areas_;  // Each along its normal.
};

}  // namespace bakefarm
