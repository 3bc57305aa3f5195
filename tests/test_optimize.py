"""What `opt` does to typical nests, and the promises about the text that it writes."""

import json
import re
import unittest

from harness import LOOPWRIGHT, ROOT, CommandTest

FLAGS = ["-O2", "-march=native", "-fopenmp", "-ffp-contract=off"]
COUNT_ENTRIES = '-DLOOPWRIGHT_ON_ENTRY(line)=fprintf(stderr, "entered %d\\n", line)'
PRODUCT = """\
#include <stdio.h>
#include <stdlib.h>
void product(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) { /* caf\u00e9 */
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}
static double a[40000], c[40000];
int main(int count, char **words) {
  int n = atoi(words[1]);
  for (int i = 0; i < 40000; i++)
    a[i] = getchar() / 7.0;
  product(n, a, a, count > 2 ? a + 1 : c);
  printf("%a %a %d\\n", c[n * n - 1], a[n * n - 1], __LINE__);
}
"""
SCALE = "void scale(int n, double *a) {\n%s\n  for (int i = 0; i < n; i++)\n    a[i] *= 2;\n%s\n}\n"
ROOTS = """\
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
void roots(int n, double *a) {
  for (int i = 0; i < n; i++)
    a[i] = sqrt(a[i]);
}
"""
DIFFUSION = """\
#include <stdio.h>
#include <stdlib.h>
static double a[200][200], b[200][200];
void diffuse(int steps, int n) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = (b[i - 1][j] + b[i + 1][j] + b[i][j - 1] + b[i][j + 1]) / 4;
  }
}
int main(int count, char **words) {
  a[0][9] = count;
  diffuse(300, atoi(words[1]));
  printf("%a\\n", a[9][9]);
}
"""
ROW_SUMS = """\
void sums(int n, double a[n][n], double *y) {
  for (int i = 0; i < n; i++) {
    double s = 0;
    for (int j = 0; j < n; j++)
      %s;
    y[i] = s;
  }
}
"""
# A benchmark, and what the summary must say of its first region.
TACTICS = {
    "classic/gemm": "register kernel on i, j",
    "classic/syrk": "register kernel",
    "classic/trmm": "register kernel",
    "classic/lu": "wavefront over i, j.*register kernel",
    "classic/cholesky": "wavefront.*register kernel",
    "classic/jacobi_2d": "wavefront over round, y.*vectorized x",
    "classic/gauss_seidel": "wavefront.*jammed y",
    "classic/shortest_paths": "threads on from.*vectorized to",
    "classic/power_iteration": "jammed i",
    "classic/implicit_diffusion": "moved innermost x",
    "classic/fir_filter": "jammed tap; vectorized i",
    "applied/alignment": "wavefront over i, j",
    "applied/convolution": "register kernel on f, x",
    "applied/pairwise_distances": "register kernel",
    "applied/quantized_layer": "register kernel",
    "applied/integer_convolution": "vectorized x",
}


class Optimize(CommandTest):
    def optimize(self, text, name="input.c"):
        """Returns the summary; the output is in output.c."""
        return self.loopwright("opt", self.write(name, text), "-o", "output.c").stderr

    def run_built(self, source, *arguments, flags=(), threads=3):
        self.run_program("gcc", *FLAGS, *flags, source, "-o", "program", "-lm")
        environment = {"OMP_NUM_THREADS": str(threads), "OMP_WAIT_POLICY": "passive"}
        return self.run_program("./program", *arguments, env=environment)

    def assert_path(self, is_new, *arguments, flags=(), line=4):
        expected = self.run_built("input.c", *arguments).stdout
        done = self.run_built("output.c", *arguments, flags=[COUNT_ENTRIES, *flags])
        self.assertEqual(done.stdout, expected)
        self.assertEqual(f"entered {line}" in done.stderr, is_new)


