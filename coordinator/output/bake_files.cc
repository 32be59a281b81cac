#include "coordinator/output/bake_files.h"

#include "common/system/files.h"
#include "coordinator/output/manifest.h"

namespace bakefarm {

std::string BakeFiles::ReadWhole(const std::string& name) {
  std::string bytes;
  Read(name, [&](std::string_view chunk) {
    bytes += chunk;
    return true;
  });
  return bytes;
}

std::vector<std::string> FinishedFiles::Names() {
  if (!std::filesystem::is_regular_file(folder_ / kManifestFile)) return {};
  return FilesOfManifest(ReadFile(folder_ / kManifestFile));
}

std::string FinishedFiles::Stamp() const {
  return std::to_string(std::filesystem::last_write_time(folder_ / kManifestFile).time_since_epoch().count());
}

void FinishedFiles::Read(const std::string& name, const Take& take) { ReadInChunks(folder_ / name, take); }

}  // namespace bakefarm
