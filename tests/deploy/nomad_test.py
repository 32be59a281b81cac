"""Runs the Nomad job on an agent of its own, which is never root, and bakes on it."""

import json
import os
import shutil
import sys
import unittest
from pathlib import Path
from typing import Any

from support import DEPLOY, PROGRAM, FarmCase, free_ports, get, run, wait_until

JOB = DEPLOY / "nomad/bakefarm.nomad.hcl"
NOBODY = 65534


class Nomad(FarmCase):
    def start_agent(self, data: Path, uid: int) -> None:
        http, rpc, serf = free_ports(3)
        # The agent calls Consul even with all of this off, so it is given a socket that is not there.
        consul = f'address = "unix://{self.folder}/no-consul"\n' + "".join(
            f"{setting} = false\n" for setting in ("auto_advertise", "client_auto_join", "server_auto_join")
        )
        settings = self.folder / "agent.hcl"
        settings.write_text(
            f'data_dir = "{self.folder}/agent"\nports {{\nhttp = {http}\nrpc = {rpc}\nserf = {serf}\n}}\n'
            f'client {{\nhost_volume "bakefarm-data" {{ path = "{data}" }}\n}}\nconsul {{\n{consul}}}\n'
        )
        fixed = shutil.copy(Path(__file__).with_name("nomad_agent.hcl"), self.folder)
        user: dict[str, Any] = {} if uid == os.getuid() else {"user": uid, "group": uid, "extra_groups": []}
        path = {"PATH": os.environ["PATH"]}
        self.start("nomad", "agent", f"-config={fixed}", f"-config={settings}", env=path, **user)

        address = f"http://127.0.0.1:{http}"
        self.variables = path | {"NOMAD_ADDR": address}
        wait_until(lambda: json.loads(get(f"{address}/v1/status/leader")), "the agent")
        self.variables["NOMAD_TOKEN"] = json.loads(self.nomad("acl", "bootstrap", "-json"))["SecretID"]
        wait_until(
            lambda: self.nomad("node", "status", "-t", "{{range .}}{{.Status}}{{end}}").strip() == "ready",
            "the node",
        )

    def nomad(self, *arguments: str | Path) -> str:
        return run("nomad", *arguments, env=self.variables)

    def stop_job(self) -> None:
        self.nomad("job", "stop", "-detach", "bakefarm")
        states = ("job", "allocs", "-t", "{{range .}}{{.ClientStatus}} {{end}}", "bakefarm")
        wait_until(lambda: not {"running", "pending"} & set(self.nomad(*states).split()), "the tasks to end")

    def test_job_bakes(self) -> None:
        run("nomad", "fmt", "-check", JOB)
        uid = os.getuid() or NOBODY
        data = self.folder / "data"
        data.mkdir()
        for folder in (self.folder, data):
            os.chown(folder, uid, -1)
        self.start_agent(data, uid)
        self.nomad("job", "validate", "-var=host=localhost", JOB)  # As it is shipped, for the exec driver.
        run(DEPLOY / "nomad/store-secrets.sh", self.secrets, env=self.variables)

        grpc, http = free_ports(2)
        variables = {
            "host": "localhost",
            "bind": "127.0.0.1",
            "grpc_port": grpc,
            "http_port": http,
            "program": shutil.copy(PROGRAM, self.folder),
            "redis_program": shutil.which("redis-server"),
            "driver": "raw_exec",
            "user": "",
            "uid": uid,
            "data": data,
            "worker_threads": 1,
            "mhz_per_thread": 100,
            "memory_mb": 512,
        }
        self.nomad(
            "job", "run", "-detach", *(f"-var={name}={value}" for name, value in variables.items()), JOB
        )
        self.addCleanup(self.stop_job)
        self.wait_for_leader(http)
        client = self.client_flags(grpc)
        wait_until(lambda: json.loads(run(PROGRAM, "status", "--json", *client))["workers"] == 2, "workers")
        self.assert_bakes_as_locally(*client)


if __name__ == "__main__":
    if not shutil.which("nomad"):
        print("nomad is not on PATH")
        sys.exit(77)
    unittest.main()
