#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>

namespace bakefarm {

struct DeviceBatch;
enum class Kernel : uint8_t;

// There is no GPU to use, it cannot hold the work, or it has failed. The message names the cause.
class GpuUnfit : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What runs the kernels. It throws GpuUnfit. Each thread's calls take effect in order, and overlap with those
// of other threads.
class Device {
 public:
  virtual ~Device() = default;

  virtual std::string Name() const = 0;
  // Aligned to 64.
  virtual std::shared_ptr<void> Allocate(size_t bytes) = 0;
  virtual void Launch(Kernel kernel, const DeviceBatch* batch, uint32_t threads) = 0;
  // These two wait until all that came before is done.
  virtual void Upload(std::span<const std::byte> from, void* to) = 0;
  virtual void Download(const void* from, std::span<std::byte> to) = 0;
  // Gives freed memory back to other programs. It does not throw.
  virtual void Trim() {}
};

// The first that CUDA lists. Throws GpuUnfit.
std::unique_ptr<Device> OpenCudaDevice();

// Runs the kernels on the calling thread, so that all but CUDA itself can be checked with no GPU.
std::unique_ptr<Device> OpenEmulatedDevice(size_t memory_bytes = SIZE_MAX);

}  // namespace bakefarm
