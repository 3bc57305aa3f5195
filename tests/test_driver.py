"""`check --function F --param n=...`: the driver for a file with no main."""

import unittest

from harness import ROOT, CommandTest

# FAULT runs only in the optimized program, as a wrong optimization would.
FAULTY_COMPILER = """#!/bin/sh
case "$*" in *optimized*) exec gcc -DFAULT=1 "$@";; esac
exec gcc -DFAULT=0 "$@"
"""
PRELUDE = "#include <stdlib.h>\n#ifndef FAULT\n#define FAULT 0\n#endif\n"
SCALE = "void f(int n, double *x) { for (int i = 0; i < n; i++) x[i] *= 2; }\n"

# Each has a fault in the last place that it reaches: (source, parameters, what differs).
SHAPES = {
    "flat": (
        "void f(int n, const float *a, float *b) {\n"
        "  for (int i = 0; i < n * n; i++) b[i] = a[i];\n  b[n * n - 1] += FAULT; }",
        ["n=300"], r"b\[\d+\.\.\d+\]"),
    "variable length": (
        "static inline void f(int n, int m, long a[n][m]) { a[n - 1][m - 1] += 1 + FAULT; }",
        ["n=200", "m=70"], r"a\["),
    "before the pointer": (
        "inline void f(int n, double *x) { x[-n] = FAULT; }", ["n=600"], r"x\[-600\] = 0"),
    "rows": (
        "void f(int n, double **a) { for (int i = 0; i < n; i++) a[i][i] = i;\n"
        "  a[0][n - 1] = FAULT; a[1][n - 1] = 5; }", ["n=90"], r"a\["),
    "by an index array": (
        "void f(int n, const int *at, double *x) {\n"
        "  for (int i = 0; i < n; i++) x[1000 * at[i]] += 1 + FAULT; }", ["n=50"], r"x\["),
    "global in a callee": (
        "static double g[9][9]; int n;\nstatic void set(void) { g[n][n] = FAULT; }\n"
        "void f(void) { set(); }", ["n=8"], r"g\[80\] = 0"),
    "record": (
        "typedef struct { char tag; int n, done; unsigned bit : 1; short *v; } Grid;\n"
        "void f(Grid *g) { g->done = 1; g->v[g->n] = FAULT; }", ["g->n=3000000"], r"g\.v\["),
    "bit-field": (
        "struct P { double x; unsigned low : 3, high : 9; struct P *next; };\n"
        "void f(int n, struct P *p) { p[n].high = FAULT << 8; }", ["n=500"], r"p\[500\]"),
    "result": ("double f(int n, double *x) { return x[n] + FAULT; }", ["n=5"], "the result = 0"),
    "complex and void": (
        "void f(_Complex double *z, void *raw) { z[9] += *(char *)raw + FAULT; }", [], r"z\[18\]"),
}


class Driver(CommandTest):
    def check(self, source, parameters, *words, name="a.c", **options):
        self.write(name, source)
        given = [f"--param={parameter}" for parameter in parameters]
        return self.loopwright("check", name, "--function", "f", *given, *words, **options)

    def test_a_fault_is_seen_wherever_the_function_writes(self):
        compiler = self.write("faulty", FAULTY_COMPILER)
        compiler.chmod(0o755)
        for shape, (source, parameters, place) in SHAPES.items():
            with self.subTest(shape):
                done = self.check(PRELUDE + source, parameters, "--cc", compiler, status=1)
                self.assertRegex(done.stderr, "results differ: .*\n  original:  " + place)
                self.assertNotIn("Two runs", done.stderr)

    def test_an_optimized_function_passes_and_the_main_is_not_run(self):
        for compiler in ["gcc", "clang-19"]:
            done = self.loopwright(
                "check", ROOT / "examples/matrix_product.c", "--function", "multiply",
                "--param", "n=150", "--threads", "3", "--cc", compiler)
            self.assertIn("register kernel", done.stderr)
            self.assertRegex(done.stdout, r"multiply, which changed\n  c \(0.2 MB\)\n$")

    def test_the_function_gets_the_given_values_and_varied_data(self):
        source = PRELUDE + """int table[3] = {4, 5, 6};
        void f(long n, double alpha, _Bool on, const int *fixed, double *x, int *k) {
          if (n != -5000000000 || alpha != 0.1 || !on || fixed[2000] != 7 || table[2] != 6) abort();
          for (int i = 0; i < 3000; i++)
            if (x[i] <= 0 || x[i] > 1 || x[i] == x[i + 1] || k[i] < 1 || k[i] > 100) abort();
          x[0] /= k[0] - k[0];
        }"""
        done = self.check(source, ["n=-5000000000", "alpha=0.1", "on=1", "fixed=7"])
        self.assertIn("x: 1 NaN or infinite", done.stdout)

    def test_addresses_and_padding_are_not_compared(self):
        source = PRELUDE + """struct R { char c; double *x; };
        struct R f(double *x) {
          struct R r;
          *(void *volatile *)&r = &r;
          r.c = 1, r.x = x + 1;
          return r;
        }"""
        self.assertIn("results identical", self.check(source, [], "--", "-O0").stdout)

    def test_what_is_not_compared_is_said(self):
        done = self.check(PRELUDE + "void *f(int n) { return calloc(n, 1); }", ["n=9"])
        self.assertIn("which is not compared", done.stdout)
        done = self.check(SCALE, ["n=0"])
        self.assertIn("changed none of its data", done.stdout)
        self.assertNotIn("identical", done.stdout)

    def test_a_file_as_people_save_it_with_strict_flags_and_another_source(self):
        self.write("other.c", "double twice(double x) { return 2 * x; }\n")
        source = "\ufeffdouble twice(double);\r\nvoid f(double *é) { *é = twice(*é); } // end"
        flags = ["--", "other.c", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"]
        done = self.check(source, [], *flags, name="my é/a b.c")
        self.assertIn("which changed\n  é\n", done.stdout)

    def test_mistakes_are_explained(self):
        for source, parameters, status, hint in [
            (SCALE, [], 1, "needs --param n=VALUE"),
            (SCALE, ["m=1"], 2, "did you mean 'n'"),
            (SCALE, ["SIZE=1"], 2, "'-- -DSIZE=1'"),
            (SCALE, ["n"], 2, "NAME=VALUE"),
            (SCALE, ["n=3000000000"], 2, "from -2147483648 to 2147483647"),
            (SCALE, ["n=1", "x=big"], 2, "takes a number"),
            ("void f(long n, char *x) { x[n] = 0; }", ["n=50000000000"], 1, "the limit of"),
            ("void f(int g(int)) { g(1); }", [], 1, "the argument `g`"),
            ("extern int a[]; void f(void) { a[1] = 0; }", [], 1, "how large `a` is"),
            (PRELUDE + "void f(int n) { abort(); }", ["n=1"], 1, "signal 6"),
            (PRELUDE + "void f(int n) { exit(0); }", ["n=1"], 1, "exited with status 0"),
        ]:
            with self.subTest(hint):
                self.assertIn(hint, self.check(source, parameters, status=status).stderr)
        self.write("two.c", SCALE + "void g(void) {}\n")
        self.assertIn("--function NAME", self.loopwright("check", "two.c", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
