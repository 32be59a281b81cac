#include <cuda_runtime.h>

#include <string>

#include "worker/gpu/device.h"
#include "worker/gpu/kernels.h"

namespace bakefarm {
namespace {

constexpr uint32_t kThreadsPerBlock = 128;
// A card that drives a screen ends any launch that takes more than a few seconds.
constexpr uint32_t kMostThreadsInALaunch = 1U << 19U;
constexpr uint64_t kPoolKeepsBytes = uint64_t{2} << 30U;  // Enough that no batch has to ask the driver.

template <Kernel kKernel>
__global__ void __launch_bounds__(kThreadsPerBlock, 4)
    Run(const DeviceBatch* batch, uint32_t first, uint32_t end) {
  const uint32_t thread = first + blockIdx.x * blockDim.x + threadIdx.x;
  if (thread < end) RunThread(kKernel, *batch, thread);
}

std::string Mebibytes(size_t bytes) { return std::to_string((bytes >> 20U) + 1) + " MiB"; }

void Check(cudaError_t error) {
  if (error == cudaSuccess) return;
  cudaGetLastError();  // Or a later launch would report it again.
  if (error == cudaErrorMemoryAllocation) throw GpuUnfit("the GPU has too little free memory");
  throw GpuUnfit(std::string("the GPU has failed: ") + cudaGetErrorString(error));
}

class CudaDevice : public Device {
 public:
  CudaDevice() {
    // A thread that waits for the GPU must leave its core to others.
    cudaError_t error = cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync);
    if (error == cudaSuccess) error = cudaGetDeviceProperties(&properties_, 0);
    cudaFuncAttributes attributes{};
    if (error == cudaSuccess) error = cudaFuncGetAttributes(&attributes, Run<Kernel::kTraceSample>);
    if (error == cudaErrorInsufficientDriver) {
      throw GpuUnfit("there is no NVIDIA driver, or it is too old for CUDA " +
                     std::to_string(CUDART_VERSION / 1000));
    }
    if (error != cudaSuccess) throw GpuUnfit(std::string("no GPU can be used: ") + cudaGetErrorString(error));
    uint64_t kept = kPoolKeepsBytes;
    Check(cudaDeviceGetDefaultMemPool(&pool_, 0));
    Check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &kept));
  }

  std::string Name() const override { return properties_.name; }

  std::shared_ptr<void> Allocate(size_t bytes) override {
    void* memory = nullptr;
    const cudaError_t error = cudaMallocAsync(&memory, std::max<size_t>(bytes, 1), cudaStreamPerThread);
    if (error == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      throw GpuUnfit(Name() + " has too little memory: " + Mebibytes(bytes) + " more do not fit in its " +
                     Mebibytes(properties_.totalGlobalMem));
    }
    Check(error);
    return {memory, [](void* unused) { cudaFreeAsync(unused, cudaStreamPerThread); }};
  }

  void Launch(Kernel kernel, const DeviceBatch* batch, uint32_t threads) override {
    auto* run = Run<Kernel::kTraceSample>;
    if (kernel == Kernel::kSumRun) run = Run<Kernel::kSumRun>;
    if (kernel == Kernel::kTallyBin) run = Run<Kernel::kTallyBin>;
    for (uint32_t first = 0; first < threads; first += kMostThreadsInALaunch) {
      const uint32_t count =
          threads - first < kMostThreadsInALaunch ? threads - first : kMostThreadsInALaunch;
      run<<<(count - 1) / kThreadsPerBlock + 1, kThreadsPerBlock, 0, cudaStreamPerThread>>>(batch, first,
                                                                                            first + count);
      Check(cudaGetLastError());
    }
  }

  void Trim() override {
    cudaDeviceSynchronize();
    cudaMemPoolTrimTo(pool_, 0);
  }

  void Upload(std::span<const std::byte> from, void* to) override {
    Copy(from.data(), to, from.size(), cudaMemcpyHostToDevice);
  }
  void Download(const void* from, std::span<std::byte> to) override {
    Copy(from, to.data(), to.size(), cudaMemcpyDeviceToHost);
  }

 private:
  static void Copy(const void* from, void* to, size_t bytes, cudaMemcpyKind kind) {
    if (bytes > 0) Check(cudaMemcpyAsync(to, from, bytes, kind, cudaStreamPerThread));
    Check(cudaStreamSynchronize(cudaStreamPerThread));
  }

  cudaDeviceProp properties_{};
  cudaMemPool_t pool_ = nullptr;
};

}  // namespace

std::unique_ptr<Device> OpenCudaDevice() { return std::make_unique<CudaDevice>(); }

}  // namespace bakefarm
