"""A short run of random programs, and that the runner sees and shrinks what goes wrong."""

import re
import sys
import unittest
from itertools import takewhile
from pathlib import Path

from harness import LOOPWRIGHT, ROOT, CommandTest

FUZZ = ROOT / "tests/fuzz"
sys.path.insert(0, str(FUZZ))
from conditions import Conditions  # noqa: E402
from generate import generate  # noqa: E402

# Stands for `loopwright opt IN -o OUT OPTIONS...` and `loopwright cc COMPILER...`, and rewrites
# `text` by a line of Python.
MOCK = """#!{python}
import os, re, sys
text = open("original.c").read()
{change}
open("output.c", "w").write(text)
if sys.argv[1] == "cc":
    os.execvp(sys.argv[2], ["output.c" if word == "original.c" else word for word in sys.argv[2:]])
"""
CONSTRUCTS = """
    layout: flat; layout: leading dimension; layout: interleaved; row pointer; moving pointer;
    subscript: second counter; loop: while; stencil: swap; layout: behind a struct;
    sizes in: struct; layout: structs; layout: global; layout: row pointers; index: size_t;
    index: unsigned; iterator of another type; i-- > 0; != test; run-time step;
    subscript: negative quotient; subscript: negative remainder; subscript: periodic;
    statement: branch on data; statement: switch; statement: continue; statement: break;
    subscript: indirect; idiom: sparse rows; function: loop; idiom: row function; library function;
    effect: volatile; effect: atomic; effect: output; effect: stateful call; idiom: environment;
    rounding mode; layout: subscript macro; assignment by a macro; loop: macro; statement: #if;
    idiom: threaded already; around the nest: if; around the nest: label; reduction: *;
    reduction: MIN; reduction: ^; reduced into: global; reduced into: cell; guarded read;
    guarded division; around the nest: __LINE__; macro over a keyword; macro over a word;
    macro of itself: member; macro of itself: library; macro holds: declaration; macro holds: cast;
    shadowed: enumerator; shadowed: global; shadowed: typedef in a cast; shadowed by: iterator;
    escapes through: member; escapes through: element; escapes through: __real__; size of: cast;
    hidden in a macro; guard: before; guard: after; guard: null; guarded by: ?:;
    guarded by: && or ||; helper: static; helper: extern; helper: weak and replaced;
    helper: replaced in a shared library; helper in a header; mathematics: log;
    rounding set in another file
"""
IN_DRIVERS = 'text = text.replace("(void)call;", "(void)call; {}")'
QUICKLY = ["--max-failures=1", "--build=gcc", "--route=opt", "--flags=-O0"]


