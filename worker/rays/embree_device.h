#pragma once

#include <embree4/rtcore.h>
#include <fmt/format.h>

#include <memory>
#include <stdexcept>

namespace bakefarm {

inline void ThrowIfFailed(RTCDevice device) {
  if (device == nullptr || rtcGetDeviceError(device) != RTC_ERROR_NONE) {
    throw std::runtime_error(fmt::format("Embree: {}", rtcGetDeviceLastErrorMessage(device)));
  }
}

inline std::shared_ptr<RTCDeviceTy> NewEmbreeDevice(int threads) {
  RTCDevice device = rtcNewDevice(fmt::format("threads={}", threads).c_str());
  ThrowIfFailed(device);
  return {device, rtcReleaseDevice};
}

}  // namespace bakefarm
