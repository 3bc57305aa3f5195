"""Scripts from the command line, and the examples of docs/scripts.md.

`python3 tests/test_scripts.py --update` rewrites that page's listings, after a tactic has changed.
"""

import re
import subprocess
import sys
import unittest

from harness import LOOPWRIGHT, ROOT, CommandTest

MANUAL = ROOT / "docs/scripts.md"
EXAMPLE = "examples/steps.c"
FUSION = ROOT / "tests/cases/fusion.c"
BLOCK = re.compile(r"(?<=```steps\n).*?(?=```)", re.DOTALL)
BUILD = ["gcc", "-O1", "-ffp-contract=off", "-fopenmp", f"-I{ROOT}/examples", f"-I{FUSION.parent}"]
# Whatever the size, take the new loops, and say so.
HOOKS = ["-DLOOPWRIGHT_MIN_WORK=0", '-DLOOPWRIGHT_ON_ENTRY(line)=fputs("entered", stderr)']


def function_of(block):
    line = int(re.match(r"@(\d+)", block)[1])
    above = "\n".join((ROOT / EXAMPLE).read_text().splitlines()[:line])
    return re.findall(r"static void (\w+)", above)[-1]


def scripts_of(block):
    return re.findall(r"^> (.*)", block, re.MULTILINE)


def listing(function, script):
    """The loops after the script, or its refusal."""
    words = [LOOPWRIGHT, "steps", EXAMPLE, "--function", function, "--apply", script]
    done = subprocess.run(words, cwd=ROOT, capture_output=True, text=True, check=False)
    return done.stderr if done.returncode else done.stdout.partition("\n")[2]


def redone(block):
    function = function_of(block)
    results = (f"\n> {script}\n{listing(function, script)}" for script in scripts_of(block))
    return listing(function, "") + "".join(results)


class ScriptTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.expected = {}

    def run_source(self, source):
        self.run_program(*BUILD, *HOOKS, source, "-o", "program", "-lm")
        return self.run_program("./program", env={"OMP_NUM_THREADS": "3"})

    def assert_keeps_results(self, source, script, *options, must_run=True):
        """Returns the generated C."""
        self.loopwright("opt", source, "--apply", script, "-o", "out.c", *options)
        if source not in self.expected:
            self.expected[source] = self.run_source(source).stdout
        run = self.run_source("out.c")
        self.assertEqual(run.stdout, self.expected[source], script)
        self.assertTrue("entered" in run.stderr or not must_run, script)
        return (self.folder / "out.c").read_text()

    def refusal(self, source, script, *options):
        done = self.loopwright("opt", source, "--apply", script, "-o", "no.c", *options, status=1)
        self.assertFalse((self.folder / "no.c").exists())
        return done.stderr

    def loops(self, source, script):
        return self.loopwright("steps", source, "--apply", script).stdout.partition("\n")[2]

    def program(self, body):
        """A program whose line 5 is the first of `body`."""
        return self.write(
            "input.c",
            '#include "case.h"\nenum { N = 64 };\nstatic double a[N], b[N], c[N], m[N][N];\n'
            f"static void work(int n) {{\n{body}\n}}\n"
            "int main(void) {\n  memcpy(a, doubles(N, 1), sizeof a);\n  work(N - 2);\n"
            '  digest("a", a, sizeof a), digest("b", b, sizeof b), digest("c", c, sizeof c);\n'
            '  digest("m", m, sizeof m);\n}\n'.replace('"case.h"', f'"{FUSION.parent}/case.h"'),
        )


class Manual(ScriptTest):
    blocks = BLOCK.findall(MANUAL.read_text())

    def test_listings_are_what_the_steps_give(self):
        for block in self.blocks:
            self.assertEqual(block, redone(block))

    def test_examples_keep_the_results(self):
        for block in self.blocks:
            for script in scripts_of(block) if "is illegal" not in block else []:
                only = ["--function", function_of(block)]
                self.assert_keeps_results(ROOT / EXAMPLE, script, *only)

    def test_every_step_and_tactic_has_an_example(self):
        steps = "; ".join(script for block in self.blocks for script in scripts_of(block))
        for example in re.findall(r"--apply '(.*)'", (ROOT / "docs/inspect.md").read_text()):
            steps += f"; {example}"
        names = re.findall(r"^  ([a-z][a-z-]*)", self.loopwright("tactics").stdout, re.MULTILINE)
        self.assertGreater(len(names), 30)
        self.assertEqual(set(names) - set(re.findall(r"(?:^|; )([a-z-]+)", steps)), set())


