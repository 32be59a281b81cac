#include "worker/rays/bvh_rays.h"

#include <memory>
#include <utility>

#include "common/math/prefetch.h"
#include "worker/rays/bvh_steps.h"

namespace bakefarm {
namespace {

using namespace avx2;

template <typename Query>
[[BAKEFARM_AVX2, gnu::flatten]] auto TraceAlone(const Bvh& bvh, const Frame& frame, const Ray& ray,
                                                Query query) {
  BvhWalker<Query> walker;
  uint32_t top = walker.Start(ray, query);
  walker.Enter(top, frame.OriginOf(bvh.root.cell), bvh.root.next);
  for (LeafCrossings found;;) {
    const BvhLink link = walker.At(top);
    if (link.GetKind() == BvhLink::Kind::kNode) {
      top = walker.VisitNode(top, bvh.nodes[link.Index()]);
    } else if (link.GetKind() == BvhLink::Kind::kLeaf) {
      --top;
      if (walker.VisitLeaf(bvh.leaves[link.Index()], found)) top = walker.Take(top, frame.GetWorld(), found);
    } else if (link.GetKind() == BvhLink::Kind::kPortal) {
      const BvhPortal& portal = bvh.portals[link.Index()];
      walker.Enter(top, frame.OriginOf(portal.cell), portal.next);
    } else {
      typename Query::Result result{};
      walker.Report(frame.GetWorld(), result);
      return result;
    }
  }
}

// One ray alone spends most of its time on branches that the processor guesses wrongly. Here many take turns.
// They are filed by the kind of their next step, and each kind is a loop of steps that overlap.
template <typename Query>
class RayStream {
 public:
  [[BAKEFARM_AVX2, gnu::flatten]] void Trace(const Bvh& bvh, const Frame& frame, std::span<const Ray> rays,
                                             std::span<typename Query::Result> results) {
    const World& world = frame.GetWorld();
    const Vec3 root_origin = frame.OriginOf(bvh.root.cell);
    size_t started = 0;
    size_t moved = 0;
    for (; started < std::min(kWalkers, rays.size()); ++started) {
      Start(moved++, walkers_[started], rays[started], root_origin, bvh.root.next);
    }
    for (Counts counts; moved > 0;) {
      File(moved, counts);
      moved = VisitNodes(bvh, std::exchange(counts.nodes, 0));
      // The other kinds wait until there are enough to be worth a loop.
      if (2 * counts.leaves >= moved) moved = VisitLeaves(bvh, world, std::exchange(counts.leaves, 0), moved);
      if (4 * counts.others < moved) continue;
      for (size_t i = 0; i < counts.others; ++i) {
        const Turn turn = at_others_.turns[i];
        const BvhLink link = at_others_.links[i];
        Walker& walker = WalkerOf(turn);
        if (link.GetKind() == BvhLink::Kind::kPortal) {
          const BvhPortal& portal = bvh.portals[link.Index()];
          walker.Enter(TopOf(turn), frame.OriginOf(portal.cell), portal.next);
          Move(moved++, turn, TopOf(turn));
        } else {
          walker.Report(world, results[&walker.GetRay() - rays.data()]);
          if (started < rays.size()) Start(moved++, walker, rays[started++], root_origin, bvh.root.next);
        }
      }
      counts.others = 0;
    }
  }

 private:
  static constexpr size_t kWalkers = 64;  // What they touch must fit the first-level cache.
  static constexpr uint32_t kTopBits = 10;
  static_assert(BvhStack::kSize < 1U << kTopBits);

  // An odd number of cache lines long, or all would crowd into a few sets of the cache.
  struct Walker : BvhWalker<Query> {
    alignas(64) std::array<char, sizeof(BvhWalker<Query>) % 128 + 64> padding;
  };
  // Where a walker is in memory, and the top of its stack.
  enum class Turn : uint32_t {};
  struct Turns {
    std::array<Turn, kWalkers + kLaneCount> turns;
    std::array<BvhLink, kWalkers + kLaneCount> links;  // What is on top.
  };
  struct Counts {
    size_t nodes = 0, leaves = 0, others = 0;
  };

  static uint32_t TopOf(Turn turn) { return static_cast<uint32_t>(turn) & ((1U << kTopBits) - 1); }
  Turn TurnOf(const Walker& walker) const {
    return Turn{static_cast<uint32_t>((&walker - walkers_.data()) * sizeof(Walker)) << kTopBits};
  }
  Walker& WalkerOf(Turn turn) {
    return *reinterpret_cast<Walker*>(reinterpret_cast<char*>(&walkers_) +
                                      (static_cast<uint32_t>(turn) >> kTopBits));
  }
  void Move(size_t place, Turn turn, uint32_t top) {
    moved_.links[place] = WalkerOf(turn).At(top);
    moved_.turns[place] = Turn{static_cast<uint32_t>(turn) - TopOf(turn) + top};
  }

