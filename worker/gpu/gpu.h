#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>

#include "worker/gpu/device.h"
#include "worker/gpu/offload.h"

namespace bakefarm {

struct DeviceJob;

// Gathers on a device. One block is far too little to fill it, so the blocks that are waiting go together.
class Gpu : public Offload {
 public:
  using OnUnfit = std::function<void(const GpuUnfit&)>;

  explicit Gpu(std::unique_ptr<Device> device) : device_(std::move(device)) {}

  // Is told of work that it cannot do, which is then left to the caller. Without it, Gather() throws.
  void WhenUnfit(OnUnfit on_unfit) { on_unfit_ = std::move(on_unfit); }

  std::string Name() const { return device_->Name(); }
  std::optional<uint64_t> Gather(const GatherScene& scene, const GatherWork& work, GatherTotals totals,
                                 Cores& cores) override;
  int BlocksAtOnce() const override { return kBlocksToFill; }
  void Tidy() override;

 private:
  static constexpr int kBlocksToFill = 96;

  struct Request;
  struct Copy {
    std::weak_ptr<const void> original;
    std::shared_ptr<void> memory;
    std::exception_ptr failure;  // Kept, as each try would copy the whole original again.
  };

  template <typename T>
  std::shared_ptr<void> Upload(const T& value);
  template <typename T>
  const T* Resident(const std::shared_ptr<const T>& value);
  void DropUnused();
  DeviceJob JobOf(const GatherScene& scene, const GatherWork& work);
  void Await(Request& request);
  std::vector<Request*> TakeBatch();
  void RunOrSplit(std::span<Request* const> requests);
  void Run(std::span<Request* const> requests);

  std::unique_ptr<Device> device_;
  OnUnfit on_unfit_;

  std::mutex copies_mutex_;
  std::map<const void*, Copy> copies_;

  std::mutex mutex_;
  std::condition_variable batch_ended_;
  std::deque<Request*> waiting_;
  int batches_running_ = 0;
};

}  // namespace bakefarm