class Tactics(Optimize):
    def assert_tactic(self, name, pattern):
        source = ROOT / f"bench/{name}.c"
        summary = self.loopwright("opt", source, "-o", "output.c").stderr.split("\n")[0]
        self.assertRegex(summary, pattern)
        flags = ["-DBENCH_SHRINK=5", "-DLOOPWRIGHT_MIN_WORK=0", f"-I{source.parent}", COUNT_ENTRIES]
        before, after = (self.run_built(path, flags=flags) for path in [source, "output.c"])
        self.assertIn(f"entered {summary.split(':')[1]}\n", after.stderr)
        without_time = [re.sub(r"(?m)^[\d.]+$", "", done.stdout) for done in [before, after]]
        self.assertRegex(without_time[0], "[0-9a-f]{8}")
        self.assertEqual(*without_time)

    def assert_functions(self, case, patterns):
        for name, pattern in patterns.items():
            done = self.loopwright("opt", ROOT / "tests/cases" / case, "--function", name)
            self.assertRegex(done.stderr.split("\n")[0], pattern, name)

    def test_rotating_buffers_are_tiled_in_time(self):
        names = ["pair", "swapped_first", "three", "rows", "by_parity"]
        self.assert_functions("rotating_buffers.c", dict.fromkeys(names, "wavefront.*vectorized"))

    def test_norms_and_blocks(self):
        names = ["by_comparison", "by_fmax", "pairs", "blocked"]
        self.assert_functions("norms_and_blocks.c", dict.fromkeys(names, r"c:\d+:3: .*threads on"))
        unordered = ["of_signed_values", "with_ties", "keeping_nans"]
        outcomes = dict.fromkeys(unordered, "shared among|left as written")
        self.assert_functions("norms_and_blocks.c", outcomes)

    def test_roots_and_tables(self):
        patterns = {
            "roots": "vectorized i",
            "look_up": "threads on i",
            "scatter": "threads on j; jammed i; vectorized j",
            "eliminate": "register kernel",
            "match": "threads on x$",
        }
        self.assert_functions("roots_and_tables.c", patterns)


for benchmark, wanted in TACTICS.items():
    setattr(
        Tactics,
        f"test_{benchmark.split('/')[1]}",
        lambda self, name=benchmark, pattern=wanted: self.assert_tactic(name, pattern),
    )


class Fallback(Optimize):
    def test_large_small_and_overlapping(self):
        self.optimize(PRODUCT)
        self.assert_path(True, "131")
        self.assert_path(False, "5")
        self.assert_path(False, "131", "overlap")

    def test_a_stencil_with_short_rows_is_not_tiled_in_time(self):
        self.write("input.c", DIFFUSION)
        done = self.loopwright("opt", "input.c", "-o", "output.c", "--", "-O3")
        self.assertIn(":5:3: tiled t, i, j; wavefront", done.stderr)
        self.assert_path(False, "30", line=5)
        self.assert_path(True, "200", line=5)

    def test_the_next_rows_are_fetched_only_if_they_are_only_read(self):
        for statement, fetches in [("s += a[i][j]", True), ("a[i][j] = s += a[i][j]", False)]:
            self.assertIn("jammed i", self.optimize(ROW_SUMS % statement))
            self.assertEqual("LW_FETCH_ROWS" in (self.folder / "output.c").read_text(), fetches)

    def test_no_scratch_memory(self):
        self.optimize(PRODUCT)
        self.write("none.c", "void *__wrap_malloc(unsigned long size) { return 0; }\n")
        self.assert_path(False, "131", flags=["none.c", "-Wl,--wrap=malloc"])

    def test_called_from_a_larger_team(self):
        self.optimize("""\
#include <stdio.h>
#include <stdlib.h>
void smooth(int n, int m, double *a) {
  for (int i = 0; i < n; i++) {
    double row[500];
    for (int j = 0; j < m; j++)
      row[j] = a[i * m + j] + j;
    for (int j = 0; j < m; j++)
      a[i * m + j] = row[m - 1 - j];
  }
}
static double a[9][4000];
int main(void) {
#pragma omp parallel for num_threads(9)
  for (int t = 0; t < 9; t++)
    smooth(8, 500, a[t]);
  printf("%a\\n", a[8][7]);
}
""")
        self.assert_path(True, flags=["-fsanitize=address"])


