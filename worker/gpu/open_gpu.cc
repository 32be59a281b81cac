#include "worker/gpu/open_gpu.h"

#include "common/errors.h"
#include "common/monitor/log.h"
#include "worker/finish/denoise.h"
#include "worker/gpu/self_check.h"

namespace bakefarm {

std::shared_ptr<Offload> OpenGpu(WhenUnfit when_unfit) {
  const auto refuse = [](const GpuUnfit& unfit) {
    throw InputError("--rays cuda: {}. Without that flag the processor does the work", unfit.what());
  };
  const auto warn = [warned = std::make_shared<std::once_flag>()](const GpuUnfit& unfit) {
    std::call_once(*warned, [&] {
      Log(Level::kWarning, "tasks that the GPU cannot do run on the processor", {{"cause", unfit.what()}});
    });
  };
  std::shared_ptr<Gpu> gpu;
  try {
    gpu = CheckedGpu(OpenCudaDevice());
  } catch (const GpuUnfit& unfit) {
    refuse(unfit);
  }
  gpu->WhenUnfit(when_unfit == WhenUnfit::kFail ? Gpu::OnUnfit(refuse) : warn);
  DenoiseOnGpu();
  return gpu;
}

}  // namespace bakefarm
