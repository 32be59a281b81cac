#include "coordinator/gltf/import.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "coordinator/gltf/import_mesh.h"
#include "coordinator/gltf/nodes.h"
#include "coordinator/gltf/pose.h"
#include "coordinator/lights/import_lamps.h"
#include "coordinator/objects/levels_of_detail.h"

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

}  // namespace

class Importer::FileReader {
 public:
  FileReader(Importer& importer, const Document& document, const std::string& label)
      : importer_(importer),
        result_(importer.result_),
        document_(document),
        root_(document.Root()),
        nodes_(root_["nodes"]),
        id_prefix_(label.empty() ? "" : label + "/"),
        first_detail_number_(importer.last_detail_number_),
        accessors_(document.accessors),
        materials_(document, importer.settings_.metal_bounce(), result_.scene, importer.images_),
        animated_(FindAnimated(root_)),
        to_world_(root_["skins"] ? nodes_.Count() : 0) {}

  void Read(uint32_t scene) {
    Traverse(root_["scenes"].At(scene)["nodes"]);
    for (PlacedInstance& placed : placed_) {  // Now that every joint is placed.
      PlaceMesh(placed);
      if (placed.instance.mesh != kNone) importer_.placed_.push_back(std::move(placed));
    }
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

  void Traverse(const Element& roots) {
    const std::vector<NodeDetail> details = FindLevelsOfDetail(nodes_, roots);
    std::vector<Visit> stack;
    const auto push = [&](const Element& list, const Ancestry& parent) {
      if (list.Count() == 0) return;
      const auto shared = std::make_shared<const Ancestry>(parent);
      for (size_t i = list.Count(); i-- > 0;) stack.push_back({list.At(i).IndexInto(nodes_), shared});
    };
    push(roots, {.path = id_prefix_});

    std::vector<bool> seen(nodes_.Count());
    while (!stack.empty()) {
      const Visit visit = std::move(stack.back());
      stack.pop_back();
      const Element node = nodes_.At(visit.node);
      if (seen[visit.node]) node.Fail("has two parents, or is its own ancestor");
      seen[visit.node] = true;
      const Ancestry own = AddNode(visit.node, *visit.parent, InScene(details[visit.node].level));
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
    const NodeSettings settings = importer_.objects_.Resolve(
        parent.settings, {node, mesh, PunctualLightOf(root_, node), id, HasLight(node), id_prefix_.size()});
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
        const bool vertex_lit =
            object.vertex_lit() && std::ranges::count(importer_.settings_.outputs(), v1::OUTPUT_VERTEX) > 0;
        placed_.push_back(
            {.instance = {.to_world = own.to_world,
                          .traits = TraitsFrom(object, own.detail, vertex_lit, result_.scene.light_names)},
             .source = {index, id, vertex_lit, importer_.files_}});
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
    std::unordered_map<std::string, int>& uses = importer_.id_uses_;
    std::string id = wanted;
    while (!uses.try_emplace(id, 1).second) id = fmt::format("{}#{}", wanted, ++uses[wanted]);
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

  // Files number their levels of detail alike.
  DetailLevel InScene(DetailLevel detail) {
    for (uint32_t* number : {&detail.group, &detail.level}) {
      if (*number != 0) *number += first_detail_number_;
      importer_.last_detail_number_ = std::max(importer_.last_detail_number_, *number);
    }
    return detail;
  }

  void PlaceMesh(PlacedInstance& placed) {
    const Element node = nodes_.At(placed.source.node);
    placed.instance.mesh = MeshOf(node);
    if (placed.instance.mesh == kNone) return;
    const Box& bounds = result_.meshes[placed.instance.mesh].bounds;
    Transform& to_world = placed.instance.to_world;
    if (node["skin"]) to_world = {};
    for (const Vec3 corner : {bounds.low, bounds.high}) CheckReach(node, to_world.Point(corner.As<double>()));
    placed.tile = result_.scene.grid.TileAt(to_world.Point(bounds.Center().As<double>()));
  }

  // None if it has no triangles.
  uint32_t MeshOf(const Element& node) {
    const uint32_t index = node["mesh"].IndexInto(root_["meshes"]);
    const uint32_t skin = node["skin"] ? node["skin"].IndexInto(root_["skins"]) : kNone;
    std::vector<double> weights;
    for (const Element& weight : (node["weights"] ? node : root_["meshes"].At(index))["weights"].Items()) {
      weights.push_back(weight.Number());
    }
    const auto [known, added] = known_meshes_.try_emplace({index, skin, weights}, kNone);
    if (!added) return known->second;

    auto [mesh, source] = ImportMesh(document_, accessors_, index, materials_);
    if (mesh.triangles.empty()) return kNone;
    if (!weights.empty()) ApplyMorphs(document_, weights, source, mesh);
    source.is_skinned = skin != kNone;
    if (skin != kNone) ApplySkin(document_, root_["skins"].At(skin), to_world_, source, mesh);
    result_.meshes.emplace_back(mesh, source);
    return known->second = result_.meshes.size() - 1;
  }

  Importer& importer_;
  ImportedScene& result_;
  const Document& document_;
  Element root_, nodes_;
  std::string id_prefix_;
  uint32_t first_detail_number_;
  AccessorCache accessors_;
  MaterialImporter materials_;
  std::vector<bool> animated_;
  std::vector<Transform> to_world_;  // Of each node, if any may be a joint.
  // By mesh, skin and weights.
  std::map<std::tuple<uint32_t, uint32_t, std::vector<double>>, uint32_t> known_meshes_;
  std::vector<PlacedInstance> placed_;
};

Importer::Importer(const Settings& settings, ImportedScene& into)
    : settings_(settings), result_(into), objects_(settings) {
  result_.scene.grid.voxel_size_m = settings.voxel_size();
}

uint32_t Importer::Add(const Document& document, const std::string& label) {
  const uint32_t scene = ChooseScene(document.Root(), settings_.gltf_scene());
  if (const size_t count = document.Root()["scenes"].Count(); count > 1 && !settings_.has_gltf_scene()) {
    result_.notes.push_back(fmt::format("Baked scene {} of {}'s {}. Use --gltf-scene to choose another.",
                                        scene, label.empty() ? "the file" : label, count));
  }
  FileReader(*this, document, label).Read(scene);
  ++files_;
  return scene;
}

void Importer::Finish() {
  AddSettingsLamps(settings_, result_);
  // With nothing to light, nothing bears on the bake.
  const bool probes = std::ranges::count(settings_.outputs(), v1::OUTPUT_PROBES) > 0;
  if (std::ranges::any_of(placed_, [&](const PlacedInstance& placed) {
        return probes || placed.source.vertex_lit || placed.instance.traits.IsLightmapped();
      })) {
    SetInstances(std::move(placed_), result_);
  }
  std::ranges::move(objects_.Notes(), std::back_inserter(result_.notes));
}

ImportedScene Import(const Document& document, const Settings& settings) {
  ImportedScene imported;
  Importer importer(settings, imported);
  importer.Add(document, "");
  importer.Finish();
  return imported;
}

}  // namespace bakefarm::gltf
