"""bench/run.py: its verdicts, its output formats, and the benchmarks it ships."""

import csv
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

BENCH = Path(__file__).resolve().parent.parent / "bench"
PROGRAM = """#include "answer.h"
#include <stdio.h>
int other(void);
int main(void) { printf("%d\\n0.000001\\n", ANSWER + EXTRA + other()); }
"""


def bench(*arguments):
    command = [sys.executable, BENCH / "run.py", "--format=tsv", "--runs=1", "--no-polly"]
    done = subprocess.run([*command, *arguments], capture_output=True, text=True, timeout=300)
    rows = csv.DictReader(done.stdout.splitlines(), delimiter="\t")
    return done, {row["program"]: row for row in rows}


class OwnPrograms(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="a b ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        (self.folder / "answer.h").write_text("#define ANSWER 40\n")
        (self.folder / "other.c").write_text("int other(void) { return 1; }\n")
        (self.folder / "a<b.c").write_text(PROGRAM)

    def through(self, script, *options):
        """Runs the program through a shell script that plays `loopwright opt $2 -o $4`."""
        tool = self.folder / "tool"
        tool.write_text(f"#!/bin/sh\n{script}\n")
        tool.chmod(0o755)
        flags = ["--", "-DEXTRA=1", self.folder / "other.c"]
        done, rows = bench("--loopwright", tool, *options, self.folder / "a<b.c", *flags)
        return done, rows["a<b"]

    def test_takes_flags_and_the_programs_own_clock(self):
        chart = self.folder / "chart.svg"
        done, row = self.through('sed s/0.000001/0.0000005/ "$2" > "$4"', "--svg", chart)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual((row["Loopwright"], row["results"]), ("2.00", "identical"))
        self.assertIn("a<b", list(ElementTree.parse(chart).getroot().itertext()))

    def test_a_wrong_result_fails_and_earns_no_speedup(self):
        done, row = self.through('sed s/+/-/ "$2" > "$4"')
        self.assertEqual(done.returncode, 1)
        self.assertEqual((row["Loopwright"], row["results"]), ("-", "DIFFERENT"))

    def test_other_options_get_columns_and_are_checked_too(self):
        script = 'case $5 in --fast) e=s/0.000001/0.0000005/;; --bad) e=s/+/-/;; esac\n'
        options = ["--also=quick=--fast", "--also=wrong=--bad"]
        done, row = self.through(script + 'sed "$e" "$2" > "$4"', *options)
        self.assertEqual((row["Loopwright"], row["quick"], row["wrong"]), ("1.00", "2.00", "-"))
        self.assertEqual((done.returncode, row["results"]), (1, "DIFFERENT"))
        self.assertGreaterEqual(float(row["quick opt s"]), 0)

    def test_a_hang_is_stopped(self):
        done, row = self.through("sleep 60", "--timeout=1")
        self.assertEqual((done.returncode, row["results"]), (1, "FAILED"))
        self.assertIn("still running", done.stderr)


class Benchmarks(unittest.TestCase):
    def test_an_unknown_name_is_bad_usage(self):
        done, _ = bench("no_such_kernel")
        self.assertEqual(done.returncode, 2)
        self.assertIn("no_such_kernel", done.stderr)

    def test_all_compile_without_warnings(self):
        sources = [*BENCH.glob("classic/*.c"), *BENCH.glob("applied/*.c")]
        sources += BENCH.glob("slices/*.c")
        command = ["gcc", "-fsyntax-only", "-Wall", "-Wextra", *sources]
        done = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_optimized_results_are_identical(self):
        names = ["classic/gemm", "classic/gauss_seidel", "applied/dense_layer"]
        done, rows = bench("--contract=off", *names, "--", "-DBENCH_SHRINK=5")
        self.assertEqual([rows[name]["results"] for name in names], ["identical"] * 3, done.stderr)


if __name__ == "__main__":
    unittest.main()
