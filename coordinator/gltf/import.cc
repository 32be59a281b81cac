#include "coordinator/gltf/import.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "coordinator/gltf/import_mesh.h"
#include "coordinator/gltf/nodes.h"
#include "coordinator/gltf/pose.h"
#include "coordinator/lights/import_lamps.h"
#include "coordinator/objects/levels_of_detail.h"
#include "coordinator/objects/object_settings.h"

namespace bakefarm::gltf {
namespace {

Traits TraitsFrom(const v1::Object& object, DetailLevel detail, bool vertex_lit, LightNames& names) {
  return {.texel_scale = object.receives_lightmap() && !vertex_lit ? object.texel_scale() : 0,
          .lod_group = detail.group,
          .lod_level = detail.level,
          .casts_shadows = static_cast<uint16_t>(object.casts_shadows()),
          .group = names.GroupNamed(object.group(), kOtherGroup),
          .glow = SharesOf(object.mode(), object.bounce())};
}

class Importer {
 public:
  Importer(const Document& document, const Settings& settings)
      : document_(document),
        root_(document.Root()),
        nodes_(root_["nodes"]),
        materials_(document, settings.metal_bounce(), result_.scene),
        objects_(settings),
        animated_(FindAnimated(root_)),
        to_world_(root_["skins"] ? nodes_.Count() : 0),
        bakes_vertices_(std::ranges::count(settings.outputs(), v1::OUTPUT_VERTEX) > 0) {
    result_.scene.grid.voxel_size_m = settings.voxel_size();
  }

  ImportedScene Run(const Settings& settings) && {
    const uint32_t scene = ChooseScene(root_, settings.gltf_scene());
    if (settings.has_gltf_scene()) {
      result_.chosen_scene = scene;
    } else if (root_["scenes"].Count() > 1) {
      result_.notes.push_back(
          fmt::format("Baked scene {} of the file's {}. Use --gltf-scene to choose another.", scene,
                      root_["scenes"].Count()));
    }
    Traverse(root_["scenes"].At(scene)["nodes"]);
    for (Placed& placed : placed_) PlaceMesh(placed);  // Now that every joint is placed.
    AddSettingsLamps(settings, result_);
    SortIntoTiles();
    std::ranges::move(objects_.Notes(), std::back_inserter(result_.notes));
    return std::move(result_);
  }

 private:
  // What a node hands down.
  struct Ancestry {
    Transform to_world;
    std::string path;
    v1::Object settings;
    DetailLevel detail;
    bool animated = false;
    bool hidden = false;
  };
  struct Visit {
    uint32_t node;
    std::shared_ptr<const Ancestry> parent;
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

  void Traverse(const Element& roots) {
    const std::vector<NodeDetail> details = FindLevelsOfDetail(nodes_, roots);
    std::vector<Visit> stack;
    const auto push = [&](const Element& list, const Ancestry& parent) {
      if (list.Count() == 0) return;
      const auto shared = std::make_shared<const Ancestry>(parent);
      for (size_t i = list.Count(); i-- > 0;) stack.push_back({list.At(i).IndexInto(nodes_), shared});
    };
    push(roots, {});

    std::vector<bool> seen(nodes_.Count());
    while (!stack.empty()) {
      const Visit visit = std::move(stack.back());
      stack.pop_back();
      const Element node = nodes_.At(visit.node);
      if (seen[visit.node]) node.Fail("has two parents, or is its own ancestor");
      seen[visit.node] = true;
      const Ancestry own = AddNode(visit.node, *visit.parent, details[visit.node].level);
      // These stand in for the node, so they have its parent's place and its own settings.
      for (const uint32_t coarser : details[visit.node].coarser) {
        stack.push_back(
            {coarser, std::make_shared<const Ancestry>(visit.parent->to_world, visit.parent->path,
                                                       own.settings, own.detail, own.animated, own.hidden)});
      }
      push(node["children"], own);
    }
  }

