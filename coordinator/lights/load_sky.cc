#include "coordinator/lights/load_sky.h"

#include "common/errors.h"
#include "common/settings/values.h"
#include "common/system/files.h"

namespace bakefarm {
namespace {

Image ReadSky(FileSource& files, const std::string& setting) {
  if (const std::optional<Rgb> radiance = ParseColor(setting)) return Image(Int2{1, 1}, *radiance);
  std::filesystem::path file;
  try {
    file = files.Locate(setting, FileSource::Asker::kUser);
  } catch (const InputError& error) {
    throw InputError("--sky: \"{}\" is not three numbers from 0 up, as in 0.3,0.4,0.6, and as a file it {}",
                     setting, error.what());
  }
  return Blaming(setting, [&] {
    Image sky = DecodeLinearImage(ReadFile(file));
    sky.rect.ForEach([&](Int2 p) {
      if (!IsFinite(sky[p])) throw InputError("pixel ({}, {}) of the sky is not a finite number", p.x, p.y);
      sky[p] = Max(sky[p], {});  // Resampling leaves small negative values.
    });
    return sky;
  });
}

}  // namespace

void LoadSky(FileSource& files, const Settings& settings, Scene& scene) {
  scene.sky = ReadSky(files, settings.sky());
}

}  // namespace bakefarm
