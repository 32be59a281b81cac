#!/usr/bin/python3
"""Times a real farm on this machine: Redis, coordinators and workers, all on loopback.

farm.py scaling CASE.json [ROUNDS]   two one-thread workers against one, and against a local bake
farm.py takeover CASE.json           from the leader's death, or freeze, to the standby's first result
farm.py load [WORKERS] [TASK_MS]     the latency of a lease under load-generating workers
"""

import json
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BAKEFARM = ROOT / "build/bin/bakefarm"


def free_address() -> str:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"127.0.0.1:{server.getsockname()[1]}"


def wait_until(holds: Callable[[], object]) -> None:
    end = time.monotonic() + 60
    while time.monotonic() < end:
        try:
            if holds():
                return
        except OSError:
            pass  # It is not listening yet.
        time.sleep(0.02)
    raise TimeoutError


def metric(http: str, name: str) -> float:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://{http}/metrics") as page:
        lines = page.read().decode().splitlines()
    return sum(float(line.split()[1]) for line in lines if line.startswith(f"bakefarm_{name} "))


class Farm(ExitStack):
    """Starts with Redis alone. Its processes and files go when it is closed."""

    def __init__(self) -> None:
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.addresses: list[str] = []
        address = free_address()
        self.redis = f"redis://{address}"
        host, port = address.split(":")
        self.start(ROOT / ".env/bin/redis-server", "--bind", host, "--port", port, "--save", "")
        wait_until(lambda: self.enter_context(socket.create_connection((host, int(port)))))

    def start(self, *command: str | Path) -> subprocess.Popen[bytes]:
        process = self.enter_context(
            subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        )
        self.callback(process.kill)
        return process

    def add_coordinator(self) -> tuple[subprocess.Popen[bytes], str]:
        """Returns it and its HTTP address. The first one leads."""
        rpc, http = free_address(), free_address()
        process = self.start(
            BAKEFARM,
            "coordinator",
            "--data",
            self.folder / "data",
            "--redis",
            self.redis,
            "--listen",
            rpc,
            "--http",
            http,
        )
        wait_until(lambda: metric(http, "leader") == (not self.addresses))
        self.addresses.append(rpc)
        return process, http

    def add_workers(self, count: int, http: str) -> None:
        for number in range(count):
            self.start(
                BAKEFARM, "worker", *self.flags(), "--threads", "1", "--cache", self.folder / f"cache{number}"
            )
        wait_until(lambda: metric(http, "threads") == count)

    def flags(self) -> list[str]:
        return ["--coordinator", ",".join(self.addresses)]


def bake_command(case_file: Path, output: Path) -> list[str | Path]:
    case = json.loads(case_file.read_text())
    flags = ["--sky", ",".join(map(str, case["sky"])), "--texel-size", str(case["texel_size"])]
    return [BAKEFARM, "bake", case_file.with_name(case["scene"]), "-o", output, "--quiet", *flags]


def time_bake(case: Path, workers: int) -> tuple[float, dict[str, bytes]]:
    """The whole command, with empty caches. With no workers it is a local bake on two threads."""
    with Farm() as farm:
        if workers:
            farm.add_workers(workers, farm.add_coordinator()[1])
        command = bake_command(case, farm.folder / "out") + (farm.flags() if workers else ["--threads", "2"])
        begun = time.monotonic()
        subprocess.run(command, check=True)
        seconds = time.monotonic() - begun
        return seconds, {
            file.name: file.read_bytes() for file in (farm.folder / "out").iterdir() if file.is_file()
        }


def scaling(case: str, rounds: str = "3") -> None:
    runs = [[time_bake(Path(case), workers) for workers in range(3)] for _ in range(int(rounds))]
    if any(files != runs[0][0][1] for run in runs for _, files in run):
        sys.exit("The outputs differ.")
    for run in runs:
        print(
            "local {:.2f} s, one worker {:.2f} s, two workers {:.2f} s".format(
                *(seconds for seconds, _ in run)
            )
        )
    local, one, two = (statistics.median(run[workers][0] for run in runs) for workers in range(3))
    print(
        f"Medians: two workers are {one / two:.2f} times as fast as one, and take {two / local - 1:+.1%} on a local bake."
    )


def time_takeover(case: Path, fault: signal.Signals) -> None:
    with Farm() as farm:
        leader, leader_http = farm.add_coordinator()
        _, standby_http = farm.add_coordinator()
        farm.add_workers(1, leader_http)
        farm.start(*bake_command(case, farm.folder / "out"), *farm.flags())
        wait_until(lambda: metric(leader_http, "tasks_done_total") >= 50)
        leader.send_signal(fault)
        begun = time.monotonic()
        wait_until(lambda: metric(standby_http, "leader"))
        leads = time.monotonic() - begun
        wait_until(lambda: metric(standby_http, "tasks_done_total"))
        print(
            f"{fault.name}: the standby leads after {leads:.1f} s, and merges a result after {time.monotonic() - begun:.1f} s"
        )


def takeover(case: str) -> None:
    for fault in (signal.SIGTERM, signal.SIGKILL, signal.SIGSTOP):
        time_takeover(Path(case), fault)


def load(workers: str = "1000", task_ms: str = "1000") -> None:
    with Farm() as farm:
        subprocess.run([ROOT / "build/bin/bench_farm_load", farm.redis, workers, task_ms, "10"], check=True)


if __name__ == "__main__":
    benchmarks: dict[str, Callable[..., None]] = {"scaling": scaling, "takeover": takeover, "load": load}
    if len(sys.argv) < 2 or sys.argv[1] not in benchmarks:
        sys.exit(__doc__)
    benchmarks[sys.argv[1]](*sys.argv[2:])
