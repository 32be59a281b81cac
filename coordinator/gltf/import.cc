#include "coordinator/gltf/import.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <unordered_map>

#include "coordinator/gltf/import_mesh.h"

namespace bakefarm::gltf {
namespace {

constexpr double kFarthestM = 1e8;

DVec3 ReadVector(const Element& element, double fallback) {
  const auto [x, y, z] = element.Numbers<3>({fallback, fallback, fallback});
  return {x, y, z};
}

Transform LocalTransform(const Element& node) {
  if (node["matrix"]) {
    const auto m = node["matrix"].Numbers<16>({});
    return {{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
  }
  const auto [x, y, z, w] = node["rotation"].Numbers<4>({0, 0, 0, 1});
  const double norm = x * x + y * y + z * z + w * w;
  if (norm == 0) node["rotation"].Fail("is all zeros, which is not a rotation");
  const auto turn = [&, axis = DVec3{x, y, z}](DVec3 v) {
    return v + Cross(axis, Cross(axis, v) + v * w) * (2 / norm);
  };
  const DVec3 scale = ReadVector(node["scale"], 1);
  return {turn({scale.x, 0, 0}), turn({0, scale.y, 0}), turn({0, 0, scale.z}),
          ReadVector(node["translation"], 0)};
}

Vec3 Forward(const Transform& to_world) { return Normalize(-to_world.z).As<float>(); }

Lamp ReadLamp(const Element& light, const Transform& to_world) {
  Lamp lamp{.position = to_world.translation,
            .direction = Forward(to_world),
            .intensity = light["color"].Color(1) * light["intensity"].Within(0, 1e12F, 1)};
  // glTF forbids a range of 0, but exporters write it for "none".
  if (const float range = light["range"].Within(0, std::numeric_limits<float>::max(), 0); range > 0) {
    lamp.range_m = range;
  }
  const std::string type = light["type"].Text();
  if (type == "directional") {
    lamp.kind = LampKind::kSun;
  } else if (type == "spot") {
    lamp.kind = LampKind::kSpot;
    lamp.cos_inner = std::cos(light["spot"]["innerConeAngle"].Within(0, 1.571F, 0));
    lamp.cos_outer = std::cos(light["spot"]["outerConeAngle"].Within(0, 1.571F, kPi / 4));
  } else if (type != "point") {
    light["type"].Fail("is \"{}\", but must be directional, point or spot", type);
  }
  return lamp;
}

class Importer {
 public:
  Importer(const Document& document, const Settings& settings)
      : document_(document),
        root_(document.Root()),
        nodes_(root_["nodes"]),
        materials_(document, settings.metal_bounce(), result_.scene),
        mesh_numbers_(root_["meshes"].Count()),
        animated_(nodes_.Count()) {
    result_.scene.grid.voxel_size_m = settings.voxel_size();
  }

  ImportedScene Run() && {
    for (const Element& animation : root_["animations"].Items()) {
      for (const Element& channel : animation["channels"].Items()) {
        MarkAnimated(channel["target"]);
      }
    }
    Traverse();
    SortIntoTiles();
    return std::move(result_);
  }

 private:
  struct Visit {
    uint32_t node;
    Transform parent;
    std::string parent_id;
    bool moving;
  };
  struct Placed {
    Int3 tile;
    Instance instance;
    InstanceSource source;
  };
  struct KnownMesh {
    uint32_t index;  // None if it has no triangles.
    Box bounds;
  };

  void MarkAnimated(const Element& target) {
    if (target["node"]) animated_[target["node"].IndexInto(nodes_)] = true;
    const std::string pointer = target.Extension("KHR_animation_pointer")["pointer"].Text("");
    const std::vector<std::string_view> steps = absl::StrSplit(pointer, '/');
    size_t node = 0;
    if (steps.size() > 2 && steps[1] == "nodes" && absl::SimpleAtoi(steps[2], &node) &&
        node < animated_.size()) {
      animated_[node] = true;
    }
  }

  std::vector<uint32_t> NodeList(const Element& list) const {
    std::vector<uint32_t> nodes;
    for (const Element& item : list.Items()) nodes.push_back(item.IndexInto(nodes_));
    return nodes;
  }

  void Traverse() {
    const Element scenes = root_["scenes"];
    if (scenes.Count() == 0 && nodes_.Count() > 0) scenes.Fail("is missing, so no node is part of a scene");
    std::vector<Visit> stack;
    const auto push = [&](const Element& list, const Transform& parent, const std::string& id, bool moving) {
      const std::vector<uint32_t> nodes = NodeList(list);
      for (size_t i = nodes.size(); i-- > 0;) stack.push_back({nodes[i], parent, id, moving});
    };
    push(scenes.At(root_["scene"] ? root_["scene"].IndexInto(scenes) : 0)["nodes"], {}, "", false);

    std::vector<bool> seen(nodes_.Count());
    while (!stack.empty()) {
      const Visit visit = std::move(stack.back());
      stack.pop_back();
      const Element node = nodes_.At(visit.node);
      if (seen[visit.node]) node.Fail("has two parents, or is its own ancestor");
      seen[visit.node] = true;
      const Transform to_world = visit.parent * LocalTransform(node);
      const std::string id = UniqueId(visit.parent_id + node["name"].Text("node"));
      const Element visible = node.Extension("KHR_node_visibility")["visible"];
      const bool moving = visit.moving || animated_[visit.node] || (visible && !visible.Flag());
      if (node["mesh"]) AddMesh(node, {visit.node, id}, to_world, moving);
      AddLamp(node, to_world, moving);
      AddCamera(node, to_world);
      push(node["children"], to_world, id + "/", moving);
    }
  }

  std::string UniqueId(const std::string& wanted) {
    std::string id = wanted;
    while (!id_uses_.try_emplace(id, 1).second) id = fmt::format("{}#{}", wanted, ++id_uses_[wanted]);
    return id;
  }

  void AddLamp(const Element& node, const Transform& to_world, bool moving) {
    const Element use = node.Extension("KHR_lights_punctual");
    if (use && moving) ++result_.moving_lamps;
    if (!use || moving) return;
    const Element lights = root_.Extension("KHR_lights_punctual")["lights"];
    const Lamp lamp = ReadLamp(lights.At(use["light"].IndexInto(lights)), to_world);
    CheckReach(node, lamp.position);
    if (lamp.kind != LampKind::kPoint && !(Length(lamp.direction) > 0)) {
      node.Fail("has a scale of 0, so its light has no direction");
    }
    if (!IsBlack(lamp.intensity)) result_.scene.lamps.push_back(lamp);
  }

  void AddCamera(const Element& node, const Transform& to_world) {
    if (result_.camera || !node["camera"] || !std::isnormal(to_world.Determinant())) return;
    const Element fov =
        root_["cameras"].At(node["camera"].IndexInto(root_["cameras"]))["perspective"]["yfov"];
    if (!fov) return;
    result_.camera = {to_world.translation, Forward(to_world), Normalize(to_world.y).As<float>(),
                      std::clamp(fov.Number(), 0.01, 3.0)};
  }

  void AddMesh(const Element& node, InstanceSource source, const Transform& to_world, bool moving) {
    if (const Element instancing = node.Extension("EXT_mesh_gpu_instancing")) {
      instancing.Fail("is not supported. Export the scene with its instances as ordinary nodes");
    }
    const uint32_t index = node["mesh"].IndexInto(root_["meshes"]);
    if (moving || node["skin"] || root_["meshes"].At(index)["primitives"].At(0)["targets"]) {
      ++result_.moving_meshes;
      return;
    }
    const KnownMesh& mesh = MeshAt(index);
    if (mesh.index == kNone) return;
    for (const Vec3 corner : {mesh.bounds.low, mesh.bounds.high}) {
      CheckReach(node, to_world.Point(corner.As<double>()));
    }
    const Int3 tile = result_.scene.grid.TileAt(to_world.Point(mesh.bounds.Center().As<double>()));
    placed_.push_back({tile, {to_world, mesh.index}, std::move(source)});
  }

  static void CheckReach(const Element& node, DVec3 point) {
    if (!IsFinite(point) || Length(point) > kFarthestM) {
      node.Fail("reaches farther from the origin than the limit of {} m", kFarthestM);
    }
  }

  const KnownMesh& MeshAt(uint32_t index) {
    std::optional<KnownMesh>& known = mesh_numbers_[index];
    if (known) return *known;
    auto [mesh, source] = ImportMesh(document_, index, materials_);
    if (mesh.triangles.empty()) return known.emplace(kNone);
    const Box bounds = BoundsOf(mesh);
    result_.scene.meshes.push_back(std::move(mesh));
    result_.meshes.push_back(std::move(source));
    return known.emplace(result_.meshes.size() - 1, bounds);
  }

  void SortIntoTiles() {
    std::ranges::stable_sort(placed_, {}, &Placed::tile);
    Scene& scene = result_.scene;
    for (Placed& placed : placed_) {
      if (scene.tiles.empty() || scene.tiles.back() != placed.tile) scene.tiles.push_back(placed.tile);
      placed.instance.tile = scene.tiles.size() - 1;
      scene.instances.push_back(placed.instance);
      result_.instances.push_back(std::move(placed.source));
    }
  }

  const Document& document_;
  Element root_, nodes_;
  ImportedScene result_;
  MaterialImporter materials_;
  std::vector<std::optional<KnownMesh>> mesh_numbers_;
  std::vector<bool> animated_;
  std::unordered_map<std::string, int> id_uses_;
  std::vector<Placed> placed_;
};

}  // namespace

ImportedScene Import(const Document& document, const Settings& settings) {
  return Importer(document, settings).Run();
}

}  // namespace bakefarm::gltf
