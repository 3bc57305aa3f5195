"""The inspector: same results, when the levels are used, and when they are reused."""

import random
import re
import unittest

from harness import ROOT, CommandTest

STRICT = ["-Wall", "-Wextra", "-Werror", "-Wno-unused-parameter"]
SANITIZE = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
ALWAYS = "-DLOOPWRIGHT_MIN_WORK=0"
# Prints `(LEVELS` where levels were found and used, and `(again` where they were reused.
HOOK = '-DLOOPWRIGHT_ON_LEVELS(n,again)=__builtin_printf(again ? "(again\\n" : "(%ld\\n", n)'
TOP = """#include "case.h"
#include <math.h>
enum { N = 300 };
typedef struct { int link; double value; } Item;
typedef struct { int count, *table; } Mesh;
int limit = N;
double halve(double v) { return v / 2; }
void scale(double *v) { v[0] *= 0.75; }
void shuffle(int *v) { v[v[0]] = v[7]; v[0] = (v[0] * 7 + 1) % N; }
"""
KERNEL = """void kernel{0}(int n, double *x, double *y, int *p, int *q, Item *items, Mesh *mesh) {{
{1}
}}
"""
CALL = """{{
  static double x[N], y[N]; static int p[N], q[N]; static Item items[N];
  uint64_t seed = {0};
  for (int i = 0; i < N; i++) {{
    x[i] = next_random(&seed) % 99 / 97.0, y[i] = next_random(&seed) % 99 / 97.0;
    p[i] = next_random(&seed) % N, q[i] = next_random(&seed) % N;
    items[i].link = q[i], items[i].value = y[i];
  }}
  kernel{0}({1}, items, &(Mesh){{N, p}});
  digest("x", x, sizeof x), digest("y", y, sizeof y), digest("p", p, sizeof p);
  digest("q", q, sizeof q), digest("items", items, sizeof items), puts("--");
}}
"""
EACH = "for (int i = 0; i < n; i++) "
SWEEP = EACH + "x[p[i]] = 0.5 * x[q[i]] + y[i];"
REPEAT = "for (int t = 0; t < 3; t++) "
LIGHTLY = ["-O1", "-fstrict-aliasing"]


class InspectTest(CommandTest):
    def optimize(self, kernels):
        """Each kernel is its body, or that and its first arguments."""
        pairs = [(k, "N, x, y, p, q") if isinstance(k, str) else k for k in kernels]
        text = TOP + "".join(KERNEL.format(n, body) for n, (body, _) in enumerate(pairs))
        calls = "".join(CALL.format(n, arguments) for n, (_, arguments) in enumerate(pairs))
        self.write("case.h", (ROOT / "tests/cases/case.h").read_text())
        self.write("a.c", f"{text}int main(void) {{\n{calls}}}\n")
        return self.loopwright("opt", "a.c", "--strategy=inspect", "-o", "b.c").stderr

    def output(self, source, *flags, compiler="gcc"):
        self.run_program(compiler, source, "-ffp-contract=off", *flags, "-o", "run", "-lm")
        return self.run_program("./run", env={"OMP_NUM_THREADS": "3"}).stdout

    def uses(self, *flags):
        """Requires the original's results. For each kernel: how often levels were made, reused."""
        output = self.output("b.c", "-fopenmp", HOOK, *flags)
        defines = [flag for flag in flags if flag.startswith("-D")]
        self.assertEqual(re.sub(r"\(.*\n", "", output), self.output("a.c", *defines))
        parts = output.split("--")[:-1]
        return [(len(re.findall(r"\(\d", part)), part.count("(again")) for part in parts]

    def check(self, expected):
        self.optimize([kernel for kernel, _ in expected])
        uses = self.uses(ALWAYS, *LIGHTLY, *SANITIZE, *STRICT)
        self.assertEqual(list(zip([kernel for kernel, _ in expected], uses)), expected)


