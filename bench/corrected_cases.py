#!/usr/bin/python3
"""Copies the yardstick's cases into a folder, with the re-metered references of bench/corrections.

    corrected_cases.py CASES_FOLDER OUT_FOLDER

Only reference values change; every limit stays. A correction lapses once its case file changes.
docs/performance.md says why two references need one.
"""

import hashlib
import json
import shutil
import sys
from pathlib import Path

CORRECTIONS = Path(__file__).with_name("corrections")


def correct(point: list[float], value: list[float], floor: float) -> list[float]:
    """A point is position, normal, value, the least and most light near it, and whether that is smooth."""
    ratio = (sum(value) / 3 + floor) / (sum(point[6:9]) / 3 + floor)
    low, high = (max(0.0, (bound + floor) * ratio - floor) for bound in point[9:11])
    return [*point[:6], *value, low, high, point[11]]


def main(cases: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for file in cases.iterdir():
        shutil.copyfile(file, out / file.name)
    for file in sorted(CORRECTIONS.glob("*.json")):
        correction, original = json.loads(file.read_text()), (cases / file.name).read_bytes()
        if hashlib.sha256(original).hexdigest() != correction["case_sha256"]:
            print(f"{file.stem}: the case has changed, so it is used as it is; delete {file}")
            continue
        case = json.loads(original)
        case["points"] = [
            correct(p, v, case["floor"]) for p, v in zip(case["points"], correction["values"], strict=True)
        ]
        (out / file.name).write_text(json.dumps(case))
        print(f"{file.stem}: reference re-metered with {correction['source']}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
