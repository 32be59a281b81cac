#!/usr/bin/python3
"""Scores probes against the yardstick's cases, through `bakefarm probe`.

    probes.py CASES_FOLDER [CASE...]

An error is |ours - reference| / (reference + the case's floor), on the mean of the colours. "SH alone" blends the SHL2
chunk in place of the beams and the soft light, with the lookup that docs/probes.md gives. The full grid spans the
scene's bounds at the finest spacing. "Adds" is the probes' stage against all the others.
"""

import json
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from farm import BAKEFARM
from speed import bake, print_table

LEVELS = ["zdm2", "hotel_room", "house", "night_town"]
ROOMS = ["glowing_room", "sealed_room"]
ROOM_LOW, ROOM_HIGH = np.array([-2, 0, -2]), np.array([2, 3, 2])
BLOCK_LOW, BLOCK_HIGH = np.array([0.3, 0.4, 0.2]), np.array([1.2, 1.0, 0.9])  # In glowing_room.
OCTANTS = np.array([[k & 1, k >> 1 & 1, k >> 2] for k in range(8)])


class Volume:
    """A reader that knows only what the manual says."""

    def __init__(self, file: Path) -> None:
        data, at, chunks = file.read_bytes(), 8, {}
        while at < len(data):
            tag, size = struct.unpack_from("<4sI", data, at)
            chunks[tag.decode()] = data[at + 8 : at + 8 + size]
            at += 8 + size
        grid = struct.unpack("<3d12f2I", chunks["GRID"])
        self.origin, self.low, self.high, self.corner = np.reshape(grid[:12], (4, 3))
        self.size, self.spacing, _, self.root, _ = grid[12:]
        self.sh = np.frombuffer(chunks["SHL2"], "<f4").reshape(-1, 9, 3)
        self.nodes, self.bricks = (np.frombuffer(chunks[t], "<u4").reshape(-1, 8) for t in ("NODE", "BRIK"))
        self.cuts = np.frombuffer(chunks["CUTS"], "3<f4,<f4,<u4,<u4")

    def sh_light(self, point: Any, normal: Any) -> float:
        p, link = np.clip(point - self.origin, self.low, self.high), int(self.root)
        corner, size, index = self.corner, self.size, (1 << 30) - 1
        while link >> 30 == 0:
            size /= 2
            upper = p >= corner + size
            corner, link = corner + upper * size, int(self.nodes[link][upper @ [1, 2, 4]])
        while link >> 30 == 1:
            plane, offset, front, back = self.cuts[link & index]
            link = int(front if plane @ p >= offset else back)
        if link >> 30 == 3:
            return 0
        t = (p - corner) / size
        weights = np.where(OCTANTS, t, 1 - t).prod(axis=1)
        x, y, z = normal
        basis = np.array([1, y, z, x, x * y, y * z, 3 * z * z - 1, x * z, x * x - y * y])
        constants = [0.282095, *[0.488603] * 3, 1.092548, 1.092548, 0.315392, 1.092548, 0.546274]
        lobe = basis * constants * [1, *[2 / 3] * 3, *[1 / 4] * 5]
        return float(weights @ self.sh[self.bricks[link & index]].mean(axis=2) @ lobe)


def look_up(out: Path, queries: Any) -> Any:
    text = "".join(" ".join(map(str, query)) + "\n" for query in queries)
    printed = subprocess.run([BAKEFARM, "probe", out], input=text, text=True, capture_output=True, check=True)
    return np.array(printed.stdout.split(), float).reshape(-1, 3).mean(axis=1)


def score_level(case: Any, out: Path) -> dict[str, str]:
    air, volume = np.array(case["air"]), Volume(out / "probes_0.bin")
    truth = air[:, 6:].mean(axis=1)
    ours = np.abs(look_up(out, air[:, :6]) - truth) / (truth + case["floor"])
    plain = np.abs([volume.sh_light(a[:3], a[3:6]) for a in air] - truth) / (truth + case["floor"])
    low, high = np.array(json.loads((out / "manifest.json").read_text())["tiles"][0]["bounds"])
    share = len(volume.sh) / np.prod((high - low) / volume.spacing + 1)
    return {
        "median error": f"{np.median(ours):.1%}",
        "90th percentile": f"{np.percentile(ours, 90):.0%}",
        "median, SH alone": f"{np.median(plain):.1%}",
        "spacing": f"{volume.spacing:.2f} m",
        "probes": f"{len(volume.sh):,}",
        "of a full grid": f"{share:.0%}",
        "MB": f"{(out / 'probes_0.bin').stat().st_size / 1e6:.1f}",
    }


def score_room(name: str, out: Path) -> str:
    """At random points, half of which are moved to between 1 mm and 5 cm from a wall."""
    random, count = np.random.default_rng(1), 100_000
    points, normals = random.uniform(ROOM_LOW, ROOM_HIGH, (count, 3)), random.normal(size=(count, 3))
    gap = random.uniform(0.001, 0.05, (count, 3))
    at_wall = np.where(random.random((count, 3)) < 0.5, ROOM_LOW + gap, ROOM_HIGH - gap)
    points = np.where(random.random((count, 3)) < 0.2, at_wall, points)
    if name == "glowing_room":
        in_air = ((points < BLOCK_LOW) | (points > BLOCK_HIGH)).any(axis=1)
        light = look_up(out, np.hstack([points, normals])[in_air])
        return f"{name}: from {light.min():.3f} to {light.max():.3f}, where it should be 10"
    outside = look_up(out, [[0, 3.05, 0, 0, 1, 0]])[0]
    return f"{name}: at most {look_up(out, np.hstack([points, normals])).max():.3g}, and {outside:.4g} on the roof"


def main(cases: Path, names: list[str]) -> None:
    rows = []
    for name in names or ROOMS + LEVELS:
        case = json.loads((cases / f"{name}.json").read_text())
        flags = ["--sky", ",".join(map(str, case["sky"])), "--texel-size", str(case["texel_size"])]
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder) / "out"
            run = bake(cases / case["scene"], out, *flags, "--outputs", "probes")
            seconds = run.total("seconds", ("probes",))
            if name in ROOMS:
                print(score_room(name, out))
            else:
                added = seconds / (run.seconds - seconds)
                rows.append({"level": name, **score_level(case, out), "adds": f"{added:.0%}"})
    print_table(rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
