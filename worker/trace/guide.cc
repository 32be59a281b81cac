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

  const auto normalise = [](Cdf& cdf) {
    for (float& value : cdf) value /= cdf.back();
  };
  for (int y = 0; y < kGuideSide; ++y) {
    for (int x = 0; x < kGuideSide; ++x) columns_[y][x + 1] = columns_[y][x] + density[{x, y}];
    rows_[y + 1] = rows_[y] + columns_[y].back();
    normalise(columns_[y]);
  }
  normalise(rows_);
}

}  // namespace bakefarm
