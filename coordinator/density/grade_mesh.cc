#include "coordinator/density/grade_mesh.h"

#include <set>

#include "coordinator/plan/edge_splitter.h"

namespace bakefarm {
namespace {

constexpr float kTexelsWorthATriangle = 48;
// A part sets a triangle's texels if it has this many of them there, or this share of the triangle.
constexpr float kTexelsWorthKeeping = 4;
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
    SplitWhile([&](size_t t) {
      if (triangles_[t].chart == kNone) return kNoEdge;
      const Corners<Vec2>& uv = triangles_[t].uv;
      const Need need = NeedOf(triangles_[t]);
      const bool too_long = Length(ChartRect::Around(uv).Size()) > longest_texels * need.texel;
      if (!too_long && need.wasted_texels <= kTexelsWorthATriangle) return kNoEdge;
      // With the chart taken as a square, a rectangle of two triangles splits along the borders of its cells.
      const Vec2 size = too_long ? Vec2{1, 1} : tree_.nodes[triangles_[t].chart].cell.chart_size;
      const auto length = [&](int edge) { return Length((uv[NextCorner(edge)] - uv[edge]) / size); };
      const int edge = LargestAxis(Vec3{length(0), length(1), length(2)});
      const auto [from, to] = EdgeOf(t, edge);
      if ((from + to) * 0.5F == from || (from + to) * 0.5F == to) return kNoEdge;
      halved_.insert({from, to});
      return edge;
    });
  }

  // The faces across a halved edge take its midpoint too.
  void CloseCracks() {
    if (halved_.empty()) return;
    SplitWhile([&](size_t t) {
      for (int edge = 0; edge < 3; ++edge) {
        if (halved_.contains(EdgeOf(t, edge))) return edge;
      }
      return kNoEdge;
    });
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
  static constexpr int kNoEdge = -1;

  struct Need {
    float texel = kInfinity;
    float wasted_texels = 0;  // On the parts of a triangle that need fewer.
  };

  Need NeedOf(const ChartTriangle& triangle) const {
    if (const float whole = plan_.TexelOf(triangle.chart); whole > 0) return {whole};
    const float area = std::abs(SignedArea(triangle.uv));
    float finest = kInfinity;
    float needed_texels = 0;
    std::pair<float, float> largest{-1, 1};  // An overlap's area, and its texel.
    const auto is_part = [&](uint32_t node) { return plan_.TexelOf(node) > 0; };
    tree_.Descend(triangle.chart, ChartRect::Around(triangle.uv), is_part, [&](uint32_t part) {
      const float overlap = OverlapOf(triangle.uv, tree_.nodes[part].cell.rect).area;
      const float texel = plan_.TexelOf(part);
      needed_texels += overlap / Square(texel);
      largest = std::max(largest, {overlap, texel});
      if (overlap > std::min(kTexelsWorthKeeping * Square(texel), kShareWorthKeeping * area)) {
        finest = std::min(finest, texel);
      }
    });
    finest = std::min(finest, largest.second);
    return {finest, area / Square(finest) - needed_texels};
  }

  // By position, as the faces of an edge need not share vertices.
  std::pair<Vec3, Vec3> EdgeOf(size_t triangle, int edge) const {
    const Corners<Vec3> p = mesh_.At(mesh_.positions, triangle);
    return std::minmax(p[edge], p[NextCorner(edge)]);
  }

  template <typename ChooseEdge>
  void SplitWhile(ChooseEdge choose) {
    for (size_t t = 0; t < triangles_.size();) {
      const int edge = choose(t);
      if (edge == kNoEdge) {
        ++t;
        continue;
      }
      splitter_.Halve(t, edge);
      ChartTriangle second = triangles_[t];
      second.uv[edge] = triangles_[t].uv[NextCorner(edge)] =
          (second.uv[edge] + second.uv[NextCorner(edge)]) * 0.5F;
      triangles_.push_back(second);
    }
  }

  std::vector<ChartTriangle> triangles_;  // As in the mesh.
  const CellTree& tree_;
  const TexelPlan& plan_;
  Mesh& mesh_;
  EdgeSplitter splitter_;
  std::set<std::pair<Vec3, Vec3>> halved_;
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
