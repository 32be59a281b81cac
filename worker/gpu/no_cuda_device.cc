// Takes the place of cuda_device.cu where there is no nvcc.

#include "worker/gpu/device.h"

namespace bakefarm {

std::unique_ptr<Device> OpenCudaDevice() {
  throw GpuUnfit("this bakefarm was built without CUDA. Build it where nvcc is on the PATH");
}

}  // namespace bakefarm