class Levels(InspectTest):
    def test_forms_of_sweep(self):
        kernels = [
            SWEEP,
            "for (long i = n - 1; i >= 0; i -= 3) x[p[i]] += halve(sqrt(y[i] + x[i]));",
            "for (size_t i = limit; i > 0; --i) { double *r = x + p[i - 1]; *r = *r * 0.5 + 1; }",
            "int i, j, k; double s; for (i = 1; i <= n - 1; i++) { s = 0;"
            " for (j = 0; j < p[i] % 5; j++) { k = q[j + i / 2]; if (k == i) continue; s += x[k]; }"
            " x[i] = s / 4; } y[0] = i;",
            EACH + "items[i].value = items[items[i].link].value / 2 + 1;",
            "for (int i = 0; i < mesh->count; i++) x[mesh->table[i]] += x[i] / 3;",
            EACH + "if (x[p[i]] > x[q[i]]) x[q[i]] = x[p[i]] / 2;",
            EACH + "{ int a = p[i]; while (x[a] > 0.1) x[a] /= 2; x[a] += i % 2 ? x[q[i]] : 0; }",
            "static double table[4] = {1, 2, 3, 4};" + EACH + "x[p[i]] /= table[(int)x[i] & 3];",
            "for (int i = 0; i < 9; i++) for (int j = 2; j < 11; j++) for (int k = 0; k < 3; k++)"
            " x[p[27 * i + 3 * j + k]] += x[j] / 9;",
        ]
        self.check([(kernel, (1, 0)) for kernel in kernels])
        self.assertEqual(self.output("b.c", *STRICT), self.output("a.c"))
        check_only = ["clang-19", "-fsyntax-only", "-fopenmp", "-std=c99"]
        self.run_program(*check_only, *STRICT, "b.c")

    def test_levels_are_reused_only_while_the_indexes_stand(self):
        self.check(
            [
                (REPEAT + SWEEP, (1, 2)),
                (f"{REPEAT} {{ {SWEEP} scale(y); {SWEEP} fflush(stdout); }}", (2, 4)),
                (f"{REPEAT} {{ {SWEEP} y[t] = x[0]; }}", (1, 2)),
                (f"int t = 0; while (1) {{ {SWEEP} if (++t == 3) return; }}", (1, 2)),
                (f"{REPEAT} {{ memcpy(y, x, n * sizeof *x); {SWEEP} }}", (1, 2)),
                (f"{REPEAT} {{ memcpy(p, q + t, 400); {SWEEP} }}", (1, 0)),
                (f"{REPEAT} {{ {SWEEP} shuffle(p); }}", (3, 0)),
                (f"{REPEAT} {{ {SWEEP} *(char *)q ^= 1; }}", (3, 0)),
                (f"{REPEAT} {{ {SWEEP} int *r = p; p = q; q = r; }}", (3, 0)),
                (f"{REPEAT} {{ {SWEEP} n--; }}", (3, 0)),
                (REPEAT + "{ for (int i = t; i < 9 + t; i++) x[p[i]] += x[i]; scale(x); }", (3, 0)),
                (f"{REPEAT} {{ int d = t; {EACH} x[p[i] / 2 + d] += x[i]; scale(x); }}", (3, 0)),
            ]
        )

    def test_overlap_leaves_the_work_to_the_original_loop(self):
        self.check(
            [
                ((SWEEP, "N, x, x, p, q"), (0, 0)),
                ((SWEEP, "0, x, y, p, q"), (0, 0)),
                ((SWEEP, "1, x, y, p, q"), (1, 0)),
                ((EACH + "p[q[i]] = (p[i] + 1) % N;", "N, x, y, p, p"), (0, 0)),
                # The stale index would lead far outside the array.
                (
                    (
                        "q[200] = 1 << 30;" + EACH + "p[i == 100 ? 200 : q[q[i]] % 1] = 5;",
                        "N, x, y, p, p",
                    ),
                    (0, 0),
                ),
                ("p = &limit; for (int i = 0; i < limit; i++) p[q[i] / N] = 200;", (0, 0)),
            ]
        )

    def test_small_and_thin_sweeps_run_as_written(self):
        chain = (
            "enum { M = 50000 }; int *before = zeroed(M * sizeof(int));"
            "double *z = doubles(M, 1); for (int i = 1; i < M; i++) before[i] = i - 1;"
            "for (int t = 0; t < 200; t++) for (int i = 0; i < M; i++)"
            " z[i] = 0.5 * z[before[i]] + 1; x[0] = z[M - 1];"
        )
        self.assertEqual(self.optimize([SWEEP, chain]).count("levels found"), 2)
        self.assertEqual(self.uses("-O2"), [(0, 0), (0, 0)])

    def test_a_rebuild_with_other_macros(self):
        self.optimize(
            [
                "#ifndef AT\n#define AT(i) p[i]\n#endif\n" + EACH + "x[AT(i)] += x[i];",
                f"{REPEAT} {{ {SWEEP}\n#ifdef STIR\nshuffle(q);\n#endif\n}}",
            ]
        )
        self.assertEqual(self.uses(ALWAYS), [(1, 0), (1, 2)])
        self.assertEqual(self.uses(ALWAYS, "-DAT(i)=q[i]", "-DSTIR"), [(0, 0), (0, 0)])

    def test_refusals_give_the_reason(self):
        refused = {
            EACH + "p[p[i]] = i;": "the address of `p[p[i]]` depends on what the loop computes",
            EACH + "if (x[i] > 0.5) x[p[i]] = 0;": "computed data decides whether `p[i]` is read",
            EACH + "{ x[p[i]] = 1; if (x[i] > 2) break; }": "it may stop early",
            EACH + "x[p[i]] = rand();": "`rand()` may touch memory",
            "double s = 0;" + EACH + "{ s += x[i]; x[p[i]] = s; }": "leaves a value for later",
            EACH + "x[p[(int)(y[i] * 2 + 1)]] = i;": "depends on what the loop computes",
        }
        lines = re.findall("left as written: .*", self.optimize(refused))
        self.assertEqual(len(lines), len(refused))
        for line, reason in zip(lines, refused.values()):
            self.assertIn(reason, line)
        self.assertEqual((self.folder / "b.c").read_text(), (self.folder / "a.c").read_text())

    def test_line_endings_numbers_and_a_second_pass(self):
        self.optimize([f'{REPEAT} {{\n{SWEEP}\n}}\nprintf("%d\\n", __LINE__);'])
        text = "\ufeff/* é */\n// note\n#define level ?\n" + (self.folder / "a.c").read_text()
        self.write("a.c", text.replace("\n", "\r\n"))
        self.loopwright("opt", "a.c", "--strategy=inspect", "-o", "b.c")
        self.assertEqual(self.uses(ALWAYS), [(1, 2)])
        once = (self.folder / "b.c").read_bytes()
        self.assertTrue(once.startswith("\ufeff/* é */\r\n// note\r\n".encode()))
        self.assertEqual(once.count(b"\n"), once.count(b"\r\n"))
        self.loopwright("opt", "b.c", "--strategy=inspect", "-o", "c.c", "--", "-fopenmp")
        self.assertEqual((self.folder / "c.c").read_bytes(), once)

    def test_the_benchmarks(self):
        for source in sorted((ROOT / "bench/irregular").glob("*.c")):
            said = self.loopwright("opt", source, "--strategy=inspect", "-o", "b.c").stderr
            self.assertIn("reused across the loop", said)
            flags = ["-O2", "-DBENCH_SHRINK=8", f"-I{source.parent}"]
            before = self.output(source, *flags).splitlines()
            after = self.output("b.c", "-fopenmp", ALWAYS, *flags).splitlines()
            self.assertEqual(after[1:], before[1:])


