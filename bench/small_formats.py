#!/usr/bin/python3
"""Measures the error of BC6H, as OpenImageIO decodes it, and what it adds to a bake.

    small_formats.py CASE.json ... [--quality QUALITY]

Costs are processor time, so a busy machine changes them little.
"""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

import OpenImageIO
from speed import Run, bake, print_table


def pixels(file: Path) -> Any:
    return OpenImageIO.ImageBuf(str(file)).get_pixels(OpenImageIO.FLOAT)


def errors(folder: Path) -> dict[str, str]:
    difference = light = used_difference = used_light = relative = lit_texels = 0.0
    for page in json.loads((folder / "manifest.json").read_text())["pages"]:
        exr = pixels(folder / page["lightmap"])
        error = abs(pixels(folder / page["bc6h_dds"])[..., :3] - exr).sum(axis=2, dtype=float)
        level = exr.sum(axis=2, dtype=float)
        used = (pixels(folder / page["inspection"])[..., 3] * 255).round() != 1
        lit = used & (level > 0)
        difference, light = difference + error.sum(), light + level.sum()
        used_difference, used_light = used_difference + error[used].sum(), used_light + level[used].sum()
        relative, lit_texels = relative + (error[lit] / level[lit]).sum(), lit_texels + lit.sum()
    return {
        "error, whole pages": f"{difference / light:.2%}",
        "error, used texels": f"{used_difference / used_light:.2%}",
        "mean relative error": f"{relative / lit_texels:.2%}",
    }


def cpu_seconds(run: Run) -> float:
    return run.seconds * run.busy_cores


def measure(case_file: Path, quality: str, scratch: Path) -> dict[str, str]:
    case = json.loads(case_file.read_text())
    scene = case_file.parent / case["scene"]
    flags = ["--texel-size", str(case["texel_size"]), "--sky", ",".join(map(str, case["sky"]))]
    flags += ["--quality", quality]
    plain = bake(scene, scratch / "plain", *flags)
    small = bake(scene, scratch / "small", *flags, "--format", "bc6h_dds")
    return {
        "level": case_file.stem,
        **errors(scratch / "small"),
        "plain bake": f"{cpu_seconds(plain):.1f} s",
        "with BC6H": f"{cpu_seconds(small) / cpu_seconds(plain) - 1:+.1%}",
        "page area": f"{small.stats['texels'] / plain.stats['texels'] - 1:+.1%}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--quality", default="default")
    arguments = parser.parse_args()
    rows = []
    for case in arguments.cases:
        with tempfile.TemporaryDirectory() as scratch:
            rows.append(measure(case, arguments.quality, Path(scratch)))
    print_table(rows)


if __name__ == "__main__":
    main()
