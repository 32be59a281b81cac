#include "common/settings/settings.h"

#include "common/settings/schema.h"

namespace bakefarm {

Settings ForFarm(Settings settings) {
  for (const schema::Field* field : schema::FieldsOf(settings)) {
    if (schema::DocOf(*field).client_only()) Settings::GetReflection()->ClearField(&settings, field);
  }
  return settings;
}

Settings SampleSettings(const Settings& settings) {
  Settings kept = ForFarm(settings);
  kept.clear_quality();
  kept.clear_denoise();
  kept.clear_memory_limit();
  kept.clear_fresh();
  kept.clear_format();
  return kept;
}

Settings FinishSettings(const Settings& settings) {
  Settings kept;
  kept.set_quality(settings.quality());
  kept.set_denoise(settings.denoise());
  return kept;
}

Settings LayoutSettings(const Settings& settings) {
  Settings kept = settings;
  for (const schema::Field* field : schema::FieldsOf(settings)) {
    if (schema::DocOf(*field).group() != "Atlas") Settings::GetReflection()->ClearField(&kept, field);
  }
  kept.set_voxel_size(settings.voxel_size());
  return kept;
}

}  // namespace bakefarm
