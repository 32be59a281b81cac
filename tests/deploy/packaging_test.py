"""Installs the build, and checks that the recipe and the notices keep up with it."""

import json
import os
import re
import tempfile
import unittest
from pathlib import Path

from support import PROGRAM, ROOT, SMALL_BAKE, run

RECIPE = (ROOT / "packaging/recipe.yaml").read_text()
NOTICES = (ROOT / "THIRD_PARTY_NOTICES.md").read_text()
BUILD = Path(os.environ["BAKEFARM_BUILD"])
TOOLS, LIBRARIES = (
    dict(re.findall(r"- ([\w-]+)=([\d.]+)", part.replace("- gtest=", "")))
    for part in (ROOT / "environment.yml").read_text().split("# Libraries")
)


class Packaging(unittest.TestCase):
    def test_installed_program_bakes_with_no_environment(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            prefix = Path(folder)
            run("cmake", "--install", BUILD, "--prefix", prefix)
            scene = prefix / "share/bakefarm/examples/gallery.glb"
            run(prefix / "bin/bakefarm", "bake", scene, *SMALL_BAKE[1:], "-o", "out", cwd=prefix, env={})
            self.assertTrue((prefix / "out/lightmap_0.exr").is_file())
            script = (prefix / "share/zsh/site-functions/_bakefarm").read_text()
            self.assertEqual(script, run(PROGRAM, "completion", "zsh"))

    def test_recipe_pins_what_the_environment_does(self) -> None:
        pins = dict(re.findall(r"- ([\w-]+) ([\d.]+)\.\*", RECIPE))
        self.assertEqual({name: pins.get(name) for name in LIBRARIES}, LIBRARIES)
        self.assertEqual([name for name in pins.keys() & TOOLS.keys() if pins[name] != TOOLS[name]], [])

    def test_one_version_everywhere(self) -> None:
        version = run(PROGRAM, "--version").split()[1]
        for name, pattern in {
            "CHANGELOG.md": r"\A# Changelog\n\n## (\S+)",
            "packaging/recipe.yaml": r"version: (\S+)",
            "deploy/helm/bakefarm/Chart.yaml": r"appVersion: (\S+)",
            "docker/compose.yaml": r"image: bakefarm:(\S+)",
        }.items():
            self.assertEqual(set(re.findall(pattern, (ROOT / name).read_text())), {version}, name)

    def test_notices_name_every_library_and_embedded_package(self) -> None:
        embedded = [
            name
            for file in ROOT.glob("web/package.json")
            for name in json.loads(file.read_text())["dependencies"]
        ]
        self.assertEqual([name for name in [*LIBRARIES, *embedded] if f"`{name}`" not in NOTICES], [])


if __name__ == "__main__":
    unittest.main()
