#!/usr/bin/python3
"""Measures large worlds and rebakes on the yardstick's city, at 1 m a texel.

    open_world.py YARDSTICK_FOLDER growth|far|day|night|huge... [-- MORE_BAKE_FLAGS]

growth  time for a texel and peak memory, from 500 m to 2,000 m of unique meshes, within 2 GiB
far     the far field against exact geometry, and the jump at tile borders
day     rebakes of a 1,000 m city as buildings move and a door opens, against a fresh bake
night   the same as a lamp moves
huge    a 4,000 m city
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

PROGRAM = Path(__file__).resolve().parents[1] / "build/bin/bakefarm"
DAY_SKY, NIGHT_SKY = "0.3,0.42,0.65", "0.01,0.015,0.03"
TILE_METRES = 256
DECK_HEIGHT = 3
DARK = 1e-3
Floats = NDArray[np.float64]


class Baker:
    def __init__(self, folder: Path, flags: list[str]) -> None:
        self.folder, self.flags = folder, flags

    def bake(self, scene: Any, out: str, *flags: str, sky: str = DAY_SKY) -> dict[str, Any]:
        """Returns the bake's statistics, with the seconds of the whole command."""
        file, stats = self.folder / "city.glb", self.folder / "stats.json"
        if scene is not None:
            scene.save(file)
        words = [file, "-o", self.folder / out, "--texel-size", "1", "--sky", sky, "--stats", stats, "-q"]
        began = time.perf_counter()
        subprocess.run([PROGRAM, "bake", *map(str, words), *flags, *self.flags], check=True)
        return dict(json.loads(stats.read_text()), seconds=time.perf_counter() - began)

    def describe(self, name: str, out: str, stats: dict[str, Any]) -> None:
        def size(folder: Path) -> float:
            return sum(file.stat().st_size for file in folder.iterdir() if file.is_file()) / 2**20

        print(
            f"{name}: {stats['seconds']:.0f} s, {stats['texels'] / 1e6:.1f} megatexels,",
            f"{stats['seconds'] / stats['texels'] * 1e6:.1f} s each, {stats['peak_memory_bytes'] / 2**20:.0f} MiB at peak,",
            f"{size(self.folder / out):.0f} MiB of output, {size(self.folder / out / 'checkpoint'):.0f} of checkpoint",
            flush=True,
        )

    def sheets(self, out: str) -> dict[str, Floats]:
        """The brightness of each instance's rectangle of texels."""
        from gltf import Bake

        bake = Bake(self.folder / out)
        pages, found = [page.mean(axis=2) for page in bake.pages()], {}
        for entry in bake.manifest["instances"]:
            page = pages[entry["lightmap_index"]]
            width, height, x, y = np.rint(
                np.array(entry["scale_offset"]) * np.tile(page.shape[::-1], 2)
            ).astype(int)
            found[entry["id"]] = page[y : y + height, x : x + width]
        return found


def differences(one: dict[str, Floats], other: dict[str, Floats], names: list[str]) -> str:
    alike = [name for name in names if one[name].shape == other[name].shape and other[name].mean() > DARK]
    means = np.array([(one[name].mean(), other[name].mean()) for name in alike])
    misses = [np.abs(one[name] - other[name]).mean() / other[name].mean() for name in alike]
    return (
        f"{len(alike)} of {len(names)} instances are lit and have one layout; mean light {means[:, 0].sum() / means[:, 1].sum() - 1:+.3%},"
        f" worst instance {np.abs(means[:, 0] / means[:, 1] - 1).max():.2%};"
        f" texels differ by {np.mean(misses):.2%}, in the worst instance {max(misses):.2%}"
    )


def growth(baker: Baker) -> None:
    from city import city

    for side in (500, 2000):
        stats = baker.bake(city(side, unique=True), f"{side}", "--memory-limit", "2GiB")
        baker.describe(f"city {side} --unique", f"{side}", stats)


def huge(baker: Baker) -> None:
    from city import city

    baker.describe("city 4000", "out", baker.bake(city(4000), "out"))


def is_indoors(triangles: Floats, x: float, along: Floats) -> NDArray[np.bool_]:
    """Whether the next face along a border, just above the deck, shows its back."""
    from gltf import face_normals

    facing = face_normals(triangles)[:, 2]
    arms, facing = triangles[facing != 0] - (x, DECK_HEIGHT + 0.01, 0), facing[facing != 0]
    weights = np.cross(np.roll(arms, -1, 1), np.roll(arms, -2, 1))[..., 2] / facing[:, None]
    met = weights.min(axis=1) >= 0
    places = (weights * arms[..., 2]).sum(axis=1)[met]
    order = np.argsort(places)
    return np.asarray(np.append(facing[met][order], -1)[np.searchsorted(places[order], along)] > 0)


