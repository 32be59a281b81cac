#!/usr/bin/python3
"""Simulates one-thread workers on a 4 km city, from the task times and bytes of a real bake of one tile of it.

    farm_city.py CITY_SCRIPT FOLDER

FOLDER keeps the measurements; delete it to measure again. docs/farm.md gives the model.
"""

import heapq
import json
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

TRACER = Path(__file__).resolve().parents[1] / "build/bin/bench_farm_trace"
TEXEL_M, TILE_M, SMALL_M = 0.5, 252, 48
TILES_ACROSS = 16  # 4,032 m.
TILES = TILES_ACROSS**2
NETWORK_BYTES_PER_S = 10e9 / 8  # The coordinator's, each way.
DISK_BYTES_PER_S = 1e9
LEASE_S = 0.0002  # Under the scheduler's lock, with its round trip to Redis.
# What a larger city does to tasks of no tile. The rest stay as they are, as it repeats the same meshes.
MORE_OF, LARGER, READS_ALL_PAGES = {"page", "encode"}, {"stitch"}, {"preview"}

WORLD = -1

Line = dict[str, Any]


@dataclass
class Task:
    seconds: float
    sent: float
    returned: float
    blobs: tuple[tuple[str, float, float, int], ...]  # Name, bytes, seconds to load, reach in tiles or WORLD.


def measure(city_script: Path, folder: Path, side_m: int) -> list[Line]:
    trace, scene = folder / f"{side_m}.jsonl", folder / f"{side_m}.glb"
    if not trace.exists():
        subprocess.run([city_script, str(side_m), scene], check=True)
        trace.write_bytes(subprocess.check_output([TRACER, scene, str(TEXEL_M), folder / str(side_m)]))
    return [json.loads(line) for line in trace.read_text().splitlines()]


def world_blobs(trace: list[Line]) -> dict[str, int]:
    """The blobs that are not one tile's, such as the scene, in order of first use."""
    untiled = {name for line in trace[:-1] if not line["tiled"] for name in line["shared"]}
    return {
        name: size
        for line in trace[:-1]
        if line["tiled"]
        for name, size in line["shared"].items()
        if name in untiled
    }


class City:
    def __init__(self, tile: list[Line], small: list[Line]) -> None:
        self.trace = tile
        # Such a blob has a fixed part, and a part that grows with the area.
        slope = (TILES - 1) * TILE_M**2 / (TILE_M**2 - SMALL_M**2)
        pairs = zip(world_blobs(tile).items(), world_blobs(small).values(), strict=True)
        self.growth = {name: 1 + slope * max(1 - less / size, 0) for (name, size), less in pairs}
        self.load_seconds: dict[str, float] = {}
        for line in tile[:-1]:
            new = {name: size for name, size in line["shared"].items() if name not in self.load_seconds}
            self.load_seconds |= {
                name: line["load_seconds"] * size / sum(new.values()) for name, size in new.items()
            }

    def task(self, line: Line) -> Task:
        blobs = []
        for name, size in line["shared"].items():
            if name in self.growth or line["kind"] in READS_ALL_PAGES:
                factor, reach = self.growth.get(name, TILES), WORLD
            else:  # Each tile has its own, and rays reach the tiles around it.
                factor, reach = 1, int(line["tiled"])
            blobs.append((name, size * factor, self.load_seconds[name] * factor, reach))
        scale = TILES if line["kind"] in LARGER else 1
        return Task(
            line["seconds"] * scale,
            line["attached_bytes"] * scale,
            line["result_bytes"] * scale,
            tuple(blobs),
        )

    def lanes(self, lines: list[Line]) -> list[list[Task]]:
        """A stage's tasks for each tile, last first. Those that the city needs only once go with the first."""
        tasks = [
            (self.task(line), line["tiled"] or line["kind"] in MORE_OF)
            for line in reversed(lines)
            if "kind" in line
        ]
        return [[task for task, repeats in tasks if repeats or tile == 0] for tile in range(TILES)]


def tiles_within(reach: int, tile: int) -> list[int]:
    if reach == WORLD:
        return [WORLD]
    rows, columns = (
        range(max(at - reach, 0), min(at + reach + 1, TILES_ACROSS)) for at in divmod(tile, TILES_ACROSS)
    )
    return [row * TILES_ACROSS + column for row in rows for column in columns]


