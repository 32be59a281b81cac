#include "cli/flags.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <CLI/CLI.hpp>
#include <format>
#include <iostream>

#include "cli/settings_file.h"
#include "common/errors.h"
#include "common/system/process.h"

namespace bakefarm {
namespace {

constexpr float kBrightestSky = 1e12F;

constexpr const char* kBakeFooter = R"(Examples:
  bakefarm bake level.glb -o out
  bakefarm bake level.glb -o out --sky sunset.hdr --texel-size 0.1 --quality final

Run the same command again to resume a stopped bake, or with a higher --quality to refine it.
Exit status: 0 on success, 2 for bad input or flags, 1 for any other failure.)";

SkySetting ParseSky(const std::string& text) {
  if (std::error_code ignored; std::filesystem::is_regular_file(text, ignored)) {
    return std::filesystem::path(text);
  }
  const std::vector<std::string_view> parts = absl::StrSplit(text, ',');
  Vec3 radiance;
  for (int i = 0; i < 3; ++i) {
    if (parts.size() != 3 || !absl::SimpleAtof(parts[i], &radiance[i]) ||
        std::clamp(radiance[i], 0.0F, kBrightestSky) != radiance[i]) {
      throw CLI::ValidationError(
          "--sky",
          std::format("\"{}\" is neither a file nor three numbers from 0 up, as in 0.3,0.4,0.6", text));
    }
  }
  return radiance;
}

// Unlike CLI::Range, this refuses NaN, and names what it wants in plain words.
CLI::Validator Between(double low, double high) {
  const auto check = [=](const std::string& text) {
    double value = 0;
    const bool valid = absl::SimpleAtod(text, &value) && value >= low && value <= high;
    return valid ? std::string() : std::format("\"{}\" is not a number from {} to {}", text, low, high);
  };
  return {check, ""};
}

template <typename Enum>
CLI::Option* AddChoice(CLI::App& app, const std::string& flag, Enum& value,
                       const std::vector<std::pair<std::string, Enum>>& choices, const std::string& help) {
  const auto joined = [&](std::string_view separator) {
    return absl::StrJoin(choices, separator,
                         [](std::string* out, const auto& choice) { *out += choice.first; });
  };
  const auto set = [&value, choices, flag, names = joined(", ")](const std::string& text) {
    const auto found =
        std::ranges::find(choices, absl::AsciiStrToLower(text), &std::pair<std::string, Enum>::first);
    if (found == choices.end()) {
      throw CLI::ValidationError(flag, std::format("\"{}\" is not one of {}", text, names));
    }
    value = found->second;
  };
  return app.add_option_function<std::string>(flag, set, help)->type_name(joined("|"));
}

void AddLightFlags(CLI::App& bake, Settings& settings) {
  bake.option_defaults()->group("Light");
  bake.add_option_function<std::string>(
          "--sky", [&](const std::string& text) { settings.sky = ParseSky(text); },
          "Sky radiance: uniform, or an equirectangular image with +Y up. Default: black, or white if "
          "nothing else gives light")
      ->type_name("R,G,B|FILE");
  AddChoice(bake, "--quality", settings.quality,
            {{"preview", Quality::kPreview}, {"default", Quality::kDefault}, {"final", Quality::kFinal}},
            "How much error may remain");
  bake.add_option("--outputs", "What to bake. Lightmaps are the only kind")
      ->check(CLI::IsMember({"lightmap"}).description(""))
      ->type_name("lightmap");
  bake.add_option("--metal-bounce", settings.metal_bounce,
                  "Share of its base colour that metal reflects. Default: 1")
      ->check(Between(0, 1))
      ->type_name("0..1");
  bake.add_flag("--bounce-cache,!--no-bounce-cache", settings.bounce_cache,
                "End paths in a rough lightmap (default), or trace them whole: unbiased and slower");
  bake.add_flag("--denoise,!--no-denoise", settings.denoise, "Denoise the sampled light (default)");
  bake.add_option("--seed", settings.seed, "Chooses the random numbers. Default: 0")->type_name("N");
}

void AddAtlasFlags(CLI::App& bake, Settings& settings) {
  bake.option_defaults()->group("Atlas");
  CLI::Option* size = bake.add_option("--texel-size", settings.texel_size_m,
                                      "Side of a texel. Default: chosen from the scene's size")
                          ->check(Between(1e-6, 1e6))
                          ->type_name("METRES");
  bake.add_option_function<double>(
          "--max-texels", [&](double count) { settings.max_texels = static_cast<uint64_t>(count); },
          "Choose the texel size to fill this many texels, over all pages")
      ->check(Between(16, 1e12))
      ->type_name("N")
      ->excludes(size);
  AddChoice(bake, "--lightmap-uvs", settings.lightmap_uvs,
            {{"auto", UvPolicy::kKeepIfSound}, {"keep", UvPolicy::kKeep}, {"unwrap", UvPolicy::kUnwrap}},
            "Keep a mesh's own TEXCOORD_1 if it is sound (default), always, or never");
  bake.add_option("--page-size", settings.page_size, "Largest side of a page. Default: 4096")
      ->check(Between(64, 8192))
      ->check([](const std::string& text) {
        int side = 0;
        return absl::SimpleAtoi(text, &side) && side % 4 == 0 ? ""
                                                              : "must be a multiple of 4, in plain digits";
      })
      ->type_name("TEXELS");
  bake.add_option("--padding", settings.padding,
                  "Gap between charts, beyond the gutter that bilinear reads need. Default: 0")
      ->check(Between(0, 16))
      ->type_name("TEXELS");
}

void AddRunFlags(CLI::App& bake, BakeCommand& command) {
  Settings& settings = command.request.settings;
  bake.option_defaults()->group("Running");
  AddChoice(bake, "--rays", settings.rays, {{"embree", RayBackEnd::kEmbree}, {"octree", RayBackEnd::kOctree}},
            "What traces the rays. Default: embree, which is faster");
  bake.add_option("--voxel-size", settings.voxel_size_m,
                  "Side of an octree voxel; a tile has 1024. Default: 0.25")
      ->check(Between(1e-3, 1e3))
      ->type_name("METRES");
  bake.add_option("--threads", command.threads, "Default: every core. The result does not depend on it")
      ->check(Between(1, 1024))
      ->type_name("N");
  bake.add_option("--memory-limit", settings.memory_limit_bytes,
                  "Refuse a bake that is estimated to need more, as in 2GiB")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->type_name("SIZE");
  bake.add_option("--stats", command.stats_file, "Write timings and counts to a JSON file")
      ->type_name("FILE");
  bake.add_flag("-q,--quiet", command.quiet, "Print errors only");
}

}  // namespace

