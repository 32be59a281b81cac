#pragma once

#include "coordinator/gltf/imported.h"

namespace bakefarm {

// Halves edges until none is longer than this in any instance, so that every triangle fits on a page.
// The rule looks only at the edge, so both of its faces split alike and no crack opens.
void SplitLongEdges(ImportedScene& imported, double longest_m);

}  // namespace bakefarm
