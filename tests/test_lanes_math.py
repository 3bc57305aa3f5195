"""runtime/lanes_math*.h against the C library, on a seeded sample with the hard cases.

`lanes_math/compare.c` also tries every float, which takes too long for here: see its opening.
"""

import os
import platform
import subprocess
import unittest
from pathlib import Path

from harness import ROOT, CommandTest

COMPARE = ROOT / "tests/lanes_math/compare.c"
WITHOUT_FMA = {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA"}
ON_SSE2 = "expf logf sinf cosf sincosf tanhf erff".split()
WITH_FMA = [*ON_SSE2, *"powf exp log pow sin cos sincos".split()]
# Another library must give equal results too, but may do so by running nothing in lanes.
IS_KNOWN = (platform.machine(), platform.libc_ver()[1]) == ("x86_64", "2.36")
HAS_FMA = {"avx2", "fma"} <= set(Path("/proc/cpuinfo").read_text().split())
# Closer to the truth than glibc, which makes them as wrong for us as worse ones.
OTHER_LIBRARY = """#include <math.h>
double exp(double x) { return expl(x); }
float expf(float x) { return expl(x); }
float expm1f(float x) { return expm1l(x); }
float erff(float x) { return erfl(x); }
"""


class LanesMath(CommandTest):
    def build(self, compiler, *flags):
        command = [compiler, "-O2", "-Wall", "-Wextra", *flags, COMPARE, "-lm", "-o", "compare"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def compare(self, *arguments, **variables):
        command = [self.folder / "compare", *arguments]
        done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout)
        return done.stdout

    def agree(self, in_lanes, **variables):
        if IS_KNOWN:
            self.assertCountEqual(self.compare("trust", **variables).split(), in_lanes)
        self.assertEqual(self.compare("sample", "300000", **variables).count("equal"), 34)

    def test_gcc_for_this_processor_with_each_library(self):
        in_lanes = WITH_FMA if HAS_FMA else ON_SSE2
        self.build("gcc", "-march=native", "-ffp-contract=fast", "-DWIDTH=8")
        self.agree(in_lanes)
        self.agree(in_lanes, **WITHOUT_FMA)
        self.write("other.c", OTHER_LIBRARY)
        command = ["gcc", "-shared", "-fPIC", "other.c", "-lm", "-o", "other.so"]
        subprocess.run(command, cwd=self.folder, check=True)
        rest = [name for name in in_lanes if name not in ("exp", "expf", "tanhf", "erff")]
        self.agree(rest, LD_PRELOAD=str(self.folder / "other.so"))

    def test_clang_with_vectors_shorter_than_a_register(self):
        self.build("clang-19", "-march=native", "-ffp-contract=off", "-DWIDTH=4")
        self.agree(WITH_FMA if HAS_FMA else ON_SSE2)

    def test_the_oldest_processor_with_long_vectors(self):
        self.build("gcc", "-DWIDTH=16")
        self.agree(ON_SSE2)


if __name__ == "__main__":
    unittest.main()
