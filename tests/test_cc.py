"""`loopwright cc` must behave as the bare compiler does, and deliver the optimized code."""

import os
import re
import shlex
import shutil
import unittest

from harness import LOOPWRIGHT, CommandTest

HEADER = """#define N 300
static inline const char *header_name(void) { return __FILE__; }
extern double a[N][N], b[N][N], c[N][N];
void multiply(void), report(void);
"""
KERNEL = """#include "kernel.h"
#include <stdio.h>
double a[N][N], b[N][N], c[N][N];
void multiply(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++)
        c[i][j] += a[i][k] * b[k][j];
}
void report(void) {
  int unused;
  printf("%a %s:%d %s\\n", c[7][9], __FILE__, __LINE__, header_name());
}
"""
MAIN = """#include "kernel.h"
int main(void) {
  a[7][1] = b[1][9] = 0.1;
  a[7][299] = b[299][9] = 0.7;
  multiply();
  report();
}
"""
COUNTING_MAIN = """#include "kernel.h"
#include <stdio.h>
#include <sys/stat.h>
#ifdef _OPENMP
#error this block must stay asleep
#endif
int main(void) {
  struct stat tasks;
  a[7][1] = 2, b[1][9] = 3;
  multiply();
  stat("/proc/self/task", &tasks);
  printf("%g %d\\n", c[7][9], (int)tasks.st_nlink - 2);
}
"""
MAKEFILE = """CFLAGS = -O1 -fopenmp -MMD -MP
prog: src/main.o libkernel.a
\t$(CC) src/main.o -L. -lkernel -o $@
libkernel.a: src/kernel.o
\t$(AR) rcs $@ $^
-include src/*.d
"""
CMAKE_LISTS = """cmake_minimum_required(VERSION 3.21)
project(sample C)
add_library(kernel src/kernel.c)
add_executable(prog src/main.c)
target_link_libraries(prog kernel)
"""
SOURCES = ["src/main.c", "src/kernel.c"]
COMPILERS = ["gcc", "clang-19"]
# Variables of the make that runs the tests must not reach the builds under test.
OWN_MAKE = {"MAKEFLAGS": "", "MAKELEVEL": ""}


