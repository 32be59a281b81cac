#include "common/probes/probe_transfer.h"

#include <algorithm>

#include "common/blob/chunk_file.h"

namespace bakefarm {
namespace {

constexpr std::string_view kTransferMagic = "BFPT";

void AddScaledSh(const Sh<Rgb>& light, Rgb factor, Sh<Rgb>& sum) {
  for (size_t i = 0; i < kShCount; ++i) sum[i] += light[i] * factor;
}

Sh<Rgb> Transferred(const TransferMatrix& matrix, const Sh<Rgb>& sky) {
  Sh<Rgb> light{};
  for (size_t k = 0; k < kShCount; ++k) AddScaledSh(matrix[k], sky[k], light);
  return light;
}

// The first coefficient of what a sun brings directly tells how much of it the probe sees.
Beam SunBeam(const TransferMatrix& direct, const Sh<Rgb>& sun) {
  const Rgb seen = Min(Max(Transferred(direct, sun)[0], {}), sun[0]);
  return {Normalize(Vec3{Brightness(sun[3]), Brightness(sun[1]), Brightness(sun[2])}),
          seen / (kShConstants[0] * kPi)};
}

}  // namespace

ProbeTransfer ProbeTransfer::Read(std::string_view file, size_t probes, size_t group_count) {
  const ChunkReader reader(kTransferMagic, file);
  ProbeTransfer transfer{reader.Read<TransferMatrix>("SKYD"), reader.Read<TransferMatrix>("SKYB"),
                         reader.Read<GroupLight>("GRPS")};
  if (!transfer.IsSound(probes, group_count)) {
    throw InputError("is damaged, or is of other probes. Bake it again");
  }
  return transfer;
}

std::string ProbeTransfer::Write() const {
  ChunkWriter writer(kTransferMagic);
  writer.Add("SKYD", direct);
  writer.Add("SKYB", bounced);
  writer.Add("GRPS", groups);
  return std::move(writer).Take();
}

bool ProbeTransfer::IsSound(size_t probes, size_t group_count) const {
  if (direct.size() != probes || bounced.size() != probes || groups.size() != probes * group_count) {
    return false;
  }
  Sh<Rgb> zeros{};  // Unless something is not finite.
  for (size_t probe = 0; probe < probes; ++probe) {
    AddScaledSh(Transferred(direct[probe], {}), {}, zeros);
    AddScaledSh(Transferred(bounced[probe], {}), {}, zeros);
  }
  for (const GroupLight& group : groups) {
    AddScaledSh(group.soft, {}, zeros);
    for (const Beam& beam : group.beams) zeros[0] += (beam.direction + beam.color) * 0.0F;
  }
  return zeros == Sh<Rgb>{};
}

Radiance ProbeTransfer::Relit(size_t probe, const TransferFactors& factors) const {
  Radiance radiance{Transferred(direct[probe], factors.sky)};
  AddScaledSh(Transferred(bounced[probe], factors.sky), Rgb::All(1), radiance.spread);
  // Three bands of a sun ring below 0, which must not darken the rest.
  if (const Sh<Rgb> bounce = Transferred(bounced[probe], factors.sun); Brightness(bounce[0]) > 0) {
    AddScaledSh(bounce, Rgb::All(1), radiance.spread);
  }
  if (factors.direct_sun && !IsBlack(factors.sun[0])) {
    radiance.beams.push_back(SunBeam(direct[probe], factors.sun));
  }
  for (size_t i = 0; i < factors.groups.size(); ++i) {
    const GroupLight& group = groups[probe * factors.groups.size() + i];
    AddScaledSh(group.soft, factors.groups[i], radiance.spread);
    for (const Beam& beam : group.beams) {
      if (const Rgb color = beam.color * factors.groups[i]; !IsBlack(color)) {
        radiance.beams.push_back({beam.direction, color});
      }
    }
  }
  return radiance;
}

}  // namespace bakefarm
