"""`loopwright slices`, and the strategies `slices` and `free`."""

import json
import re

from harness import ROOT, CommandTest

CASES = ROOT / "tests/cases"
SLICES, SHAPES = CASES / "slices.c", CASES / "slice_shapes.c"
FLAGS = ["-ffp-contract=off", "-Wall", "-Wextra", "-Werror", f"-I{CASES}"]
THREADS = "omp parallel"
DELAYS = """#include <stdio.h>
double a[400000];
void __wrap_GOMP_parallel(void) { puts("threads"); }
void delayed(int n, int delay) {
  printf("%d\\n", delay);
  for (int i = delay; i < n; i++) a[i] += 0.5 * a[i - delay];
}
int main(void) { delayed(400000, 600); delayed(400000, 20000); }
"""


def products(count):
    """D = AB; F = DE; ..."""
    arrays = "".join(f"double a{k}[N][N], b{k}[N][N];\n" for k in range(count + 1))
    nests = "".join(
        "for (int i = 0; i < N; i++) for (int j = 0; j < N; j++) {\n"
        f"  a{k + 1}[i][j] = 0;\n"
        f"  for (int k = 0; k < N; k++) a{k + 1}[i][j] += a{k}[i][k] * b{k}[k][j];\n}}\n"
        for k in range(count)
    )
    return f"#define N 200\n{arrays}void chain(void) {{\n{nests}}}\n"


class Report(CommandTest):
    def report(self, source, line, *words):
        done = self.loopwright("slices", source, "--loop", line, "--json", *words)
        return json.loads(done.stdout)

    def error(self, *words, status=1):
        done = self.loopwright("slices", *words, status=status)
        self.assertEqual(done.stdout, "")
        return done.stderr

    def test_counts_and_exactness(self):
        for line, n, expected in [
            (6, 30, (3, 10, True)),
            (12, 30, (4, 27, True)),
            (19, 30, (15, 5, False)),
            (25, 31, (16, 2, True)),
        ]:
            report = self.report(SLICES, line, "--param", f"n={n}")
            self.assertEqual((report["slices"], report["steps"], report["exact"]), expected, line)

    def test_text_is_in_the_users_words_and_can_be_read_back(self):
        text = self.loopwright("slices", SLICES, "--loop", "@6").stdout
        self.assertIn("S7: a[i + 3] = 0.5 * a[i] + a[i + 3]\n", text)
        self.assertRegex(text, r"\nsources: \[n\] -> \{ S7\[i\] : 0 < i <= 3 ")
        self.assertNotIn("steps:", text)
        relation = re.search("^relation: (.*)", text, re.MULTILINE)[1]
        self.assertIn("slices: 3\n", self.loopwright("closure", relation, "--param", "n=30").stdout)

    def test_an_inner_loop_has_the_outer_iterator_as_a_parameter(self):
        self.assertEqual(self.report(SLICES, 13, "--param", "n=30,i=5")["slices"], 2)

    def test_temporaries_do_not_join_slices(self):
        source = self.write(
            "a b.c",
            "\ufeffdouble f(double *a) {\r\n\tdouble é = 0;\r\n\tfor (int i = 0; i < 20; i++) {\r\n"
            "\t\té = a[i] * 2;\r\n\t\ta[i + 4] = é * é;\r\n\t}\r\n\treturn é;\r\n}\r\n",
        )
        self.assertEqual(self.report(source, 3)["slices"], 4)

    def test_possible_dependences_are_not_called_exact(self):
        for body in ["a[at[i]] += 1;", "if (at[i]) a[i + 1] = a[i];"]:
            text = f"void f(const int *at, float *a) {{\nfor (int i = 0; i < 9; i++) {body}\n}}"
            report = self.report(self.write("a.c", text), 2)
            self.assertEqual((report["exact"], report["partition"]["accuracy"]), (False, "over"))
            self.assertIn("`a` S2 touches is not known exactly", report["doubt"])
        self.assertNotIn("doubt", self.report(SLICES, 12))

    def test_a_loop_without_statements(self):
        source = self.write("a.c", "void f(int n) {\n  for (int i = 0; i < n; i++) {}\n}\n")
        self.assertEqual(self.report(source, 2)["slices"], 0)

    def test_sizes_that_the_model_leaves_out_are_not_counted(self):
        source = self.write(
            "a.c",
            "void f(int n, int m, int *a) {\n  for (int i = 1; i < n; i++)\n"
            "    for (int j = 0; j < n; j++)\n      a[i * m + j] += a[(i - 1) * m + j];\n}\n",
        )
        self.assertEqual(self.report(source, 2, "--param", "n=9")["slices"], 9)
        self.assertIn("modelled only for", self.error(source, "--loop", 2, "--param", "n=9,m=8"))

    def test_bad_requests(self):
        self.assertIn("--loop 12", self.error(SLICES, status=2))
        self.assertIn("--loop 12", self.error(SLICES, "--loop", "x", status=2))
        self.assertIn("slices.c:7: no loop starts on this line; loops start on lines 6, 12, 13",
                      self.error(SLICES, "--loop", 7))
        self.assertIn("no parameter 'k'", self.error(SLICES, "--loop=6", "--param=k=1", status=2))
        self.assertIn("limited", self.error(SLICES, "--loop=12", "--param=n=100000"))
        source = self.write("a.c", "int g(void);\nvoid f(int *a) {\n  while (g()) ++*a;\n}\n")
        said = self.error(source, "--loop", 3)
        self.assertRegex(said, r"a.c:3:\d+: .*cannot be modelled.*\n.*\n *\^")


