#include "coordinator/lights/lamp_files.h"

#include <absl/strings/escaping.h>
#include <absl/strings/strip.h>

#include <map>

#include "common/system/files.h"
#include "common/text/uri.h"
#include "coordinator/gltf/import_materials.h"
#include "coordinator/lights/ies.h"

namespace bakefarm {
namespace {

namespace fs = std::filesystem;

constexpr int kLargestProjectedSide = 2048;
constexpr uintmax_t kLargestProfileBytes = uintmax_t{64} << 20U;

// Blender starts a relative path with two slashes.
fs::path SideFile(const fs::path& folder, std::string_view name) {
  return folder / WithForwardSlashes(absl::StripPrefix(name, "//"));
}

std::string ReadLampFile(const fs::path& file, LampFile::Use use) {
  try {
    if (use == LampFile::Use::kProfile && fs::file_size(file) > kLargestProfileBytes) {
      throw InputError("is larger than the limit of {} MiB for an IES file", kLargestProfileBytes >> 20U);
    }
    return ReadFile(file);
  } catch (const std::system_error& error) {
    throw InputError("cannot be read: {}", error.code().message());
  }
}

std::string ProfileText(FileSource& files, const fs::path& folder, const gltf::Document& document,
                        const gltf::Element& light) {
  if (!light["uri"]) {
    const auto view =
        document.other_views.find(light["bufferView"].IndexInto(document.Root()["bufferViews"]));
    if (view == document.other_views.end()) {
      light["bufferView"].Fail("must name a view of its own, and EXT_lights_ies be in extensionsUsed");
    }
    return view->second;
  }
  const std::string uri = light["uri"].Text();
  std::string text;
  if (uri.starts_with("data:")) {
    if (!absl::Base64Unescape(std::string_view(uri).substr(uri.find(',') + 1), &text)) {
      light["uri"].Fail("is not valid base64");
    }
    return text;
  }
  try {
    return ReadLampFile(files.LocateUri(folder, uri), LampFile::Use::kProfile);
  } catch (const InputError& error) {
    light["uri"].Fail("names {}", error.what());
  }
}

// A profile that no baked lamp needs is left as it is if it cannot be read.
std::vector<std::string> EmbedProfiles(FileSource& files, const fs::path& folder, gltf::Document& document,
                                       const std::vector<LampFile>& needed) {
  std::vector<std::string> texts;
  for (const gltf::Element& light : document.Root().Extension("EXT_lights_ies")["lights"].Items()) {
    std::string& text = texts.emplace_back();
    try {
      text = ProfileText(files, folder, document, light);
    } catch (const InputError&) {
      if (std::ranges::count(needed, texts.size() - 1, &LampFile::gltf_profile) > 0) throw;
      continue;
    }
    if (!light["uri"]) continue;
    document.json["extensions"]["EXT_lights_ies"]["lights"][texts.size() - 1]["uri"] =
        "data:application/x-ies-lm-63;base64," + absl::Base64Escape(texts.back());
  }
  return texts;
}

}  // namespace

void LoadLampFiles(FileSource& files, const fs::path& folder, gltf::Document& document,
                   ImportedScene& imported) {
  Scene& scene = imported.scene;
  const std::vector<std::string> embedded = EmbedProfiles(files, folder, document, imported.lamp_files);
  const auto load = [&](const LampFile& file, const fs::path& name) -> uint32_t {
    const auto asker = file.named_by_user ? FileSource::Asker::kUser : FileSource::Asker::kScene;
    const std::string bytes = file.gltf_profile != kNone ? embedded[file.gltf_profile]
                                                         : ReadLampFile(files.Locate(name, asker), file.use);
    if (file.use == LampFile::Use::kProfile) {
      scene.profiles.push_back(ParseIes(bytes));
      return scene.profiles.size() - 1;
    }
    scene.images.push_back(gltf::Shrunk(DecodeByteImage(bytes), kLargestProjectedSide));
    return scene.images.size() - 1;
  };

  std::map<std::tuple<LampFile::Use, std::string, bool, uint32_t>, uint32_t> loaded;
  for (const LampFile& file : std::exchange(imported.lamp_files, {})) {
    const auto [known, added] =
        loaded.try_emplace({file.use, file.name, file.named_by_user, file.gltf_profile});
    if (added) {
      const fs::path name = file.named_by_user ? fs::path(file.name) : SideFile(folder, file.name);
      const std::string shown = file.gltf_profile != kNone
                                    ? fmt::format("profile {} of EXT_lights_ies", file.gltf_profile)
                                    : name.string();
      known->second = Blaming(fmt::format("{}: {}", file.owner, shown), [&] { return load(file, name); });
    }
    Lamp& lamp = scene.lamps[file.lamp];
    (file.use == LampFile::Use::kProfile ? lamp.profile : lamp.image) = known->second;
    if (file.gives_intensity) lamp.intensity = lamp.intensity * scene.profiles[lamp.profile].peak_cd;
  }
}

}  // namespace bakefarm
