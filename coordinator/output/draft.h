#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "common/atlas/blocks.h"
#include "common/blob/blob.h"
#include "coordinator/output/bake_files.h"
#include "coordinator/output/manifest.h"
#include "coordinator/output/output_folder.h"

namespace bakefarm {

// What is known of a block's light.
struct LitBlock {
  Blob survey;
  std::optional<Blob> light;  // BlockLight
};

// The light of a running bake, as the files of an output folder. The bake only hands over pointers: whoever
// reads does the work.
class Draft final : public BakeFiles {
 public:
  // The manifest's scenes must be staged in `output`.
  void Begin(Manifest manifest, const OutputFolder& output, const std::vector<Page>& pages);
  void Update(uint32_t block, const LitBlock& lit);
  // Lets it be read, once every block has light. `brightest` is the most that any has.
  void Open(float brightest);

  bool IsOpen();
  std::vector<std::string> Names() override;
  void Read(const std::string& name, const Take& take) override;
  bool IsDraft() const override { return true; }
  Image ReadLight(const std::string& name) override;

 private:
  std::mutex mutex_;
  Manifest manifest_;
  std::map<std::string, std::filesystem::path> staged_scenes_;
  std::vector<Page> pages_;
  std::vector<std::string> page_files_;
  std::vector<LitBlock> blocks_;
  float intensity_ = 0;  // 0 until it is open. Nothing but the blocks changes after that.
};

}  // namespace bakefarm
