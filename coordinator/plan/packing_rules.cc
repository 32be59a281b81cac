#include "coordinator/plan/packing_rules.h"

#include <algorithm>

#include "common/errors.h"
#include "common/texture/bc6h.h"
#include "common/texture/small_formats.h"

namespace bakefarm {

pb::PackingRules PackingFor(const Settings& settings) {
  const auto holds_mips = [](int format) { return format != v1::FORMAT_RGBM_PNG; };
  if (settings.mips() > 0 && std::ranges::none_of(settings.format(), holds_mips)) {
    throw InputError("--mips needs a --format that holds them: bc6h_dds, bc6h_ktx2 or rgb9e5_ktx2");
  }
  // A cell is a block of the smallest level.
  const bool blocks = std::ranges::any_of(settings.format(), IsBc6h);
  int cell = blocks ? kBc6hBlockSide : 1;
  for (int level = 0; level < settings.mips(); ++level) cell *= 2;
  if (settings.page_size() % cell != 0) {
    throw InputError("--page-size must be a multiple of {} for --mips {}", cell, settings.mips());
  }
  pb::PackingRules rules;
  rules.set_cell_texels(cell);
  // The gutter that padding leaves for a wide filter must lie in the chart's own blocks too.
  rules.set_margin_texels(std::max(MipMargin(settings.mips()), blocks ? CeilDiv(settings.padding(), 2) : 0));
  return rules;
}

int LargestChartFor(const Settings& settings) {
  return settings.page_size() - settings.padding() - 2 * PackingFor(settings).margin_texels();
}

}  // namespace bakefarm
