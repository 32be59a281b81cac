#include "coordinator/engines/probe_mesh.h"

#include "common/scene/material.h"

namespace bakefarm::engines {

std::optional<ProbeMesh> ReadProbeMesh(Exporting& exporting) {
  ProbeMesh mesh;
  for (const std::string& file : exporting.bake.probe_files) {
    const ProbeVolume volume = exporting.bake.ReadProbes(file);
    std::vector<uint32_t> numbers(volume.probes.size(), kNone);
    for (Tetrahedron corners : volume.tetrahedra) {
      for (uint32_t& corner : corners) {
        if (numbers.at(corner) == kNone) {
          numbers[corner] = mesh.points.size();
          const Probe& probe = volume.probes[corner];
          mesh.bounds.Add(
              mesh.points.emplace_back((volume.grid.origin + probe.position.As<double>()).As<float>()));
          for (Rgb& coefficient : mesh.radiance.emplace_back(probe.whole)) {
            coefficient = coefficient * exporting.options.exposure;
          }
        }
        corner = numbers[corner];
      }
      mesh.tetrahedra.push_back(corners);
    }
  }
  mesh.tree = BuildPlaneTree(mesh.points, mesh.tetrahedra);
  if (!mesh.tree.empty()) return mesh;
  if (!exporting.bake.probe_files.empty()) {
    exporting.notes.emplace_back(
        "The probes are left out: they lie in one plane, and the engine needs tetrahedra.");
  }
  return std::nullopt;
}

}  // namespace bakefarm::engines