class Fusion(ScriptTest):
    def pair_in(self, function):
        """The labels of the function's last two loops."""
        loops = self.loopwright("steps", FUSION, "--function", function).stdout
        return " ".join(re.findall(r"^@\d+", loops, re.MULTILINE)[-2:])

    def test_legal_pairs_and_headers_that_only_look_alike(self):
        functions = re.findall(r"\b(legal_\w+|illegal_same\w+)\(int", FUSION.read_text())
        self.assertEqual(len(functions), 4)
        for function in functions:
            step = f"fuse {self.pair_in(function)}"
            self.assert_keeps_results(FUSION, step, must_run=function.startswith("legal"))

    def test_illegal_pairs_name_their_kind_and_a_shift_that_works(self):
        for kind in ["flow", "anti", "output"]:
            step = f"fuse {self.pair_in('illegal_' + kind)}"
            message = self.refusal(FUSION, step)
            self.assertRegex(message, rf"the {kind} dependence on `a` from line \d+ to line \d+")
            self.assertRegex(message, r"at i = 1, when n = 2\n(.*\n)*.* at i = 0;")
            self.assert_keeps_results(FUSION, re.search("after `(.*)`", message)[1] + ";" + step)

    def test_statements_in_between_go_before_or_after(self):
        source = self.program(
            "for (int i = 0; i < n; i++) b[i] = a[i];\nm[0][0] = b[3];\nc[0] = 5;\n"
            "for (int k = 1; k <= n; k++) c[k] = c[k - 1] + 1;"
        )
        order = re.findall(r"^\S+", self.loops(source, "fuse @5 @8"), re.MULTILINE)
        self.assertEqual(order, ["S7", "@5", "S5", "S8", "S6"])
        self.assert_keeps_results(source, "fuse @8 @5")

    def test_a_statement_that_must_stay_in_between(self):
        source = self.program(
            "for (int i = 0; i < n; i++) b[i] = a[i];\nm[0][0] = b[3];\n"
            "for (int k = 0; k < n; k++) c[k] = m[0][0];"
        )
        self.assertIn("on `m` from line 6 to line 7", self.refusal(source, "fuse @5 @7"))

    def test_loops_in_different_blocks(self):
        source = self.program(
            "{ for (int i = 0; i < n; i++) b[i] = a[i]; }\n"
            "if (n > 3) { for (int k = 0; k < n; k++) c[k] = b[k]; }"
        )
        self.assert_keeps_results(source, "fuse @5 @6")

    def test_fission_gives_the_names_back(self):
        self.assertEqual(self.loops(FUSION, "fuse @8 @10; fission @10"), self.loops(FUSION, ""))


class Storage(ScriptTest):
    STAGED = (
        "double t[N];\n%s\nfor (int i = 1; i < n; i++) t[i] = a[i] * 2;\n"
        "for (int i = 1; i < n; i++) b[i] = %s;\n%s"
    )

    def test_a_dead_array_becomes_a_scalar(self):
        source = self.program(self.STAGED % ("", "t[i]", ""))
        for script in ["fuse @7 @8; contract t", "fuse @7 @8; privatize t @8", "auto @7"]:
            self.assertRegex(self.assert_keeps_results(source, script), r"double t_\w* LW_UNUSED")
        self.assertIn("`fuse` the loops", self.refusal(source, "contract t"))

    def test_values_that_come_in_or_go_out_stay(self):
        for parts in [("memset(t, 0, sizeof t);", "t[i - 1]", ""), ("", "t[i]", "c[0] = t[2];")]:
            source = self.program(self.STAGED % parts)
            self.assertIn("not a temporary", self.refusal(source, "fuse @7 @8; contract t"))

    def test_expansion_is_in_the_code(self):
        source = self.program(
            "for (int i = 0; i < n; i++) {\ndouble t = a[i] * 2;\nb[i] = t;\nc[i] = t;\n}"
        )
        self.assertRegex(self.assert_keeps_results(source, "expand t"), r"t_\w*\[i_\w*\] =")
        self.assertNotRegex(self.assert_keeps_results(source, "expand t; contract t"), r"t_\w*\[")


