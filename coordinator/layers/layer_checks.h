#pragma once

// Whether a worker's result has the layers that a plan calls for, and they are fit to merge.

#include "common/atlas/finish_window.h"
#include "coordinator/stages/result_checks.h"

namespace bakefarm {

inline bool HasLayers(const Survey& survey, const LayerPlan& plan, const Rect& rect) {
  const auto is_light = [&](const Grid<PackedRgb>& grid) {
    return Covers(grid, rect) && AllFinite(grid.cells);
  };
  const size_t sampled_groups = survey.bouncing_sampled_light.cells.empty() ? 0 : plan.groups;
  return survey.key_layers.size() == plan.Count() && survey.bouncing_key_groups.size() == plan.groups &&
         survey.bouncing_sampled_groups.size() == sampled_groups &&
         std::ranges::all_of(survey.bouncing_key_groups, is_light) &&
         std::ranges::all_of(survey.bouncing_sampled_groups, is_light) &&
         std::ranges::all_of(survey.key_layers, [&](const Image& layer) {
           return layer.cells.empty() || (Covers(layer, rect) && AllFinite(layer.cells));
         });
}

inline bool HasLayers(const BlockLight& light, const LayerPlan& plan, const Rect& rect, bool with_cache) {
  return light.layers.size() == plan.BouncedGroups().End() &&
         Covers(light.layer_cache, LayerCacheRect(rect, with_cache ? plan.CachedCount() : 0)) &&
         std::ranges::all_of(light.layer_cache.cells, &RoughRgb::IsSound) &&
         std::ranges::all_of(light.layers, [&](const Grid<LayerSamples>& layer) {
           return Covers(layer, rect) && std::ranges::all_of(layer.cells, &LayerSamples::IsSound);
         });
}

inline bool HasLayers(const FinishedTexels& texels, const LayerPlan& plan, const Rect& rect) {
  return texels.layers.size() == plan.Count() && std::ranges::all_of(texels.layers, [&](const Image& layer) {
           return Covers(layer, rect) && AllFinite(layer.cells);
         });
}

}  // namespace bakefarm
