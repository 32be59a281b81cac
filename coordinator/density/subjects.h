#pragma once

#include <span>
#include <vector>

#include "common/blob/stored_blob.h"
#include "common/settings/settings.h"
#include "coordinator/density/cell_tree.h"
#include "coordinator/regions/regions.h"

namespace bakefarm {

// A mesh whose density is being chosen.
struct Subject {
  uint32_t mesh = 0;
  uint32_t model = 0;             // The instance whose size its charts have.
  std::vector<uint32_t> sampled;  // The instances that are measured.
  double model_area_m2 = 0;
  double copies = 0;  // The area of all its instances, over the model's.
  float unseen = 0;   // The share of them that is not sampled.
  Stored<Charts> charts;
  Stored<CellTree> tree;
  size_t waiting_cells = 0;
};

struct Subjects {
  std::vector<Subject> automatic;
  // Of the instances whose density is uniform, weighted by the square of their texel scale.
  double uniform_m2 = 0;
};

// Density stays uniform for an instance with a texel scale of its own, for UVs that must be kept, and for a
// mesh whose instances differ too much in size to share one pattern.
Subjects FindSubjects(const ImportedScene& world, const Regions& regions, const Settings& settings,
                      std::span<const uint32_t> meshes);

}  // namespace bakefarm
