#pragma once

#include <cstdint>
#include <memory>

namespace bakefarm {

class Offload;

// What becomes of work that the GPU has no room for, or fails at.
enum class WhenUnfit : uint8_t { kFail, kUseProcessor };

// The first NVIDIA GPU, once it has passed its check. Throws InputError, naming the cause.
std::shared_ptr<Offload> OpenGpu(WhenUnfit when_unfit);

}  // namespace bakefarm
