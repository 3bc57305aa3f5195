"""What the command-line tests share: the program's path, and a fresh folder for each test."""

import os
import subprocess
import tempfile
import unittest
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LOOPWRIGHT = str(Path(os.environ.get("LOOPWRIGHT", ROOT / "build/loopwright")).resolve())
# What isl prints when its context is freed before its objects.
ISL_LEAK = "isl_ctx not freed"

# A flag, with no space in it, that has new loops leave the file MARK behind when they run.
MARK = "entered"
LEAVE_MARK = (
    "-DLOOPWRIGHT_ON_ENTRY(line)=__extension__({"
    'int(mark_open)(void*,int)__asm__("creat"),(mark_close)(int)__asm__("close");'
    f'mark_close(mark_open("{MARK}",0600));}})'
)


def sample(ways, name, one_in=1):
    """The first way and, for one name in so many, another; all of them under THOROUGH=ON."""
    if os.environ.get("THOROUGH") == "ON" or len(ways) < 2:
        return ways
    other = 1 + zlib.crc32(name.encode()) % ((len(ways) - 1) * one_in)
    return [ways[0], *ways[other:][:1]]


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def run_program(self, *words, status=0, env=None, **options):
        """Run in the test's folder and require `status`. `env` adds to the environment."""
        options = {
            "cwd": self.folder,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "timeout": 120,
            **options,
        }
        done = subprocess.run(
            [str(word) for word in words],
            env={**os.environ, "LOOPWRIGHT_CACHE_MB": "0", **(env or {})},
            encoding="utf-8",
            errors="surrogateescape",
            **options,
        )
        self.assertEqual(done.returncode, status, f"{words}\n{done.stderr}")
        self.assertNotIn(ISL_LEAK, done.stderr)
        return done

    def loopwright(self, *words, **options):
        return self.run_program(LOOPWRIGHT, *words, **options)
