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
  return kept;
}

}  // namespace bakefarm
