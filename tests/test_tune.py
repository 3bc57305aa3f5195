"""`opt --tune`. A rigged compiler sets each version's clock, so that no real time counts."""

import os
import pty
import re
import signal
import subprocess
import unittest

from harness import LOOPWRIGHT, CommandTest

PROGRAM = """#include <stdio.h>
#include <time.h>
#include <unistd.h>
double x[400000];
void scale(int n) {
  for (int i = 0; i < n; i++)
    x[i] = x[i] * 3 + i;
#pragma loopwright off
  for (int i = 0; i < n; i++)
    x[i] += 1;
}
#ifdef DELAY
int clock_gettime(clockid_t clock, struct timespec *time) {
  static long seconds;
  *time = (struct timespec){seconds += DELAY};
  return FAULT ? puts("fault") : 0;
}
int main(void) {
  scale(400000);
  usleep(5000);
  printf("%a\\n", x[399999]);
}
#endif
"""
FUNCTION = ["--function=scale", "--param=n=9000"]
# RULES may set `delay` and `fault`, by the version's name in $* or its text in $source.
COMPILER = """#!/bin/sh
for word; do case $word in *.c) source=$word;; esac; done
delay=300 fault=0
[ -z "$source" ] || { RULES; }
exec gcc -DDELAY=$delay -DFAULT=$fault "$@" -O0
"""


class Tune(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("a.c", PROGRAM)
        self.temporary = self.folder / "tmp"
        self.temporary.mkdir()
        self.environment = {"TMPDIR": str(self.temporary)}

    def command(self, rules, budget=600000):
        compiler = self.write("rigged", COMPILER.replace("RULES", rules))
        compiler.chmod(0o755)
        return ["opt", "a.c", "--tune", f"--budget={budget}", "--cc", compiler]

    def tune(self, rules, *words, budget=600000, subject=FUNCTION, **options):
        command = [*self.command(rules, budget), *subject, *words]
        done = self.loopwright(*command, env=self.environment, **options)
        self.assertEqual(os.listdir(self.temporary), [])
        return done

    def default(self):
        return self.loopwright("opt", "a.c").stdout

    def test_it_climbs_to_the_fastest_tiles_and_its_script_gives_them_again(self):
        self.assertIn("4096", self.default())
        # Only steps from one size to the next lead here: the tactics stop at four times.
        rules = """for pair in 8192:200 16384:120 32768:60 65536:30; do
                     ! grep -q "${pair%:*} \\* i_tile" "$source" || delay=${pair#*:}; done"""
        done = self.tune(rules, "--emit-script", "a.lws")
        self.assertRegex(done.stderr, r"a.c:6:3: `tiles of 65536 in @6.tile` gains 100%")
        self.assertIn("default 300 s, tuned 30 s: 10.00x the default", done.stderr)
        script = (self.folder / "a.lws").read_text()
        self.assertIn("floord(i, 65536)", script)
        self.assertNotIn("@9", script)
        self.assertEqual(self.loopwright("opt", "a.c", "--script", "a.lws").stdout, done.stdout)

    def test_the_loops_as_written_may_win(self):
        done = self.tune('grep -q "loopwright: begin" "$source" || delay=20')
        self.assertEqual(done.stdout, PROGRAM)
        self.assertEqual(re.findall("`(.*)` gains", done.stderr), ["as written"])
        self.assertIn("a.c:6:3: left as written: that ran fastest", done.stderr)

    def test_slow_wrong_and_unbuildable_candidates_leave_the_default(self):
        rules = """case "$*" in *candidate-2*) delay=1 fault=1;; *candidate-3*) exit 1;;
                   *candidate*) delay=900;; *) delay=20;; esac"""
        done = self.tune(rules)
        self.assertEqual(done.stdout, self.default())
        self.assertIn("is rejected:\nloopwright: results differ", done.stderr)
        self.assertIn("is rejected:\nloopwright: cannot build", done.stderr)
        self.assertIn("the default is kept: no candidate was faster", done.stderr)

    def test_a_winner_must_beat_the_default_again(self):
        # The default is slow in the search only: it is mended when the next candidate is built.
        rules = """case "$*" in *candidate-2*) delay=200;;
                   *candidate-3*) cp "$TMPDIR/original" "$TMPDIR/default"; exit 1;;
                   *candidate*) exit 1;; *default*) delay=400;; *) delay=10;; esac"""
        done = self.tune(rules)
        self.assertIn("gains", done.stderr)
        self.assertIn("did not beat it again", done.stderr)
        self.assertEqual(done.stdout, self.default())

    def test_a_wrong_default_writes_nothing(self):
        done = self.tune('case "$*" in *default*) fault=1;; esac', "-o", "b.c", status=1)
        self.assertIn("results differ", done.stderr)
        self.assertFalse((self.folder / "b.c").exists())

    def test_the_budget_stops_a_compiler_that_hangs(self):
        done = self.tune('case "$*" in *candidate*) sleep 999;; esac', budget=3, subject=[])
        self.assertIn("the budget is too small", done.stderr)
        self.assertEqual(done.stdout, self.default())

    def test_a_whole_program_is_checked_by_what_it_prints(self):
        rules = """case "$*" in *candidate-2*) sed -i 's/399999/7/' "$source";;
                   *candidate*) exit 1;; esac"""
        done = self.tune(rules, subject=[])
        self.assertIn("is rejected:\nloopwright: results differ: standard output", done.stderr)
        self.assertEqual(done.stdout, self.default())

    def test_a_terminal_gets_a_bar_and_an_interrupt_leaves_nothing(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        words = self.command('case "$*" in *candidate-3*) sleep 999;; esac') + FUNCTION
        with subprocess.Popen([LOOPWRIGHT, *words, "-o", "b.c"], cwd=self.folder, stderr=theirs,
                              env={**os.environ, **self.environment, "TERM": "xterm"}) as process:
            os.close(theirs)
            shown = b""
            while b"1 tried" not in shown:
                shown += os.read(ours, 1000)
            process.send_signal(signal.SIGTERM)
        self.assertRegex(shown, rb"\r\033\[Ktuning \[[# ]{20}\] \d+ of 600000 s, 1 tried")
        self.assertEqual(os.listdir(self.temporary), [])
        self.assertFalse((self.folder / "b.c").exists())

    def test_mistakes_are_explained(self):
        self.write("silent.c", "int main(void) {}\n")
        for words, status, hint in [
            (["a.c", "--budget=5"], 2, "go with --tune"),
            (["a.c", "--param=n=5"], 2, "go with --tune"),
            (["a.c", "--tune", "--budget=0"], 2, "positive number of seconds"),
            (["a.c", "--tune", "--budget=5m"], 2, "not '5m'"),
            (["a.c", "--tune", "--apply=auto"], 2, "chooses the steps"),
            (["a.c", "--tune", "-o", "missing/b.c"], 1, "no folder missing"),
            (["a.c", "--tune"], 1, "needs --param n=VALUE"),
            (["silent.c", "--tune"], 1, "prints nothing"),
        ]:
            with self.subTest(words):
                self.assertIn(hint, self.loopwright("opt", *words, status=status).stderr)


if __name__ == "__main__":
    unittest.main()