class Strategies(CommandTest):
    def optimize(self, source, *words):
        """The new loops, and what is said of them."""
        done = self.loopwright("opt", source, *words)
        loops = re.findall(r"ON_ENTRY\(\d.*?LW_OTHERWISE", done.stdout, re.DOTALL)
        return "".join(loops), done.stderr

    def assert_same_results(self, source, *words):
        self.run_program("gcc", *FLAGS, source, "-o", "original")
        expected = self.run_program("./original").stdout
        self.loopwright("opt", source, "-o", "fast.c", *words, env={"LOOPWRIGHT_DEBUG_ISL": "1"})
        for build in [
            ["gcc", "-O1", "-fopenmp", "-fsanitize=address", "-DLOOPWRIGHT_MIN_WORK=0"],
            ["clang-19", "-O1"],
        ]:
            self.run_program(*build, *FLAGS, "fast.c", "-o", "fast")
            environment = {"OMP_NUM_THREADS": "3", "ASAN_OPTIONS": "detect_leaks=0"}
            self.assertEqual(self.run_program("./fast", env=environment).stdout, expected, build)

    def test_results(self):
        for words in [["slices"], ["free"], ["free", "--tile", "16"]]:
            with self.subTest(words):
                self.assert_same_results(SHAPES, "--strategy", *words)
        self.assert_same_results(SLICES, "--strategy", "slices")

    def test_each_shape_gets_its_kind_of_code(self):
        for source, function, said, code in [
            (SLICES, "every_third", "slices in parallel lanes", "LW_SIMD"),
            (SLICES, "checkerboard", "lanes; threads on slices", THREADS),
            (SLICES, "doubling", "threads follow the chains of i", THREADS),
            (SLICES, "mirror", "threads on blocks of slices", THREADS),
            (SHAPES, "diagonals", "threads on blocks of slices", THREADS),
            (SHAPES, "two_recurrences", "threads on slices", THREADS),
            (SHAPES, "delayed", "threads follow", "gap"),
            (SHAPES, "spreading", "threads follow", "places"),
            (SHAPES, "gathering", "threads follow", "places"),
            (SHAPES, "tripled_rows", "threads follow", "lw_thread() * thread_share"),
            (SHAPES, "rounds", "threads on blocks of slices", THREADS),
        ]:
            loops, summary = self.optimize(source, "--strategy=slices", "--function", function)
            self.assertIn(said, summary, function)
            self.assertIn(code, loops, function)
            self.assertEqual(loops.count(THREADS), function != "every_third", function)

    def test_a_prefix_sum_is_never_threaded(self):
        for tactic in ["slices", "free", "free 8"]:
            listing = self.loopwright("steps", CASES / "running_sum.c", "--apply", tactic).stdout
            self.assertIn("parallel", listing)
            self.assertNotRegex(listing, r"for (c|floord\(c, 8\)), (parallel|followed)")
        source = self.write(
            "a.c", "void f(int n, int *a) {\n  for (int i = 1; i < n; i++) a[i] += a[i - 1];\n}\n"
        )
        for strategy, reason in [("slices", "into one slice"), ("free", "nothing to run side by")]:
            done = self.loopwright("opt", source, "--strategy", strategy)
            self.assertEqual(done.stdout, source.read_text())
            self.assertRegex(done.stderr, f"a.c:2:3: left as written: .*{reason}")

    def test_steps_that_are_not_affine_are_refused(self):
        loops, said = self.optimize(SLICES, "--strategy=free", "--function=doubling")
        self.assertEqual(loops, "")
        self.assertIn("no free schedule with affine steps", said)

    def test_free_steps_of_tiles(self):
        words = ["--function=checkerboard", "--apply=free 32"]
        listing = self.loopwright("steps", SLICES, *words).stdout
        self.assertRegex(listing, r"step +for floord\(i, 32\) \+ floord\(j, 32\)\n.*32\), parallel")

    def test_the_default_takes_only_what_should_pay(self):
        for function in ["mirror", "delayed", "crossing"]:
            source = SLICES if function == "mirror" else SHAPES
            self.assertIn(THREADS, self.optimize(source, "--function", function)[0], function)
        for function in ["every_third", "doubling"]:
            self.assertEqual(self.optimize(SLICES, "--function", function)[0], "", function)

    def test_a_short_delay_starts_no_threads(self):
        source = self.write("a.c", DELAYS)
        self.loopwright("opt", source, "-o", "fast.c", "--function=delayed")
        flags = ["-fopenmp", "-Wl,--wrap=GOMP_parallel", "-DLOOPWRIGHT_ON_ENTRY(line)="]
        self.run_program("gcc", *flags, "fast.c", "-o", "fast")
        self.assertEqual(self.run_program("./fast").stdout, "600\n20000\nthreads\n")

    def test_a_recorded_script_gives_the_same_loops(self):
        for source in [SLICES, SHAPES]:
            for strategy in ["auto", "slices", "free"]:
                first = self.optimize(source, "--strategy", strategy, "--emit-script", "steps")
                self.assertEqual(self.optimize(source, "--script", "steps")[0], first[0], strategy)

    def test_follow_is_refused_for_a_grid(self):
        source = self.write(
            "a.c",
            "void f(int n, int *a) {\n  for (int i = 7; i < n; i++) a[i] = a[i - 5] + a[i - 7];\n}",
        )
        said = self.loopwright("opt", source, "--apply", "follow @2", status=1).stderr
        self.assertIn("must form chains or trees", said)

    def test_bad_options(self):
        for words, message in [
            (["--strategy=slice"], "auto, slices, free or inspect"),
            (["--tile=8"], "goes with --strategy free"),
            (["--strategy=free", "--tile=1"], "from 2 to 4096"),
            (["--strategy=free", "--apply=auto"], "make `free` one of its steps"),
        ]:
            self.assertIn(message, self.loopwright("opt", SLICES, *words, status=2).stderr)

    def test_every_product_of_a_long_chain_is_threaded(self):
        source = self.write("chain.c", products(100))
        for strategy in ["auto", "slices"]:
            loops, said = self.optimize(source, "--strategy", strategy, "--", "-ffp-contract=off")
            self.assertEqual([line for line in said.splitlines() if "threads on" not in line], [])
            self.assertEqual(len(set(re.findall(r"\bb\d+\[", loops))), 100)
