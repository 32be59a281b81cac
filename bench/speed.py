#!/usr/bin/python3
"""Times every stage and every way to bake, beside Cycles and bare Embree in the same run.

    speed.py YARDSTICK_FOLDER CASES_FOLDER [--final] [--outputs] [--no-cycles] [SCENE_NAME ...]

The scenes are the levels in CASES_FOLDER, and four that no constant was chosen on: one box, the gallery,
and a small city by day and by night. Errors are for the levels, against their references.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from farm import BAKEFARM, ROOT, Farm

STAGES = {
    "layout": ("import", "unwrap", "pack"),
    "survey": ("survey",),
    "cache": ("bounce cache",),
    "gather": ("gather",),
    "denoise": ("denoise",),
    "output": ("stitch", "export"),
}
OUTPUTS = ("directional", "sh", "shadowmask", "ao", "probes", "prt")


@dataclass
class Run:
    seconds: float
    busy_cores: float
    stats: dict[str, Any]

    def total(self, key: str, names: tuple[str, ...]) -> float:
        return float(sum(stage[key] for stage in self.stats["stages"] if stage["name"].startswith(names)))


def bake(scene: Path, folder: Path, *flags: str) -> Run:
    stats = folder.with_suffix(".json")
    before, begun = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    subprocess.run([BAKEFARM, "bake", scene, "-o", folder, "--quiet", "--stats", stats, *flags], check=True)
    after, seconds = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic() - begun
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Run(seconds, cpu / seconds, json.loads(stats.read_text()))


def print_table(rows: list[dict[str, str]]) -> None:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    for cells in [columns, ["---"] * len(columns), *([row.get(c, "") for c in columns] for row in rows)]:
        print("| " + " | ".join(cells) + " |")
    print(flush=True)


def untuned_scenes(folder: Path) -> dict[str, tuple[Path, list[str]]]:
    import author
    import city

    box = author.Scene()
    box.node(mesh=box.mesh(author.box((0, 0, 0), (1, 1, 1)), box.material(0.5)))
    box.save(folder / "box.glb")
    city.city(120).save(folder / "day.glb")
    city.city(120, night=True).save(folder / "night.glb")
    return {
        "box": (folder / "box.glb", []),
        "gallery": (ROOT / "examples/gallery.glb", ["--texel-size", "0.04"]),
        "city": (folder / "day.glb", ["--texel-size", "0.3", "--sky", "0.3,0.42,0.65"]),
        "city_night": (folder / "night.glb", ["--texel-size", "0.3"]),
    }


def stage_row(run: Run, scene: Path) -> dict[str, str]:
    rate = run.total("rays", STAGES["gather"]) / run.total("seconds", STAGES["gather"]) / 1e6
    bare = float(subprocess.check_output([ROOT / "build/bin/bench_rays", "--bare", scene]))
    row = {
        "megatexels": f"{run.stats['texels'] / 1e6:.2f}",
        "samples": f"{run.stats['samples_per_texel']:.0f}",
    }
    row |= {stage: f"{run.total('seconds', names):.2f}" for stage, names in STAGES.items()}
    row |= {
        "gather Mrays/s": f"{rate:.1f}",
        "of bare Embree": f"{rate / bare:.0%}",
        "busy cores": f"{run.busy_cores:.2f}",
    }
    return row | {"peak MiB": str(run.stats["peak_memory_bytes"] >> 20)}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("yardstick", type=Path)
    parser.add_argument("cases", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--final", action="store_true", help="refine each bake to final quality too")
    parser.add_argument("--outputs", action="store_true", help="time each further kind of output too")
    parser.add_argument("--no-cycles", action="store_true")
    arguments = parser.parse_intermixed_args()
    sys.path.insert(0, str(arguments.yardstick))
    from race import cycles_seconds
    from score import Case, score

    levels = {
        case.path.stem: case
        for case in map(Case, sorted(arguments.cases.glob("*.json")))
        if "peer" in case.json
    }
    times, stages, errors = [], [], []
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        scenes = {name: (case.scene, case.flags) for name, case in levels.items()} | untuned_scenes(folder)
        for name in arguments.names or scenes:
            scene, flags = scenes[name]
            runs, scores = {}, {}
            for way, output, more in [
                ("default", "local", []),
                ("again", "local", []),
                ("preview", "preview", ["--quality", "preview"]),
                *[("then final", "local", ["--quality", "final"])] * arguments.final,
                *[(kind, kind, ["--outputs", kind]) for kind in OUTPUTS] * arguments.outputs,
            ]:
                runs[way] = bake(scene, folder / f"{name}-{output}", *flags, *more)
                if name in levels and way not in ("again", *OUTPUTS):
                    figures = score(levels[name], folder / f"{name}-{output}")
                    scores[way] = f"{figures['error']:.2%}, {figures['bias']:+.2%}"
            with Farm() as farm:
                farm.add_workers(2, farm.add_coordinator()[1])
                runs["farm"] = bake(scene, folder / f"{name}-farm", *flags, *farm.flags())
            times.append({"seconds": name} | {way: f"{run.seconds:.2f}" for way, run in runs.items()})
            stages.append({"default": name} | stage_row(runs["default"], scene))
            if name in levels:
                errors.append(
                    {"error, bias": name, "limit": f"{levels[name].json['limits']['error']:.2%}"} | scores
                )
            if name in levels and not arguments.no_cycles:
                cycles = cycles_seconds(levels[name])
                times[-1] |= {
                    "Cycles": f"{cycles:.0f}",
                    "times Cycles": f"{cycles / runs['default'].seconds:.1f}",
                }
    for table in (times, stages, errors):
        print_table(table)


if __name__ == "__main__":
    main()
