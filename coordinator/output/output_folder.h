#pragma once

#include <filesystem>
#include <vector>

#include "common/system/files.h"
#include "coordinator/gltf/export.h"

namespace bakefarm {

// Writes a bake's files. An earlier result stays whole until Commit().
class OutputFolder {
 public:
  // Creates and locks the folder. Throws InputError if it cannot, or if that would overwrite
  // `input` or a file that no bake wrote.
  OutputFolder(const std::filesystem::path& folder, const std::filesystem::path& input);

  std::filesystem::path CheckpointFolder() const { return folder_ / "checkpoint"; }

  void StageScene(gltf::ExportedScene scene);
  // Scales the pages by one intensity so that half floats can hold them.
  void StagePages(std::vector<Image> pages);
  void StagePreview(const Image& radiance);
  // Writes the manifest, swaps the files in and deletes those that only the earlier result had.
  void Commit(const Scene& scene, const Atlas& atlas);

 private:
  std::filesystem::path folder_;
  FolderLock lock_;
  FileTransaction files_;
  size_t earlier_pages_;
  std::vector<gltf::MappedNode> nodes_;
  float intensity_ = 1;
  bool has_preview_ = false;
};

}  // namespace bakefarm
