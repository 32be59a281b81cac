#include "coordinator/density/grade_mesh.h"

#include <limits>
#include <map>
#include <optional>

#include "coordinator/plan/edge_splitter.h"

namespace bakefarm {
namespace {

// Each cut makes new edges that cross other borders, and only this bound on area ends that.
constexpr float kTexelsWorthATriangle = 8;
// A corner this near a border is on it.
constexpr float kOnBorderTexels = 0.01F;
constexpr float kOnBorderShareOfChart = 1e-6F;
// A triangle takes a size of texel if it holds this many of them, or has this share of its area in them.
constexpr float kTexelsWorthKeeping = 1;
constexpr float kShareWorthKeeping = 0.25F;
// Measuring is noisy, so scales that a mesh has stay unless they are this far short, on this many texels.
constexpr float kScaleShortfall = 2.5F;
constexpr float kTexelsWorthRegrading = 200;

class Grader {
 public:
  Grader(Charts charts, const CellTree& tree, const TexelPlan& plan, Mesh& mesh, MeshSource& source)
      : triangles_(std::move(charts.triangles)),
        tree_(tree),
        plan_(plan),
        mesh_(mesh),
        splitter_(mesh, source) {}

  void SplitStraddlers(float longest_texels) {
    SplitWhile([&](size_t t) -> std::optional<Cut> {
      if (triangles_[t].chart == kNone) return std::nullopt;
      const Corners<Vec2>& uv = triangles_[t].uv;
      const Need need = NeedOf(triangles_[t]);
      if (need.wasted_texels > kTexelsWorthATriangle) {
        const std::optional<Cut> cut = AtBorderOfParts(triangles_[t], need.texel);
        if (cut && IsClearOfEnds(mesh_.At(mesh_.positions, t), *cut)) return cut;
      }
      if (Length(ChartRect::Around(uv).Size()) <= longest_texels * need.texel) return std::nullopt;
      const auto length = [&](int edge) { return Length(uv[NextCorner(edge)] - uv[edge]); };
      return Cut{LargestAxis(Vec3{length(0), length(1), length(2)}), -1, 1};
    });
  }

  // For the faces that were passed before an edge of theirs was cut.
  void CloseCracks() {
    if (!cuts_.empty()) SplitWhile([](size_t) { return std::optional<Cut>(); });
  }

  // Returns whether they are worth having in place of any earlier ones.
  bool SetScales(float texel_at_scale_1) {
    const std::vector<TexelScale> earlier =
        std::exchange(mesh_.texel_scales, std::vector<TexelScale>(triangles_.size()));
    float lacking_texels = 0;
    for (size_t t = 0; t < triangles_.size(); ++t) {
      const ChartTriangle& triangle = triangles_[t];
      if (triangle.chart == kNone) continue;
      const float texel = NeedOf(triangle).texel;
      mesh_.texel_scales[t] = {texel_at_scale_1 / texel, plan_.StretchOf(triangle.chart)};
      if (!earlier.empty() && mesh_.texel_scales[t].mean > kScaleShortfall * earlier[t].mean) {
        lacking_texels += std::abs(SignedArea(triangle.uv)) / Square(texel);
      }
    }
    return earlier.empty() || lacking_texels > kTexelsWorthRegrading;
  }

 private:
  // Where a height that is linear along an edge is zero.
  struct Cut {
    int edge = 0;
    float from = 0, to = 0;

    float Fraction() const { return from / (from - to); }
  };

  struct Need {
    float texel = kInfinity;
    float wasted_texels = 0;  // On the parts of a triangle that need fewer.
  };

  float SlackOf(uint32_t chart, float texel) const {
    return std::max(kOnBorderTexels * texel, kOnBorderShareOfChart * tree_.nodes[chart].cell.rect.LongSide());
  }

  Need NeedOf(const ChartTriangle& triangle) const {
    if (const float whole = plan_.TexelOf(triangle.chart); whole > 0) return {whole};
    const float area = std::abs(SignedArea(triangle.uv));
    std::map<float, float> area_by_texel;
    const auto is_part = [&](uint32_t node) { return plan_.TexelOf(node) > 0; };
    tree_.Descend(triangle.chart, ChartRect::Around(triangle.uv), is_part, [&](uint32_t part) {
      const float texel = plan_.TexelOf(part);
      const Vec2 slack = Vec2{1, 1} * SlackOf(triangle.chart, texel);
      const ChartRect& rect = tree_.nodes[part].cell.rect;
      area_by_texel[texel] += OverlapOf(triangle.uv, {rect.low + slack, rect.high - slack}).area;
    });
    float finest = kInfinity;
    float needed_texels = 0;
    std::pair<float, float> largest{-1, 1};  // An overlap's area, and its texel.
    for (const auto [texel, overlap] : area_by_texel) {
      needed_texels += overlap / Square(texel);
      if (overlap > largest.first) largest = {overlap, texel};
      if (overlap > std::min(kTexelsWorthKeeping * Square(texel), kShareWorthKeeping * area)) {
        finest = std::min(finest, texel);
      }
    }
    finest = std::min(finest, largest.second);
    return {finest, area / Square(finest) - needed_texels};
  }

