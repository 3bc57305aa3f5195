"""Which loops `opt` gives up for the sake of fused arithmetic, and what it leaves of them."""

import platform
import re
import subprocess
import unittest

from harness import LOOPWRIGHT, CommandTest

MARK = "-DLOOPWRIGHT_ON_ENTRY(line)=puts(\"entered\")"
FLAGS = ["-O2", "-march=native", "-fopenmp"]
# The first function looks like a complex product. gcc can fuse it only if STEP is 1.
PROGRAM = """\
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include "step.h"
double a[300000], b[300001];
void turn(double *restrict to, const double *restrict x, const double *restrict y) {
  to[0] = x[0] * y[0] - x[STEP] * y[STEP];
  to[STEP] = x[0] * y[STEP] + x[STEP] * y[0];
}
static double fill(int n) {
  for (int i = 0; i < n; i++) {
    a[i] = sqrt(b[i] + i) + exp(b[i]);
    if (i % 100000 == 7)
      b[i + 1] = getenv("CC") ? 3 : 5;
  }
  return a[n - 1] * a[100008];
}
int main(int count, char **words) {
  printf("%a\\n", fill(300000 - count) + a[8]);
}
"""


def fuses_pairs():
    listing = ["gcc", *FLAGS, "-dM", "-E", "-xc", "/dev/null"]
    macros = subprocess.check_output(listing, text=True)
    return platform.machine() == "x86_64" and "__GNUC__ 12\n" in macros and "__FMA__" in macros


@unittest.skipUnless(fuses_pairs(), "needs gcc 12 on an x86-64 that can fuse")
class Pairs(CommandTest):
    def optimize(self, step, *flags, compiler="gcc"):
        self.write("step.h", f"#define STEP {step}\n")
        source = self.write("input.c", PROGRAM)
        done = self.loopwright("opt", source, "-o", "output.c", "--", *flags, env={"CC": compiler})
        self.assertIn("shared among threads", done.stderr)

    def printed(self, source):
        self.run_program("gcc", *FLAGS, "-ffp-contract=off", MARK, source, "-o", "program", "-lm")
        return self.run_program("./program", env={"OMP_NUM_THREADS": "2"}).stdout

    def instructions(self, source, *flags):
        code = self.run_program("gcc", *FLAGS, *flags, "-S", source, "-o", "-").stdout
        functions = dict(re.findall(r"(?ms)^((?!lw_)[a-z][\w.]*):\n\.LFB(.*?)\.cfi_endproc", code))
        self.assertIn("main", functions)
        unlabelled = {name: re.sub(r"\.L\w+", "", body) for name, body in functions.items()}
        return {name: re.findall(r"(?m)^\t[a-z].*", body) for name, body in unlabelled.items()}

    def assert_as_written(self, *flags):
        self.assertEqual(*(self.instructions(name, *flags) for name in ["input.c", "output.c"]))

    def test_compiler_that_runs_opt_is_not_run_again_by_it(self):
        script = (
            'echo >>calls; test "$(wc -l <calls)" -lt 20 || exit 1\n'
            f'"{LOOPWRIGHT}" opt input.c -o again.c && exec gcc "$@"\n'
        )
        self.optimize(64, compiler=f"sh '{self.write('wrapper', script)}'")
        self.assertLessEqual(len((self.folder / "calls").read_text()), 8)

    def test_false_alarm_costs_no_other_loop(self):
        self.optimize(64, "-ffp-contract=off")
        printed = self.printed("output.c")
        self.assertIn("entered", printed)
        self.assertEqual(printed.replace("entered\n", ""), self.printed("input.c"))

    def test_launcher_in_cc_passes_the_question_on(self):
        self.optimize(64, "-ffp-contract=off", compiler=f"'{LOOPWRIGHT}' cc gcc")
        self.assertIn("entered", self.printed("output.c"))

    def test_no_loop_changes_under_link_time_optimization(self):
        self.optimize(64, "-ffp-contract=off", "-flto")
        self.assert_as_written("-ffp-contract=off")
        said = self.loopwright("cc", "gcc", "-O2", "-flto", "-fopenmp", "-c", "input.c").stderr
        self.assertIn("input.c is compiled as written: under -flto", said)

    def test_fused_pair_keeps_the_whole_file(self):
        self.optimize(1, "-ffp-contract=off")
        self.assert_as_written("-ffp-contract=off")

    def test_another_compiler_cannot_clear_the_file(self):
        self.optimize(64, "-ffp-contract=off", compiler="clang-19")
        self.assert_as_written("-ffp-contract=off")

    def test_pause_goes_with_the_new_loops(self):
        self.optimize(64)
        self.assertIn("_pause", (self.folder / "output.c").read_text())
        self.assert_as_written()


if __name__ == "__main__":
    unittest.main()
