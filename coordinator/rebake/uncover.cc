#include "coordinator/rebake/uncover.h"

#include "coordinator/regions/gather_nearby.h"
#include "coordinator/stages/layout_stage.h"

namespace bakefarm {

std::map<uint32_t, uint32_t> Uncover(const BakeContext& bake, std::vector<uint32_t> instances,
                                     WorldAtlas& atlas) {
  std::erase_if(instances, [&](uint32_t i) {
    return atlas.instances[i].layout == kNone ||
           std::ranges::count(atlas.layouts[atlas.instances[i].layout].buried, 1) == 0;
  });
  std::map<uint32_t, uint32_t> uncovered;
  std::map<uint32_t, uint32_t> opened;
  for (const std::vector<uint32_t>& group : GatherInstances(bake.regions, instances)) {
    const std::shared_ptr<const Region> region = bake.regions.Touching(group);
    std::vector<std::vector<Ticket>> tickets;
    for (const uint32_t& instance : group) {
      const Blob charts = atlas.layouts[atlas.instances[instance].layout].charts.Encoded().Load();
      tickets.push_back(StartBurial(bake.job, *region, charts, {&instance, 1}));
    }
    for (size_t i = 0; i < group.size(); ++i) {
      const uint32_t layout = atlas.instances[group[i]].layout;
      if (std::ranges::equal(atlas.layouts[layout].buried, AwaitBurial(bake.job, std::move(tickets[i])),
                             std::less_equal())) {
        continue;
      }
      if (opened.try_emplace(layout, atlas.layouts.size()).second) {
        StoredLayout open = atlas.layouts[layout];
        std::ranges::fill(open.buried, 0);
        PackAgain(bake.job, bake.settings, open);
        atlas.layouts.push_back(std::move(open));
      }
      uncovered[group[i]] = opened[layout];
    }
  }
  return uncovered;
}

}  // namespace bakefarm
