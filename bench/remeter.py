"""Meters a case's points again with Blender Cycles, without two faults of its reference.

    blender -b -P bench/remeter.py -- YARDSTICK_FOLDER CASE.json SAMPLES OUT.json

Cycles lets a face shadow its own duplicate, so duplicates are removed. The references also stop at
64 bounces, which is too few between white sheets, so this allows Cycles's most, 1,024.
"""

import hashlib
import json
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np

MOST_BOUNCES = 1024


def drop_duplicates(surface: Any) -> int:
    """Keeps the first of each set of faces with the same corners and winding. Returns how many went."""
    first: dict[tuple[float, ...], int] = {}
    for index, face in enumerate(np.round(surface.position, 5) + 0.0):
        first.setdefault(min(tuple(np.roll(face, turn, 0).ravel()) for turn in range(3)), index)
    dropped = len(surface.position) - len(first)
    for field in ("position", "normal", "uv0", "color"):
        setattr(surface, field, getattr(surface, field)[list(first.values())])
    return dropped


def main(yardstick: str, case_file: str, samples: str, out: str) -> None:
    sys.path.insert(0, yardstick)
    import peer
    from gltf import Glb

    case_path = Path(case_file)
    case = json.loads(case_path.read_text())
    glb = Glb(case_path.parent / case["scene"])
    surfaces = glb.surfaces()
    duplicates = sum(map(drop_duplicates, surfaces))
    peer.start(glb, case["sky"])
    cycles = bpy.context.scene.cycles
    cycles.max_bounces = cycles.diffuse_bounces = MOST_BOUNCES
    peer.add_surfaces(glb, surfaces)
    points = np.array(case["points"])
    values = peer.meter(points[:, 0:3], points[:, 3:6], int(samples))
    correction = {
        "case_sha256": hashlib.sha256(case_path.read_bytes()).hexdigest(),
        "source": f"Cycles {bpy.app.version_string}, {samples} samples a point, {MOST_BOUNCES} bounces",
        "duplicates_removed": duplicates,
        "values": [[float(f"{channel:.5g}") for channel in value] for value in values],
    }
    Path(out).write_text(json.dumps(correction, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(*sys.argv[sys.argv.index("--") + 1 :])