class Project(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("src/kernel.h", HEADER)
        self.write("src/kernel.c", KERNEL)
        self.write("src/main.c", MAIN)

    def is_threaded(self, name):
        content = (self.folder / name).read_bytes()
        return b"GOMP_parallel" in content or b"__kmpc_fork_call" in content

    def files(self):
        return {path for path in self.folder.rglob("*") if path.is_file()}

    def assert_program_is_right(self, name, prefix="src/"):
        value, *names = self.run_program(self.folder / name).stdout.split(" ", 1)
        self.assertAlmostEqual(float.fromhex(value), 0.5)
        self.assertEqual(names, [f"{prefix}kernel.c:12 {prefix}kernel.h\n"])


class Calls(Project):
    def assert_like_bare(self, *words, status=0, **options):
        """Same messages, files and dependency lists. Leaves the files made through loopwright."""
        before = self.files()
        bare = self.run_program(*words, status=status, **options)
        made = {path: path.read_bytes() for path in self.files() - before}
        for path in made:
            path.unlink()
        ours = self.loopwright("cc", *words, status=status, **options)
        self.assertEqual((ours.stdout, ours.stderr), (bare.stdout, bare.stderr))
        self.assertEqual(self.files() - before, set(made))
        for path in made:
            if path.suffix == ".d":
                self.assertEqual(path.read_bytes(), made[path])

    def test_warnings_dependencies_and_default_names(self):
        for compiler in COMPILERS:
            flags = ["-O1", "-g", "-Wall", "-fopenmp", "-ffp-contract=off", "-MD", "-MP"]
            self.assert_like_bare(compiler, *flags, "-c", *SOURCES)
            self.assertTrue(self.is_threaded("kernel.o"))
            self.run_program(compiler, "-fopenmp", "main.o", "kernel.o", "-o", "prog")
            self.assert_program_is_right("prog")
            for path in self.files() - set(self.folder.glob("src/*")):
                path.unlink()

    def test_objects_are_reproducible_and_name_the_original(self):
        for compiler in COMPILERS:
            objects = []
            for _ in range(2):
                self.loopwright("cc", compiler, "-g", "-fopenmp", "-c", "src/kernel.c")
                objects.append((self.folder / "kernel.o").read_bytes())
            self.assertTrue(self.is_threaded("kernel.o"))
            self.assertEqual(objects[0], objects[1])
            self.assertIn(b"src/kernel.c\0", objects[0])

    def test_compile_and_link_from_a_response_file(self):
        (self.folder / "src").rename(self.folder / "my src")
        self.write("arguments", "-fopenmp 'my src/main.c'\r\nmy\\ src/kernel.c -o prog")
        self.assert_like_bare("gcc", "-ffp-contract=off", "@arguments")
        self.assertTrue(self.is_threaded("prog"))
        self.assert_program_is_right("prog", "my src/")

    def test_assembly_and_a_source_under_another_name(self):
        self.write("src/kernel.inc", "\ufeff" + KERNEL.replace("\n", "\r\n"))
        flags = ["-fopenmp", "-ffp-contract=off", "-S", "-x", "c"]
        self.assert_like_bare("gcc", *flags, "src/kernel.inc", "-oout.s")
        self.assertTrue(self.is_threaded("out.s"))

    def test_calls_that_only_pass_through(self):
        self.write("broken.c", "int main(void) { return }")
        self.assert_like_bare("gcc", "--version")
        self.assert_like_bare("gcc", "--help")
        self.assert_like_bare("gcc", "-E", "src/kernel.c")
        self.assert_like_bare("gcc", "-MM", "src/kernel.c")
        self.assert_like_bare("gcc", "-S", "src/kernel.c", "-o", "-")
        self.assert_like_bare("gcc", "-Isrc", "-xc", "-c", "-", "-o", "piped.o", input=KERNEL)
        self.assert_like_bare("gcc", "-c", "broken.c", status=1)
        self.assert_like_bare("gcc", "-c", "absent.c", status=1)
        self.assert_like_bare("gcc", "-c", "-Wall", "-Werror", "src/kernel.c", status=1)
        self.assert_like_bare("sh", "-c", "exit 7", status=7)
        self.assertIn("cannot run ./absent", self.loopwright("cc", "./absent", status=1).stderr)

    def test_one_line_says_that_openmp_is_missing(self):
        words = ["gcc", "-ffp-contract=off", *SOURCES, "-o", "prog"]
        self.assertRegex(self.loopwright("cc", *words).stderr, r"\A[^\n]*add -fopenmp[^\n]*\n\Z")
        self.assert_program_is_right("prog")
        self.assertEqual(self.loopwright("cc", "--quiet", *words).stderr, "")

    def test_one_line_says_that_c89_gets_no_new_loops(self):
        self.write("old.c", "void f(int n, int *a) { int i; for (i = 0; i < n; i++) a[i] /= 3; }\n")
        words = ["cc", "gcc", "-O2", "-fopenmp", "-ansi", "-c", "old.c"]
        self.assertRegex(self.loopwright(*words).stderr, r"\A[^\n]*need C99[^\n]*\n\Z")
        self.assertFalse(self.is_threaded("old.o"))
        self.assertEqual(self.loopwright(*words, "-std=gnu99").stderr, "")
        self.assertTrue(self.is_threaded("old.o"))
        self.assertIn("need C99", self.loopwright("opt", "old.c", "--", "-std=gnu89").stderr)

    def test_loops_that_may_be_fused_run_as_written_and_one_line_says_so(self):
        flags = ["-fopenmp", "-mfma"] if os.uname().machine == "x86_64" else ["-fopenmp"]
        words = ["cc", "gcc", "-O2", *flags, "-c", "src/kernel.c"]
        said = self.loopwright(*words).stderr
        self.assertRegex(said, r"\A[^\n]*kernel.c:5:3[^\n]*add -ffp-contract=off[^\n]*\n\Z")
        self.assertFalse(self.is_threaded("kernel.o"))
        for flag in ["-ffp-contract=off", "-ffp-contract=fast", "-std=c11"]:
            self.assertEqual(self.loopwright(*words, flag).stderr, "")
            self.assertTrue(self.is_threaded("kernel.o"), flag)

    def test_debugging_builds_are_the_compilers_own(self):
        for level in ["-O0", "-Og"]:
            self.loopwright("cc", "gcc", "-O2", level, "-fopenmp", "-c", "src/kernel.c")
            self.assertFalse(self.is_threaded("kernel.o"))
        self.assertEqual(self.loopwright("cc", "gcc", "-g", "-c", "src/kernel.c").stderr, "")
        self.assertNotIn(b"lw_is_off", (self.folder / "kernel.o").read_bytes())

    def test_wrappers_are_understood_or_named(self):
        words = ["gcc", "-O1", "-c", "src/kernel.c"]
        self.assertEqual(self.loopwright("cc", "env", "TZ=UTC", "nice", *words).stderr, "")
        self.assertTrue(self.is_threaded("kernel.o"))
        self.assertIn("`nice` has options", self.loopwright("cc", "nice", "-n1", *words).stderr)

    def test_a_cxx_driver_under_another_name_compiles_cxx(self):
        self.write("driver", '#!/bin/sh\nexec clang-19 --driver-mode=g++ -w "$@"\n').chmod(0o755)
        self.loopwright("cc", "./driver", "-O2", "-c", "src/kernel.c")
        self.assertIn("_Z8multiplyv", self.run_program("nm", "kernel.o").stdout)

    def test_a_loop_in_a_header_keeps_its_lines(self):
        self.write("src/loops.h", KERNEL)
        self.write("src/all.c", '#include "loops.h"\n')
        said = self.loopwright("cc", "-v", "gcc", "-O2", "-g", "-c", "src/all.c").stderr
        self.assertRegex(said, r"src/loops.h:5:3: tiled")
        table = self.run_program("objdump", "--dwarf=decodedline", "all.o").stdout
        lines = {int(line) for line in re.findall(r"(?m)^loops.h +(\d+)", table)}
        self.assertIn(8, lines)
        self.assertLessEqual(max(lines), KERNEL.count("\n"))

    def test_a_link_without_openmp_gets_the_library(self):
        for compiler, *flags in [["gcc"], ["gcc", "-flto", "-ffp-contract=fast"], ["clang-19"]]:
            self.loopwright("cc", compiler, *flags, "-fopenmp", "-c", "src/kernel.c")
            self.loopwright("cc", compiler, *flags, "src/main.c", "kernel.o", "-o", "prog")
            self.assertTrue(self.is_threaded("prog"))
            self.assert_program_is_right("prog")

    def test_a_file_that_libclang_cannot_read_is_compiled_as_written(self):
        nested = "  void f(void) { report(); } for (int i = 0; i < 1; i++) f();"
        self.write("src/main.c", MAIN.replace("  report();", nested))
        done = self.loopwright("cc", "gcc", "-fopenmp", *SOURCES, "-o", "prog")
        self.assertIn("src/main.c is compiled as written", done.stderr)
        self.assertTrue(self.is_threaded("prog"))
        self.assert_program_is_right("prog")

    def test_the_original_is_compiled_if_the_optimized_code_is_rejected(self):
        script = '#!/bin/sh\ncase "$*" in *cpp-output*) rm prog; exit 1;; esac\nexec gcc "$@"\n'
        self.write("picky", script).chmod(0o755)
        done = self.loopwright("cc", "./picky", "-fopenmp", *SOURCES, "-o", "prog")
        self.assertIn("the compiler rejected the optimized code", done.stderr)
        self.assertFalse(self.is_threaded("prog"))
        self.assert_program_is_right("prog")


class WithoutOpenMP(Project):
    """A build that never mentions OpenMP, though its sources do."""

    def threads_of(self, *launcher, env=None):
        dormant = KERNEL.replace("  for (int i", "#pragma omp parallel\nfor (int i")
        self.write("src/kernel.c", dormant)
        self.write("src/main.c", COUNTING_MAIN)
        self.loopwright("cc", *launcher, "-O2", "-c", *SOURCES)
        self.run_program("gcc", "main.o", "kernel.o", "-o", "prog")
        printed = self.run_program("./prog", env={"OMP_NUM_THREADS": "3", **(env or {})}).stdout
        value, threads = printed.split()
        self.assertEqual(value, "6")  # a pragma that woke would add each product three times
        return int(threads)

    def test_threads_start_though_the_link_knows_nothing(self):
        for compiler in COMPILERS:
            self.assertEqual(self.threads_of(compiler), 3, compiler)

    def test_one_thread(self):
        self.assertEqual(self.threads_of("--one-thread", "gcc"), 1)

    def test_the_environment_turns_new_loops_off(self):
        self.assertEqual(self.threads_of("gcc", env={"LOOPWRIGHT_OFF": "1"}), 1)

    def test_a_static_link_succeeds(self):
        self.loopwright("cc", "gcc", "-O2", "-c", *SOURCES)
        self.assertEqual(self.run_program("gcc", "-static", "main.o", "kernel.o").stderr, "")
        self.assert_program_is_right("a.out")

    def test_a_program_with_its_own_thread_numbers_is_told_of_the_flag(self):
        self.write("src/kernel.c", KERNEL + "int omp_get_thread_num(void) { return 0; }\n")
        said = self.loopwright("cc", "gcc", "-O2", *SOURCES, "-o", "prog").stderr
        self.assertIn("add -fopenmp", said)
        self.assert_program_is_right("prog")


class Builds(Project):
    def test_make(self):
        self.write("Makefile", MAKEFILE)
        make = ["make", f"CC={shlex.quote(LOOPWRIGHT)} cc gcc"]
        self.run_program(*make, "-j2", env=OWN_MAKE)
        self.assertTrue(self.is_threaded("prog"))
        self.assert_program_is_right("prog")
        self.run_program(*make, "--question", env=OWN_MAKE)
        self.run_program(*make, "--question", "--what-if=src/kernel.h", status=1, env=OWN_MAKE)

    def cmake(self, *settings):
        shutil.rmtree(self.folder / "build", ignore_errors=True)
        launcher = f"-DCMAKE_C_COMPILER_LAUNCHER={LOOPWRIGHT};cc"
        self.run_program("cmake", "-GNinja", "-Bbuild", launcher, *settings, env=OWN_MAKE)
        self.run_program("cmake", "--build", "build", env=OWN_MAKE)
        self.assertTrue(self.is_threaded("build/prog"))
        self.assert_program_is_right("build/prog", f"{self.folder}/src/")
        self.assertIn("no work to do", self.run_program("ninja", "-Cbuild").stdout)

    def test_cmake(self):
        self.write("CMakeLists.txt", CMAKE_LISTS)
        self.cmake("-DCMAKE_C_FLAGS=-fopenmp")

    def test_cmake_with_openmp_on_one_target(self):
        options = "target_compile_options(kernel PRIVATE -fopenmp)"
        self.write("CMakeLists.txt", CMAKE_LISTS + options)
        self.cmake(f"-DCMAKE_C_LINKER_LAUNCHER={LOOPWRIGHT};cc")

    def test_opt_takes_flags_from_the_compile_commands(self):
        (self.folder / "src/kernel.h").unlink()
        self.write("my include/kernel.h", HEADER)
        self.write("CMakeLists.txt", CMAKE_LISTS + 'include_directories("my include")')
        self.run_program("cmake", "-GNinja", "-Bbuild", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
        self.assertIn("kernel.h", self.loopwright("opt", "src/kernel.c", status=1).stderr)
        self.assertIn("omp parallel", self.loopwright("opt", "src/kernel.c", "-p", "build").stdout)


if __name__ == "__main__":
    unittest.main()
