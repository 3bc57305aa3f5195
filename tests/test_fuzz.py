"""A short run of random programs, and that the runner sees and shrinks what goes wrong."""

import re
import sys
import unittest

from harness import LOOPWRIGHT, ROOT, CommandTest

FUZZ = ROOT / "tests/fuzz"
sys.path.insert(0, str(FUZZ))
from generate import generate  # noqa: E402

# Stands for `loopwright opt IN -o OUT OPTIONS...`, and rewrites `text` by a line of Python.
MOCK = """#!{python}
import re, sys
text = open(sys.argv[2]).read()
{change}
open(sys.argv[4], "w").write(text)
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
    guarded division; around the nest: __LINE__
"""


class Fuzz(CommandTest):
    def fuzz(self, *words, status=0):
        command = [sys.executable, FUZZ / "run.py", "--jobs=1", *words]
        return self.run_program(*command, status=status, timeout=500).stdout

    def fuzz_mock(self, change, *words, status=1):
        mock = self.write("mock", MOCK.format(python=sys.executable, change=change))
        mock.chmod(0o755)
        return self.fuzz("--loopwright", mock, "--max-failures=1", *words, status=status)

    def test_random_programs_keep_their_results(self):
        report = self.fuzz("--loopwright", LOOPWRIGHT, "--count=100", "--shrink=10")
        self.assertIn("100 passed, 0 failed", report)

    def test_the_generator_reaches_every_construct(self):
        features = set().union(*(generate(number).features for number in range(1000)))
        self.assertEqual({name.strip() for name in CONSTRUCTS.split(";")} - features, set())

    def test_a_wrong_result_is_found_and_shrunk(self):
        change = 'text = text.replace("] += ", "] -= ")'
        report = self.fuzz_mock(change, "--count=20", "--keep=kept")
        self.assertIn("wrong result", report)
        [folder] = (self.folder / "kept").iterdir()
        small = (folder / "original.c").read_text()
        self.assertEqual(small.count("] += "), 1)
        self.assertEqual(len(re.findall(r"fuzz_run\(.*, 1\);", small)), 1)
        self.assertLess(len(small), len(generate(int(folder.name.split("-")[0])).source))
        again = re.search(r"again: (.*)\)", report)[1].split()
        self.assertIn("wrong result", self.fuzz_mock(change, *again, "--shrink=0"))

    def test_each_kind_of_failure_is_named(self):
        for change, kind in [
            ("sys.exit(3)", "opt fails"),
            ('text += "}"', "output's build fails"),
            ('text = text.replace("(void)call;", "abort();")', "output's run fails"),
            ('text += "static int spare;"', "new warning"),
        ]:
            with self.subTest(kind):
                report = self.fuzz_mock(change, "--count=1", "--shrink=0")
                self.assertIn(f"program 0: {kind}", report)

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
