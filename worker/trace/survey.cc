#include "worker/trace/survey.h"

#include "worker/trace/bouncing_light.h"
#include "worker/trace/key_light.h"
#include "worker/trace/wall_probe.h"

namespace bakefarm {
namespace {

constexpr Int2 kRight{1, 0};
constexpr Int2 kDown{0, 1};
constexpr float kStepPastWallTexels = 0.15F;
constexpr float kLowCeilingM = 0.5F;
constexpr float kLowCeilingTexels = 10;

Rect Around(Int2 texel) { return Rect{texel, texel + Int2{1, 1}}.Grown(1); }

template <RayTracer Rays>
class Surveyor {
 public:
  Surveyor(Rays& rays, const Mapping& mapping, uint32_t block)
      : rays_(rays),
        mapping_(mapping),
        rect_(mapping.blocks[block].rect),
        raster_(rays.GetFrame().GetWorld(), mapping, block),
        anchors_(raster_.Region()),
        flags_(raster_.Region()),
        near_wall_(raster_.Region().Grown(1)) {}

  Survey Run(const Lights& lights, const LayerPlan& plan, bool rough) {
    anchors_.rect.ForEach([&](Int2 texel) { anchors_[texel] = AnchorNear(texel, CenterOf(texel)); });
    LinkNeighbours();
    MoveOutOfWalls();

    Survey survey{.flags = Grid<TexelFlags>(rect_), .sites = Grid<Site>(rect_)};
    std::vector<Int2> doubtful;
    rect_.ForEach([&](Int2 texel) {
      if (anchors_[texel].chart == kNone) return;
      const bool surrounded = IsSurrounded(texel);
      survey.flags[texel] = Classify(texel, surrounded);
      survey.sites[texel] = anchors_[texel].site;
      if (!surrounded && !survey.flags[texel].cut) doubtful.push_back(texel);
    });
    FindCut(doubtful, survey.flags);
    KeyLighter(rays_, mapping_, raster_, survey, plan).Run(lights, rough, survey);
    if (lights.sampled_shares_differ) AddBouncingSampledLight(rays_, lights, mapping_, plan.groups, survey);
    return survey;
  }

 private:
  Anchor AnchorNear(Int2 texel, Vec2 at) const {
    return AnchorAt(rays_.GetFrame(), mapping_, raster_.Locate(texel, at));
  }

  float TexelSizeM(const Anchor& at) const {
    return mapping_.TexelSizeM(rays_.GetFrame().GetWorld(), at.site.triangle);
  }

  bool SameChart(Int2 a, Int2 b) const {
    return anchors_.rect.Contains(b) && anchors_[a].chart != kNone && anchors_[a].chart == anchors_[b].chart;
  }
  bool Walled(const Anchor& a, const Anchor& b) {
    return static_cast<bool>(WallBetween(rays_, mapping_, a, b));
  }

  // Nearly all links are clear, which shadow rays in packets show quickly.
  void LinkNeighbours() {
    std::vector<std::pair<Int2, Int2>> pairs;
    std::vector<Ray> probes;
    pairs.reserve(2 * anchors_.cells.size());
    probes.reserve(2 * anchors_.cells.size());
    anchors_.rect.ForEach([&](Int2 texel) {
      for (const Int2 step : {kRight, kDown}) {
        if (!SameChart(texel, texel + step)) continue;
        pairs.emplace_back(texel, step);
        probes.push_back(SkimmingRay(anchors_[texel], anchors_[texel + step]));
      }
    });
    std::vector<Shadow> shadows(probes.size());
    rays_.Occluded(probes, shadows);
    for (size_t i = 0; i < pairs.size(); ++i) {
      const auto [texel, step] = pairs[i];
      const bool linked = shadows[i] != Shadow::kBlocked || !Walled(anchors_[texel], anchors_[texel + step]);
      SetLink(texel, step, linked);
      // The wall runs through the cells on both sides of the link.
      const Int2 across{step.y, step.x};
      if (!linked) {
        Rect{texel - across, texel + step + across + Int2{1, 1}}.ForEach([&](Int2 p) { near_wall_[p] = 1; });
      }
    }
  }

  void SetLink(Int2 texel, Int2 step, bool linked) {
    TexelFlags& flags = flags_[texel];
    if (step == kRight) {
      flags.chart_right = true;
      flags.link_right = linked;
    } else {
      flags.chart_down = true;
      flags.link_down = linked;
    }
  }

  // A texel behind a wall is read by the surface in front of it, so it takes its light from there.
  void MoveOutOfWalls() {
    std::vector<std::pair<Int2, Anchor>> moves;
    rect_.Grown(1).ForEach([&](Int2 texel) {
      if (near_wall_[texel] == 0) return;
      if (const Anchor exit = NearestExit(texel); exit.chart != kNone) moves.emplace_back(texel, exit);
    });
    for (const auto& [texel, exit] : moves) {
      anchors_[texel] = exit;
      flags_[texel].hidden = flags_[texel].cut = true;
    }
    for (const auto& [texel, exit] : moves) {
      Around(texel).ForEach([&](Int2 other) { Relink(texel, other); });
    }
  }

  void Relink(Int2 moved, Int2 other) {
    if (other == moved || !SameChart(moved, other)) return;
    const Hit wall = WallBetween(rays_, mapping_, anchors_[other], anchors_[moved]);
    if (IsBehindWall(rays_, SkimmingRay(anchors_[other], anchors_[moved]), wall)) flags_[other].hidden = true;
    const Int2 first = Min(moved, other);
    if (moved.x == other.x || moved.y == other.y) SetLink(first, Max(moved, other) - first, !wall);
  }

