#pragma once

#include "common/settings/settings.h"
#include "proto/tasks.pb.h"

namespace bakefarm {

// What keeps charts apart in the formats and mips that the settings ask for. Throws InputError if those
// settings do not go together.
pb::PackingRules PackingFor(const Settings& settings);

// The side of the largest chart that fits on a page.
int LargestChartFor(const Settings& settings);

}  // namespace bakefarm
