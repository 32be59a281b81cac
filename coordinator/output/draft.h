#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "common/atlas/blocks.h"
#include "common/atlas/finish_window.h"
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
  void Begin(const std::vector<Page>& pages);
  // The manifest's scenes must be staged in `output`.
  void SetScenes(Manifest manifest, const OutputFolder& output);
  // A page shows these texels, under any blocks that have light.
  void SetPage(uint32_t page, const Stored<FinishedTexels>& texels);
  void Update(uint32_t block, const LitBlock& lit);
  // Lets it be read, once it has its scenes. `brightest` is the most that any has.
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
  std::vector<std::optional<Stored<FinishedTexels>>> finished_;
  std::vector<LitBlock> blocks_;
  float intensity_ = 0;  // 0 until it is open. Nothing but the light changes after that.
};

}  // namespace bakefarm