std::variant<BakeCommand, ExitCode> ParseCommandLine(std::span<const char* const> arguments) {
  BakeCommand command{.threads = UsableCores()};
  CLI::App app("bakefarm precomputes lighting for games.", "bakefarm");
  app.set_version_flag("--version", "bakefarm " BAKEFARM_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->column_width(38);
  app.get_formatter()->enable_footer_formatting(false);
  app.get_formatter()->enable_default_flag_values(false);
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);

  CLI::App& bake = *app.add_subcommand("bake", "Bake the lightmaps of a glTF scene");
  bake.footer(kBakeFooter);
  bake.add_option("scene", command.request.scene, "A .glb or .gltf file")->required()->type_name("");
  bake.add_option("-o,--output", command.request.output,
                  "Folder for the lightmaps, scene, manifest and checkpoint")
      ->required()
      ->type_name("FOLDER");
  std::filesystem::path settings_file;
  bake.add_option("--config", settings_file,
                  "Read flags from a TOML file, as in texel_size = 0.1. Flags given here win")
      ->check(CLI::Validator(CLI::ExistingFile).description(""))
      ->type_name("FILE");
  AddLightFlags(bake, command.request.settings);
  AddAtlasFlags(bake, command.request.settings);
  AddRunFlags(bake, command);

  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
    if (!settings_file.empty()) ApplySettingsFile(settings_file, bake);
    return command;
  } catch (const CLI::Success& request) {
    app.exit(request);
    return kSuccess;
  } catch (const CLI::ParseError& error) {
    std::cerr << std::format("bakefarm: {}\nSee bakefarm {}--help.\n", error.what(),
                             bake.parsed() ? "bake " : "");
  } catch (const InputError& error) {
    std::cerr << std::format("bakefarm: {}\n", error.what());
  }
  return kBadInput;
}

}  // namespace bakefarm
