#include "coordinator/stages/bake_state.h"

#include "common/math/median.h"

namespace bakefarm {

void PageState::Set(const FinishedTexels& finished) {
  constexpr size_t kStride = 61;
  texels = Stored(finished);
  brightest = 0;
  std::vector<float> levels;
  for (size_t i = 0; i < finished.light.cells.size(); ++i) {
    const Rgb texel = finished.light.cells[i];
    brightest = std::max(brightest, MaxComponent(texel));
    if (i % kStride == 0 && !IsBlack(texel)) levels.push_back(Brightness(texel));
  }
  typical = Median(std::move(levels));
}

float BakeState::Brightest() const {
  float brightest = 0;
  for (const PageState& page : pages) brightest = std::max(brightest, page.brightest);
  return brightest;
}

float BakeState::TypicalLight() const {
  std::vector<float> levels;
  for (const PageState& page : pages) {
    if (page.typical > 0) levels.push_back(page.typical);
  }
  return Median(std::move(levels));
}

}  // namespace bakefarm
