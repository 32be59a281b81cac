"""Lints each deployment, then bakes on the very command lines in it, moved to scratch paths and ports."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from support import DEPLOY, PROGRAM, ROOT, FarmCase, free_ports, get, needs, run, wait_until

CHART = DEPLOY / "helm/bakefarm"
CHART_VALUES = "--set=image.repository=bakefarm,workers.threads=1,workers.autoscaling.prometheusUrl=http://p"


def unit_command(name: str) -> tuple[list[str], list[str]]:
    """The arguments, and the secrets that the unit is given."""
    text = (DEPLOY / f"systemd/bakefarm-{name}.service").read_text().replace("\\\n", "")
    [line] = re.findall(r"^ExecStart=(.*)", text.replace("$BAKEFARM_FLAGS", ""), re.MULTILINE)
    return shlex.split(line)[1:], re.findall(r"LoadCredential=.*:/etc/bakefarm/(.*)", text)


def chart_command(template: str, *values: str) -> tuple[list[str], list[str]]:
    text = run("helm", "template", "bakefarm", CHART, CHART_VALUES, f"-s=templates/{template}.yaml", *values)
    listed, block = re.findall(r"args:(?: (\[.*)|\n((?: +- .*\n)+))", text)[0]
    return json.loads(listed) if listed else re.findall(r" - (.*)", block), re.findall(r"{key: (.*?),", text)


class Deployments(FarmCase):
    def setUp(self) -> None:
        super().setUp()
        self.grpc, self.http, self.redis = free_ports(3)

    def start_moved(self, program: str, command: tuple[list[str], list[str]], **variables: str) -> None:
        arguments, secrets = command
        own = self.folder / Path(arguments[0]).name
        own.mkdir()
        for name in secrets:
            shutil.copy(self.secrets / name, own)
        moves = {
            r"0\.0\.0\.0|[\w-]+(?=:(7700|6379))": "127.0.0.1",
            r"\b7700\b": str(self.grpc),
            r"\b7701\b": str(self.http),
            r"\b(6379|7702)\b": str(self.redis),
            r"(^|(?<==))(%[dSC]|(/run)?/secrets|(?=/data|/cache))": str(own),
        }
        for pattern, replacement in moves.items():
            arguments = [re.sub(pattern, replacement, argument) for argument in arguments]
        self.start(program, *arguments, env=os.environ | variables, stdout=subprocess.DEVNULL)

    def start_leader(self, redis: tuple[list[str], list[str]], leader: tuple[list[str], list[str]]) -> None:
        self.start_moved("redis-server", redis)
        variable, password = (self.secrets / "redis.env").read_text().strip().split("=")
        self.start_moved(PROGRAM, leader, **{variable: password})
        self.wait_for_leader(self.http)
        self.assertIn("NOAUTH", run("redis-cli", "-h", "127.0.0.1", "-p", str(self.redis), "ping"))

    def test_secrets_are_private_and_never_replaced(self) -> None:
        self.assertEqual(
            {file.stat().st_mode & 0o077 for file in [self.secrets, *self.secrets.iterdir()]}, {0}
        )
        token = (self.secrets / "client-token").read_text()
        with self.assertRaisesRegex(AssertionError, "exists"):
            run(DEPLOY / "make-secrets.sh", self.secrets, "farm")
        self.assertEqual((self.secrets / "client-token").read_text(), token)
        with self.assertRaisesRegex(AssertionError, "not a host name"):
            run(DEPLOY / "make-secrets.sh", self.folder / "other", "farm:7700")

    def test_chart_lints_and_names_what_it_lacks(self) -> None:
        run("helm", "lint", "--strict", CHART, CHART_VALUES)
        run("helm", "lint", "--strict", CHART, CHART_VALUES, "--set=coordinator.standby=true")
        with self.assertRaisesRegex(AssertionError, "set image.repository"):
            run("helm", "template", CHART, "--set=workers.autoscaling.enabled=false")

    def test_chart_tells_workers_of_the_standby(self) -> None:
        arguments, secrets = chart_command("workers", "--set=coordinator.standby=true")
        self.assertIn("--coordinator=bakefarm-coordinator-0:7700,bakefarm-coordinator-1:7700", arguments)
        self.assertEqual(secrets, ["worker-token", "ca.crt"])

    def test_chart_bakes(self) -> None:
        self.start_leader(chart_command("redis"), chart_command("coordinator"))
        self.start_moved(PROGRAM, chart_command("workers"))
        self.assert_bakes_as_locally(*self.client_flags(self.grpc))
        by_service = {"Host": "bakefarm-coordinator-0.default.svc:7701"}
        self.assertEqual(
            get(f"https://localhost:{self.http}/healthz", self.secrets / "ca.crt", by_service), "ok\n"
        )

    @needs("docker-compose")
    def test_compose_bakes(self) -> None:
        file = shutil.copy(ROOT / "docker/compose.yaml", self.folder)
        services = json.loads(run("docker-compose", "--file", file, "config", "--format=json"))["services"]
        self.assertEqual({port["host_ip"] for port in services["coordinator"]["ports"]}, {"127.0.0.1"})
        commands = {
            name: (service["command"], [secret["source"] for secret in service["secrets"]])
            for name, service in services.items()
        }
        self.start_leader(commands["redis"], commands["coordinator"])
        self.start_moved(PROGRAM, commands["worker"])
        self.assert_bakes_as_locally(*self.client_flags(self.grpc))

    @needs("systemd-analyze")
    def test_units_verify(self) -> None:
        for unit in (DEPLOY / "systemd").iterdir():
            text = re.sub(r"ExecStart=\S+", f"ExecStart={PROGRAM}", unit.read_text())  # It must exist.
            (self.folder / unit.name).write_text(text)
        run("systemd-analyze", "verify", "--recursive-errors=no", *self.folder.glob("*.service"))

    def test_units_and_slurm_bake(self) -> None:
        self.start_leader(unit_command("redis"), unit_command("coordinator"))
        address, client = f"localhost:{self.grpc}", self.client_flags(self.grpc)
        self.start_moved(PROGRAM, unit_command("worker"), BAKEFARM_COORDINATOR=address)
        path = f"{Path(PROGRAM).parent}:{os.environ['PATH']}"
        node = os.environ | {"PATH": path, "SLURM_CPUS_PER_TASK": "1", "TMPDIR": str(self.folder)}
        batch = self.start(DEPLOY / "slurm/workers.sbatch", address, self.secrets, env=node)

        def workers() -> int:
            return int(json.loads(run(PROGRAM, "status", "--json", *client))["workers"])

        wait_until(lambda: workers() == 2, "both workers")
        self.assert_bakes_as_locally(*client)
        self.assertEqual((self.folder / f"bakefarm-cache-{os.getuid()}").stat().st_mode & 0o077, 0)
        batch.terminate()
        self.assertEqual(batch.wait(), 0)

    def test_local_farm_bakes_and_leaves_nothing_running(self) -> None:
        ports = ["--listen=127.0.0.1:0", "--http=127.0.0.1:0"]
        farm = self.start(DEPLOY / "local_farm.py", PROGRAM, self.folder, *ports, stdout=subprocess.PIPE)
        assert farm.stdout
        address = next(line for line in farm.stdout if line.startswith("Bake with")).split()[-1]
        self.assert_bakes_as_locally(f"--coordinator={address}")
        children = Path(f"/proc/{farm.pid}/task/{farm.pid}/children").read_text().split()
        self.assertEqual(len(children), 4)
        farm.send_signal(signal.SIGINT)
        self.assertEqual(farm.wait(), 0)
        self.assertEqual([child for child in children if Path("/proc", child).exists()], [])


if __name__ == "__main__":
    unittest.main()
