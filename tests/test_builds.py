"""Each folder of tests/builds behaves as with the bare compiler, through `cc` and through `opt`.

Its run.sh builds with $CC and prints what it finds. Comments in it may say:

    # expect: new loops    the new loops must really run, or the build would prove nothing;
                           "new loops by cc" asks that only of `cc`
    # compilers: NAME      it suits only this compiler
    # through: cc          it is of no concern to `opt`

To run one: python3 -m unittest discover -s tests -p test_builds.py -k fork
"""

import re
import shutil
import sys
import unittest

from harness import LEAVE_MARK, LOOPWRIGHT, MARK, ROOT, CommandTest, sample

BUILDS = ROOT / "tests/builds"
ROUTES = {
    "cc": f"{LOOPWRIGHT} cc",
    "opt": f"{sys.executable} {ROOT}/tests/opt_then_compile.py {LOOPWRIGHT}",
}
# clang's OpenMP library and output are covered through `cc`.
PAIRS = [("gcc", "cc"), ("clang-19", "cc"), ("gcc", "opt")]


def setting(script, name):
    found = re.search(rf"# {name}: (.+)", script)
    return found and found[1]


class Builds(CommandTest):
    def outcome(self, build, compiler):
        """What it prints, and whether new loops ran."""
        copy = self.folder / "build"
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(build, copy)
        shutil.copy(BUILDS / "hash.h", copy)
        environment = {"CC": compiler, "OMP_NUM_THREADS": "3"}
        done = self.run_program("bash", "-e", "run.sh", cwd=copy, env=environment)
        self.assertNotIn("rejected the optimized code", done.stderr)
        return done.stdout, (copy / MARK).exists()

    def assert_like_bare(self, build):
        script = (build / "run.sh").read_text()
        expected = {}
        suited = [
            (compiler, route)
            for compiler, route in PAIRS
            if setting(script, "compilers") in (None, compiler)
            and setting(script, "through") in (None, route)
        ]
        for compiler, route in sample(suited, build.name, one_in=2):
            counts_entries = setting(script, "expect") in ("new loops", f"new loops by {route}")
            with self.subTest(compiler=compiler, route=route):
                if compiler not in expected:
                    expected[compiler], _ = self.outcome(build, compiler)
                self.assertNotEqual(expected[compiler], "")
                command = f"{ROUTES[route]} {compiler} {LEAVE_MARK if counts_entries else ''}"
                printed, has_entered = self.outcome(build, command)
                self.assertEqual(printed, expected[compiler])
                self.assertEqual(has_entered, counts_entries)


for path in BUILDS.glob("*/run.sh"):
    setattr(
        Builds, f"test_{path.parent.name}", lambda self, at=path.parent: self.assert_like_bare(at)
    )

if __name__ == "__main__":
    unittest.main()
