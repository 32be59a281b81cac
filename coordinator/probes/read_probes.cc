#include "coordinator/probes/read_probes.h"

#include "common/errors.h"
#include "coordinator/output/bake_files.h"

namespace bakefarm {

std::vector<std::filesystem::path> ProbeFilesOf(const std::filesystem::path& folder) {
  const std::vector<std::string> names = FinishedFiles(folder).Names();
  if (names.empty()) throw InputError("{}: holds no finished bake", folder.string());
  std::vector<std::filesystem::path> files;
  for (const std::string& name : names) {
    if (name.starts_with("probes_")) files.push_back(folder / name);
  }
  if (files.empty()) throw InputError("{}: has no probes. Bake it with --outputs probes", folder.string());
  return files;
}

}  // namespace bakefarm
