#pragma once

#include "common/atlas/seams.h"
#include "coordinator/output/draft.h"
#include "coordinator/stages/assignment.h"
#include "coordinator/stages/bake_context.h"
#include "coordinator/stages/bake_state.h"

namespace bakefarm {

// Texels of a region's page, and where they go on the world's.
struct Paste {
  Sheet from;
  Placement to;

  Rect Target() const { return {to.offset, to.offset + from.rect.Size()}; }
};

// What lighting one region gives. Its pages are denoised, but not stitched.
struct LitRegion {
  std::vector<PageState> pages;
  std::vector<Paste> pastes;
  Stored<std::vector<SeamPoint>> seams;           // On the world's pages.
  std::vector<std::vector<TileFile>> tile_files;  // For each tile of its assignment.
  double texels = 0, samples = 0;
  std::vector<std::string> notes;

  static auto Fields(auto& self) {
    return std::tie(self.pages, self.pastes, self.seams, self.tile_files, self.texels, self.samples,
                    self.notes);
  }
};

// `job` may be a part of the bake's. The draft, which may be null, must have the region's pages.
LitRegion LightRegion(const BakeContext& bake, Job& job, const WorldAtlas& atlas,
                      const Assignment& assignment, Draft* draft);

}  // namespace bakefarm
