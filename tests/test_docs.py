"""Runs the commands that the README and docs/ show, and follows their links."""

import os
import re
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from harness import LOOPWRIGHT, ROOT, CommandTest

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These build, install or time Loopwright itself, or are patterns and not commands.
NOT_RUN = re.compile(r"make (demo|test|install|package|bench|&&)|sudo |bench/|node |\$CC ")
# The user's project in docs/build-integration.md.
PROJECT = {
    "src/solver.c": "void solve(int n, float *a) { for (int i = 0; i < n; i++) a[i] *= 2; }\n",
    "Makefile": "src/solver.o:\n",
    "meson.build": "project('solver', 'c')\nlibrary('solver', 'src/solver.c')\n",
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.16)
project(solver C)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_library(solver src/solver.c)
""",
}


def commands(page):
    """Yields each command, with the lines of output that the page shows for it."""
    for language, block in re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page.read_text()):
        if language == "sh":
            yield from ((line, []) for line in block.replace("\\\n", "").splitlines() if line)
        for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block):
            yield command, [line for line in shown.splitlines() if "..." not in line]


def anchors(page):
    titles = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


class Docs(CommandTest):
    def assert_serves(self, command, environment):
        with subprocess.Popen(
            ["bash", "-c", "exec " + command.replace(" view", " view --no-browser", 1)],
            cwd=self.folder,
            env={**os.environ, **environment},
            stdout=subprocess.PIPE,
            text=True,
        ) as server:
            address = server.stdout.readline()
            server.send_signal(signal.SIGINT)
        self.assertRegex(address, r"^http://127\.0\.0\.1:", command)

    def assert_commands(self, page):
        for folder in ["examples", "bench", "tests/cases"]:
            shutil.copytree(ROOT / folder, self.folder / folder)
        for name, text in PROJECT.items():
            self.write(name, text)
        self.write("configure", '#!/bin/sh\nexport "$@" && $CC -c src/solver.c\n').chmod(0o755)
        environment = {"PATH": f"{Path(LOOPWRIGHT).parent}:{os.environ['PATH']}", "MAKEFLAGS": ""}
        for command, shown in commands(page):
            if command.startswith("loopwright view"):
                self.assert_serves(command, environment)
            elif not NOT_RUN.match(command):
                command = re.sub(r"--tune( --budget \d+)?", "--tune --budget 3", command)
                command = command.replace("--compare", "--compare --runs 1")
                done = self.run_program("bash", "-c", command, env=environment)
                for line in shown:
                    self.assertIn(line, done.stdout + done.stderr, command)

    def test_links(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name}: {path}")
                if anchor:
                    self.assertIn(anchor, anchors(target), page.name)


for manual in PAGES:
    if any(commands(manual)):
        name = "test_" + manual.stem.replace("-", "_")
        setattr(Docs, name, lambda self, page=manual: self.assert_commands(page))

if __name__ == "__main__":
    unittest.main()