class Fuzz(CommandTest):
    def fuzz(self, *words, status=0):
        command = [sys.executable, FUZZ / "run.py", "--jobs=1", *words]
        return self.run_program(*command, status=status, timeout=500).stdout

    def fuzz_mock(self, change, *words, status=1):
        mock = self.write("mock", MOCK.format(python=sys.executable, change=change))
        mock.chmod(0o755)
        return self.fuzz("--loopwright", mock, *QUICKLY, *words, status=status)

    def test_random_programs_keep_their_results(self):
        report = self.fuzz("--loopwright", LOOPWRIGHT, "--count=40", "--batch=20", "--shrink=0")
        self.assertIn("40 passed, 0 failed", report)

    def test_irregular_programs_keep_their_results(self):
        words = ["--seed=1000000", "--count=20", "--batch=10", "--shrink=0"]
        self.assertIn("20 passed, 0 failed", self.fuzz("--loopwright", LOOPWRIGHT, *words))

    def assert_seed_passes(self, seed, *words):
        words = [f"--seed={seed}", "--count=1", "--batch=50", "--shrink=0", *words]
        self.assertIn("1 passed, 0 failed", self.fuzz("--loopwright", LOOPWRIGHT, *words))

    def test_a_borrowed_generator_goes_back_when_the_new_loops_decline(self):
        self.assert_seed_passes(1800362, "--route=cc")

    def test_a_comparison_under_two_masks_raises_nothing_in_idle_lanes(self):
        self.assert_seed_passes(1800044, "--route=cc")

    def test_a_kernels_local_arrays_are_aligned_for_its_vectors(self):
        self.assert_seed_passes(7939)

    def test_opt_keeps_the_inlining_of_a_fused_helper(self):
        self.assert_seed_passes(1770161)

    def assert_same_in_lanes(self, *words):
        command = [sys.executable, FUZZ / "lanes.py", "--loopwright", LOOPWRIGHT, *words]
        self.assertIn("0 files failed", self.run_program(*command, timeout=500).stdout)

    def test_random_loops_keep_their_results_in_lanes(self):
        words = ["--count=24", "--batch=12", "--compiler=gcc", "--compiler=clang-19"]
        self.assert_same_in_lanes(*words, "--level=1", "--level=0")

    def test_loops_that_read_their_own_stores_keep_their_results_in_lanes(self):
        self.assert_same_in_lanes("--seed=1000010", "--count=8", "--level=1", "--target=x86-64")

    def test_a_masked_store_of_half_a_register_stops_at_the_end_of_a_page(self):
        self.assert_same_in_lanes("--seed=601250", "--count=2", "--level=1")

    @unittest.skipUnless("avx512vl" in Path("/proc/cpuinfo").read_text(), "no AVX-512")
    def test_notes_that_an_inner_loop_repeats_do_not_crash_gcc(self):
        self.assert_same_in_lanes("--seed=403205", "--count=1", "--level=3", "--target=x86-64-v4")

    def test_errno_follows_the_order_of_arguments(self):
        self.assert_same_in_lanes("--seed=800200", "--count=46", "--level=1", "--target=x86-64")

    def test_the_generator_reaches_every_construct(self):
        missing = {name.strip() for name in CONSTRUCTS.split(";")}
        for number in takewhile(lambda _: missing, range(4000)):
            missing -= generate(number).features
        self.assertEqual(missing, set())

    def test_batches_vary_their_builds_and_few_may_fuse(self):
        sample = [Conditions.of_batch(batch) for batch in range(400)]
        words = {word for conditions in sample for word in str(conditions).replace(",", "").split()}
        wanted = "opt cc gcc clang-19 -O1 -O2 -O3 -fwrapv -fno-strict-aliasing -fPIC -shared"
        self.assertEqual(set(wanted.split()) - words, set())
        self.assertIn(sum(conditions.may_fuse for conditions in sample), range(20, 80))

    def test_a_wrong_result_is_found_and_shrunk(self):
        change = 'text = text.replace("fuzz_keep(bytes)", "fuzz_keep(bytes + 1)")'
        report = self.fuzz_mock(change, "--seed=30", "--count=4", "--keep=kept")
        self.assertIn("wrong result", report)
        [folder] = (self.folder / "kept").iterdir()
        small = (folder / "original.c").read_text()
        self.assertEqual(small.count("for ("), 1)
        self.assertEqual(len(re.findall(r"fuzz_run\(.*, 1\);", small)), 1)
        self.assertLess(len(small), len(generate(int(folder.name.split("-")[0])).source))
        again = re.search(r"again: (.*)\)", report)[1].split()
        self.assertIn("wrong result", self.fuzz_mock(change, *again, "--shrink=0"))

    def test_each_kind_of_failure_is_named(self):
        for change, kind in [
            ("sys.exit(3)", "opt fails"),
            ('text += "}"', "output's build fails"),
            (IN_DRIVERS.format("abort();"), "output's run fails"),
            (IN_DRIVERS.format("errno = 0;"), "wrong errno"),
            (IN_DRIVERS.format("feraiseexcept(FE_DIVBYZERO);"), "wrong exception flags"),
            ('text += "static int spare;"', "new warning"),
        ]:
            with self.subTest(kind):
                report = self.fuzz_mock(change, "--count=1", "--shrink=0")
                self.assertIn(f"program 0: {kind}", report)

    def test_a_run_goes_on_after_a_crash(self):
        change = r'''text = re.sub(r"(void driver_[13]\(.*)", r"\1 abort();", text)'''
        report = self.fuzz_mock(change, "--count=5", "--shrink=0", "--max-failures=9")
        self.assertEqual(re.findall(r"program (\d): output's run fails", report), ["1", "3"])
        self.assertIn("3 passed, 2 failed", report)

    def test_a_run_fails_if_too_few_programs_run_new_loops(self):
        report = self.fuzz_mock("", "--seed=450", "--count=51", "--route=cc")
        self.assertIn("0 failed, 0% ran new loops (resume: --seed=500 --count=1)", report)
        self.assertIn("51 passed, 0 failed\ntoo few programs ran new loops", report)

    def test_options_reach_opt_and_transformed_code_is_counted(self):
        change = (
            'assert sys.argv[5:8] == ["--strategy", "slices", "--"]\n'
            'entry = r"\\1 if (!LOOPWRIGHT_MIN_WORK) LOOPWRIGHT_ON_ENTRY(1);"\n'
            'text = re.sub(r"(void kernel_[01]\\(.*)", entry, text)'
        )
        report = self.fuzz_mock(change, "--count=4", "--opt=--strategy slices", status=0)
        self.assertIn("transformed code ran in 2 programs (50%)", report)


if __name__ == "__main__":
    unittest.main()