class AsAStep(InspectTest):
    """The sweep shares its time loop with a nest that the default pipeline changes."""

    SMOOTH = "for (int i = 0; i < 20; i++) for (int j = 0; j < 15; j++) y[j * 20 + i] += i;"
    KERNELS = [
        f"{REPEAT} {{\n{SMOOTH}\nmemcpy(y, x, 80);\n{SMOOTH}\n{SWEEP}\n}}",
        f"{REPEAT} {{\n{SWEEP}\nshuffle(q);\n}}",
    ]

    def line_of_sweep(self, number):
        lines = (self.folder / "a.c").read_text().splitlines()
        return [n for n, line in enumerate(lines, 1) if line == SWEEP][number]

    def test_the_default_takes_a_repeated_recurrence_and_records_it(self):
        self.optimize(self.KERNELS)
        said = self.loopwright("opt", "a.c", "-o", "b.c", "--emit-script", "s").stderr
        self.assertEqual(said.count("levels found"), 1)
        self.assertIn("threads", said)
        self.assertEqual(self.uses(ALWAYS, *LIGHTLY, *STRICT), [(1, 2), (0, 0)])
        # A store of a double may then change an index.
        self.assertEqual(self.uses(ALWAYS, "-O2", "-fno-strict-aliasing"), [(0, 0), (0, 0)])
        self.assertIn(f"inspect @{self.line_of_sweep(0)} 5%", (self.folder / "s").read_text())
        again = self.loopwright("opt", "a.c", "--script", "s").stdout
        self.assertEqual(again, (self.folder / "b.c").read_text())

    def test_the_default_takes_a_relaxation_of_edges_but_no_mere_sums(self):
        flow = "{ double flow = (x[p[i]] - x[q[i]]) / 4; x[p[i]] -= flow; x[q[i]] += flow; }"
        self.optimize([f"{REPEAT}\n{EACH}{flow}", f"{REPEAT}\n{EACH} x[p[i]] = x[p[i]] + y[i];"])
        self.loopwright("opt", "a.c", "-o", "b.c")
        self.assertEqual(self.uses(ALWAYS), [(1, 2), (0, 0)])

    def test_a_script_asks_for_it_or_learns_why_not(self):
        self.optimize([*self.KERNELS, f"\n{EACH} x[p[i]] = rand();"])
        line = self.line_of_sweep(1)
        self.loopwright("opt", "a.c", "-o", "b.c", "--apply", f"inspect @{line}")
        self.assertEqual(self.uses(ALWAYS), [(0, 0), (3, 0), (0, 0)])
        for step, reason in [
            (f"inspect @{line + 6}", "`rand()` may touch memory"),
            (f"inspect @{self.line_of_sweep(0) - 1}", "no counted loop that writes an array"),
            ("inspect 0%", "a stake of 1% to 100%"),
        ]:
            self.assertIn(reason, self.loopwright("opt", "a.c", "--apply", step, status=1).stderr)

    def test_cc_uses_it_without_openmp_flags(self):
        self.optimize(self.KERNELS)
        expected = self.output("a.c")
        for compiler in "gcc", "clang-19":
            built = self.loopwright("cc", compiler, "-O2", ALWAYS, HOOK, "a.c", "-o", "run", "-lm")
            self.assertEqual(built.stderr, "")
            output = self.run_program("./run", env={"OMP_NUM_THREADS": "3"}).stdout
            self.assertEqual(output.count("(again"), 2)
            self.assertEqual(re.sub(r"\(.*\n", "", output), expected)
            off = self.run_program("./run", env={"LOOPWRIGHT_OFF": "1"})
            self.assertEqual(off.stdout, expected)

    def test_a_replaceable_function_ends_the_reuse(self):
        self.optimize([f"{REPEAT} {{ {SWEEP} scale(y); }}"])
        text = (self.folder / "a.c").read_text()
        self.write("a.c", "__attribute__((weak)) void scale(double *);\n" + text)
        self.loopwright("opt", "a.c", "--strategy=inspect", "-o", "b.c")
        self.assertEqual(self.uses(ALWAYS), [(3, 0)])

    def test_it_raises_no_floating_point_flag(self):
        self.optimize(
            [
                f"int fetestexcept(int), feclearexcept(int); feclearexcept(-1); {REPEAT} {EACH}"
                "x[p[i]] = x[q[i]]; p[0] = fetestexcept(-1);"
            ]
        )
        self.assertEqual(self.uses(ALWAYS), [(1, 2)])


