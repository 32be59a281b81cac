#!/usr/bin/python3
"""Holds automatic density, with half the texels of a uniform bake, to that bake's `detail` on each level.

    density.py YARDSTICK_FOLDER CASES_FOLDER

It then bakes a small town on a 2 km plain with no flags. Exits 1 if a level falls short.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from speed import bake, print_table

TOWN_SIDE_M = 96
PLAIN_SIDE_M = 2000
PLAIN_HEIGHT_M = -0.02  # Just under the roads, which would flicker with it.


def compare(case_file: Path, folder: Path) -> tuple[list[dict[str, str]], bool]:
    from score import Case, breaches, score

    case = Case(case_file)
    uniform_run = bake(case.scene, folder / "uniform", *case.flags)
    uniform = score(case, folder / "uniform")
    half = str(int(uniform["megatexels"] * 1e6 / 2))
    automatic_run = bake(case.scene, folder / "automatic", *case.flags[:2], "--max-texels", half)
    automatic = score(case, folder / "automatic")
    rows = [
        {"level": case_file.stem, "density": name, "megatexels": f"{figures['megatexels']:.3f}"}
        | {key: f"{figures[key]:.2%}" for key in ("detail", "error", "leaks", "blots")}
        | {"seconds": f"{run.seconds:.1f}"}
        for name, figures, run in (("uniform", uniform, uniform_run), ("automatic", automatic, automatic_run))
    ]
    return rows, automatic["detail"] <= uniform["detail"] and not breaches(case, folder / "automatic")


def town_on_a_plain(folder: Path) -> dict[str, str]:
    import author
    from city import city
    from gltf import Bake, face_normals
    from score import Layout

    scene = city(TOWN_SIDE_M)
    plain = author.floor(PLAIN_SIDE_M / 2, PLAIN_HEIGHT_M)
    scene.node(name="plain", mesh=scene.mesh(plain, scene.material(0.3)))
    scene.save(folder / "town.glb")
    run = bake(folder / "town.glb", folder / "town")

    baked = Bake(folder / "town")
    layout = Layout(baked.mapped())
    pixels = np.array([page.shape[0] * page.shape[1] for page in baked.pages()])
    a, b = layout.uv[:, 1] - layout.uv[:, 0], layout.uv[:, 2] - layout.uv[:, 0]
    texels = np.abs(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]) * pixels[layout.page]
    sides = np.sqrt(np.linalg.norm(face_normals(layout.position), axis=1) / np.maximum(texels, 1e-12))
    order = np.argsort(sides)
    median = sides[order][np.searchsorted(np.cumsum(texels[order]), texels.sum() / 2)]
    far = np.abs(layout.position).max(axis=2).min(axis=1) > 2 * TOWN_SIDE_M
    return {
        "megatexels": f"{pixels.sum() / 1e6:.2f}",
        "median texel": f"{100 * median:.1f} cm",
        f"texels beyond {2 * TOWN_SIDE_M} m": f"{texels[far].sum() / 2:,.0f}",
        "seconds": f"{run.seconds:.1f}",
    }


def main(yardstick: str, cases: str) -> int:
    sys.path.insert(0, yardstick)
    levels = [file for file in sorted(Path(cases).glob("*.json")) if "peer" in json.loads(file.read_text())]
    rows, short = [], []
    with tempfile.TemporaryDirectory() as scratch:
        for level in levels:
            (Path(scratch) / level.stem).mkdir()
            pair, holds = compare(level, Path(scratch) / level.stem)
            rows += pair
            short += [] if holds else [level.stem]
        print_table(rows)
        print_table([town_on_a_plain(Path(scratch))])
    print(f"{len(levels) - len(short)} of {len(levels)} levels hold", *short)
    return 1 if short else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
