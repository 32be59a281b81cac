"""Lights a room in Blender, and compares Cycles with a bake of what the stock glTF exporter writes.

    blender -b -P bench/blender_parity.py -- BAKEFARM FOLDER

Each kind of light is tried alone. The figure is the mean light on a small card just above the floor.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np

SAMPLES = 512
CARD_TEXELS = 16


def add_quad(
    name: str, size: float, location: tuple[float, ...], color: tuple[float, ...], tilt: float
) -> Any:
    bpy.ops.mesh.primitive_plane_add(size=size, location=location, rotation=(tilt, 0, 0))
    quad = bpy.context.object
    quad.name = name
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = (*color, 1)
    inputs["Specular"].default_value = 0  # A lightmap's bounces are diffuse.
    quad.data.materials.append(material)
    return quad


def build(kind: str) -> Any:
    """Returns the card."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    add_quad("Floor", 4, (0, 0, 0), (0.6, 0.6, 0.6), 0)
    add_quad("Wall", 4, (0, 1, 2), (0.8, 0.3, 0.2), np.pi / 2)
    if kind == "EMISSION":
        panel = add_quad("Panel", 1, (0.3, -0.4, 2), (0, 0, 0), np.pi)
        inputs = panel.active_material.node_tree.nodes["Principled BSDF"].inputs
        inputs["Emission"].default_value = (1, 1, 1, 1)
        inputs["Emission Strength"].default_value = 10
    else:
        bpy.ops.object.light_add(type=kind, location=(0.3, -0.4, 2), rotation=(0.2, 0, 0))
        light = bpy.context.object.data
        light.energy = 2 if kind == "SUN" else 100
        light.shadow_soft_size = 0.02
        if kind == "SPOT":
            light.spot_size = 1.6
    return add_quad("Card", 0.2, (0, 0, 0.05), (0.5, 0.5, 0.5), 0)


def meter_cycles(card: Any) -> Any:
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.cycles.samples = SAMPLES
    scene.cycles.use_denoising = False
    image = bpy.data.images.new("card", CARD_TEXELS, CARD_TEXELS, float_buffer=True)
    nodes = card.active_material.node_tree.nodes
    nodes.active = nodes.new("ShaderNodeTexImage")
    nodes.active.image = image
    bpy.ops.object.bake(type="DIFFUSE", pass_filter={"DIRECT", "INDIRECT"}, margin=0)
    return np.reshape(image.pixels[:], (-1, 4))[:, :3].mean(0)


def meter_bakefarm(program: str, scene: Path) -> Any:
    out = scene.with_suffix("")
    subprocess.run([program, "bake", scene, "-o", out, "--texel-size", "0.04", "--quiet"], check=True)
    manifest = json.loads((out / "manifest.json").read_text())
    card = next(instance for instance in manifest["instances"] if instance["id"] == "Card")
    page = bpy.data.images.load(str(out / manifest["pages"][card["lightmap_index"]]["lightmap"]))
    width, height = page.size
    texels = np.reshape(page.pixels[:], (height, width, 4))[::-1, :, :3]
    across, down, left, top = np.round(np.multiply(card["scale_offset"], [width, height] * 2)).astype(int)
    return texels[top : top + down, left : left + across].mean((0, 1)) * manifest["intensity"]


def main(program: str, folder: str) -> None:
    vars(np).setdefault("bool", bool)  # Blender 3.4's exporter uses a name that NumPy 1.24 lacks.
    for kind in ("SUN", "POINT", "SPOT", "EMISSION"):
        card = build(kind)
        scenes = {mode: Path(folder) / f"{kind}_{mode}.glb" for mode in ("COMPAT", "SPEC")}
        for mode, scene in scenes.items():
            bpy.ops.export_scene.gltf(filepath=str(scene), export_lights=True, convert_lighting_mode=mode)
        cycles = meter_cycles(card)
        for mode, scene in scenes.items():
            print(f"{kind} {mode}: bakefarm / Cycles =", np.round(meter_bakefarm(program, scene) / cycles, 3))


main(*sys.argv[sys.argv.index("--") + 1 :])
