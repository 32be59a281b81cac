#pragma once

#include "proto/settings.pb.h"

namespace bakefarm {

using Settings = v1::Settings;

// Without those that concern only the machine that runs the command.
Settings ForFarm(Settings settings);

// Equal for bakes of one scene that can share their samples.
Settings SampleSettings(const Settings& settings);

// Those that change the light, but leave the samples valid.
Settings FinishSettings(const Settings& settings);

// Those that decide the tiles and the atlas, apart from the rules of packing.
Settings LayoutSettings(const Settings& settings);

}  // namespace bakefarm