  Ancestry AddNode(uint32_t index, const Ancestry& parent, DetailLevel detail) {
    const Element node = nodes_.At(index);
    const Element mesh =
        node["mesh"] ? root_["meshes"].At(node["mesh"].IndexInto(root_["meshes"])) : node["mesh"];
    const Element visible = node.Extension("KHR_node_visibility")["visible"];
    const std::string id = UniqueId(parent.path + node["name"].Text("node"));
    const NodeSettings settings =
        objects_.Resolve(parent.settings, {node, mesh, PunctualLightOf(root_, node), id, HasLight(node)});
    Ancestry own{parent.to_world * LocalTransform(node),
                 id + "/",
                 settings.for_children,
                 detail.Within(parent.detail),
                 parent.animated || animated_[index],
                 parent.hidden || (visible && !visible.Flag())};
    if (!to_world_.empty()) to_world_[index] = own.to_world;
    AddCamera(node, own.to_world);

    const v1::Object& object = settings.values;
    const auto stays = [&](bool can_move) {
      return !own.hidden && (object.has_static_() ? object.static_() : !can_move);
    };
    // A coarser level's lights are copies of the finest one's.
    if ((HasLight(node) || object.has_type()) && own.detail.level == 0) {
      if (stays(own.animated)) {
        AddNodeLamp(root_, node, own.to_world, id, settings, result_);
      } else {
        AddMovingLamp(root_, node, own.to_world, result_);
      }
    }
    if (mesh && object.exclude()) NoteUnbaked(mesh);
    if (mesh && !object.exclude()) {
      if (stays(own.animated || node["skin"] || mesh["primitives"].At(0)["targets"])) {
        const bool vertex_lit = bakes_vertices_ && object.vertex_lit();
        placed_.push_back(
            {.instance = {.to_world = own.to_world,
                          .traits = TraitsFrom(object, own.detail, vertex_lit, result_.scene.light_names)},
             .source = {index, id, vertex_lit}});
      } else {
        ++result_.moving_meshes;
        NoteUnbaked(mesh);
      }
    }
    return own;
  }

  void NoteUnbaked(const Element& mesh) {
    for (const Element& primitive : mesh["primitives"].Items()) {
      if (!primitive["material"]) continue;
      const Element material = root_["materials"].At(primitive["material"].IndexInto(root_["materials"]));
      result_.has_unbaked_glow = result_.has_unbaked_glow || !IsBlack(material["emissiveFactor"].Color(0));
    }
  }

  std::string UniqueId(const std::string& wanted) {
    std::string id = wanted;
    while (!id_uses_.try_emplace(id, 1).second) id = fmt::format("{}#{}", wanted, ++id_uses_[wanted]);
    return id;
  }

  void AddCamera(const Element& node, const Transform& to_world) {
    if (result_.camera || !node["camera"] || !std::isnormal(to_world.Determinant())) return;
    const Element fov =
        root_["cameras"].At(node["camera"].IndexInto(root_["cameras"]))["perspective"]["yfov"];
    if (!fov) return;
    result_.camera = {to_world.translation, Forward(to_world), Normalize(to_world.y).As<float>(),
                      std::clamp(fov.Number(), 0.01, 3.0)};
  }

  void PlaceMesh(Placed& placed) {
    const Element node = nodes_.At(placed.source.node);
    const KnownMesh& mesh = MeshOf(node);
    Transform& to_world = placed.instance.to_world;
    placed.instance.mesh = mesh.index;
    if (mesh.index == kNone) return;
    if (node["skin"]) to_world = {};
    for (const Vec3 corner : {mesh.bounds.low, mesh.bounds.high}) {
      CheckReach(node, to_world.Point(corner.As<double>()));
    }
    placed.tile = result_.scene.grid.TileAt(to_world.Point(mesh.bounds.Center().As<double>()));
  }

  const KnownMesh& MeshOf(const Element& node) {
    const uint32_t index = node["mesh"].IndexInto(root_["meshes"]);
    const uint32_t skin = node["skin"] ? node["skin"].IndexInto(root_["skins"]) : kNone;
    std::vector<double> weights;
    for (const Element& weight : (node["weights"] ? node : root_["meshes"].At(index))["weights"].Items()) {
      weights.push_back(weight.Number());
    }
    const auto [entry, added] = known_meshes_.try_emplace({index, skin, weights}, kNone);
    KnownMesh& known = entry->second;
    if (!added) return known;

    auto [mesh, source] = ImportMesh(document_, index, materials_);
    if (mesh.triangles.empty()) return known;
    if (!weights.empty()) ApplyMorphs(document_, weights, source, mesh);
    if (skin != kNone) ApplySkin(document_, root_["skins"].At(skin), to_world_, source, mesh);
    known = {static_cast<uint32_t>(result_.meshes.size()), BoundsOf(mesh)};
    result_.scene.meshes.push_back(std::move(mesh));
    result_.meshes.push_back(std::move(source));
    return known;
  }

  void SortIntoTiles() {
    std::erase_if(placed_, [](const Placed& placed) { return placed.instance.mesh == kNone; });
    // With no lightmap to shade, nothing bears on the bake.
    if (std::ranges::none_of(placed_,
                             [](const Placed& placed) { return placed.instance.traits.IsLightmapped(); })) {
      return;
    }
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
  ObjectResolver objects_;
  std::vector<bool> animated_;
  std::vector<Transform> to_world_;  // Of each node, if any may be a joint.
  bool bakes_vertices_;
  std::map<std::tuple<uint32_t, uint32_t, std::vector<double>>, KnownMesh>
      known_meshes_;  // By mesh, skin and weights.
  std::unordered_map<std::string, int> id_uses_;
  std::vector<Placed> placed_;
};

}  // namespace

ImportedScene Import(const Document& document, const Settings& settings) {
  return Importer(document, settings).Run(settings);
}

}  // namespace bakefarm::gltf
