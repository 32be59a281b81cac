#pragma once

#include "common/atlas/finish_window.h"
#include "coordinator/density/density_stage.h"
#include "coordinator/plan/world_atlas.h"
#include "coordinator/rebake/fingerprint.h"

namespace bakefarm {

struct TileFile {
  std::string kind, extension;
  StoredBlob bytes;

  static auto Fields(auto& self) { return std::tie(self.kind, self.extension, self.bytes); }
};

struct WrittenFile {
  std::string name;
  Digest content;

  static auto Fields(auto& self) { return std::tie(self.name, self.content); }
};

struct TileOutputs {
  std::vector<TileFile> files;
  Digest source;  // Of what they follow, apart from the light.

  static auto Fields(auto& self) { return std::tie(self.files, self.source); }
};

struct PageState {
  void Set(const FinishedTexels& finished);
  bool IsLit() const { return texels.Encoded().Size() > 0; }

  Stored<FinishedTexels> texels;
  float brightest = 0;
  float typical = 0;  // The median brightness of its lit texels.
  std::vector<WrittenFile> files;
  std::string entry;    // In the manifest.
  Digest files_source;  // Of all that they were made from.

  static auto Fields(auto& self) {
    return std::tie(self.texels, self.brightest, self.typical, self.files, self.entry, self.files_source);
  }
};

// A mesh as it was baked, if that is not as it was imported.
struct RefinedMesh {
  Stored<Mesh> mesh;
  Stored<MeshSource> source;
  std::vector<uint32_t> materials;  // The numbers that the imported mesh then had, in order of first use.

  static auto Fields(auto& self) { return std::tie(self.mesh, self.source, self.materials); }
};

// Light that edits can have changed, in a cube too far from them to be looked at closely.
struct FarDrift {
  Int3 cube;
  float light_m2 = 0;
};

struct PreviewState {
  std::vector<Camera> viewpoint;  // The one that was chosen, if the scene has no camera.
  StoredBlob png;
  Digest source;  // Of all that it was made from.

  static auto Fields(auto& self) { return std::tie(self.viewpoint, self.png, self.source); }
};

// All that a bake decides and makes. The checkpoint keeps that of the last finished bake, and a rebake starts
// from it. Nothing large is in memory.
struct BakeState {
  float Brightest() const;
  float TypicalLight() const;

  Fingerprint print;
  std::vector<Int3> tiles;
  Density density;
  std::vector<RefinedMesh> refined;
  std::vector<uint32_t> refined_of_instance;  // Or none.

  WorldAtlas atlas;
  std::vector<Sheet> holes;  // Where instances have left.
  std::vector<std::string> notes;

  std::vector<PageState> pages;
  std::vector<TileOutputs> tile_outputs;
  // For each sheet of each instance: the most that edits can have changed its light since that was traced, as
  // a share of it. Empty where they have not reached.
  std::vector<std::vector<Grid<float>>> drift;
  std::vector<FarDrift> far_drift;
  double samples_per_texel = 0;
  float intensity = 0;
  PreviewState preview;

  static auto Fields(auto& self) {
    return std::tie(self.print, self.tiles, self.density, self.refined, self.refined_of_instance, self.atlas,
                    self.holes, self.notes, self.pages, self.tile_outputs, self.drift, self.far_drift,
                    self.samples_per_texel, self.intensity, self.preview);
  }
};

}  // namespace bakefarm
