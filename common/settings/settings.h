#pragma once

#include "proto/settings.pb.h"

namespace bakefarm {

using Settings = v1::Settings;

// Without those that concern only the machine that runs the command.
Settings ForFarm(Settings settings);

// Equal for bakes of one scene that can share their samples.
Settings SampleSettings(const Settings& settings);

}  // namespace bakefarm