def random_sweep(rng):
    def index(names):
        name = rng.choice(names)
        return rng.choice([name, name, f"p[{name}]", f"q[{name}]", f"q[p[{name}]] / 3"])

    def place(names):
        return rng.choice(["x[{}]", "x[{}]", "y[{}]", "items[{}].value"]).format(index(names))

    def statements(names, depth):
        name = f"v{depth}"
        inner = [*names, name]
        choice = rng.randrange(8 if depth < 3 else 2)
        if choice < 2:
            return f"{place(names)} = 0.25 * {place(names)} + 0.5 * {place(names)} + 0.125;"
        first, second = statements(names, depth + 1), statements(inner, depth + 1)
        return [
            f"{{ {first} {statements(names, depth + 1)} }}",
            f"{{ int {name} = {index(names)}; {second} }}",
            f"for (int {name} = 0; {name} < {index(names)} % 4; {name}++) {second}",
            f"{{ if ({index(names)} % 2) {{ {first} }} else x[{rng.choice(names)}] /= 2; }}",
            f"{{ if ({place(names)} > 0.5) y[{rng.choice(names)}] -= 0.125; {first} }}",
            f"{{ if ({index(names)} % 3 == 0) continue; {first} }}",
        ][choice - 2]

    header = rng.choice([EACH, "for (int i = n - 1; i >= 0; i -= 2) "])
    between = rng.choice(["", "", "scale(x);", "shuffle(q);"])
    return f"{REPEAT} {{ {header} {{ {statements(['i'], 0)} x[q[i]] *= 0.5; }} {between} }}"


class Random(InspectTest):
    def test_random_sweeps_keep_their_results(self):
        rng = random.Random(7)
        self.optimize([random_sweep(rng) for _ in range(60)])
        uses = self.uses(ALWAYS, *LIGHTLY)
        self.assertGreater(sum(made > 0 for made, _ in uses), 55)
        self.assertGreater(sum(reused > 0 for _, reused in uses), 30)


if __name__ == "__main__":
    unittest.main()
