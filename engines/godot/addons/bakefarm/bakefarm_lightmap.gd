@tool
class_name BakefarmLightmap
extends LightmapGI
## Lights the scenes of `bakefarm export --engine godot` that are below this node.
##
## Godot renames nodes as it imports them, so each carries its place on the lightmap in its glTF extras.

## The export's lightmap.tres.
@export var baked: LightmapGIData:
	set(value):
		baked = value
		if is_node_ready():
			apply()


func _ready() -> void:
	apply()


## Call this after adding or removing a scene.
func apply() -> void:
	light_data = null
	if baked == null:
		return
	# A copy, so that the editor never saves this scene's paths into the export's file.
	var data := baked.duplicate() as LightmapGIData
	for node in find_children("*", "VisualInstance3D", true, false):
		var facts := _facts_of(node)
		if node is MeshInstance3D and facts.has("rect"):
			var rect: Array = facts["rect"]
			node.gi_mode = GeometryInstance3D.GI_MODE_STATIC
			data.add_user(get_path_to(node), Rect2(rect[0], rect[1], rect[2], rect[3]), int(facts["slice"]), -1)
		elif node is MeshInstance3D and node.gi_mode == GeometryInstance3D.GI_MODE_STATIC:
			node.gi_mode = GeometryInstance3D.GI_MODE_DYNAMIC  # So that the probes light it.
		elif node is Light3D and facts.has("baked"):
			node.light_bake_mode = Light3D.BAKE_STATIC if facts["baked"] else Light3D.BAKE_DYNAMIC
			if facts.get("in_probes", false):
				node.layers = 0  # Hides the light, where `visible` would hide its children too.
	var masked: bool = data.shadowmask_textures.size() > 0
	shadowmask_mode = LightmapGIData.SHADOWMASK_MODE_OVERLAY if masked else LightmapGIData.SHADOWMASK_MODE_NONE
	light_data = data


func _facts_of(node: Node) -> Dictionary:
	var extras: Variant = node.get_meta("extras", {})
	return extras.get("baked_lighting", {}) if extras is Dictionary else {}


func _validate_property(property: Dictionary) -> void:
	if property["name"] == "light_data":
		property["usage"] = PROPERTY_USAGE_NONE