class Windows(Optimize):
    def test_every_length_and_alignment_within_exact_bounds(self):
        stencils = [
            ("double", [-1, 0, 1]),
            ("float", [8, -8, 0, 3]),
            ("int", [2, 1, 5]),
            ("long", [-3, -7, -3]),
            ("double", [0, 9, 1, 20]),
        ]
        text = "#include <stdio.h>\n#include <stdlib.h>\n"
        for number, (kind, offsets) in enumerate(stencils):
            terms = " + ".join(f"{k + 2} * a[i + {offset}]" for k, offset in enumerate(offsets))
            text += f"""\
void stencil{number}(int n, const {kind} *a, {kind} *b) {{
  for (int i = 0; i < n; i++)
    b[i] = {terms};
}}
void try{number}(int n, int skew) {{
  int cells = n + {max(offsets) - min(offsets)};
  {kind} *a = malloc(cells * sizeof *a), *b = malloc((n + skew) * sizeof *b);
  for (int i = 0; i < cells; i++)
    a[i] = rand() % 9999 / 7.0;
  stencil{number}(n, a - {min(offsets)}, b + skew);
  fwrite(b + skew, sizeof *b, n, stdout);
  free(a), free(b);
}}
"""
        calls = ", ".join(f"try{number}(k / 16, k % 16)" for number in range(len(stencils)))
        self.optimize(text + f"int main(void) {{ for (int k = 16; k < 1600; k++) {calls}; }}\n")
        self.assertEqual((self.folder / "output.c").read_text().count("#if LW_WINDOWS"), 5)
        flags = ["-fsanitize=address", "-DLOOPWRIGHT_MIN_WORK=0", "-Wall", "-Wextra", "-Werror"]
        before, after = (self.run_built(name, flags=flags) for name in ["input.c", "output.c"])
        self.assertTrue(before.stdout == after.stdout)


class Pragmas(Optimize):
    def test_followed_chains_get_simd_only_if_no_strided_accesses_meet(self):
        text = """\
void echo(int n, int gap, int from, int to, float a[][2 * n]) {
  for (int j = gap; j < n; j++) {
    %s
  }
}
"""
        bodies = {
            "a[to][j] = a[to][j - gap] / 3;": True,
            "a[to][2 * j] = a[to][2 * (j - gap)] / 3; a[to][2 * j + 1] = a[from][2 * j];": False,
        }
        for body, has_simd in bodies.items():
            source = self.write("input.c", text % body)
            output = self.loopwright("opt", source, "--apply", "follow @2").stdout
            self.assertEqual("  LW_GCC_SIMD()\n" in output, has_simd, body)


class Text(Optimize):
    def output(self):
        return (self.folder / "output.c").read_bytes()

    def test_files_as_people_save_them(self):
        summary = self.optimize(PRODUCT).split(": ", 1)[1].split("\n")[0]
        clean = self.output()
        variants = {
            "crlf": lambda data: data.replace(b"\n", b"\r\n"),
            "bom": lambda data: b"\xef\xbb\xbf" + data,
            "latin": lambda data: data.decode().encode("latin-1"),
        }
        for name, change in variants.items():
            with self.subTest(name):
                self.optimize(change(PRODUCT.encode()), f"a folder/{name} \u00e9.c")
                self.assertEqual(self.output(), change(clean))
        self.assertIn(summary, self.optimize(PRODUCT.replace("  ", "\t")))
        self.assertEqual(self.output().split(), clean.split())

    def test_text_outside_is_kept(self):
        self.optimize(PRODUCT)
        text = self.output().decode().split("/* loopwright: your file goes on */\n#line 1\n")[1]
        before, rest = text.split("/* loopwright: begin")
        after = rest.split("/* loopwright: end */")[1]
        self.assertEqual(before, PRODUCT[: PRODUCT.index("for (")])
        self.assertEqual(after, PRODUCT[PRODUCT.index("\n}\nstatic") :])

    def test_only_the_run_time_that_is_used_comes_along(self):
        self.optimize(PRODUCT)
        self.assertIn(b"lw_before_team", self.output())
        for unused in [b"lw_job", b"lw_stacks_hold", b"lw_catch_faults"]:
            self.assertNotIn(unused, self.output())

    def test_own_output_is_left_alone(self):
        self.optimize(PRODUCT)
        once = self.output()
        self.optimize(once)
        self.assertEqual(self.output(), once)

    def test_an_included_header_is_not_overwritten(self):
        self.write("sizes.h", "#define N 9\n")
        self.write("input.c", '#include "sizes.h"\n')
        for option in ["-o", "--emit-script"]:
            done = self.loopwright("opt", "input.c", option, "sizes.h", status=1)
            self.assertIn("sizes.h is an input", done.stderr)
        self.assertEqual((self.folder / "sizes.h").read_text(), "#define N 9\n")

    def test_a_limit_on_file_sizes_is_reported_and_leaves_nothing(self):
        self.write("input.c", PRODUCT)
        words = ["prlimit", "--fsize=1000", LOOPWRIGHT, "opt", "input.c", "-o", "output.c"]
        self.assertIn("cannot write output.c", self.run_program(*words, status=1).stderr)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["input.c"])

    def test_hint_stays_with_the_original_loop(self):
        self.assertIn("vectorized", self.optimize(SCALE % ("#pragma GCC unroll 4", "")))
        self.run_program("gcc", "-Wall", "-Werror", "-c", "output.c")
        self.assertRegex(self.output().decode(), r"#pragma GCC unroll 4\n  for \(int i")

    def test_macro_of_the_same_name_survives(self):
        text = "#define LW_MIN 7\n" + SCALE % ("", "") + "int main(void) { return LW_MIN - 7; }\n"
        self.assertIn("vectorized", self.optimize(text))
        self.run_built("output.c", flags=["-Werror"])