def border_jumps(folder: Path, borders: list[float], length: float) -> dict[str, Floats]:
    """Across the edges where a tile's piece of the deck ends."""
    from gltf import Bake
    from score import Layout, sample

    bake = Bake(folder)
    nodes = {entry["node"] for entry in bake.manifest["instances"] if entry["id"].startswith("deck")}
    mapped, pages = bake.mapped(), bake.pages()
    layout = Layout([entry for entry in mapped if entry[0].node in nodes])
    along = np.arange(0.3 - length / 2, length / 2, 1.3)
    points = np.array([(x, DECK_HEIGHT, z) for x in borders for z in along])

    def read(step: float) -> Any:
        places = layout.locate(points + (step, 0, 0), np.tile([0, 1, 0], (len(points), 1)))
        return sample(pages, *places).mean(axis=1)

    # Each side is followed to the border itself, so that the slope of a shadow's edge is not taken for a jump.
    sides = [2 * read(step) - read(2 * step) for step in (-0.01, 0.01)]
    lit = np.minimum(*sides) > 0.05
    jumps = np.abs(sides[0] - sides[1])[lit] / np.maximum(*sides)[lit]
    # Texels just inside a wall hold light for the reads outside it, but nobody sees the deck there.
    triangles = np.concatenate([surface.position for surface, _, _ in mapped])
    indoors = np.concatenate([is_indoors(triangles, x, along) for x in borders])
    return {"outside the buildings": jumps[~indoors[lit]], "with those inside": jumps}


def far(baker: Baker) -> None:
    """The city's own ground is covered, so a deck among the buildings gives the borders something to show on."""
    import author
    from city import city

    scene = city(800)
    scene.node(name="deck", mesh=scene.mesh(author.floor(396) + (0, DECK_HEIGHT, 0), scene.material(0.3)))
    baker.bake(scene, "far")
    baker.bake(None, "exact", "--far-field=false")
    coarse = baker.sheets("far")
    print("far field against exact:", differences(coarse, baker.sheets("exact"), list(coarse)))
    for out in ("far", "exact"):
        for name, jumps in border_jumps(baker.folder / out, [-TILE_METRES / 2, TILE_METRES / 2], 780).items():
            print(
                f"{out}, jumps at {len(jumps)} points of tile borders, {name}: median {np.median(jumps):.2%},",
                f"mean {jumps.mean():.2%}, {(jumps > 0.01).mean():.0%} of them over 1%",
            )


def rebakes(baker: Baker, scene: Any, sky: str, edits: list[tuple[str, Callable[[], None]]]) -> None:
    full = baker.bake(scene, "out", sky=sky)
    baker.describe("full bake", "out", full)
    first, shares = baker.sheets("out"), dict[str, list[float]]()
    edits.insert(0, ("nothing", lambda: None))
    for name, edit in edits:
        edit()
        shares.setdefault(name, []).append(baker.bake(scene, "out", sky=sky)["seconds"] / full["seconds"])
    for name, values in shares.items():
        print(
            f"{name}, {len(values)} times: median {np.median(values):.1%} of that, at most {max(values):.1%}"
        )
    baker.bake(None, "fresh", "--seed", "1", sky=sky)
    last, fresh = baker.sheets("out"), baker.sheets("fresh")
    kept = [name for name in last if name in first and np.array_equal(first[name], last[name])]
    print("kept, against a fresh bake with another seed:", differences(last, fresh, kept))
    print("traced again, likewise:", differences(last, fresh, sorted(set(last) - set(kept))), flush=True)


def mover(nodes: list[dict[str, Any]], random: np.random.Generator, metres: float) -> Callable[[], None]:
    def move() -> None:
        node, angle = nodes[random.integers(len(nodes))], random.uniform(0, 2 * np.pi)
        node["translation"] = (
            node["translation"] + metres * np.array([np.cos(angle), 0, np.sin(angle)])
        ).tolist()

    return move


def day(baker: Baker) -> None:
    import author
    from city import city

    scene, random = city(1000), np.random.default_rng(1)
    nodes, plaster = scene.json["nodes"], scene.material(0.7)
    buildings = [node for node in nodes if node.get("name", "").startswith("building")]
    slabs = [
        ((0, 0, 0), (20, 1, 20)),
        ((0, 8, 0), (20, 9, 20)),
        ((0, 1, 0), (1, 8, 20)),
        ((1, 1, 0), (20, 8, 1)),
    ]
    slabs += [((1, 1, 19), (20, 8, 20)), ((19, 1, 1), (20, 8, 14))]
    for number, (low, high) in enumerate(slabs):
        scene.node(
            name=f"hall {number}", mesh=scene.mesh(author.box(low, high), plaster), translation=[200, 30, 200]
        )
    scene.node(
        name="door",
        mesh=scene.mesh(author.box((19, 1, 14), (20, 8, 19)), plaster),
        translation=[200, 30, 200],
    )
    door = nodes[-1]
    edits = [("a building moves 24 m", mover(buildings, random, 24))] * 20
    edits.append(("a door opens", lambda: door.update(translation=[201, 30, 194])))
    rebakes(baker, scene, DAY_SKY, edits)


def night(baker: Baker) -> None:
    from city import city

    scene = city(1000, night=True)
    lamps = [node for node in scene.json["nodes"] if "extensions" in node]
    rebakes(baker, scene, NIGHT_SKY, [("a lamp moves 3 m", mover(lamps, np.random.default_rng(1), 3))] * 20)


def main(yardstick: str, *words: str) -> None:
    sys.path.insert(0, yardstick)
    split = words.index("--") if "--" in words else len(words)
    measures = {measure.__name__: measure for measure in (growth, far, day, night, huge)}
    for name in words[:split]:
        with tempfile.TemporaryDirectory() as folder:
            measures[name](Baker(Path(folder), list(words[split + 1 :])))


if __name__ == "__main__":
    main(*sys.argv[1:])
