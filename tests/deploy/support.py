"""What the tests of deployment share. Everything that they start listens on loopback only."""

import contextlib
import functools
import os
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
import unittest
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
DEPLOY = ROOT / "deploy"
PROGRAM = os.environ["BAKEFARM_PROGRAM"]
SMALL_BAKE = [str(ROOT / "examples/gallery.glb"), "--quality=preview", "--max-texels=8000"]


def run(*command: str | Path, **options: Any) -> str:
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False, **options)
    if done.returncode != 0:
        raise AssertionError(f"{command} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return str(done.stdout)


def needs(program: str) -> Callable[[Any], Any]:
    return unittest.skipUnless(shutil.which(program), f"{program} is not on PATH")


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as held:
        probes = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            if condition():
                return
        time.sleep(0.2)
    raise AssertionError(f"timed out waiting for {what}")


def get(url: str, authority: Path | None = None, headers: dict[str, str] | None = None) -> str:
    https = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=authority))
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), https)
    with opener.open(urllib.request.Request(url, headers=headers or {}), timeout=30) as response:
        return str(response.read().decode())


def bake(*flags: str) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        run(PROGRAM, "bake", *SMALL_BAKE, "-o", folder, *flags)
        files = (file for file in Path(folder).iterdir() if file.is_file() and file.name[0] != ".")
        return {file.name: file.read_bytes() for file in files}


local_bake = functools.cache(bake)


class FarmCase(unittest.TestCase):
    """Has a scratch folder, and secrets in it."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="bakefarm-test-")))
        self.secrets = self.folder / "secrets"
        run(DEPLOY / "make-secrets.sh", self.secrets, "localhost")

    def start(self, *command: str | Path, **options: Any) -> subprocess.Popen[str]:
        process = self.enterContext(subprocess.Popen(command, cwd=self.folder, text=True, **options))
        self.addCleanup(process.terminate)
        return process

    def client_flags(self, port: int) -> list[str]:
        token, authority = self.secrets / "client-token", self.secrets / "ca.crt"
        return [f"--coordinator=localhost:{port}", f"--token-file={token}", f"--tls-ca={authority}"]

    def wait_for_leader(self, http_port: int) -> None:
        wait_until(lambda: get(f"https://localhost:{http_port}/readyz", self.secrets / "ca.crt"), "a leader")

    def assert_bakes_as_locally(self, *flags: str) -> None:
        expected, baked = local_bake(), bake(*flags)
        self.assertIn("lightmap_0.exr", expected)
        self.assertEqual([name for name in expected | baked if baked.get(name) != expected.get(name)], [])