def next_lane(last: int, lanes: list[list[Task]], busy: list[int]) -> int | None:
    """The rule of Backlog::Choose, for a worker whose own lane is empty."""
    unserved = [bool(lane) and not workers for lane, workers in zip(lanes, busy, strict=True)]
    for beside in (last - 1, last + 1):
        if last != WORLD and 0 <= beside < TILES and unserved[beside]:
            return beside
    if any(unserved):
        run = max(
            (list(run) for wanted, run in groupby(range(TILES), unserved.__getitem__) if wanted), key=len
        )
        return run[(len(run) - 1) // 2]
    neediest = max(range(TILES), key=lambda lane: len(lanes[lane]) / (busy[lane] + 1))
    return neediest if lanes[neediest] else None


class Farm:
    def __init__(self, workers: int) -> None:
        self.workers = workers
        self.lane_of = [WORLD] * workers
        self.held: list[set[tuple[str, int]]] = [set() for _ in range(workers)]
        self.seconds: defaultdict[str, float] = defaultdict(float)  # Of the bake, by what they went on.

    def fetch(self, worker: int, task: Task) -> tuple[float, float]:
        """The bytes of the blobs that the worker lacked, and the seconds to load them."""
        fetched = loading = 0.0
        for name, size, seconds, reach in task.blobs:
            lacked = {(name, tile) for tile in tiles_within(reach, self.lane_of[worker])} - self.held[worker]
            self.held[worker] |= lacked
            fetched, loading = fetched + size * len(lacked), loading + seconds * len(lacked)
        return fetched, loading

    def run_tasks(self, lanes: list[list[Task]]) -> float:
        free: defaultdict[str, float] = defaultdict(float)
        spent: defaultdict[str, float] = defaultdict(float)

        def queue_for(resource: str, now: float, seconds: float) -> float:
            done = free[resource] = max(free[resource], now) + seconds
            spent[resource] += done - now
            return done

        busy = [0] * TILES
        events: list[tuple[float, int, Task | None]] = [(0.0, worker, None) for worker in range(self.workers)]
        ends = []
        while events:
            now, worker, last = heapq.heappop(events)
            lane: int | None = self.lane_of[worker]
            if last:
                now = queue_for("in", now, last.returned / NETWORK_BYTES_PER_S)
                busy[self.lane_of[worker]] -= 1
            if lane == WORLD or not lanes[self.lane_of[worker]]:
                lane, last = next_lane(self.lane_of[worker], lanes, busy), None
            if lane is None:
                ends.append(now)
                continue
            task = lanes[lane].pop()
            self.lane_of[worker] = lane
            busy[lane] += 1
            fetched, loading = (0.0, 0.0) if last and last.blobs == task.blobs else self.fetch(worker, task)
            now = queue_for("out", now, (task.sent + fetched) / NETWORK_BYTES_PER_S)
            spent["loading"] += loading
            spent["work"] += task.seconds
            heapq.heappush(events, (now + loading + task.seconds, worker, task))
        spent["network"] = spent.pop("in", 0) + spent.pop("out", 0)
        spent["last tasks"] = sum(max(ends) - end for end in ends)
        for cause, seconds in spent.items():
            self.seconds[cause] += seconds / self.workers
        return max(ends)

    def run_stage(self, lanes: list[list[Task]], planning: float, pause: float) -> None:
        """The job's thread plans and merges beside the workers, but for a pause when they have nothing."""
        elapsed = self.run_tasks([lane.copy() for lane in lanes])
        for cause, least in {
            "planning": planning - pause,
            "leases": sum(map(len, lanes)) * LEASE_S,
            "disk": sum(task.returned for lane in lanes for task in lane) / DISK_BYTES_PER_S,
        }.items():
            self.seconds[cause] += max(least - elapsed, 0)
            elapsed = max(least, elapsed)
        self.seconds["planning"] += pause


def main(city_script: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    city = City(measure(city_script, folder, TILE_M), measure(city_script, folder, SMALL_M))
    stages = defaultdict(list)
    for line in city.trace:
        stages[line["stage"]].append(line)
    farms = [Farm(workers) for workers in (10, 30, 100, 300, 1000)]
    for lines in stages.values():
        lanes = city.lanes(lines)
        planning, pause = (
            TILES * sum(line[key] for line in lines) for key in ("planner_seconds", "pause_seconds")
        )
        for farm in farms:
            farm.run_stage(lanes, planning, pause)

    hours = farms[0].seconds["work"] * farms[0].workers / 3600
    print(f"{city.trace[-1]['texels'] * TILES / 1e6:.0f} megatexels, {hours:.1f} core-hours\n")
    causes = ["planning", "network", "last tasks", "loading", "leases", "disk"]
    print("| workers | seconds | efficiency |", " | ".join(causes), "|\n" + "|---" * (3 + len(causes)) + "|")
    for farm in farms:
        total = sum(farm.seconds.values())
        print(
            f"| {farm.workers:,} | {total:,.0f} |",
            " | ".join(f"{farm.seconds[cause] / total:.0%}" for cause in ["work", *causes]),
            "|",
        )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
