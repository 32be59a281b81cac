#include "worker/trace/guide.h"

#include <numeric>

namespace bakefarm {
namespace {

constexpr float kBorrowedShare = 0.01F;
constexpr float kUniformShare = 0.2F;

}  // namespace

std::optional<Guide> Guide::From(const GuideTally& tally) {
  constexpr double kLeastGain = 1.25;  // In the mean square of the samples, were the guide ideal.
  double roots = 0;
  double squares = 0;
  for (const double sum : tally) {
    roots += std::sqrt(sum);
    squares += sum;
  }
  if (squares * static_cast<double>(tally.size()) <= kLeastGain * Square(roots)) return std::nullopt;
  return Guide(tally);
}

// The best density follows the root of the mean square. Each bin borrows from its neighbours, as a
// small light may have been found in only one of them, and a share stays uniform for what was missed.
Guide::Guide(const GuideTally& tally) {
  Grid<float> density(Int2{kGuideSide, kGuideSide});
  density.rect.ForEach([&](Int2 bin) {
    float sum = 0;
    Rect{bin, bin + Int2{1, 1}}.Grown(1).ForEach([&](Int2 other) {
      sum += tally[density.IndexOf(density.Clamp(other))] * (other == bin ? 1 : kBorrowedShare);
    });
    density[bin] = std::sqrt(sum);
  });
  const float mean =
      std::reduce(density.cells.begin(), density.cells.end()) / static_cast<float>(density.cells.size());
  for (float& value : density.cells) {
    value = std::isnormal(mean) ? kUniformShare + (1 - kUniformShare) * value / mean : 1;
  }

  std::array<float, kGuideSide> rows{};
  for (int y = 0; y < kGuideSide; ++y) rows[y] = columns_[y].Set(std::span(&density[{0, y}], kGuideSide));
  rows_.Set(rows);
}

float Guide::Bins::Set(std::span<const float> densities) {
  const float total = std::reduce(densities.begin(), densities.end());
  for (int i = 0; i < kGuideSide; ++i) {
    starts[i] = i == 0 ? 0 : starts[i - 1] + densities[i - 1] / total;
    weights[i] = total / densities[i];
  }
  return total;
}

}  // namespace bakefarm
