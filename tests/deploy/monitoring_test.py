"""Checks the alert rules, the Grafana dashboard and the autoscaler's query against the real metrics."""

import json
import re
import unittest

from support import DEPLOY, PROGRAM, ROOT, FarmCase, free_ports, get, needs, run, wait_until

ALERTS = DEPLOY / "monitoring/alerts.yaml"
DASHBOARD = DEPLOY / "monitoring/grafana.json"
AUTOSCALER = DEPLOY / "helm/bakefarm/templates/autoscaler.yaml"


@needs("promtool")
class Monitoring(FarmCase):
    def test_alerts_fire_when_they_should(self) -> None:
        cases = ROOT / "tests/deploy/alerts_test.yaml"
        run("promtool", "check", "rules", ALERTS)
        run("promtool", "test", "rules", cases)
        names = re.compile(r"Bakefarm\w+")
        self.assertEqual(set(names.findall(ALERTS.read_text())), set(names.findall(cases.read_text())))

    def test_dashboard_queries_parse(self) -> None:
        panels = json.loads(DASHBOARD.read_text())["panels"]
        queries = [
            target["expr"].replace("$__rate_interval", "1m")
            for panel in panels
            for target in panel["targets"]
        ]
        rules = [{"record": f"query_{number}", "expr": query} for number, query in enumerate(queries)]
        file = self.folder / "rules.json"
        file.write_text(json.dumps({"groups": [{"name": "dashboard", "rules": rules}]}))
        self.assertIn(f"{len(queries)} rules found", run("promtool", "check", "rules", file))

    def test_every_metric_that_is_used_is_served(self) -> None:
        grpc, *http = (f"127.0.0.1:{port}" for port in free_ports(3))
        self.start(PROGRAM, "coordinator", "--data=data", f"--listen={grpc}", f"--http={http[0]}")
        self.start(PROGRAM, "worker", "--cache=cache", f"--coordinator={grpc}", f"--http={http[1]}")
        wait_until(lambda: get(f"http://{http[0]}/readyz") and get(f"http://{http[1]}/healthz"), "the farm")
        served = "".join(get(f"http://{address}/metrics") for address in http)
        run("promtool", "check", "metrics", input=served)
        names = re.compile(r'bakefarm_\w+|\bstate="\w+"')
        for file in (ALERTS, DASHBOARD, AUTOSCALER):
            used = set(names.findall(file.read_text().replace('\\"', '"')))
            self.assertTrue(used)
            self.assertEqual(used - set(names.findall(served)), set(), file)


if __name__ == "__main__":
    unittest.main()
