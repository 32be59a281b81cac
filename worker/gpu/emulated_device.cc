#include <algorithm>
#include <atomic>
#include <new>

#include "worker/gpu/device.h"
#include "worker/gpu/kernels.h"

namespace bakefarm {
namespace {

class EmulatedDevice : public Device {
 public:
  explicit EmulatedDevice(size_t memory_bytes) : memory_bytes_(memory_bytes) {}

  std::string Name() const override { return "emulated GPU"; }

  std::shared_ptr<void> Allocate(size_t bytes) override {
    constexpr std::align_val_t kAlignment{64};
    if (used_bytes_.fetch_add(bytes) + bytes > memory_bytes_) {
      used_bytes_ -= bytes;
      throw GpuUnfit("the emulated GPU has too little memory");
    }
    return {operator new(bytes, kAlignment), [this, bytes](void* memory) {
              operator delete(memory, kAlignment);
              used_bytes_ -= bytes;
            }};
  }

  // Backwards, as a GPU keeps to no order.
  void Launch(Kernel kernel, const DeviceBatch* batch, uint32_t threads) override {
    while (threads > 0) RunThread(kernel, *batch, --threads);
  }

  void Upload(std::span<const std::byte> from, void* to) override {
    std::ranges::copy(from, static_cast<std::byte*>(to));
  }
  void Download(const void* from, std::span<std::byte> to) override {
    std::ranges::copy(std::span(static_cast<const std::byte*>(from), to.size()), to.begin());
  }

 private:
  size_t memory_bytes_;
  std::atomic<size_t> used_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Device> OpenEmulatedDevice(size_t memory_bytes) {
  return std::make_unique<EmulatedDevice>(memory_bytes);
}

}  // namespace bakefarm
