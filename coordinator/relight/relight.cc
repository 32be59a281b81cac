#include "coordinator/relight/relight.h"

#include <deque>
#include <future>
#include <set>

#include "common/blob/stored_blob.h"
#include "common/system/process.h"
#include "coordinator/output/manifest.h"
#include "coordinator/output/output_folder.h"
#include "coordinator/relight/relit_probes.h"

namespace bakefarm {
namespace {

namespace fs = std::filesystem;

// What a page's files of one kind are multiplied by, for the sum of the sky and groups and for that of the
// sun.
struct RelightTerm {
  gltf::Element file;
  Rgb steady, sun;
};

class Relighter {
 public:
  Relighter(fs::path from, const gltf::Element& manifest, const NewLighting& lighting)
      : from_(std::move(from)),
        intensity_(static_cast<float>(manifest["intensity"].Number())),
        lighting_(lighting) {}

  fs::path PathOf(const gltf::Element& file) const {
    if (!IsOutputName(file.Text()) || !fs::is_regular_file(from_ / file.Text())) {
      file.Fail("names \"{}\", which is not a file of the bake", file.Text());
    }
    return from_ / file.Text();
  }

  // Files are decoded a few ahead, on other threads, and added in order.
  Image LightOf(const gltf::Element& page) const {
    const std::vector<RelightTerm> terms = TermsOf(page);
    std::deque<std::future<Image>> decoded;
    size_t started = 0;
    Image steady;
    Image sun;
    for (const RelightTerm& term : terms) {
      for (; started < terms.size() && std::ssize(decoded) <= UsableCores(); ++started) {
        decoded.push_back(std::async(std::launch::async, [path = PathOf(terms[started].file)] {
          return Blaming(path.filename().string(), [&] { return DecodeLinearImage(ReadFile(path)); });
        }));
      }
      const Image layer = decoded.front().get();
      decoded.pop_front();
      if (page["size"].Raw() != gltf::Json{layer.Size().x, layer.Size().y}) {
        term.file.Fail("is not the size of its page");
      }
      if (steady.cells.empty()) steady = Image(layer.rect);
      AddScaled(layer, term.steady, steady);
      AddScaled(layer, term.sun, sun);
    }
    // Three bands ring below 0, and the sun's ringing must not darken the rest.
    for (Rgb& texel : steady.cells) texel = Max(texel, {});
    for (size_t i = 0; i < sun.cells.size(); ++i) steady.cells[i] += Max(sun.cells[i], {});
    return steady;
  }

 private:
  static void AddScaled(const Image& layer, Rgb factor, Image& sum) {
    if (factor == Rgb{}) return;
    if (sum.cells.empty()) sum = Image(layer.rect);
    for (size_t i = 0; i < sum.cells.size(); ++i) sum.cells[i] += layer.cells[i] * factor;
  }

  std::vector<RelightTerm> TermsOf(const gltf::Element& page) const {
    std::vector<RelightTerm> terms;
    const auto add = [&](const char* key, size_t index, Rgb steady, Rgb sun) {
      if (steady != Rgb{} || sun != Rgb{}) terms.push_back({page[key].At(index), steady, sun});
    };
    for (size_t k = 0; k < kShCount; ++k) {
      add("sky", k, lighting_.sky[k], lighting_.direct_sun ? lighting_.sun[k] : Rgb{});
      add("bounce", k, {}, lighting_.direct_sun ? Rgb{} : lighting_.sun[k]);
    }
    for (size_t group = 0; group < lighting_.groups.size(); ++group) {
      add("groups", group, lighting_.groups[group] * intensity_, {});
    }
    if (terms.empty()) terms.push_back({page["groups"].At(0)});
    return terms;
  }