class Weights(unittest.TestCase):
    def test_fusion_score(self):
        for tactic in ["affine", "fusion"]:
            self.assertRegex(listing("pair", tactic), r"S22.*\n@")
            self.assertRegex(listing("pair", f"fusion-score S22 S24 2; {tactic}"), r"S22.*\nS24")
            self.assertRegex(listing("staged", tactic), r"S46.*\nS48")
            self.assertRegex(listing("staged", f"fusion-score S46 S48 -1; {tactic}"), r"S46.*\n@")

    def test_execution_cost(self):
        score = "fusion-score S22 S24 2"
        self.assertNotIn("parallel", listing("pair", f"{score}; affine"))
        self.assertIn("parallel", listing("pair", f"{score}; execution-cost S24 5; affine"))

    def test_simd_weight(self):
        self.assertNotIn("vector", listing("running", "affine"))
        self.assertRegex(listing("running", "simd-weight S63 100; affine"), r"for i, vector\nS63")
        self.assertNotRegex(listing("unrelated", "simd-weight S29 0; affine"), r"vector\nS29")


class Replay(ScriptTest):
    def assert_replays(self, source, *options):
        made = self.loopwright("opt", source, "--emit-script", "made.lws", *options).stdout
        flags = [word for word in options if word == "--reassociate"]
        replayed = self.loopwright("opt", source, "--script", "made.lws", *flags).stdout
        self.assertEqual(replayed, made, source)
        return made

    def test_every_benchmark(self):
        kernels = [*ROOT.glob("bench/classic/*.c"), *ROOT.glob("bench/applied/*.c")]
        self.assertGreater(len(kernels), 20)
        for kernel in kernels:
            self.assert_replays(kernel)

    def test_tactics_and_reassociation(self):
        self.assert_replays(ROOT / "tests/cases/sums.c", "--reassociate")
        for script in ["fusion maximal; tiling; threads", "fuse @28 @30; tiling diamond; auto"]:
            self.assert_replays(ROOT / EXAMPLE, "--apply", script)
            self.assertNotRegex((self.folder / "made.lws").read_text(), r"\n(tiling|auto)")

    def test_regions_that_share_a_line(self):
        nest = "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) m[j][i] += a[j];"
        made = self.assert_replays(self.program(f"{nest} int k = n; (void)k; {nest}"))
        self.assertEqual(made.count("loopwright: begin"), 2)

    def test_a_stated_region(self):
        source = self.program("for (int i = 0; i < n; i++) b[i] += a[i];\n" * 4)
        self.assertRegex(self.loops(source, "region 6 7; fusion @6"), r"@6 .*\nS6 .*\nS7 .*\n\n")

    def test_auto_is_the_default_and_so_is_its_list(self):
        default = self.loopwright("opt", ROOT / EXAMPLE, "--function", "product").stdout
        pipeline = re.search("pipeline: (.*)", self.loopwright("tactics").stdout)[1]
        for script in ["auto", pipeline]:
            words = ["opt", ROOT / EXAMPLE, "--function", "product", "--apply", script]
            self.assertEqual(self.loopwright(*words).stdout, default)

    def test_a_script_does_only_what_it_says(self):
        only = self.loopwright("opt", ROOT / EXAMPLE, "--apply", "reverse @28").stdout
        self.assertEqual(only.count("loopwright: begin"), 1)
        self.assertNotIn("omp parallel", only)
        self.assertIn("for -i, parallel", listing("unrelated", "reverse @28; auto"))

    def test_each_pass_can_be_shown(self):
        self.write("f.c", "void f(int n, double a[n][n], double *b) {\n"
                   "for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) a[i][j] += b[i]; }\n")

        def after(name):
            done = self.loopwright("opt", "f.c", "-o", "out.c", "--dump-after", name)
            return done.stdout + done.stderr

        self.assertIn("+= b[i_];", after("lowering"))
        self.assertIn("const double b_ = b[i_];", after("scalar-replacement"))
        self.assertEqual(after("vectorization").count("LW_SIMD for"), 1)
        self.assertNotIn("schedule(static, 8)", after("vectorization"))
        self.assertIn("schedule(static, 8)", after("work-sharing"))

    def test_dump_after(self):
        words = ["opt", ROOT / EXAMPLE, "--function", "staged", "--dump-after"]
        self.assertNotIn("contracted", self.loopwright(*words, "affine").stderr)
        self.assertIn("square is contracted", self.loopwright(*words, "contraction").stderr)
        self.assertIn("which has affine", self.loopwright(*words, "pluto", status=2).stderr)


