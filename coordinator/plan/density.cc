#include "coordinator/plan/density.h"

#include <algorithm>

namespace bakefarm {
namespace {

// With no budget given: a level gets about two megatexels, and a larger world 25 cm texels until it has 16.
constexpr double kLeastBudget = 2e6;
constexpr double kMostBudget = 16e6;
constexpr double kWorldTexelM = 0.25;
// Finer than this shows nothing more, unless the whole scene is small.
constexpr double kFinestTexelM = 0.02;
constexpr double kTexelsAcrossSmallScene = 128;
constexpr double kExpectedFill = 0.65;

}  // namespace

double TexelBudget(double area_m2, const Settings& settings) {
  if (settings.has_max_texels()) return static_cast<double>(settings.max_texels());
  return std::clamp(area_m2 / Square(kWorldTexelM) / kExpectedFill, kLeastBudget, kMostBudget);
}

double FinestTexelM(const SceneMeasures& measures) {
  return std::min(kFinestTexelM, Length(measures.bounds.Size()) / kTexelsAcrossSmallScene);
}

double ChooseTexelSize(const SceneMeasures& measures, const Settings& settings) {
  if (settings.has_texel_size()) return settings.texel_size();
  if (measures.lightmapped_m2 == 0) return 1;
  const double budget = TexelBudget(measures.lightmapped_m2, settings);
  const double filling = std::sqrt(measures.lightmapped_m2 / (budget * kExpectedFill));
  return settings.has_max_texels() ? filling : std::max(filling, FinestTexelM(measures));
}

}  // namespace bakefarm