class Selection(Optimize):
    def test_off(self):
        text = SCALE % ("#pragma loopwright off", "")
        self.assertIn("`#pragma loopwright off`", self.optimize(text))
        self.assertEqual((self.folder / "output.c").read_text(), text)

    def test_scop_selects(self):
        other = "#pragma endscop\n  for (int i = 0; i < n; i++)\n    a[i] += 1;"
        summary = self.optimize(SCALE % ("#pragma scop", other))
        self.assertEqual(re.findall(r"c:(\d+):", summary), ["3"])

    def test_reading_errno_stops_nothing(self):
        user = "int f(double *a) { errno = 0; roots(9, a); return errno == EDOM; }"
        self.assertIn("threads on i", self.optimize(ROOTS + user))

    def test_explain_tells_of_regions(self):
        self.write("input.c", PRODUCT)
        answer = json.loads(self.loopwright("explain", "--json", "input.c").stdout)
        first, second = answer["regions"]
        self.assertEqual([first["line"], first["end_line"], first["changed"]], [4, 10, True])
        self.assertRegex(second["outcome"], "left as written: it calls `getchar`")
        self.assertIn("input.c:4:3: region: tiled", self.loopwright("explain", "input.c").stdout)


class Race(Optimize):
    def test_new_loops_that_fall_behind_are_given_up(self):
        # Defined in the file, the hook is unknown to the preamble, which then holds the race.
        text = """#include <stdio.h>
#include <unistd.h>
static int entries, a[128][128];
#define LOOPWRIGHT_ON_ENTRY(line) entries++, usleep(20000)
__attribute__((noinline)) static void add(int n) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i][j] += i;
}
int main(void) {
  for (volatile int call = 0; call < 1000; call++)
    add(128);
  printf("%d %d", a[3][5], entries);
}
"""
        self.optimize(text)
        value, entries = map(int, self.run_built("output.c").stdout.split())
        self.assertEqual(value, 3000)
        self.assertIn(entries, range(3, 16))

    def test_threads_that_stall_are_given_up(self):
        text = """#include <stdio.h>
#include <unistd.h>
static int teams, a[600][600];
void __real_GOMP_parallel(void (*)(void *), void *, unsigned, unsigned);
void __wrap_GOMP_parallel(void (*body)(void *), void *data, unsigned count, unsigned flags) {
  teams++, usleep(10000);
  __real_GOMP_parallel(body, data, count, flags);
}
int main(void) {
  for (int t = 0; t < 200; t++)
    for (int i = 0; i < 600; i++)
      for (int j = 0; j < 600; j++)
        a[i][j] += j;
  printf("%d %d", a[3][5], teams);
}
"""
        source = self.write("input.c", text)
        self.loopwright("opt", source, "-o", "output.c", "--apply=parallel @11")
        self.run_program("gcc", *FLAGS, "-Wl,--wrap=GOMP_parallel", "output.c", "-o", "stalls")
        done = self.run_program("./stalls", env={"OMP_NUM_THREADS": "2"})
        value, teams = map(int, done.stdout.split())
        self.assertEqual(value, 1000)
        self.assertIn(teams, range(1, 100))

    def test_the_programs_own_functions_are_not_taken_for_the_librarys(self):
        self.optimize("""#include <stdio.h>
static int calls, a[1500][1500];
int main(void) {
  for (int i = 0; i < 1500; i++) for (int j = 0; j < 1500; j++) a[i][j] += j * 3 / (i + 1);
  printf("%d %d", a[2][5], calls);
}
#define OWN(name) int name(void) { return ++calls; }
OWN(sigprocmask) OWN(sigaction) OWN(clock_gettime) OWN(getrusage)
""")
        self.assert_path(True)

    def test_an_ordered_loop_runs_beside_variables_with_the_librarys_names(self):
        self.optimize("""#include <math.h>
#include <stdio.h>
int mmap[5000], munmap, getrlimit;
int main(void) {
  double s = 0;
  for (int i = 0; i < 3000000; i++) s += exp(mmap[i % 5000] + i * 1e-9) * sin(i);
  printf("%a", s);
}
""")
        self.assert_path(True, line=6)

    def test_threads_that_could_never_start_are_left_out(self):
        text = "void f(int *a) { for (int i = 0; i < COUNT; i++) a[i] += i; }\n"
        self.assertNotIn("threads", self.optimize(text.replace("COUNT", "9000")))
        self.assertNotIn("threads", self.optimize(text.replace("COUNT", "150000")))
        self.assertIn("threads", self.optimize(text.replace("COUNT", "900000")))


