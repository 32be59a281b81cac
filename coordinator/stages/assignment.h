#pragma once

#include <vector>

#include "common/math/box.h"

namespace bakefarm {

// Texels of one sheet of an instance, counted from that sheet's corner.
struct Renewal {
  uint32_t instance = 0;
  uint32_t sheet = 0;
  Rect rect;
};

// What is lit in one region. Numbers are those of the world.
struct Assignment {
  std::vector<uint32_t> instances;
  // Some of their texels, if the rest only carry the bounce cache. Empty if their whole pages are lit.
  std::vector<Renewal> renewals;
  // Their sheets are lit on pages of their own, and then copied to where they belong.
  bool repacked = false;
  // Whose probes and vertex light are made here. It may have these and no instances.
  std::vector<uint32_t> tiles;

  static auto Fields(auto& self) {
    return std::tie(self.instances, self.renewals, self.repacked, self.tiles);
  }
};

}  // namespace bakefarm
