"""`loopwright check`: what it builds, what it compares, and what it leaves behind."""

import os
import signal
import subprocess
import time
import unittest
from pathlib import Path

from harness import LOOPWRIGHT, ROOT, CommandTest

HEADERS = "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
# Defines SECOND for its second program, which makes the two differ as a faulty optimizer would.
TWO_FACED_COMPILER = """#!/bin/sh
case "$*" in *optimized*) exec gcc -DSECOND=1 "$@";; esac
exec gcc -DSECOND=0 "$@"
"""


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def has_ended(pid):
    try:
        return "(zombie)" in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return True


class Check(CommandTest):
    def check(self, body, *words, **options):
        self.write("a.c", f"{HEADERS}int main(int argc, char **argv) {{\n{body}\n}}\n")
        return self.loopwright("check", "a.c", *words, **options)

    def check_two_faced(self, body, *words, status=1):
        compiler = self.write("two-faced", TWO_FACED_COMPILER)
        compiler.chmod(0o755)
        body = f"#ifdef SECOND\n{body}\n#endif"
        return self.check(body, "--cc", compiler, *words, status=status)

    def test_the_examples_keep_their_results(self):
        for example in sorted((ROOT / "examples").glob("*.c")):
            smaller = ["-DN=150"] if "#ifndef N" in example.read_text() else []
            report = self.loopwright("check", example, "--threads=3", "--", *smaller).stdout
            self.assertRegex(report, r"original +[\d.]+ s\noptimized +[\d.]+ s\nspeed-up +[\d.]+x")
            self.assertIn("results identical", report)

    def test_a_difference_shows_its_first_line(self):
        done = self.check_two_faced('printf("same\\nx = %d\\ny = %d\\n", SECOND, SECOND);')
        self.assertIn(
            "standard output, line 2, column 5:\n  original:  x = 0\n  optimized: x = 1\n",
            done.stderr,
        )
        self.assertNotIn("y =", done.stderr)
        self.assertEqual(done.stdout, "")

    def test_every_kind_of_difference_is_seen(self):
        for body, message in [
            ('fprintf(stderr, "%d", SECOND);', "standard error, line 1"),
            ("return SECOND;", "status 0, but the optimized program exited with status 1"),
            ("if (SECOND) abort();", "the optimized program was killed by signal 6"),
            ("putchar(0); putchar(SECOND);", r"optimized: \x00\x01"),
            ('if (!SECOND) puts("more");', "optimized: (end of output)"),
            ('printf("%9000d\\n", SECOND);', "column 9000:\n  original:  ...  "),
        ]:
            with self.subTest(body):
                self.assertIn(message, self.check_two_faced(body).stderr)

    def test_lines_that_vary_are_recognised_and_can_be_ignored(self):
        body = 'printf("pid %d\\nresult\\n", (int)getpid());'
        self.assertIn("Two runs of the original differ", self.check(body, status=1).stderr)
        self.assertIn("results identical", self.check(body, "--ignore", "^pid").stdout)
        self.assertIn("only the exit status (0)", self.check(body, "--ignore", ".").stdout)

    def test_arguments_input_and_threads_reach_every_run(self):
        self.write("input", "x")
        self.check(
            'fprintf(fopen("log", "a"), "%s|%s|%c|%s\\n", argv[1], argv[2], getchar(),'
            ' getenv("OMP_NUM_THREADS")); puts(argv[0]);',
            *["--args", "-n 'caf\u00e9 $HOME'", "--stdin", "input", "--threads", "3", "--runs=2"],
        )
        self.assertEqual((self.folder / "log").read_text(), "-n|caf\u00e9 $HOME|x|3\n" * 4)

    def test_default_flags_give_way_to_the_users(self):
        body = "#ifdef __OPTIMIZE__\nreturn 3;\n#endif"
        self.assertIn("status (3)", self.check(body).stdout)
        self.assertIn("status (0)", self.check(body, "--", "-O0").stdout)

    def test_both_builds_see_the_same_headers_and_file_names(self):
        folder = 'd\u00e9j\u00e0 "vu" ??'
        show = "static void {}(void) {{ puts(__FILE__); }}\n"
        self.write(f"{folder}/near.h", show.format("near"))
        self.write("above.h", show.format("above"))
        self.write(f"{folder}/config.h", "#error only headers beside it may find this\n")
        self.write("include/library.h", '#include "config.h"\n')
        self.write("generated/config.h", show.format("config"))
        self.write(f"{folder}/other.c", "int other(void) { return 7; }\n")
        self.write(
            f"{folder}/a.c",
            "\ufeff#include <stdio.h>\r\n"
            '#include "near.h"\r\n#include "../above.h"\r\n#include "library.h"\r\n'
            "int other(void);\r\nint main(void) { near(); above(); config();\r\n"
            '  printf("%s %s %d %d\\n", __FILE__, __BASE_FILE__, __LINE__, other()); }\r\n',
        )
        includes = [f"-I{self.folder}/include", f"-I{self.folder}/generated"]
        for compiler in ["gcc", "clang-19"]:
            for cwd, prefix, flags in [
                (self.folder, f"{folder}/", []),
                (self.folder / folder, "", []),
                (self.folder, f"{self.folder}/{folder}/", [f"-fmacro-prefix-map={self.folder}=X"]),
            ]:
                with self.subTest(compiler=compiler, prefix=prefix):
                    sources = [f"{prefix}a.c", f"{prefix}other.c"]
                    words = ["check", sources[0], "--", *includes, *flags, *sources]
                    done = self.loopwright(*words, cwd=cwd, env={"CC": compiler})
                    self.assertIn("results identical", done.stdout)

    def test_failures_are_explained(self):
        for body, words, status, message in [
            ("syntax error", [], 1, "a.c:5:"),
            ("void missing(void); missing();", [], 1, "cannot build the original program"),
            ("abort();", [], 1, "the original program was killed by signal 6"),
            ("", ["--cc", "./absent"], 1, "cannot run ./absent: no such program"),
            ("", ["--stdin", "absent"], 1, "--stdin: absent"),
            ("", ["--runs", "0"], 2, "must be positive"),
            ("", ["--args", "'open"], 2, "--args: "),
            ("", ["--ignore", "("], 2, "--ignore: "),
        ]:
            with self.subTest(message):
                self.assertIn(message, self.check(body, *words, status=status).stderr)