class Memos(Optimize):
    def test_a_gather_that_a_macro_repeats_in_its_arm_is_still_kept(self):
        self.optimize("""#define MAX(a, b) ((a) > (b) ? (a) : (b))
void score(int n, int m, int *restrict best, const int (*table)[256], const unsigned char *kinds,
           const unsigned char *text) {
  for (int s = 0; s < n; s++) {
    const int *row = table[kinds[s]];
    int h = 0;
    for (int j = 0; j < m; j++)
      h = MAX(h * 3 / 4 + row[text[j]], 0);
    best[s] = h;
  }
}
""")
        self.assertIn("LW_UNLESS_RECALLED(lw_", (self.folder / "output.c").read_text())


class Limits(Optimize):
    def test_many_remainders_are_not_followed(self):
        tests = "".join(f"if (i % {k} == 0) n++;\n" for k in range(2, 32))
        text = f"int f(int m) {{ int n = 0; for (int i = 0; i < m; i++) {{ {tests} }} return n; }}"
        self.assertIn("threads", self.optimize(text))

    def test_deep_nest_is_optimized_further_in(self):
        headers = "".join(f"for (int i{d} = 0; i{d} < n; i{d}++)\n" for d in range(16))
        summary = self.optimize(f"void f(int n, int *a) {{\n{headers} a[i15] += i0;\n}}\n")
        self.assertRegex(summary, r"input.c:([3-9]|1\d):1: .*vectorized i15")

    def test_a_counter_that_sets_an_inner_length_still_starts_low(self):
        summary = self.loopwright("opt", ROOT / "bench/classic/matrix_chain.c").stderr
        self.assertIn("threads on i, first", summary)

    def test_repeated_sweep_is_left_to_the_loops_in_it(self):
        summary = self.optimize(
            "typedef struct { int n; double *u, *v; } Grid;\n"
            "#define AT(y, x) ((long)(y) * g->n + (x))\n"
            "__attribute__((noinline)) static void sweep(Grid *g) {\n"
            "  for (int y = 1; y < g->n - 1; y++)\n"
            "    for (int x = 1; x < g->n - 1; x++)\n"
            "      g->v[AT(y, x)] = (g->u[AT(y - 1, x)] + g->u[AT(y + 1, x)]) / g->u[AT(y, x)]\n"
            "                     + (g->u[AT(y, x - 1)] + g->u[AT(y, x + 1)]) / 3;\n"
            "}\n"
            "void f(Grid *g) {\n"
            "  for (int call = 0; call < 99; call++)\n"
            "    sweep(g);\n"
            "}\n"
        )
        self.assertIn("threads on y", summary)
        self.assertNotIn("ordered updates", summary)

    def test_long_body(self):
        body = "".join(f"a[i] += b[i + {k}];\n" for k in range(201))
        text = f"void f(int n, int *a, int *b) {{\nfor (int i = 0; i < n; i++) {{\n{body}}}}}\n"
        self.assertIn("shared among threads", self.optimize(text))


