#pragma once

#include "coordinator/plan/world_atlas.h"
#include "coordinator/stages/bake_context.h"

namespace bakefarm {

// Gives some instances new layouts in the atlas, at its texel size, but no place on its pages. Returns notes
// on the meshes' own lightmap UVs.
std::vector<std::string> AddLayouts(const BakeContext& bake, std::span<const uint32_t> instances,
                                    WorldAtlas& atlas);

// For each of a layout's charts: whether it is buried in all of these instances. Each ticket has a part.
std::vector<Ticket> StartBurial(Job& job, const Region& region, const Blob& charts,
                                std::span<const uint32_t> instances);
std::vector<uint8_t> AwaitBurial(Job& job, std::vector<Ticket> tickets);

// Packs a layout's charts again, as it now says which are buried.
void PackAgain(Job& job, const Settings& settings, StoredLayout& layout);

// Returns Packing.
Ticket StartPaging(Job& job, const Settings& settings, const std::vector<Int2>& sheet_sizes);

// Unwraps and packs everything. With --max-texels, the texels grow until the atlas fits.
WorldAtlas LayOut(const BakeContext& bake, double texel_size_m, std::vector<std::string>& notes);

}  // namespace bakefarm
