#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "common/image/image_codec.h"

namespace bakefarm {

// The files of a bake, wherever they are.
class BakeFiles {
 public:
  // Returns false to stop.
  using Take = std::function<bool(std::string_view chunk)>;

  virtual ~BakeFiles() = default;

  // With the manifest last. Empty if there are none yet.
  virtual std::vector<std::string> Names() = 0;
  // `name` must be one of Names().
  virtual void Read(const std::string& name, const Take& take) = 0;
  // Whether its light may still change.
  virtual bool IsDraft() const { return false; }
  // Differs between two finished bakes that had one name.
  virtual std::string Stamp() const { return ""; }
  // The texels of a lightmap among Names(), at some scale.
  virtual Image ReadLight(const std::string& name) { return DecodeLinearImage(ReadWhole(name)); }

  std::string ReadWhole(const std::string& name);
};

class FinishedFiles final : public BakeFiles {
 public:
  explicit FinishedFiles(std::filesystem::path folder) : folder_(std::move(folder)) {}

  std::vector<std::string> Names() override;
  void Read(const std::string& name, const Take& take) override;
  std::string Stamp() const override;

 private:
  std::filesystem::path folder_;
};

}  // namespace bakefarm
