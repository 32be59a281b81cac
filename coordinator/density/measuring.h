#pragma once

#include "coordinator/density/subjects.h"

namespace bakefarm {

// Unwraps each subject, in units of `unit_m`, and gives it a tree whose cells wait to be measured.
void PlantTrees(Job& job, const ImportedScene& world, double unit_m, std::span<Subject> subjects);

// Measures the cells that wait, one region after another.
void MeasureWaitingCells(Job& job, const Regions& regions, std::span<Subject> subjects);

// The subjects whose own lightmap UVs the layout stage will keep at this texel size, with the size of their
// sheet, by their place in the list.
std::map<size_t, Int2> FindKeptUvs(Job& job, const ImportedScene& world, const Settings& settings,
                                   double texel_size_m, std::span<const Subject> subjects);

// Light that is darker than this hides its errors.
float FindDarkness(std::span<const Subject> subjects);

}  // namespace bakefarm
