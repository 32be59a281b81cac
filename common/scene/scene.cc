#include "common/scene/scene.h"

namespace bakefarm {

std::set<Int3> TouchedTiles(const Scene& scene) {
  std::set<Int3> cells;
  for (const Instance& instance : scene.instances) {
    DBox bounds;
    for (const Vec3 p : scene.meshes[instance.mesh].positions) {
      bounds.Add(instance.to_world.Point(p.As<double>()));
    }
    bounds = bounds.Grown(scene.grid.voxel_size_m);
    const Int3 low = scene.grid.TileAt(bounds.low);
    const Int3 high = scene.grid.TileAt(bounds.high);
    for (int z = low.z; z <= high.z; ++z) {
      Rect{{low.x, low.y}, {high.x + 1, high.y + 1}}.ForEach([&](Int2 p) { cells.insert({p.x, p.y, z}); });
    }
  }
  return cells;
}

}  // namespace bakefarm