class Cleanup(CommandTest):
    """The program under test starts a child of its own, and both wait for ever."""

    def setUp(self):
        super().setUp()
        self.write(
            "a.c",
            HEADERS + "int main(void) { int child = fork(); if (child) {\n"
            '  FILE *f = fopen("new", "w"); fprintf(f, "%d %d", (int)getpid(), child);\n'
            '  fclose(f); rename("new", "pids"); }\n  pause(); }\n',
        )
        self.temporary = self.folder / "tmp"
        self.temporary.mkdir()
        self.pids = self.folder / "pids"

    def assert_nothing_is_left(self):
        self.assertEqual(os.listdir(self.temporary), [])
        self.assertEqual(sorted(os.listdir(self.folder)), ["a.c", "pids", "tmp"])
        for pid in self.pids.read_text().split():
            self.assertTrue(wait_until(lambda: has_ended(pid)))

    def test_time_out(self):
        environment = {"TMPDIR": str(self.temporary)}
        done = self.loopwright("check", "a.c", "--timeout=1", status=1, env=environment)
        self.assertIn("the original program timed out after 1 s", done.stderr)
        self.assert_nothing_is_left()

    def test_interruption(self):
        with subprocess.Popen(
            [LOOPWRIGHT, "check", "a.c", "--timeout=60"],
            cwd=self.folder,
            env={**os.environ, "TMPDIR": str(self.temporary)},
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            self.assertTrue(wait_until(self.pids.exists))
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(), -signal.SIGINT)
        self.assert_nothing_is_left()


if __name__ == "__main__":
    unittest.main()
