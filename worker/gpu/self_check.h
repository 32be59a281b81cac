#pragma once

#include "worker/gpu/gpu.h"

namespace bakefarm {

// Follows a few thousand paths on the device and on the processor. Throws GpuUnfit if they differ.
std::unique_ptr<Gpu> CheckedGpu(std::unique_ptr<Device> device);

}  // namespace bakefarm
