#include "common/probes/probe_volume.h"

#include <algorithm>

#include "common/blob/chunk_file.h"

namespace bakefarm {
namespace {

constexpr std::string_view kProbeMagic = "BFPR";

void ForEachColumn(auto visit) {
  visit("POSI", &Probe::position);
  visit("FLAG", &Probe::flags);
  visit("SHL2", &Probe::whole);
  visit("AHDF", &Probe::ahd);
  visit("BEAM", &Probe::beams);
  visit("SOFT", &Probe::soft);
}

bool NameOnlyProbes(const auto& records, size_t probes) {
  return std::ranges::all_of(records, [&](const auto& record) { return std::ranges::max(record) < probes; });
}

}  // namespace

bool IsSound(ProbeLink link, size_t nodes, size_t cuts, size_t bricks) {
  const std::array<size_t, 4> counts = {nodes, cuts, bricks, SIZE_MAX};
  return link.Index() < counts[static_cast<size_t>(link.GetKind())];
}

bool AreSound(const std::vector<ProbeCut>& cuts, size_t bricks) {
  for (size_t i = 0; i < cuts.size(); ++i) {
    if (!IsSound(cuts[i].front, 0, i, bricks) || !IsSound(cuts[i].back, 0, i, bricks)) return false;
  }
  return true;
}

ProbeGrid ProbeVolume::ReadGrid(std::string_view file) {
  const auto grids = ChunkReader(kProbeMagic, file.substr(0, kProbeGridBytes)).Read<ProbeGrid>("GRID");
  ChunkReader::Require(grids.size() == 1, "GRID");
  const ProbeGrid& grid = grids[0];
  ChunkReader::Require(
      IsFinite(grid.origin) && IsFinite(grid.bounds.Size() + grid.cube.AsBox().high) && grid.cube.size > 0,
      "GRID");
  return grid;
}

ProbeVolume ProbeVolume::Read(std::string_view file) {
  const ChunkReader reader(kProbeMagic, file);
  ProbeVolume volume{ReadGrid(file),
                     std::vector<Probe>(reader.Bytes("POSI").size() / sizeof(Vec3)),
                     reader.Read<ProbeNode>("NODE"),
                     reader.Read<ProbeCut>("CUTS"),
                     reader.Read<ProbeBrick>("BRIK"),
                     reader.Read<Tetrahedron>("TETS")};
  ForEachColumn([&](std::string_view tag, auto member) { reader.Read(tag, volume.probes, member); });

  const auto leads_below = [&](ProbeLink link, size_t node) {
    return IsSound(link, node, volume.cuts.size(), volume.bricks.size());
  };
  ChunkReader::Require(leads_below(volume.grid.root, volume.nodes.size()), "GRID");
  for (size_t i = 0; i < volume.nodes.size(); ++i) {
    for (const ProbeLink link : volume.nodes[i]) ChunkReader::Require(leads_below(link, i), "NODE");
  }
  ChunkReader::Require(std::ranges::all_of(volume.probes, &Probe::IsSound), "SHL2");
  ChunkReader::Require(AreSound(volume.cuts, volume.bricks.size()), "CUTS");
  ChunkReader::Require(NameOnlyProbes(volume.bricks, volume.probes.size()), "BRIK");
  ChunkReader::Require(NameOnlyProbes(volume.tetrahedra, volume.probes.size()), "TETS");
  return volume;
}

std::string ProbeVolume::Write() const {
  ChunkWriter writer(kProbeMagic);
  writer.AddBytes("GRID", EncodeBytes(grid));
  ForEachColumn([&](std::string_view tag, auto member) { writer.Add(tag, probes, member); });
  writer.Add("NODE", nodes);
  writer.Add("CUTS", cuts);
  writer.Add("BRIK", bricks);
  writer.Add("TETS", tetrahedra);
  return std::move(writer).Take();
}

}  // namespace bakefarm