class Input(ScriptTest):
    def test_located_errors(self):
        for script, message in {
            "reverse @8; tille @8 4": "--apply:1:13: unknown step; did you mean `tile`?",
            "reverse @7": "1:9: no loop starts on line 7 of ",
            "reverse @11": "this region has no loop @11; did you mean @10?",
            "strip-mine @8 4\nreverse @8.tiel": "2:9: this region has no loop @8.tiel; did you "
            "mean @8.tile?",
            "name @8 @rows; reverse @row": "did you mean @rows?",
            "tile @8 0": "1:9: expected a number from 1 to",
            "tile @8 4 4 4 4": "there is none inside @10",
            "interchange @52 @53": "holds both @53 and @55; use `fission` or `fuse` first",
            "fuse @21 @28": "note: the region is lines 21 to 24",
            "matrix @8 [1 2] [2 4]": "singular",
            "matrix @8 [1 2] [2]": "expected a number",
            "split @8 i * j < n": "not an affine condition",
            "split @8 i < size": "`size` has no value here; a formula may use n, i, j, k",
            "matrix @8 [1000]; matrix @8 [1000]; matrix @8 [1000]": "1:37: `matrix` cannot be",
            "split @8 i < 99999999999999999999999": "could overflow",
            "unroll @10": "only by a factor",
            "unroll-and-jam @8 16; unroll-and-jam @9 16": "more than 64 copies",
            "vectorize @8": "a vector loop with @9 inside",
            "pack @15": "must hold one update",
            "parallel @10": "legal under --reassociate",
            "tile @15 8 8": "legal after `skew @16 @15 1`",
            "tiling round": "1:8: this is no loop or option here",
            "schedule { @21 = i { S22 } }": "S24 is missing",
            "schedule { @8 = i { S11 } }": "do not tell its iterations apart",
            "schedule { @28 = i { S29 where i > 0 } @30 = k { S31 } }": "must run once",
            "schedule { @8 = i {": "1:10: this `{` is never closed",
            "region 8 15": "has no region of these lines",
            "loopwright-script 2": "reads only `loopwright-script 1`",
        }.items():
            self.assertIn(message, self.refusal(ROOT / EXAMPLE, script), script)

    def test_a_loop_that_cannot_be_modelled_and_one_inside_it(self):
        source = self.program(
            "while (b[0] < 3) {\nfor (int i = 0; i < n; i++)\nb[i] += a[i] + 1;\n}"
        )
        self.assertIn("cannot be transformed: its number", self.refusal(source, "reverse @5"))
        self.assert_keeps_results(source, "reverse @6")

    def test_a_file_as_windows_saves_it(self):
        text = "\ufeffloopwright-script 1\r\n# d\u00e9j\u00e0 {\r\n\tfuse\t@28 @30 # x; y\r\n\r\n"
        self.write("my steps.lws", text + "reverse\u00a0@30")
        self.assertEqual(
            self.loopwright("opt", ROOT / EXAMPLE, "--script", "my steps.lws").stdout,
            self.loopwright("opt", ROOT / EXAMPLE, "--apply", "fuse @28 @30; reverse @30").stdout,
        )
        self.write("bad.lws", text + "fuse @28")
        done = self.loopwright("check", ROOT / EXAMPLE, "--script", "bad.lws", status=1)
        self.assertIn("bad.lws:5:9: expected a loop", done.stderr)

    def test_inputs_are_not_overwritten(self):
        source, script = self.program(""), self.write("steps.lws", "auto")
        self.loopwright("opt", source, "--emit-script", source, status=1)
        self.loopwright("opt", source, "--script", script, "-o", script, status=1)
        self.loopwright("opt", source, "-o", "out", "--emit-script", "out", status=2)

    def test_listed_steps_are_the_legal_ones(self):
        steps = self.loopwright("steps", ROOT / EXAMPLE, "--loop", "15").stdout.splitlines()
        for illegal in ["parallel @15", "reverse @15", "interchange @15 @16", "tile @15 32 32"]:
            self.assertNotIn(illegal, steps)
        words = ["steps", ROOT / EXAMPLE, "--apply", "skew @16 @15", "--loop", "@15"]
        steps = self.loopwright(*words).stdout.splitlines()
        self.assertLessEqual({"interchange @15 @16", "tile @15 32 32", "wavefront @15"}, {*steps})
        for step in steps:
            self.loops(ROOT / EXAMPLE, f"skew @16 @15; {step}")


class Released(ScriptTest):
    def test_scripts_that_version_0_1_0_emitted(self):
        cases = FUSION.parent
        for source in ROOT / EXAMPLE, cases / "slice_shapes.c", cases / "odd_headers.c":
            script = (ROOT / "tests/released" / source.with_suffix(".lws").name).read_text()
            with self.subTest(source=source.name):
                code = self.assert_keeps_results(source, script, must_run=False)
                self.assertEqual(code.count("loopwright: begin"), script.count("\nregion "))


if __name__ == "__main__" and sys.argv[1:] == ["--update"]:
    MANUAL.write_text(BLOCK.sub(lambda block: redone(block[0]), MANUAL.read_text()))
