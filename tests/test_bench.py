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
WHOLE_PROGRAM = """#include "answer.h"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#ifndef ERROR
#define ERROR 0.0
#endif
int other(void);
int main(int argc, char **argv) {
  printf("pid %d\\n%.17g\\n", getpid(), 0.0 + ANSWER + ERROR + other() + atoi(argv[argc - 1]));
}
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

    def test_opt_is_told_how_the_compared_build_rounds(self):
        _, row = self.through('case "$*" in *" -ffp-contract=off "*) cp "$2" "$4";; esac')
        self.assertEqual(row["results"], "identical")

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


class WholePrograms(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="a b ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        (self.folder / "answer.h").write_text("#define ANSWER 40\n")
        (self.folder / "other.c").write_text("int other(void) { return EXTRA; }\n")
        (self.folder / "main.c").write_text(WHOLE_PROGRAM)
        self.list = self.folder / "list.txt"
        self.list.write_text("\ufeff# mine\r\nmine *.c -DEXTRA=1 -- 7\r\n")

    def through(self, flags, *options):
        """Runs the list through a `loopwright cc` that only adds some flags."""
        tool = self.folder / "tool"
        tool.write_text(f'#!/bin/sh\nshift\nexec "$@" {flags}\n')
        tool.chmod(0o755)
        done, rows = bench("--loopwright", tool, "--ignore=^pid", self.list, *options)
        return done, rows["mine"]

    def test_other_bits_fail_unless_the_programs_own_openmp_is_on(self):
        done, row = self.through("-DERROR=1e-12")
        self.assertEqual((done.returncode, row["results"]), (1, "DIFFERENT"))
        self.assertEqual(row["Loopwright"], "-")
        self.assertGreater(float(row["with OpenMP"]), 0)
        self.assertEqual(self.through("-DERROR=1")[1]["with OpenMP"], "-")

    def test_builds_are_timed_later_and_reused_until_a_header_changes(self):
        keep = ["--no-openmp", "--keep", self.folder / "kept"]
        serial = self.folder / "kept/mine/baseline"
        self.assertEqual(self.through("", *keep, "--only=build")[1]["results"], "built")
        built = serial.stat().st_mtime_ns
        self.assertEqual(self.through("--bad", *keep, "--only=time")[1]["results"], "identical")
        self.assertEqual(self.through("--bad", *keep, "--only=build")[1]["results"], "FAILED")
        self.assertEqual(self.through("", *keep, "--only=time")[1]["results"], "FAILED")
        self.assertEqual(serial.stat().st_mtime_ns, built)
        (self.folder / "answer.h").write_text("#define ANSWER 50\n")
        self.assertEqual(self.through("", *keep)[1]["results"], "identical")
        self.assertIn(b"58\n", subprocess.check_output([serial, "7"]))

    def test_a_fault_in_a_list_is_located(self):
        self.list.write_text("\nmine lost.c\n")
        done, _ = bench(self.list)
        self.assertEqual(done.returncode, 2)
        self.assertIn("list.txt:2: lost.c: no such file", done.stderr)


class Benchmarks(unittest.TestCase):
    def test_an_unknown_name_is_bad_usage(self):
        done, _ = bench("no_such_kernel")
        self.assertEqual(done.returncode, 2)
        self.assertIn("no_such_kernel", done.stderr)

    def test_all_compile_without_warnings(self):
        sources = [*BENCH.glob("classic/*.c"), *BENCH.glob("applied/*.c")]
        sources += [*BENCH.glob("slices/*.c"), *BENCH.glob("programs/*/*.c")]
        command = ["gcc", "-fsyntax-only", "-fopenmp", "-Wall", "-Wextra", *sources]
        done = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_optimized_results_are_identical(self):
        names = ["classic/gemm", "classic/gauss_seidel", "applied/dense_layer"]
        done, rows = bench("--contract=off", *names, "--", "-DBENCH_SHRINK=5")
        self.assertEqual([rows[name]["results"] for name in names], ["identical"] * 3, done.stderr)

    def test_a_whole_program_gives_the_serial_output(self):
        done, rows = bench("star_cluster", "--args=300", "--no-openmp")
        self.assertEqual(rows["programs/star_cluster"]["results"], "identical", done.stderr)
        self.assertGreater(float(rows["geomean"]["vs hand"]), 0)


if __name__ == "__main__":
    unittest.main()