  Anchor NearestExit(Int2 texel) {
    Anchor exit;
    float nearest = kInfinity;
    Around(texel).ForEach([&](Int2 other) {
      if (other == texel || !SameChart(texel, other)) return;
      const Anchor front = ExitToward(texel, other);
      const float distance = Length(front.position - anchors_[texel].position);
      if (front.chart == kNone || distance >= nearest) return;
      exit = front;
      nearest = distance;
    });
    return exit;
  }

  // Just in front of the walls that a texel is behind on its way to a neighbour. At a room's corner
  // there are two. None if there is no wall, or if any shows its front.
  Anchor ExitToward(Int2 texel, Int2 other) {
    constexpr int kMostWalls = 3;
    const Anchor& to = anchors_[other];
    Anchor at = anchors_[texel];
    for (int walls = 0; walls <= kMostWalls; ++walls) {
      const Hit wall = WallBetween(rays_, mapping_, at, to);
      if (!wall) return walls == 0 ? Anchor{} : at;
      const Ray ray = SkimmingRay(at, to);
      if (!IsBehindWall(rays_, ray, wall) &&
          !(walls == 0 && IsOnSliver(texel, other, wall.distance / ray.end))) {
        break;
      }
      const float fraction = (wall.distance + kStepPastWallTexels * TexelSizeM(at)) / ray.end;
      if (fraction >= 1) return to;
      const Vec2 uv = Lerp(at.uv, to.uv, fraction);
      at = AnchorNear(Length(uv - CenterOf(texel)) < Length(uv - CenterOf(other)) ? texel : other, uv);
    }
    return {};
  }

  // Whether a wall cuts only a sliver off the chart's edge, like the foot of a wall that reaches below the
  // floor. Its texel would spread the light from there into the room.
  bool IsOnSliver(Int2 texel, Int2 inner, float fraction_to_wall) const {
    constexpr float kWidestSliver = 0.25F;
    const Int2 step = inner - texel;
    return Dot(step, step) == 1 && !SameChart(texel, texel - step) && fraction_to_wall < kWidestSliver;
  }

  // By open surface of its own chart.
  bool IsSurrounded(Int2 texel) const {
    bool surrounded = near_wall_[texel] == 0;
    Around(texel).ForEach([&](Int2 other) {
      const Vec2 shift = anchors_[other].uv - CenterOf(other);
      surrounded = surrounded && anchors_[other].chart == anchors_[texel].chart && Dot(shift, shift) < 0.25F;
    });
    return surrounded;
  }

  TexelFlags Classify(Int2 texel, bool surrounded) {
    const Anchor& anchor = anchors_[texel];
    bool flat = surrounded;
    Around(texel).ForEach(
        [&](Int2 other) { flat = flat && Dot(anchors_[other].normal, anchor.normal) > 0.999999F; });
    TexelFlags flags = flags_[texel];
    flags.used = true;
    flags.hidden = flags.hidden || (near_wall_[texel] != 0 && HasLowCeiling(anchor));
    flags.flat = flat;
    return flags;
  }

  bool HasLowCeiling(const Anchor& anchor) {
    const ShadingPoint point = ShadingPointAt(rays_.GetFrame(), anchor.site);
    const float height = std::min(kLowCeilingM, kLowCeilingTexels * TexelSizeM(anchor));
    return static_cast<bool>(
        rays_.Intersect({point.position, point.geometric, 0, height, point.triangle}, Accept::kSolid));
  }

  // A texel is cut if a wall stands between its centre and a corner. Neighbours share their corners.
  void FindCut(std::span<const Int2> texels, Grid<TexelFlags>& flags) {
    constexpr std::array<Int2, 4> kCorners = {{{0, 0}, {1, 1}, {1, 0}, {0, 1}}};
    Grid<Anchor> corners(Rect{rect_.low, rect_.high + Int2{1, 1}});
    std::vector<Ray> probes;
    probes.reserve(texels.size() * kCorners.size());
    const auto corner_of = [&](Int2 texel, Int2 step) -> const Anchor& {
      Anchor& corner = corners[texel + step];
      if (corner.chart != anchors_[texel].chart) corner = AnchorNear(texel, (texel + step).As<float>());
      return corner;
    };
    for (const Int2 texel : texels) {
      for (const Int2 step : kCorners) probes.push_back(SkimmingRay(anchors_[texel], corner_of(texel, step)));
    }
    std::vector<Shadow> shadows(probes.size());
    rays_.Occluded(probes, shadows);
    for (size_t i = 0; i < shadows.size(); ++i) {
      const Int2 texel = texels[i / kCorners.size()];
      if (shadows[i] != Shadow::kBlocked || flags[texel].cut) continue;
      flags[texel].cut = Walled(anchors_[texel], corner_of(texel, kCorners[i % kCorners.size()]));
    }
  }

  Rays& rays_;
  const Mapping& mapping_;
  Rect rect_;
  BlockRaster raster_;
  Grid<Anchor> anchors_;
  Grid<TexelFlags> flags_;
  Grid<uint8_t> near_wall_;
};

}  // namespace

Survey SurveyBlock(const TracedScene& scene, const Mapping& mapping, uint32_t block, const LayerPlan& plan,
                   bool rough, uint64_t& rays_traced) {
  return scene.WithRays(mapping.pages[mapping.blocks[block].page].tile, rays_traced, [&](auto& rays) {
    return Surveyor(rays, mapping, block).Run(scene.GetLights(), plan, rough);
  });
}

}  // namespace bakefarm
