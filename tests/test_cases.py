"""Whole programs in tests/cases, which print their results, must print the same once optimized.

Each is optimized once, then built in several ways and run on several numbers of threads. No build
may give a warning that the original does not. Comments in a case ask for more:

    // expect: parallel    the output has an OpenMP parallel construct that the input lacks,
                           and its new loops really run
    // expect: threads     the job is so large that the optimized program really starts threads
    // expect: LINE: WORDS the summary has these words for the region that starts on that line
    // loop: KIND          `explain` gives this kind to the loop on that line;
                           "not parallel" stands for sequential or unknown
    // rebuild: FLAGS      the same output is still right when built with these flags

To run one case: python3 -m unittest discover -s tests -p test_cases.py -k flat_matmul
"""

import json
import re
import shlex
import shutil
import unittest

from harness import LEAVE_MARK, MARK, ROOT, CommandTest, sample

CASES = ROOT / "tests/cases"
FLAGS = ["-std=gnu11", "-ffp-contract=off", "-Werror=implicit-function-declaration", f"-I{CASES}"]
WARNINGS = ["-Wall", "-Wextra"]
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
# New loops then run from a program's first job, and every time.
EAGER = "-DLOOPWRIGHT_MIN_WORK=200000"
# A compiler with its flags, and the numbers of threads to run on.
BUILDS = [
    (["gcc", "-O3", "-march=native", "-fopenmp", EAGER, *WARNINGS], [1, 2, 5]),
    (["gcc", "-O1", "-fopenmp", EAGER, *SANITIZERS], [2]),
    (["gcc", "-O1", *WARNINGS], [1]),
    (["clang-19", "-O2", "-fopenmp", EAGER, *WARNINGS], [3]),
    (["clang-19", "-O1", *WARNINGS], [1]),
]
CROSS = ["aarch64-linux-gnu-gcc", "-static"]
PARALLEL = re.compile(r"omp\s+parallel")
THREAD_COUNTER = r"""
#include <glob.h>
#include <stdio.h>
__attribute__((destructor)) static void print_thread_count(void) {
  glob_t tasks;
  glob("/proc/self/task/*", 0, NULL, &tasks);
  printf("\n%zu\n", tasks.gl_pathc);
}
"""
# Makes isl speak, so that the harness sees objects still alive when their context is freed.
ISL_REPORTS = {"LOOPWRIGHT_DEBUG_ISL": "1"}


class Cases(CommandTest):
    def build(self, compiler, source, flags):
        """Returns the warnings, without their positions."""
        words = [*compiler, *FLAGS, *flags, source, "-o", "program", "-lm"]
        messages = self.run_program(*words).stderr
        # gcc may name any of several variables that hold one value.
        messages = re.sub(r"\S+ (may be used uninitialized)", r"\1", messages)
        return set(re.findall(r"warning: (.*)", messages))

    def output(self, threads, *emulator):
        environment = {"OMP_NUM_THREADS": str(threads), "OMP_WAIT_POLICY": "passive"}
        return self.run_program(*emulator, "./program", env=environment).stdout

    def assert_same_results(self, case, optimized, builds, flags):
        self.build(["gcc", "-O0"], case, flags)
        expected = self.output(threads=1)
        self.assertNotEqual(expected, "")
        for compiler, thread_counts in builds:
            label = shlex.join([*compiler, *flags])
            warnings = self.build(compiler, optimized, flags)
            for threads in thread_counts:
                self.assertEqual(self.output(threads), expected, f"{label}, {threads} threads")
            if warnings:
                self.assertEqual(warnings - self.build(compiler, case, flags), set(), label)

    def assert_loop_kinds(self, case):
        report = self.loopwright("explain", "--json", case, env=ISL_REPORTS).stdout
        kinds = {loop["line"]: loop["kind"] for loop in json.loads(report)["loops"]}
        for number, line in enumerate(case.read_text().split("\n"), 1):
            wanted = line.partition("// loop: ")[2].strip()
            if wanted:
                accepted = ["sequential", "unknown"] if wanted == "not parallel" else [wanted]
                self.assertIn(kinds.get(number), accepted, f"{case.name}:{number}")

    def assert_case(self, case):
        text = case.read_text()
        optimized = self.folder / "optimized.c"
        summary = self.loopwright("opt", case, "-o", optimized, env=ISL_REPORTS).stderr
        for line, words in re.findall(r"// expect: (\d+): (.+)", text):
            self.assertRegex(summary, rf"{case.name}:{line}:\d+: .*{words}")
        self.assert_same_results(case, optimized, sample(BUILDS, case.name, one_in=3), [])
        for flags in re.findall(r"// rebuild: (.+)", text):
            self.assert_same_results(case, optimized, BUILDS[:1], shlex.split(flags))
        if "// expect: parallel" in text:
            before, after = (len(PARALLEL.findall(t)) for t in [text, optimized.read_text()])
            self.assertGreater(after, before, "nothing was made parallel")
            self.build(["gcc", "-O1", "-fopenmp", LEAVE_MARK], optimized, [])
            self.output(threads=2)
            self.assertTrue((self.folder / MARK).exists(), "no new loop ran")
        if "// expect: threads" in text:
            (self.folder / "counter.c").write_text(THREAD_COUNTER)
            self.build(["gcc", "-O2", "-fopenmp", "counter.c"], optimized, [])
            self.assertEqual(self.output(threads=2).split()[-1], "2", "threads at the end")
        if "// loop: " in text or any(sample([False, True], case.stem, one_in=3)):
            self.assert_loop_kinds(case)

    @unittest.skipUnless(all(map(shutil.which, [CROSS[0], "qemu-aarch64"])), "no AArch64 tools")
    def test_aarch64(self):
        for name in ["flat_matmul", "rows_in_lanes", "roots_and_tables", "rotating_buffers"]:
            case = CASES / f"{name}.c"
            self.loopwright("opt", case, "-o", "optimized.c")
            outputs = []
            for source, flags in [(case, []), ("optimized.c", ["-O2", "-fopenmp", LEAVE_MARK])]:
                (self.folder / MARK).unlink(missing_ok=True)
                self.build(CROSS, source, flags)
                outputs.append(self.output(2, "qemu-aarch64"))
            self.assertEqual(*outputs, name)
            self.assertTrue((self.folder / MARK).exists(), f"{name}: no new loop ran")


for path in CASES.glob("*.c"):
    setattr(Cases, f"test_{path.stem}", lambda self, case=path: self.assert_case(case))

if __name__ == "__main__":
    unittest.main()
