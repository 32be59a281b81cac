"""Asks the real shells what they would complete."""

import contextlib
import os
import pty
import re
import subprocess
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path

from support import PROGRAM, needs, run

EXPECTED = {
    "co": {"completion", "coordinator"},
    "jobs p": {"pause", "priority"},
    "jobs download 12 --pre": {"--preview"},
    "worker --cach": {"--cache", "--cache-size"},
    "worker --threads ": set(),
    "bake --no-den": {"--no-denoise"},
    "bake level.glb --quality ": {"preview", "default", "final"},
    "bake --quiet le": {"level.glb", "levels"},
    "bake level.glb -o le": {"levels"},
    "bake --sky level.": {"level.glb"},
    "completion ": {"bash", "zsh", "fish"},
}

BASH = """source ./script; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
_bakefarm bakefarm "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """

# zsh completes only in a terminal. Tab is made to put every match on the line, which `bakefarm` then saves.
ZSHRC = """autoload -U compinit; compinit -u -D; source ./script
zle -C all complete-word _generic; bindkey '^I' all
zstyle ':completion:all:*' completer _all_matches _complete; zstyle ':completion:all:*' insert true
bakefarm() { print -l -- "$@" >offered; exit }"""


class Completion(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.home = os.environ | {"HOME": str(self.folder), "ZDOTDIR": str(self.folder), "TERM": "xterm"}
        (self.folder / "level.glb").touch()
        (self.folder / "levels").mkdir()

    def check(self, shell: str, complete: Callable[[str], list[str]]) -> None:
        (self.folder / "script").write_text(run(PROGRAM, "completion", shell))
        for line, expected in EXPECTED.items():
            with self.subTest(line):
                self.assertEqual({word.rstrip("/=") for word in complete(f"bakefarm {line}")}, expected)

    def test_bash(self) -> None:
        self.check(
            "bash", lambda line: run("bash", "-c", BASH, "bash", *line.split(" "), cwd=self.folder).split()
        )

    @needs("fish")
    def test_fish(self) -> None:
        def complete(line: str) -> list[str]:
            script = f"source ./script; complete --do-complete '{line}'"
            offered = run("fish", "--no-config", "-c", script, cwd=self.folder, env=self.home)
            words = re.findall(r"^\S+", offered, re.MULTILINE)
            return [word for word in words if word.startswith(line.split(" ")[-1])]  # It adds loose matches.

        self.check("fish", complete)

    @needs("zsh")
    def test_zsh(self) -> None:
        def complete(line: str) -> list[str]:
            keyboard, terminal = pty.openpty()
            with subprocess.Popen(
                ["zsh", "-di"],
                cwd=self.folder,
                env=self.home,
                stdin=terminal,
                stdout=terminal,
                stderr=terminal,
            ):
                os.close(terminal)
                os.write(keyboard, f"{line}\t\n".encode())
                with contextlib.suppress(OSError):
                    while os.read(keyboard, 4096):
                        pass
                os.close(keyboard)
            return (self.folder / "offered").read_text().split()[line.count(" ") - 1 :]

        (self.folder / ".zshrc").write_text(ZSHRC)
        self.check("zsh", complete)

    def test_other_shells_are_refused(self) -> None:
        with self.assertRaisesRegex(AssertionError, r"exited with 2:\n.*csh"):
            run(PROGRAM, "completion", "csh")


if __name__ == "__main__":
    unittest.main()