  [[BAKEFARM_AVX2]] void Start(size_t place, Walker& walker, const Ray& ray, Vec3 origin, BvhLink root) {
    static constexpr Query kFresh{};
    const uint32_t top = walker.Start(ray, kFresh);
    walker.Enter(top, origin, root);
    Move(place, TurnOf(walker), top);
  }

  [[BAKEFARM_AVX2]] void File(size_t moved, Counts& counts) {
    for (size_t first = 0; first < moved; first += kLaneCount) {
      const __m256i links = Load(&moved_.links[first]);
      const uint32_t unused = 0xffU << std::min<size_t>(moved - first, kLaneCount);
      const uint32_t other = SetOf(links);  // The two bits of the kind.
      const uint32_t leaf = SetOf(_mm256_slli_epi32(links, 1));
      Append(first, (other | leaf | unused) & 0xffU, at_nodes_, counts.nodes);
      Append(first, (other | ~leaf | unused) & 0xffU, at_leaves_, counts.leaves);
      Append(first, (~other | unused) & 0xffU, at_others_, counts.others);
    }
  }

  [[BAKEFARM_AVX2]] void Append(size_t first, uint32_t left_out, Turns& to, size_t& count) {
    Store(&to.turns[count], Without(Load(&moved_.turns[first]), left_out));
    Store(&to.links[count], Without(Load(&moved_.links[first]), left_out));
    count += kLaneCount - std::popcount(left_out);
  }

  // These return how many have now moved.
  [[BAKEFARM_AVX2, gnu::flatten, gnu::noinline]] size_t VisitNodes(const Bvh& bvh, size_t count) {
    const BvhNode* nodes = bvh.nodes.data();
    for (size_t i = 0; i < count; ++i) {
      const Turn turn = at_nodes_.turns[i];
      Move(i, turn, WalkerOf(turn).VisitNode(TopOf(turn), nodes[at_nodes_.links[i].Index()]));
    }
    return count;
  }

  [[BAKEFARM_AVX2, gnu::flatten, gnu::noinline]] size_t VisitLeaves(const Bvh& bvh, const World& world,
                                                                    size_t count, size_t moved) {
    const BvhLeaf* leaves = bvh.leaves.data();
    for (size_t i = 0; i < count; ++i) Prefetch(leaves[at_leaves_.links[i].Index()]);
    size_t finds = 0;
    for (size_t i = 0; i < count; ++i) {
      const Turn turn = at_leaves_.turns[i];
      Move(moved + i, turn, TopOf(turn) - 1);
      finders_[finds] = moved + i;
      finds +=
          static_cast<size_t>(WalkerOf(turn).VisitLeaf(leaves[at_leaves_.links[i].Index()], found_[finds]));
    }
    for (size_t i = 0; i < finds; ++i) {
      const Turn turn = moved_.turns[finders_[i]];
      Move(finders_[i], turn, WalkerOf(turn).Take(TopOf(turn), world, found_[i]));
    }
    return moved + count;
  }

  std::array<Walker, kWalkers> walkers_;
  Turns moved_, at_nodes_, at_leaves_, at_others_;
  std::array<size_t, kWalkers> finders_;  // Of `found_`, as places in `moved_`.
  std::array<LeafCrossings, kWalkers> found_;
};

template <typename Query, typename Result>
void TraceTogether(const Bvh& bvh, const Frame& frame, std::span<const Ray> rays, std::span<Result> results) {
  thread_local const auto stream = std::make_unique<RayStream<Query>>();
  stream->Trace(bvh, frame, rays, results);
}

}  // namespace

bool BvhRays::IsSupported() { return __builtin_cpu_supports("x86-64-v3") != 0; }

Hit BvhRays::Intersect(const Ray& ray, Accept accept) const {
  return TraceAlone(*bvh_, frame_, ray, NearestHit(accept));
}

Shadow BvhRays::Occluded(const Ray& ray) const { return TraceAlone(*bvh_, frame_, ray, DarkestShadow()); }

void BvhRays::IntersectAll(std::span<const Ray> rays, std::span<Hit> hits) const {
  TraceTogether<NearestHit>(*bvh_, frame_, rays, hits);
}

void BvhRays::OccludedAll(std::span<const Ray> rays, std::span<Shadow> shadows) const {
  TraceTogether<DarkestShadow>(*bvh_, frame_, rays, shadows);
}

}  // namespace bakefarm