class Scans(Optimize):
    """The result lies next to what is gathered, so only the indices' true range parts them."""

    TEXT = """#include <stdio.h>
#include <stdlib.h>
enum { N = 40000 };
typedef struct { double weight; int corners[3]; } Cell;
__attribute__((noinline)) static void gather(size_t n, const Cell *cells, const size_t *starts,
                                             const int *columns, const double *x, double *y) {
  for (size_t i = 0; i < n; i++) {
    const Cell *cell = &cells[i];
    double sum = 0;
    LOOP
    y[i] = sum;
  }
}
int main(int count, char **words) {
  Cell *cells = calloc(N, sizeof *cells);
  size_t *starts = calloc(N + 1, sizeof *starts);
  int *columns = calloc(3 * N, sizeof *columns);
  double *work = calloc(2 * N, sizeof *work), total = 0;
#pragma loopwright off
  for (int i = 0; i < 3 * N; i++) {
    columns[i] = cells[i / 3].corners[i % 3] = i * 7 % N + (i == 3 * N - 1) * atoi(words[1]);
    starts[i / 3 + 1] = i + 1, cells[i / 3].weight = work[i / 3] = 1.0 / (i + 1);
  }
  gather(N, cells, starts, columns, work, work + N);
#pragma loopwright off
  for (int i = 0; i < N; i++)
    total += work[N + i];
  printf("%a", total);
}
"""

    def assert_exact(self, loop):
        self.optimize(self.TEXT.replace("LOOP", loop))
        self.assert_path(True, "0", flags=["-DLOOPWRIGHT_MIN_WORK=0"], line=7)
        self.assert_path(False, "100", flags=["-DLOOPWRIGHT_MIN_WORK=0"], line=7)

    def test_rows_between_unsigned_bounds(self):
        self.assert_exact("for (size_t k = starts[i]; k < starts[i + 1]; k++)"
                          "  sum += cell->weight / (1 + x[columns[k]]);")

    def test_a_short_array_in_each_struct(self):
        self.assert_exact("for (int k = 0; k < 3; k++) { double near = x[cell->corners[k]];"
                          "  for (int p = 0; p < 20; p++) sum += cell->weight / (p + 1 + near); }")


class HeavyCells(Optimize):
    def test_threads_share_each_diagonal_of_a_table(self):
        summary = self.optimize("""static int best[400][400];
static void fill(int i, int j) {
  int least = best[i + 1][j] + best[i][j - 1];
  for (int k = i + 1; k < j; k++)
    if (best[i][k] + best[k + 1][j] < least) least = best[i][k] + best[k + 1][j];
  best[i][j] = least;
}
void fold(int n) {
  for (int d = 1; d < n; d++)
    for (int i = 0; i < n - d; i++) fill(i, i + d);
}
""")
        self.assertRegex(summary, r"input.c:9:3: threads on i\n")


class SmallNests(Optimize):
    def test_one_too_small_for_threads_keeps_its_better_order(self):
        summary = self.optimize("""float a[256][256], b[256][256];
void add(void) {
  for (int j = 0; j < 256; j++)
    for (int i = j; i < 256; i++) a[i][j] += b[i][j];
}
""")
        self.assertIn("moved innermost j", summary)
        self.assertNotIn("threads", summary)


class TwoFiles(Optimize):
    def test_they_can_be_compiled_as_one(self):
        text = """#include <math.h>
double NAME(int n, const double *x, double y[n][n]) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += x[i] > 1 ? sin(x[i]) : exp(x[i]);
#pragma loopwright off
  for (int i = 0; i < n; i++) y[i][i] = sum;
  for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) y[i][j] += x[j];
  return sum;
}
"""
        for name in ("one", "other"):
            self.assertIn("shared among threads", self.optimize(text.replace("NAME", name)))
            (self.folder / "output.c").rename(self.folder / f"{name}.c")
        self.run_program("gcc", *FLAGS, "-fsyntax-only", "-include", "one.c", "other.c")


if __name__ == "__main__":
    unittest.main()
