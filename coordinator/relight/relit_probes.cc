#include "coordinator/relight/relit_probes.h"

#include "common/errors.h"
#include "common/probes/probe_transfer.h"
#include "common/probes/probe_volume.h"
#include "common/system/files.h"

namespace bakefarm {

std::string RelitProbes(const std::filesystem::path& probes, const std::filesystem::path& transfer,
                        const NewLighting& lighting) {
  ProbeVolume volume =
      Blaming(probes.filename().string(), [&] { return ProbeVolume::Read(ReadFile(probes)); });
  const ProbeTransfer parts = Blaming(transfer.filename().string(), [&] {
    return ProbeTransfer::Read(ReadFile(transfer), volume.probes.size(), lighting.groups.size());
  });
  for (size_t i = 0; i < volume.probes.size(); ++i) {
    if ((volume.probes[i].flags & Probe::kBuried) != 0) continue;
    volume.probes[i].SetLight(
        parts.Relit(i, {lighting.sky, lighting.sun, lighting.direct_sun, lighting.groups}));
  }
  return volume.Write();
}

}  // namespace bakefarm
