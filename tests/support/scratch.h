#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>

#include "common/math/vec.h"

namespace bakefarm {

// A folder that lasts as long as this does.
class Scratch {
 public:
  Scratch() {
    std::string name = (std::filesystem::temp_directory_path() / "bakefarm-test-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make a scratch folder");
    path_ = name;
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

inline void WriteFile(const std::filesystem::path& file, std::string_view bytes) {
  std::ofstream(file, std::ios::binary) << bytes;
}

class Random {
 public:
  explicit Random(uint32_t seed) : engine_(seed) {}

  float Between(float low, float high) {
    return low + (high - low) * static_cast<float>(engine_() >> 8U) * 0x1p-24F;
  }
  int Below(int limit) { return static_cast<int>(engine_() % limit); }
  Vec3 Within(Vec3 low, Vec3 high) {
    return {Between(low.x, high.x), Between(low.y, high.y), Between(low.z, high.z)};
  }
  Vec3 Direction() {
    const float y = Between(-1, 1);
    const float angle = Between(0, 2 * kPi);
    return {std::sqrt(1 - y * y) * std::cos(angle), y, std::sqrt(1 - y * y) * std::sin(angle)};
  }

 private:
  std::mt19937 engine_;
};

}  // namespace bakefarm
