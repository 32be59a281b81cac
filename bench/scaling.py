#!/usr/bin/python3
"""Shows how time grows with the number of lights, and with the triangles of one mesh.

    scaling.py YARDSTICK_FOLDER

Noise is the mean relative standard error before denoising. Time at equal error charges the gathering by its square.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from speed import STAGES, bake, print_table


def lit_hall(lamps: int, emitters: int) -> Any:
    """Pillars on a floor, under lights of the same total power however many they are."""
    import author

    scene, random = author.Scene(), np.random.default_rng(1)
    pillars = [author.box((x, 0, z), (x + 1, 4, z + 1)) for x in range(-24, 25, 8) for z in range(-24, 25, 8)]
    scene.node(mesh=scene.mesh(np.concatenate([author.floor(30), *pillars]), scene.material(0.5)))
    places = random.uniform((-30, 4.5, -30), (30, 6, 30), (lamps + emitters, 3))
    for place in places[:lamps]:
        scene.light("point", 3000 / lamps, place)
    if emitters:
        downward = np.array([(0, 0, 0), (1, 0, 0), (0, 0, 1)]) * (30 / emitters) ** 0.5
        glow = scene.mesh(places[lamps:, None] + downward, scene.material(0, emission=600))
        scene.node(mesh=glow, extras={"bakefarm_receives_lightmap": False})
    return scene


def terrain(triangles: int) -> Any:
    import author

    side = round((triangles / 2) ** 0.5) + 1
    x, z = np.meshgrid(*[np.linspace(-100, 100, side)] * 2, indexing="ij")
    points = np.stack([x, 6 * np.sin(x / 9) * np.cos(z / 13) + np.sin(x + 2 * z) / 3, z], axis=-1).reshape(
        -1, 3
    )
    first = (np.arange(side - 1)[:, None] * side + np.arange(side - 1)).reshape(-1, 1)
    scene = author.Scene()
    corners = scene.accessor((first + [0, 1, side + 1, 0, side + 1, side]).ravel(), indices=True)
    primitive = {
        "attributes": {"POSITION": scene.accessor(points)},
        "indices": corners,
        "material": scene.material(0.4),
    }
    scene.node(mesh=scene.add("meshes", {"primitives": [primitive]}))
    return scene


def main(yardstick: str) -> None:
    sys.path.insert(0, yardstick)
    with tempfile.TemporaryDirectory() as temporary:
        folder, rows = Path(temporary), []
        for kind, counts in (("lamps", (300, 3000)), ("emissive triangles", (10_000, 100_000))):
            first_noise = 0.0
            for count in counts:
                (lit_hall(count, 0) if kind == "lamps" else lit_hall(0, count)).save(folder / "scene.glb")
                run = bake(folder / "scene.glb", folder / f"{count}", "--texel-size", "0.15")
                first_noise = first_noise or run.stats["noise"]
                extra = run.total("seconds", STAGES["gather"]) * ((run.stats["noise"] / first_noise) ** 2 - 1)
                rows.append(
                    {
                        "lights": f"{count:,} {kind}",
                        "seconds": f"{run.seconds:.2f}",
                        "noise": f"{run.stats['noise']:.1%}",
                        "at equal error": f"{run.seconds + extra:.2f}",
                    }
                )
        print_table(rows)

        rows = []
        for count in (50_000, 500_000, 5_000_000):
            terrain(count).save(folder / "scene.glb")
            run = bake(folder / "scene.glb", folder / f"{count}", "--texel-size", "1", "--quality", "preview")
            row = {"triangles": f"{count:,}"} | {
                stage: f"{run.total('seconds', (stage,)):.2f}" for stage in STAGES["layout"]
            }
            rows.append(
                row
                | {
                    "whole preview": f"{run.seconds:.2f}",
                    "peak MiB": str(run.stats["peak_memory_bytes"] >> 20),
                }
            )
        print_table(rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
