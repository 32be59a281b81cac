#!/usr/bin/python3
"""Measures what the extra outputs add to a bake, and how well and how fast a level relights.

    layers.py CASE.json ... [--keep FOLDER]

Times are processor time, so a busy machine changes them little. Errors are over the lit texels.
"""

import argparse
import json
import resource
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import OpenImageIO
from farm import BAKEFARM
from small_formats import cpu_seconds, pixels
from speed import bake, print_table


def write_smooth_sky(file: Path) -> None:
    """One that three bands hold exactly."""
    down, around = np.meshgrid((np.arange(128) + 0.5) / 128, (np.arange(256) + 0.5) / 256, indexing="ij")
    radius, angle = np.sin(np.pi * down), 2 * np.pi * (around - 0.5)
    x, y, z = radius * np.cos(angle), np.cos(np.pi * down), radius * np.sin(angle)
    sky = np.dstack([1 + 0.8 * x, 1 + 0.5 * y + 0.8 * x * z, 0.2 + 2 * (z + 0.3) ** 2])
    OpenImageIO.ImageBuf(sky.astype(np.float32)).write(str(file))


def light(folder: Path, used_in: Path) -> Any:
    manifest = json.loads((folder / "manifest.json").read_text())
    pages = []
    for number, page in enumerate(manifest["pages"]):
        used = (pixels(used_in / f"inspection_{number}.png")[..., 3] * 255).round() != 1
        pages.append(pixels(folder / page["lightmap"])[used].astype(float) * manifest["intensity"])
    return np.concatenate(pages)


def difference(folder: Path, reference: Path) -> str:
    expected = light(reference, reference)
    error, level = abs(light(folder, reference) - expected).sum(axis=1), expected.sum(axis=1)
    return f"{error.sum() / level.sum():.1%} (median {np.median(error[level > 0] / level[level > 0]):.1%})"


def relight(source: Path, folder: Path, *flags: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([BAKEFARM, "relight", source, "-o", folder, *flags], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(case_file: Path, out: Path) -> dict[str, str]:
    case = json.loads(case_file.read_text())
    scene, size = case_file.parent / case["scene"], ["--texel-size", str(case["texel_size"])]
    flags = [*size, "--sky", ",".join(map(str, case["sky"]))]
    out.mkdir(parents=True)
    plain = cpu_seconds(bake(scene, out / "plain", *flags))
    four = cpu_seconds(bake(scene, out / "four", *flags, "--outputs", "directional,sh,shadowmask,ao"))
    prt = cpu_seconds(bake(scene, out / "prt", *flags, "--outputs", "prt"))
    relight(out / "prt", out / "summed")

    # The level's own lights would hide the error. Both bakes have this sky, as layouts depend on the light.
    write_smooth_sky(out / "sky.exr")
    (out / "off.toml").write_text('[[object]]\nname = "*"\nmode = "off"\n')
    sky = ["--sky", str(out / "sky.exr")]
    flags = [*size, *sky, "--config", str(out / "off.toml")]
    bake(scene, out / "fresh", *flags)
    bake(scene, out / "transfer", *flags, "--seed", "1", "--outputs", "prt")
    relight(out / "transfer", out / "relit", *sky)
    seconds = relight(out / "prt", out / "timed", *sky)
    return {
        "level": case_file.stem,
        "plain bake": f"{plain:.1f} s",
        "with the first four outputs": f"{four / plain:.2f} times",
        "with prt": f"{prt / plain:.2f} times",
        "groups against the lightmap": difference(out / "summed", out / "prt"),
        "relit against a fresh bake": difference(out / "relit", out / "fresh"),
        "one fresh bake against another": difference(out / "transfer", out / "fresh"),
        "relit against the bake's own light": difference(out / "relit", out / "transfer"),
        "time to relight": f"1/{plain / seconds:.0f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print_table(
            [measure(case, (arguments.keep or Path(scratch)) / case.stem) for case in arguments.cases]
        )


if __name__ == "__main__":
    main()