  // To the simplest fraction that moves it no farther than this, so that meshes which abut cut an edge alike.
  static Cut Rounded(const Cut& cut, float slack) {
    for (int halvings = 1; halvings < std::numeric_limits<float>::digits; ++halvings) {
      const float parts = std::ldexp(1.0F, halvings);
      const float fraction = std::round(cut.Fraction() * parts) / parts;
      if (std::abs((fraction - cut.Fraction()) * (cut.from - cut.to)) <= slack) {
        return {cut.edge, -fraction, 1 - fraction};
      }
    }
    return cut;
  }

  // On the first line that halves the chart's cells and runs through the triangle.
  std::optional<Cut> AtBorderOfParts(const ChartTriangle& triangle, float texel) const {
    const float slack = SlackOf(triangle.chart, texel);
    for (uint32_t node = triangle.chart; plan_.TexelOf(node) == 0;) {
      const uint32_t first = tree_.nodes[node].first_child;
      const Vec2 border = tree_.nodes[first].cell.rect.high;
      const Vec2 axis = border.x < tree_.nodes[node].cell.rect.high.x ? Vec2{1, 0} : Vec2{0, 1};
      Vec3 heights;
      for (int c = 0; c < 3; ++c) heights[c] = Dot(triangle.uv[c] - border, axis);
      for (int edge = 0; edge < 3; ++edge) {
        const Cut cut{edge, heights[edge], heights[NextCorner(edge)]};
        if (std::min(cut.from, cut.to) < -slack && std::max(cut.from, cut.to) > slack) {
          return Rounded(cut, slack / 2);
        }
      }
      node = MaxComponent(heights) > slack ? first + 1 : first;
    }
    return std::nullopt;
  }

  // The faces across an edge that was cut take the same point, so that no crack opens.
  std::optional<Cut> KnownCut(const Corners<Vec3>& p) const {
    for (int edge = 0; edge < 3; ++edge) {
      const auto known = cuts_.find({p[edge], p[NextCorner(edge)]});
      if (known != cuts_.end()) return Cut{edge, known->second.first, known->second.second};
    }
    return std::nullopt;
  }

  // False if rounding would put the point on an end of the edge.
  static bool IsClearOfEnds(const Corners<Vec3>& p, const Cut& cut) {
    const float length = Length(p[NextCorner(cut.edge)] - p[cut.edge]);
    return std::min(cut.Fraction(), 1 - cut.Fraction()) * length > RoundingError(p) / 4;
  }

  bool Record(const Corners<Vec3>& p, const Cut& cut) {
    if (!IsClearOfEnds(p, cut)) return false;
    const Vec3 from = p[cut.edge];
    const Vec3 to = p[NextCorner(cut.edge)];
    cuts_[{from, to}] = {cut.from, cut.to};
    cuts_[{to, from}] = {cut.to, cut.from};
    return true;
  }

  template <typename ChooseCut>
  void SplitWhile(ChooseCut choose) {
    for (size_t t = 0; t < triangles_.size();) {
      const Corners<Vec3> p = mesh_.At(mesh_.positions, t);
      std::optional<Cut> cut = KnownCut(p);
      if (!cut) {
        cut = choose(t);
        if (!cut || !Record(p, *cut)) {
          ++t;
          continue;
        }
      }
      const int edge = cut->edge;
      splitter_.Split(t, edge, cut->from, cut->to);
      ChartTriangle second = triangles_[t];
      second.uv[edge] = triangles_[t].uv[NextCorner(edge)] =
          Lerp(second.uv[edge], second.uv[NextCorner(edge)], cut->Fraction());
      triangles_.push_back(second);
    }
  }

  std::vector<ChartTriangle> triangles_;  // As in the mesh.
  const CellTree& tree_;
  const TexelPlan& plan_;
  Mesh& mesh_;
  EdgeSplitter splitter_;
  // The heights at an edge's ends, by their positions, as its faces need not share vertices.
  std::map<std::pair<Vec3, Vec3>, std::pair<float, float>> cuts_;
};

}  // namespace

bool GradeMesh(Charts charts, const CellTree& tree, const TexelPlan& plan, float texel_at_scale_1,
               float longest_texels, Mesh& mesh, MeshSource& source) {
  Grader grader(std::move(charts), tree, plan, mesh, source);
  grader.SplitStraddlers(longest_texels);
  grader.CloseCracks();
  return grader.SetScales(texel_at_scale_1);
}

}  // namespace bakefarm
