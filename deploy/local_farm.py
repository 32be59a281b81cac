#!/usr/bin/env python3
"""Runs Redis, a coordinator and two workers on this machine's loopback address, until Ctrl-C."""

import argparse
import contextlib
import json
import os
import secrets
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

WORKERS = 2


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextlib.contextmanager
def running(command: list[str], **options: Any) -> Iterator[subprocess.Popen[str]]:
    """In a session of its own, so that Ctrl-C reaches it once, through us, and in the right order."""
    with subprocess.Popen(command, text=True, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            process.wait()


def start_redis(farm: contextlib.ExitStack) -> str:
    port, password = free_port(), secrets.token_hex(32)
    redis = farm.enter_context(running(["redis-server", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE))
    assert redis.stdin and redis.stdout
    with redis.stdin as settings:
        settings.write(f'bind 127.0.0.1\nport {port}\nrequirepass {password}\nsave ""\n')
    if not any("Ready to accept connections" in line for line in redis.stdout):
        sys.exit("redis-server did not start")
    os.environ["BAKEFARM_REDIS_PASSWORD"] = password
    return f"redis://127.0.0.1:{port}"


def run(program: str, folder: Path, flags: list[str]) -> int:
    with contextlib.ExitStack() as farm:
        command = [
            program,
            "coordinator",
            f"--data={folder / 'data'}",
            f"--redis={start_redis(farm)}",
            *flags,
        ]
        coordinator = farm.enter_context(running(command, stderr=subprocess.PIPE))
        assert coordinator.stderr
        for line in coordinator.stderr:
            sys.stderr.write(line)
            if '"listening"' not in line:
                continue
            bound = json.loads(line)
            threads = max(1, len(os.sched_getaffinity(0)) // WORKERS)
            worker = [program, "worker", f"--coordinator={bound['grpc']}", f"--threads={threads}"]
            for _ in range(WORKERS):
                farm.enter_context(running([*worker, f"--cache={folder / 'cache'}"]))
            print(f"Dashboard: {bound['http']}")
            print(f"Bake with: {program} bake SCENE -o OUT --coordinator {bound['grpc']}", flush=True)
        return coordinator.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the bakefarm program")
    parser.add_argument("folder", type=Path, help="for the farm's data and cache")
    parser.add_argument("flags", nargs=argparse.REMAINDER, help="for the coordinator")
    arguments = parser.parse_args()
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda *_: sys.exit(0))
    sys.exit(run(arguments.program, arguments.folder, arguments.flags))


if __name__ == "__main__":
    main()