  fs::path from_;
  float intensity_;
  const NewLighting& lighting_;
};

// A new sun stands for the lights of the sun group, so its mode decides whether an engine draws them.
std::vector<std::string> BakedLightsWithNewSun(const gltf::Element& manifest, bool direct_sun) {
  std::set<std::string> ids;
  for (const gltf::Element& id : manifest["baked_lights"].Items()) ids.insert(id.Text());
  for (const gltf::Element& id : manifest["sun"]["lights"].Items()) {
    if (direct_sun) {
      ids.insert(id.Text());
    } else {
      ids.erase(id.Text());
    }
  }
  return {ids.begin(), ids.end()};
}

// Returns its name.
std::string CopyFile(const Relighter& relighter, OutputFolder& output, const gltf::Element& file) {
  output.Stage(file.Text(), ReadFile(relighter.PathOf(file)));
  return file.Text();
}

// Returns notes.
std::vector<std::string> RelightTiles(const Relighter& relighter, const NewLighting& lighting,
                                      const gltf::Element& old, nlohmann::ordered_json& manifest,
                                      OutputFolder& output) {
  std::vector<std::string> notes;
  for (size_t i = 0; const gltf::Element& tile : old["tiles"].Items()) {
    if (tile["probes"]) {
      output.Stage(tile["probes"].Text(), RelitProbes(relighter.PathOf(tile["probes"]),
                                                      relighter.PathOf(tile["transfer"]), lighting));
    }
    // Vertex light has no transfer data, and its occlusion stays true.
    if (tile["vertex"]) CopyFile(relighter, output, tile["vertex"]);
    if (tile["vertex"] && notes.empty()) {
      notes.emplace_back("Vertex light stays as it was baked. Light those objects from the probes instead.");
    }
    manifest["tiles"][i++].erase("transfer");
  }
  return notes;
}

void RelightPages(const Relighter& relighter, const NewLighting& lighting, const gltf::Element& old,
                  nlohmann::ordered_json& manifest, OutputFolder& output) {
  std::vector<Stored<Image>> pages;
  float brightest = 0;
  for (const gltf::Element& page : old["pages"].Items()) {
    const Image light = relighter.LightOf(page);
    for (const Rgb texel : light.cells) brightest = std::max(brightest, MaxComponent(texel));
    nlohmann::ordered_json& entry = manifest["pages"][pages.size()];
    entry = {{"size", entry["size"]},
             {"tile", entry["tile"]},
             {"lightmap", fmt::format("lightmap_{}.exr", pages.size())}};
    if (page["ao"]) entry["ao"] = CopyFile(relighter, output, page["ao"]);
    if (page["shadowmask"] && !lighting.sun_changed) {
      entry["shadowmask"] = CopyFile(relighter, output, page["shadowmask"]);
    }
    pages.emplace_back(light);
  }
  manifest["intensity"] = IntensityFor(brightest);
  for (size_t page = 0; page < pages.size(); ++page) {
    output.Stage(manifest["pages"][page]["lightmap"],
                 EncodeHalfExr(pages[page].Load(), IntensityFor(brightest)));
  }
}

}  // namespace

std::vector<std::string> Relight(const fs::path& from, const fs::path& to, const RelightRequest& request) {
  const std::string text = fs::is_regular_file(from / kManifestFile) ? ReadFile(from / kManifestFile) : "";
  if (FilesOfManifest(text).empty()) {
    throw InputError("{}: is not the output folder of a finished bake", from.string());
  }
  if (std::error_code missing; fs::equivalent(from, to, missing)) {
    throw InputError("{}: relighting would overwrite the data that it needs. Choose another output folder",
                     to.string());
  }
  const gltf::Json json = gltf::Json::parse(text);
  const gltf::Element old(json);
  const NewLighting lighting = Blaming(from.string(), [&] { return NewLighting(request, old); });
  UsersFolder claimed(to, {});
  auto manifest = nlohmann::ordered_json::parse(text);
  for (const char* stale : {"preview", "light_groups", "sun", "other_sun"}) manifest.erase(stale);
  if (lighting.sun_changed) manifest.erase("shadowmask");

  std::vector<std::string> notes;
  Blaming(from.string(), [&] {
    if (lighting.sun_changed) manifest["baked_lights"] = BakedLightsWithNewSun(old, lighting.direct_sun);
    const Relighter relighter(from, old, lighting);
    for (const gltf::Element& scene : old["scenes"].Items()) CopyFile(relighter, claimed.output, scene);
    notes = RelightTiles(relighter, lighting, old, manifest, claimed.output);
    RelightPages(relighter, lighting, old, manifest, claimed.output);
  });
  claimed.output.Commit(manifest.dump(1) + "\n");

  if (lighting.sun == Sh<Rgb>{}) return notes;
  notes.emplace_back(
      lighting.direct_sun
          ? "With no rays, the new sun's shadows are very soft. For an engine that draws the sun, add "
            "--sun-mode bounce."
          : "Only the new sun's bounce is in the lightmaps. The engine draws its direct light.");
  return notes;
}

}  // namespace bakefarm
