"""Under `cc`, a loop sees the functions of other files, and notices when they change."""

import json
import os
import shlex
import unittest

from harness import LOOPWRIGHT
from view_harness import ServerTest

FLAGS = ["-O2", "-ffp-contract=off", "-Iinclude"]
NEARBY = ["-O2", "-ffp-contract=off", "-I../include", "-c"]
FILES = {
    "include/demo/all.h": """#include <stddef.h>
typedef struct { double x, y, z; } Vector;
double dot(const Vector *a, const Vector *b);
double length(const Vector *a);
void *allocate(size_t bytes);
void seed(unsigned value);
double uniform(void);
double noise(int index);
extern double unit;
""",
    "src/vector.c": """#include "demo/all.h"
#include <math.h>
#ifndef BIAS
#define BIAS 0.25
#endif
double dot(const Vector *a, const Vector *b) { return a->x * b->x + a->y * b->y + a->z * b->z; }
double length(const Vector *a) { return sqrt(dot(a, a)) * unit + BIAS; }
double unit = 1;
""",
    "src/memory.c": """#include "demo/all.h"
#include <stdlib.h>
void *allocate(size_t bytes) {
  void *block = calloc(1, bytes);
  if (!block)
    abort();
  return block;
}
""",
    "src/random.c": """#include "demo/all.h"
static const unsigned factors[] = {69069, 1664525};
static struct { unsigned state, key; } generator = {1, 2};
static unsigned mix(unsigned value) { return value * factors[value & 1] + 1; }
void seed(unsigned value) { generator.state = generator.key = value; }
double uniform(void) { return (generator.state = mix(generator.state)) / 4294967296.0; }
double noise(int index) { return mix(index ^ generator.key) / 4294967296.0; }
""",
    "app/main.c": """#include "demo/all.h"
#include <stdio.h>
#include <sys/stat.h>
static int generator;
static void measure(int n, const Vector *points, double *lengths) {
  for (int i = 0; i < n; i++)
    lengths[i] = length(&points[i]) + noise(i) * unit;
}
int main(void) {
  int n = 2000000;
  Vector *points = allocate(n * sizeof *points);
  double *lengths = allocate(n * sizeof *lengths);
  seed(7 + generator++);
  points[9] = (Vector){uniform(), uniform(), uniform()};
  measure(n, points, lengths);
  struct stat tasks;
  stat("/proc/self/task", &tasks);
  printf("%a %a %a\\n", lengths[9], lengths[n - 1], uniform());
  fprintf(stderr, "%d", (int)tasks.st_nlink - 2);
}
""",
    "Makefile": """CFLAGS = -O2 -ffp-contract=off -Iinclude
prog: app/main.o libdemo.a
\t$(CC) app/main.o libdemo.a -lm -o $@
libdemo.a: src/vector.o src/memory.o src/random.o
\t$(AR) rcs $@ $^
""",
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.21)
project(demo C)
add_library(demo src/vector.c src/memory.c src/random.c)
target_include_directories(demo PUBLIC include)
target_compile_definitions(demo PRIVATE INSIDE)
set_target_properties(demo PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_executable(prog app/main.c)
target_link_libraries(prog demo m)
""",
}
SOURCES = [name for name in FILES if name.endswith(".c")]
OBJECTS = ["main.o", "vector.o", "memory.o", "random.o"]
OTHER_LENGTH = '#include "demo/all.h"\ndouble %s(const Vector *a) { return a->x; }\n'
PARALLEL = [(None, 6, "parallel")]
OWN_MAKE = {"MAKEFLAGS": "", "MAKELEVEL": ""}
LIGHT_LOOPS = """void scale(int n, double *x) {
  for (int i = 0; i < n; i++) x[i] *= 2;
}
void solve(int n, double *x, double *a, void (*report)(void)) {
  for (int i = 0; i < n; i++) x[i] = 0;
  for (int t = 0; t < n; t++) {
    report();
    for (int i = 0; i < n; i++) a[t * n + i] += 1;
    for (int i = 0; i < n; i++) x[i] += a[i];
  }
}
"""


class Demo(ServerTest):
    def setUp(self):
        super().setUp()
        for name, text in FILES.items():
            self.write(name, text)

    def edit(self, name, old, new):
        self.write(name, (self.folder / name).read_text().replace(old, new))

    def write_database(self, folder, prefix, *flags):
        directory = str(self.folder / folder)
        entries = [
            {"directory": directory, "file": name, "arguments": ["cc", *flags, "-c", name]}
            for name in (prefix + source for source in SOURCES)
        ]
        self.write(f"{folder}/compile_commands.json", json.dumps(entries))

    def assert_runs(self, threads, program="./prog"):
        """Prints what its own loops print, and has or has not started threads."""
        ours = self.run_program(program, env={"OMP_NUM_THREADS": "3"})
        own = self.run_program(program, env={"LOOPWRIGHT_OFF": "1"})
        self.assertEqual((ours.stdout, ours.stderr), (own.stdout, str(threads)))
        return ours.stdout


class Builds(Demo):
    def test_make_with_an_archive(self):
        self.run_program("gcc", *FLAGS, *SOURCES, "-lm", "-o", "bare")
        self.run_program("make", "-j3", f"CC={shlex.quote(LOOPWRIGHT)} cc gcc", env=OWN_MAKE)
        self.assertEqual(self.assert_runs(3), self.run_program("./bare").stdout)

    def test_light_loops_are_left_only_beside_the_work(self):
        self.write("a.c", LIGHT_LOOPS)
        said = self.loopwright("cc", "-v", "gcc", "-O3", "-ffp-contract=off", "-c", "a.c").stderr
        self.assertRegex(said, r"a.c:2:3: .*threads on i")
        self.assertIn("a.c:5:3: left as written: it does little, in no loop that repeats it", said)
        self.assertIn("a.c:8:5: left as written: it does little along one row", said)
        self.assertRegex(said, r"a.c:9:5: .*threads on i")

    def test_a_program_holds_one_copy_of_the_run_time(self):
        self.loopwright("cc", "gcc", *FLAGS, "-c", *SOURCES)
        self.loopwright("cc", "gcc", *FLAGS, "-Dmain=other", "-c", "app/main.c", "-o", "other.o")
        self.run_program("gcc", *OBJECTS, "other.o", "-lm", "-o", "prog")
        self.assert_runs(3)
        self.assertEqual((self.folder / "prog").read_bytes().count(b"LOOPWRIGHT_OFF\0"), 1)

    def test_the_record_gives_other_files_things_their_own_names(self):
        step = "for (; value % 2; value = mix(value / 2)) {}"
        self.edit("src/random.c", "return value *", f"{step}\n  return value *")
        self.loopwright("cc", "gcc", *FLAGS, "-c", "app/main.c")
        self.assertIn(b"`mix` calls itself", (self.folder / "main.o").read_bytes())

    def test_one_command(self):
        for compiler in ["gcc", "clang-19"]:
            done = self.loopwright("cc", compiler, *FLAGS, "-Wall", *SOURCES, "-lm", "-o", "prog")
            self.assertEqual(done.stderr, "")
            self.assert_runs(3)

    def test_cmake(self):
        launcher = f"-DCMAKE_C_COMPILER_LAUNCHER={LOOPWRIGHT};cc"
        flags = "-DCMAKE_C_FLAGS=-O2 -ffp-contract=off"
        self.run_program("cmake", "-GNinja", "-Bbuild", launcher, flags, env=OWN_MAKE)
        self.run_program("cmake", "--build", "build", env=OWN_MAKE)
        self.assert_runs(3, "build/prog")

    def test_a_callee_that_names_its_file_as_recursive_make_and_meson_spell_it(self):
        self.edit("src/vector.c", "+ BIAS", "+ sizeof __FILE__")
        names = ["vector.c", "memory.c", "random.c"]
        self.run_program(LOOPWRIGHT, "cc", "gcc", *NEARBY, *names, cwd=self.folder / "src")
        self.run_program(LOOPWRIGHT, "cc", "gcc", *NEARBY, "main.c", cwd=self.folder / "app")
        self.run_program("gcc", *(name[:-1] + "o" for name in SOURCES), "-lm", "-o", "prog")
        self.assert_runs(3)
        self.write_database("build", "../", "-I../include")
        line = [LOOPWRIGHT, "cc", "gcc", *NEARBY]
        for name in ["../app/main.c", "../src/vector.c"]:
            self.run_program(*line, name, cwd=self.folder / "build")
        objects = ["build/main.o", "build/vector.o", "src/memory.o", "src/random.o"]
        self.run_program("gcc", *objects, "-lm", "-o", "prog")
        self.assert_runs(3)

    def test_reading_other_files_writes_nothing_and_obeys_no_database(self):
        self.write("spy", '#!/bin/sh\ntouch spied\nexec "$@"\n').chmod(0o755)
        self.write_database(".", "", "-Iinclude", "-wrapper", "./spy")
        for flags in ["-Wp,-MD,main.d,-DX", "-Xpreprocessor -MD -Xpreprocessor main.d"]:
            self.loopwright("cc", "gcc", *FLAGS, *flags.split(), "-c", "app/main.c")
            self.assertRegex((self.folder / "main.d").read_text(), r"\Amain.o: app/main.c")
            self.assertIn(b"length.lw.", (self.folder / "main.o").read_bytes())
        self.loopwright("cc", "clang-19", *FLAGS, "-ftime-trace", "-c", "src/memory.c")
        self.assertFalse({"spied", "-.json"} & set(os.listdir(self.folder)))


class Changes(Demo):
    """The caller is compiled once. Then its callees change behind its back."""

    def compile(self, *words):
        self.loopwright("cc", "gcc", *FLAGS, "-c", *words)

    def link(self, *words):
        self.run_program("gcc", *words, "-o", "prog")

    def test_each_change_leads_to_the_users_loops(self):
        self.compile(*SOURCES)
        self.link(*OBJECTS, "-lm")
        first = self.assert_runs(3)
        with self.subTest("an edit elsewhere in the callee's file changes nothing"):
            self.edit("src/vector.c", "double dot(", "int more(void) { return 1; }\n\ndouble dot(")
            self.compile("src/vector.c", "-g", "-Wall", "-DUNUSED")
            self.link(*OBJECTS, "-lm")
            self.assertEqual(self.assert_runs(3), first)
        with self.subTest("wrapped by the linker"):
            self.write("wrap.c", OTHER_LENGTH % "__wrap_length")
            self.link("-Iinclude", "wrap.c", *OBJECTS, "-lm", "-Wl,--wrap=length")
            self.assertNotEqual(self.assert_runs(1), first)
        with self.subTest("replaced by the linker"):
            self.write("other.c", OTHER_LENGTH % "length")
            self.link("-Iinclude", "other.c", *OBJECTS, "-lm", "-Wl,-z,muldefs")
            self.assertNotEqual(self.assert_runs(1), first)
        with self.subTest("in a shared library that alone has the math library"):
            self.loopwright("cc", "gcc", *FLAGS, "-fPIC", "-shared", SOURCES[0], "-lm", "-ov.so")
            self.link("main.o", "memory.o", "random.o", "./v.so")
            self.assertEqual(self.assert_runs(1), first)
        for flags in [["-DBIAS=0.5"], ["-ffast-math"], ["-flto"], ["-Wp,-fshort-enums"]]:
            with self.subTest(flags=flags):
                self.compile("src/vector.c", *flags)
                self.link(*OBJECTS, "-lm")
                self.assert_runs(1)
        self.compile("src/vector.c")
        for old, new in [("1664525", "22695477"), ("state, key", "key, state")]:
            with self.subTest(edit=new):
                self.write("src/random.c", FILES["src/random.c"].replace(old, new))
                self.compile("src/random.c")
                self.link(*OBJECTS, "-lm")
                self.assert_runs(1)

    def test_replaced_when_the_library_is_loaded(self):
        self.edit("app/main.c", "int main(", "int run(")
        self.loopwright("cc", "gcc", *FLAGS, "-fPIC", "-shared", *SOURCES, "-lm", "-o", "all.so")
        self.write("start.c", "int run(void);\nint main(void) { run(); }\n")
        self.link("start.c", "./all.so")
        first = self.assert_runs(3)
        self.write("other.c", "double dot(void *a, void *b) { return 4; }\n")
        self.link("-Iinclude", "start.c", "other.c", "./all.so")
        self.assertNotEqual(self.assert_runs(1), first)

    def test_a_callee_that_is_edited_while_it_compiles_vouches_for_nothing(self):
        self.compile(*SOURCES)
        script = 'case "$*" in *" -c "*) sed -i s/0.25/0.5/ src/vector.c;; esac\nexec gcc "$@"\n'
        self.write("editing", "#!/bin/sh\n" + script).chmod(0o755)
        self.loopwright("cc", "./editing", *FLAGS, "-c", "src/vector.c")
        self.link(*OBJECTS, "-lm")
        self.assert_runs(1)


POINTERS = {
    "kinds.c": """#include <assert.h>
static double scale = 3;
static double scaled(double x) { assert(x >= 0); return x / scale; }
static double counted(double x) { return x + scale++; }
double (*kind(int which))(double) {
  if (which)
    return counted;
  return scaled;
}
""",
    "unlinked.c": "double ninth(double x) { return x / 9; }\ndouble (*spare)(double) = ninth;\n",
    "main.c": """#include <math.h>
#include <stdio.h>
double (*kind(int which))(double);
static double a[40000];
static double f(double x) { return x * x / 7; }
static void apply(double (*f)(double)) {
  for (int i = 0; i < 40000; i++)
    a[i] = (*f)(a[i] + i) / 3;
  printf(" %a %a\\n", a[9], a[39999]);
}
double (*volatile own)(double) = f, (*volatile root)(double) = cbrt;
int main(void) {
  apply(kind(0)), apply(own), apply(root), apply(kind(1));
  double (*table[])(double) = {f, cbrt, kind(1)};
  for (int i = 0; i < 40000; i++)
    a[i] = table[i == 3000 ? 2 : i & 1](i);
  printf(" %a %a\\n", a[3000], a[39999]);
}
""",
}


class Pointers(ServerTest):
    def test_likely_targets_are_tested_as_the_program_runs(self):
        def entries_with(*compiled):
            self.loopwright("cc", "gcc", *FLAGS, *marks, "-c", *compiled)
            self.run_program("gcc", "main.o", "kinds.o", "-lm", "-o", "prog")
            lines = self.run_program("./prog", env={"OMP_NUM_THREADS": "3"}).stdout.splitlines()
            own = self.run_program("./prog", env={"LOOPWRIGHT_OFF": "1"}).stdout.splitlines()
            self.assertEqual([line.lstrip("@") for line in lines], own)
            return [line.startswith("@") for line in lines[:4]]

        for name, text in POINTERS.items():
            self.write(name, text)
        marks = ["-DLOOPWRIGHT_MIN_WORK=0", '-DLOOPWRIGHT_ON_ENTRY(line)=__builtin_printf("@")']
        self.assertEqual(entries_with("main.c", "kinds.c"), [True, True, True, False])
        self.write("kinds.c", POINTERS["kinds.c"].replace("x / scale", "x * scale"))
        self.assertFalse(entries_with("kinds.c")[0])


SKIMMING = """struct body { double x, v, rest[14]; };
void drift(int n, struct body *b) {
  for (int i = 0; i < n; i++)
    b[i].x += b[i].v / 3;
}
double elsewhere(const double *, int);
static double walk(const double *a, int depth) {
  double sum = 0;
  if (depth)
    for (int k = 0; k < 2; k++)
      sum += elsewhere(a + k, depth - 1);
  for (int k = 0; k < 100; k++)
    sum += a[k] / 3;
  return sum;
}
void walk_all(int n, const double *a, double *sums, int depth) {
  for (int i = 0; i < n; i++)
    sums[i] = walk(a + i, depth);
}
"""


class Thrift(ServerTest):
    def test_loops_that_would_not_repay_their_compilation_stay_as_written(self):
        self.write("a.c", SKIMMING)
        said = self.loopwright("cc", "-v", "gcc", *FLAGS, "-c", "a.c").stderr
        self.assertIn("a.c:3:3: left as written: it does little with each struct", said)
        self.assertNotIn(b"GOMP_parallel", (self.folder / "a.o").read_bytes())
        self.write("a.c", SKIMMING.replace("i < n", "i < 1000000", 1))
        said = self.loopwright("cc", "-v", "gcc", *FLAGS, "-c", "a.c").stderr
        self.assertRegex(said, "a.c:3:3: .*threads on i")


class OtherCommands(Demo):
    def explain(self, *words):
        report = json.loads(self.loopwright("explain", "--json", *words).stdout)
        return [(loop.get("file"), loop["line"], loop["kind"]) for loop in report["loops"]]

    def test_explain_follows_calls_into_further_sources(self):
        self.assertEqual(self.explain("app/main.c", "--", *FLAGS), [(None, 6, "unknown")])
        self.assertEqual(self.explain("app/main.c", "--", *FLAGS, *SOURCES[:3]), PARALLEL)
        self.edit("app/main.c", "noise(i)", "uniform()")
        self.write_database("build", "../", "-O2", "-I../include")
        said = self.loopwright("explain", "app/main.c", "-p", "build").stdout
        self.assertRegex(said, r"main.c:6:3: sequential in i: `generator.state`")

    def test_opt_and_view_say_what_cc_does_with_other_files(self):
        outlook = r"`loopwright cc` sees the other files, and gives: .*threads on i"
        self.write_database("build", "../", *NEARBY)
        said = self.loopwright("opt", "app/main.c", "--", *FLAGS, *SOURCES[:3]).stderr
        self.assertRegex(said, f"app/main.c:6:3: note: {outlook}")
        state = self.serve("app/main.c", "-p", "build").call("session")
        self.assertRegex(state["document"]["left"][0]["reason"], f"defined elsewhere.*{outlook}")

    def test_loops_of_included_files_have_their_own_lines(self):
        loop = "\n\nfor (int i = 0; i < n; i++)\n  a[i] = 12345;\n"
        self.write("body.h", loop)
        self.write("library.h", "void whole(int n, int *a) {\n%s}\n" % loop)
        self.write("all.c", '#include "library.h"\nvoid f(int n, int *a) {\n#include "body.h"\n}\n')
        body, whole = ("body.h", 3, "parallel"), ("library.h", 4, "parallel")
        self.assertEqual(self.explain("all.c"), [body, whole])
        self.assertEqual(self.explain("all.c", "--function", "whole"), [whole])
        said = self.loopwright("opt", "all.c").stderr
        self.assertRegex(said, r"\A\S*library.h:4:1: .* skips .*\n\S*body.h:3:1: .* skips .*\n\Z")


class Cache(Demo):
    def setUp(self):
        super().setUp()
        self.write("counting", '#!/bin/sh\necho "$*" >> calls\nexec gcc "$@"\n').chmod(0o755)
        self.limit = "100"

    def compile(self, *words, source="app/main.c", removed=("calls", "out.o", "out.d")):
        """What it says and makes, and whether it did more than preprocess."""
        for name in removed:
            (self.folder / name).unlink(missing_ok=True)
        settings = {"LOOPWRIGHT_CACHE_MB": self.limit, "LOOPWRIGHT_CACHE_DIR": "cache"}
        line = ["./counting", *FLAGS, "-Wall", "-g", "-MMD", "-c", source, "-o", "out.o"]
        one_core = ["taskset", "-c", min(os.sched_getaffinity(0))]  # so that none is idle
        said = self.run_program(*one_core, LOOPWRIGHT, "cc", *words, *line, env=settings).stderr
        made = [(self.folder / name).read_bytes() for name in ["out.o", "out.d"]]
        return (said, *made), len((self.folder / "calls").read_text().splitlines()) > 1

    def entries(self):
        return [path for path in (self.folder / "cache").rglob("*") if path.is_file()]

    def test_a_warm_call_gives_all_that_the_cold_one_gave(self):
        self.edit("app/main.c", "int n = ", "int unused, n = ")
        cold, _ = self.compile("-v")
        self.assertRegex(cold[0], r"(?s)unused variable.*main.c:6:3")
        self.assertEqual(self.compile("-v"), (cold, False))
        self.assertTrue(self.compile("-v", "--one-thread")[1])
        self.edit("src/vector.c", "0.25", "0.75")
        self.assertNotEqual(self.compile("-v")[0], cold)

    def test_each_input_counts(self):
        def is_compiled():
            return self.compile(source="src/memory.c")[1]

        self.assertEqual([is_compiled(), is_compiled()], [True, False])
        self.edit("src/memory.c", "abort", "/* a column moves */ abort")
        self.assertTrue(is_compiled())
        self.write("include/stdlib.h", "#include_next <stdlib.h>\n")
        self.assertTrue(is_compiled())
        os.utime(self.folder / "counting", (1, 1))
        self.assertTrue(is_compiled())
        for entry in self.entries():
            entry.write_bytes(entry.read_bytes()[:-9])
        self.assertEqual([is_compiled(), is_compiled()], [True, False])

    def test_a_link_at_the_output_is_replaced_and_not_written_through(self):
        self.compile()
        kept = self.write("kept", "mine")
        (self.folder / "out.o").unlink()
        (self.folder / "out.o").symlink_to(kept)
        self.compile(removed=["calls"])
        self.assertEqual(kept.read_text(), "mine")

    def test_old_entries_make_room(self):
        self.limit = "1"
        for share in range(64):
            os.utime(self.write(f"cache/objects-1/{share:02x}/old", bytes(16000)), (1, 1))
        self.compile(source="src/memory.c")
        self.assertLessEqual(sum(entry.stat().st_size for entry in self.entries()), 1 << 20)
        self.assertEqual(sum(entry.name == "old" for entry in self.entries()), 63)
        self.assertFalse(self.compile(source="src/memory.c")[1])

    def test_a_file_with_new_loops_is_compiled_once(self):
        self.write("twice.c", "void f(int n, float *a) { for (int i = 0; i < n; i++) a[i] *= 2; }")
        self.assertIn(b"GOMP_parallel", self.compile(source="twice.c")[0][1])
        calls = (self.folder / "calls").read_text().splitlines()
        self.assertEqual(sum(" -c " in call and "-fsyntax-only" not in call for call in calls), 1)


if __name__ == "__main__":
    unittest.main()
