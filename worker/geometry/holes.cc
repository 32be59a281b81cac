#include "worker/geometry/holes.h"

#include <map>

#include "worker/geometry/surface.h"

namespace bakefarm {
namespace {

// The least alpha of an image in each square of pixels, for squares of side 1, 2, 4 and so on.
class AlphaPyramid {
 public:
  explicit AlphaPyramid(const ByteImage& image) {
    std::ranges::transform(image.cells, levels_.emplace_back(image.rect).cells.begin(),
                           [](Rgba8 p) { return p[3]; });
    while (levels_.back().cells.size() > 1) {
      const Grid<uint8_t>& fine = levels_.back();
      Grid<uint8_t> coarse(Int2{CeilDiv(fine.Size().x, 2), CeilDiv(fine.Size().y, 2)}, UINT8_MAX);
      fine.rect.ForEach([&](Int2 p) { coarse[p / Int2{2, 2}] = std::min(coarse[p / Int2{2, 2}], fine[p]); });
      levels_.push_back(std::move(coarse));
    }
  }

  // Whether no pixel of a rectangle is below `alpha`.
  bool AllReach(const Rect& pixels, float alpha) const {
    return AllReach(pixels, alpha, levels_.size() - 1, {});
  }

 private:
  bool AllReach(const Rect& pixels, float alpha, size_t level, Int2 square) const {
    const auto side = static_cast<int>(1U << level);
    const Rect covered{square * side, (square + Int2{1, 1}) * side};
    const Rect shared = covered.Clipped(pixels);
    if (shared.Size().x <= 0 || shared.Size().y <= 0 || static_cast<float>(levels_[level][square]) >= alpha) {
      return true;
    }
    if (shared == covered) return false;
    return std::ranges::all_of(std::array<Int2, 4>{{{0, 0}, {1, 0}, {0, 1}, {1, 1}}}, [&](Int2 quarter) {
      return AllReach(pixels, alpha, level - 1, square * 2 + quarter);
    });
  }

  std::vector<Grid<uint8_t>> levels_;
};

// The runs of pixels, as first and end, that a stretch of one axis wraps onto.
std::vector<Int2> WrappedRuns(float from, float to, int size, Wrap wrap) {
  const int first = FloorToInt(from);
  const int last = FloorToInt(to);
  const int a = WrapTexel(first, size, wrap);
  const int b = WrapTexel(last, size, wrap);
  const int span = wrap == Wrap::kMirror ? std::abs(b - a) : b - a;
  if (wrap == Wrap::kClamp || span == last - first) return {{std::min(a, b), std::max(a, b) + 1}};
  if (wrap == Wrap::kRepeat && last - first < size) return {{a, size}, {0, b + 1}};
  return {{0, size}};
}

bool TextureReaches(const World& world, const TextureUse& use, uint32_t triangle, const AlphaPyramid& alphas,
                    float alpha) {
  const Int2 size = world.images[use.image].Size();
  const auto corner = [&](Vec2 weights) {
    return PixelPlace(use, TextureUv(world, use, {triangle, weights}), size);
  };
  const Corners<Vec2> corners = {corner({0, 0}), corner({1, 0}), corner({0, 1})};
  const Vec2 reach{0.51F, 0.51F};  // Of a bilinear read.
  const Vec2 low = Min(corners[0], Min(corners[1], corners[2])) - reach;
  const Vec2 high = Max(corners[0], Max(corners[1], corners[2])) + reach;
  for (const Int2 rows : WrappedRuns(low.y, high.y, size.y, use.wrap_v)) {
    for (const Int2 columns : WrappedRuns(low.x, high.x, size.x, use.wrap_u)) {
      if (!alphas.AllReach({{columns.x, rows.x}, {columns.y, rows.y}}, alpha * UINT8_MAX)) return false;
    }
  }
  return true;
}

}  // namespace

std::vector<uint8_t> FindWholeMasks(const World& world) {
  std::vector<uint8_t> whole;
  std::map<uint32_t, AlphaPyramid> pyramids;
  for (uint32_t t = 0; t < world.TriangleCount(); ++t) {
    const Material& material = world.MaterialOf(t);
    if (material.IsSolid() || material.IsVeil()) continue;
    float alpha = material.base_color.alpha;
    if (!world.colors.empty()) alpha *= std::ranges::min(world.colors[t], {}, &Rgba::alpha).alpha;
    if (alpha < material.alpha_cutoff) continue;
    if (const TextureUse& use = material.base_color_texture; use.Present() && material.alpha_cutoff > 0) {
      const AlphaPyramid& alphas = pyramids.try_emplace(use.image, world.images[use.image]).first->second;
      if (!TextureReaches(world, use, t, alphas, material.alpha_cutoff / alpha)) continue;
    }
    whole.resize(t);
    whole.push_back(1);
  }
  return whole;
}

}  // namespace bakefarm
