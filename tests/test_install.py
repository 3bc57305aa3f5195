"""What `make install` copies, used from where it lands: program, manual, completion and module."""

import gzip
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import LOOPWRIGHT, ROOT, CommandTest

PROJECT = """cmake_minimum_required(VERSION 3.18)
project(user C)
add_subdirectory(finder)
add_library(kernel STATIC kernel.c)
target_link_libraries(kernel m)
add_executable(fast main.c)
target_link_libraries(fast PRIVATE kernel)
add_executable(plain main.c kernel.c)
"""
KERNEL = """void shift(int n, double *x) { for (int i = 0; i < n; i++) x[i] = x[i] / 3 + i; }
void other(int n, double *x) { for (int i = 0; i < n; i++) x[i] += 1; }
"""
MAIN = """#include <stdio.h>
void shift(int, double *);
double x[500000];
int main(void) { shift(500000, x); shift(500000, x); printf("%a\\n", x[499999]); }
"""


class Installed(CommandTest):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        first, cls.prefix = Path(folder.name, "first"), Path(folder.name, "moved é here")
        # Naming the component spares the install_manifest.txt of a real installation.
        subprocess.run(["cmake", "--install", Path(LOOPWRIGHT).parent, "--prefix", first,
                        "--component", "Unspecified"],
                       check=True, stdout=subprocess.DEVNULL)
        first.rename(cls.prefix)
        cls.program, cls.share = cls.prefix / "bin/loopwright", cls.prefix / "share"

    def options_by_command(self):
        names = re.findall(r"^  (\w+) ", self.loopwright("--help").stdout, re.MULTILINE)
        helps = {name: self.loopwright(name, "--help").stdout for name in names}
        for name, text in helps.items():
            self.assertIn(f"Example:\n  loopwright {name}", text)
        return {name: re.findall(r"^ .{5}(--\S+)", text, re.MULTILINE)
                for name, text in helps.items()}

    def test_the_program_runs_the_installed_examples(self):
        examples = self.share / "loopwright/examples"
        self.assertEqual(sorted(os.listdir(examples)), sorted(os.listdir(ROOT / "examples")))
        done = self.run_program(self.program, "check", examples / "matrix_product.c",
                                "--function=multiply", "--param=n=60")
        self.assertIn("results identical", done.stdout)
        self.assertIn("MIT License", (self.share / "doc/loopwright/copyright").read_text())

    def test_the_manual_has_every_option_under_its_command(self):
        page = gzip.decompress((self.share / "man/man1/loopwright.1.gz").read_bytes()).decode()
        done = self.run_program("groff", "-man", "-ww", "-Tascii", "-P-cbou", input=page)
        self.assertEqual(done.stderr, "")
        parts = re.split(r"^   (\w+)\n", done.stdout, flags=re.MULTILINE)
        sections = dict(zip(parts[1::2], parts[2::2]))
        commands = self.options_by_command()
        self.assertEqual(list(sections), list(commands))
        for name, options in commands.items():
            listed = re.findall(r"^ {7}(?:-\w, )?(--[\w-]+)", sections[name], re.MULTILINE)
            self.assertEqual(listed[: len(options)], options)
        self.assertRegex(sections["opt"], r"--apply 'STEP; STEP'\s+Apply just")
        self.assertRegex(sections["opt"], r"--in-place\s+Overwrite FILE\.")

    def complete(self, *words):
        script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                    _loopwright; echo "${COMPREPLY[@]}" """
        completion = self.share / "bash-completion/completions/loopwright"
        done = self.run_program("bash", "-c", script, completion, self.program, *words)
        self.assertEqual(done.stderr, "")
        return done.stdout.split()

    def test_completion_offers_every_command_and_option(self):
        commands = self.options_by_command()
        self.assertEqual(self.complete(""), [*commands, "--help", "--version"])
        for name, options in commands.items():
            self.assertEqual(self.complete(name, "--"), options)
        self.assertEqual(self.complete("opt", "a.c", "--tu"), ["--tune"])
        self.assertEqual(self.complete("help", "ex"), ["explain"])
        self.assertIn("gcc", self.complete("check", "--cc", "gc"))
        self.assertIn("gcc", self.complete("cc", "--function", "f", "gc"))

    def test_completion_leaves_files_and_compiler_flags_to_the_shell(self):
        for words in [["opt", "a"], ["opt", "a.c", "--", "--"], ["cc", "gcc", "--"], ["otp", "-"]]:
            self.assertEqual(self.complete(*words), [])

    def configure(self, call, **options):
        self.write("CMakeLists.txt", PROJECT + call)
        self.write("finder/CMakeLists.txt", "find_package(Loopwright 0.1 REQUIRED)\n")
        self.write("kernel.c", KERNEL)
        self.write("main.c", MAIN)
        cache = self.write("ccache", '#!/bin/sh\nexec "$@"\n')
        cache.chmod(0o755)
        settings = [f"-DCMAKE_PREFIX_PATH={self.prefix}", f"-DCMAKE_C_COMPILER_LAUNCHER={cache}"]
        return self.run_program("cmake", "-GNinja", "-B", "out", *settings, **options)

    def build(self, call):
        self.configure(call)
        log = self.run_program("cmake", "--build", "out", "--verbose").stdout
        self.assertEqual(self.run_program("out/fast").stdout, self.run_program("out/plain").stdout)
        return log, self.run_program("nm", "out/fast").stdout

    def test_the_cmake_module_optimizes_one_target(self):
        log, symbols = self.build("loopwright_optimize(kernel VERBOSE FUNCTIONS shift)")
        self.assertEqual(re.findall(r"kernel.c:(\d+):\d+: .*threads on i", log), ["1"])
        self.assertRegex(log, r"--function=shift \S+ccache .*-ffp-contract=off")
        self.assertIn("GOMP_parallel", symbols)

        log, symbols = self.build("loopwright_optimize(kernel NO_OPENMP REASSOCIATE)")
        self.assertIn(" cc --reassociate ", log)
        self.assertNotIn("GOMP_parallel", symbols)

        for call, hint in [("kernal", 'no target "kernal"'), ("kernel FAST", "Usage:")]:
            self.assertIn(hint, self.configure(f"loopwright_optimize({call})", status=1).stderr)


if __name__ == "__main__":
    unittest.main()
