"""`loopwright profile` and `cc --profile`."""

import json
import os
import signal
import subprocess
import unittest

from harness import LOOPWRIGHT, CommandTest
from view_harness import wait_for

HEADERS = "".join(
    f"#include <{name}.h>\n" for name in "pthread stdio stdlib string sys/wait unistd".split()
)
# Each call of `work` takes some milliseconds, four fifths of them at line 3.
WORK = """__attribute__((noinline)) double work(void) {
  volatile double x = 1;
  for (int i = 0; i < 800000; i++)
    x = x / 3 + 1;
  for (int i = 0; i < 200000; i++)
    x = x / 3 + 1;
  return x;
}
"""
SCALE = """void scale(int n, int m, double *to, const double *from) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      to[i * m + j] = from[i * m + j] / 3 + 1;
}
"""
SCALING = """void scale(int, int, double *, const double *);
static double a[1 << 21];
int main(int argc, char **argv) {
  for (int t = 0; t < 5; t++)
    scale(1024, 512, a + atoi(argv[1]), a);
  FILE *file = fopen("out.txt", "w");
  fprintf(file, "%.12f\\n", a[1 << 20] + (argc > 2 && getenv("LOOPWRIGHT_OFF")[0] == '1') * 1e-9);
  return fclose(file);
}
"""
# The loop at line 9 is shared. It orders nothing, so no timed trial decides which loops run.
SETTLING = """static double settle(double x, int steps) {
  double y = x;
  for (int k = 0; k < steps; k++)
    y = y / 3 + x;
  return y;
}
int main(int argc, char **argv) {
  static double ends[2000];
  for (int i = 0; i < 2000; i++)
    ends[i] = settle(i, 20000 * argc);
  return ends[argc] < 0;
}
"""
APART, OVERLAPPING = 1 << 20, 1
# Otherwise the machine's load would decide which entries run the new loops.
NO_RACE = "-DLOOPWRIGHT_ON_ENTRY(line)="


class ProfileTest(CommandTest):
    def cc(self, *words, options=()):
        return self.loopwright("cc", *options, "gcc", "-O2", *words)

    def profile(self, *words, **options):
        options.setdefault("input", "")
        return json.loads(self.loopwright("profile", "--json", *words, **options).stdout)

    def loop_at(self, profile, name, line):
        places = {(os.path.basename(loop["file"]), loop["line"]): loop for loop in profile["loops"]}
        self.assertIn((name, line), places)
        return places[name, line]


class Ranking(ProfileTest):
    def build(self, body, *flags):
        self.write("work.c", WORK)
        rounds = "void *rounds(void *p) {\n  for (int t = 0; t < 40; t++) work();\n  return p;\n}\n"
        self.write("main.c", f"double work(void);\n{rounds}{HEADERS}int main(void) {{ {body} }}\n")
        self.run_program("gcc", "-O2", "-g", "main.c", *(flags or ["work.c"]), "-o", "prog")

    def assert_ranks_work(self, profile):
        first, second = (self.loop_at(profile, "work.c", line) for line in (3, 5))
        self.assertGreater(first["share"], second["share"])
        self.assertEqual(first["function"], "work")
        caller = self.loop_at(profile, "main.c", 3)
        self.assertAlmostEqual(caller["share"], first["share"] + second["share"], delta=0.05)
        self.assertLess(caller["own_share"], 0.05)

    def test_a_program_built_otherwise_has_a_ranking(self):
        self.build('rounds(0); puts("its own words");')
        done = self.loopwright("profile", "-o", "run.json", "--", "./prog")
        self.assertRegex(done.stdout, r"(?s)^its own words\n.* 2 .*% +work\.c:3 in work\n")
        saved = json.loads((self.folder / "run.json").read_text())
        self.assertEqual(saved["version"], 1)
        self.assert_ranks_work(saved)
        shares = [round(loop["share"], 5) for loop in saved["loops"]]
        self.assertEqual(shares, sorted(shares, reverse=True))
        self.assertIn("`loopwright cc`", saved["loops"][0]["advice"])

    def test_threads_and_shared_libraries_are_followed(self):
        self.write("work.c", WORK)
        self.run_program("gcc", "-O2", "-g", "-shared", "-fPIC", "work.c", "-o", "libwork.so")
        self.build(
            "pthread_t t; pthread_create(&t, 0, rounds, 0); pthread_join(t, 0);", "./libwork.so"
        )
        self.assert_ranks_work(self.profile("./prog"))

    def test_children_are_followed(self):
        self.build("if (fork()) wait(0); else rounds(0);")
        self.assert_ranks_work(self.profile("--", "sh", "-c", "./prog; true"))

    def test_a_crash_leaves_a_profile(self):
        self.build("rounds(0); abort();")
        profile = self.profile("./prog")
        self.assert_ranks_work(profile)
        self.assertEqual(profile["status"], 128 + signal.SIGABRT)

    def test_an_interruption_leaves_a_profile(self):
        self.build('rounds(0); fclose(fopen("ready", "w")); pause();')
        with subprocess.Popen(
            [LOOPWRIGHT, "profile", "--json", "./prog"],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as profiler:
            wait_for((self.folder / "ready").exists)
            profiler.send_signal(signal.SIGINT)
            profile = json.load(profiler.stdout)
        self.assertTrue(profile["interrupted"])
        self.assert_ranks_work(profile)

    def test_each_run_gets_the_standard_input(self):
        self.build("return getchar() != 'y';")
        for words in [[], ["--runs=3"], ["--compare", "--runs=2"]]:
            profile = self.profile(*words, "./prog", input="yes")
            self.assertEqual(profile["status"], 0)
            self.assertEqual("comparison" in profile, "--compare" in words)
        self.assertTrue(profile["comparison"]["same"])

    def test_a_program_without_lines_is_told_so(self):
        self.build("rounds(0);", "work.c", "-s")
        self.assertIn("with -g, and do not strip", self.loopwright("profile", "./prog").stdout)

    def test_mistakes_are_explained(self):
        self.write("data", "precious")
        for words, status, message in [
            (["./none"], 1, "no such program"),
            (["-o", "data", "cat", "data"], 1, "would overwrite it"),
            (["-o", "none/run.json", "true"], 1, "no such folder"),
            (["--output", "data", "true"], 2, "go with --compare"),
            (["--compare", "--output", "data", "true"], 1, "did not write data"),
            (["--compare", "--tolerance", "much", "true"], 2, "a fraction below 1"),
        ]:
            self.assertIn(message, self.loopwright("profile", *words, status=status).stderr)
        self.assertEqual((self.folder / "data").read_text(), "precious")


class ThroughCc(ProfileTest):
    def build(self):
        self.write("scale.c", SCALE)
        self.write("main.c", HEADERS + SCALING)
        self.cc("-c", "scale.c", NO_RACE)
        self.run_program("gcc", "-c", "main.c")
        self.cc("main.o", "scale.o", "-o", "prog")

    def test_it_tells_whether_the_new_loops_ran(self):
        self.build()
        loop = self.loop_at(self.profile("./prog", APART), "scale.c", 2)
        self.assertEqual((loop["changed"], loop["entries"]), (True, 5))
        self.assertEqual(loop["trips_text"], "512 (j) x 1024 (i)")
        self.assertEqual(loop["endings"], {"new_loops": 5})
        loop = self.loop_at(self.profile("./prog", OVERLAPPING), "scale.c", 2)
        self.assertEqual(loop["ran"], "your own loops, 5 times: its arrays overlap")
        self.assertRegex(loop["advice"], r"do not overlap.* the whole run\)")

    def test_a_shared_loop_has_the_time_of_its_helpers(self):
        self.write("settle.c", SETTLING)
        self.cc("settle.c", "-o", "prog")
        two = {"OMP_NUM_THREADS": "2"}
        profile = self.profile("-o", "run.json", "./prog", env=two)
        loop = self.loop_at(profile, "settle.c", 9)
        self.assertEqual(loop["endings"], {"new_loops": 1})
        self.assertGreater(loop["own_share"], 0.8)
        self.assertGreater(loop["share_in_new_loops"], 0.8)
        self.assertTrue({"3", "4"} & set(profile["lines"][loop["file"]]))
        guided = self.cc("-c", "settle.c", options=["-v", "--profile", "run.json"])
        self.assertIn("settle.c:9:3: shared among threads", guided.stderr)
        profile = self.profile("./prog", env={"OMP_NUM_THREADS": "1"})
        self.assertIn("there was one thread", self.loop_at(profile, "settle.c", 9)["ran"])
        self.assertGreater(self.loop_at(profile, "settle.c", 3)["share"], 0.8)

    def test_threads_go_inside_a_loop_that_had_one_iteration(self):
        outer = "  for (int t = 0; t < argc; t++)\n  for (int i = 0; i < 2000"
        text = SETTLING.replace("  for (int i = 0; i < 2000", outer)
        self.write("settle.c", text.replace("ends[i]", "ends[2000 * t + i]"))
        self.cc("settle.c", "-o", "prog")
        loop = self.loop_at(self.profile("-o", "run.json", "./prog"), "settle.c", 9)
        self.assertIn("`loopwright cc --profile`", loop["advice"])
        guided = self.cc("-c", "settle.c", options=["-v", "--profile", "run.json"])
        self.assertRegex(guided.stderr, "settle.c:10:3: shared among threads|threads on i")

    def test_a_comparison_covers_files_and_numbers(self):
        self.build()
        compare = ["--compare", "--runs=2", "--output=out.txt"]
        profile = self.profile(*compare, "./prog", APART)
        whole = profile["comparison"]
        self.assertRegex(whole["results"], "^results identical: .*out.txt")
        self.assertLessEqual(whole["least"], whole["speed_up"])
        self.assertLessEqual(whole["speed_up"], whole["most"])
        self.assertIn("comparison", self.loop_at(profile, "scale.c", 2))
        done = self.loopwright("profile", *compare, "./prog", APART, "drift", status=1, input="")
        self.assertIn("results differ: out.txt, line 1", done.stderr)
        profile = self.profile(*compare, "--tolerance=1e-8", "./prog", APART, "drift")
        self.assertIn("agree within the tolerance", profile["comparison"]["results"])

    def test_its_edit_gets_a_refused_loop_optimized(self):
        noisy = SCALE.replace("j++)", 'j++) {\n    fputs("", stderr);') + "}\n"
        noisy = noisy.replace("i++)", 'i++) {\n      fflush(stderr);') + "}\n"
        self.write("my scale.c", ("#include <stdio.h>\n" + noisy).replace("\n", "\r\n"))
        self.write("main.c", HEADERS + SCALING)
        self.cc("main.c", "my scale.c", "-o", "prog")
        loop = self.loop_at(self.profile("./prog", APART), "my scale.c", 3)
        self.assertFalse(loop["changed"])
        self.assertIn("`fflush`", loop["advice"])
        self.write("edit.diff", loop["edit"])
        self.run_program("patch", "-p0", "--binary", "-i", "edit.diff")
        self.assertRegex(self.cc("-c", "my scale.c", options=["-v"]).stderr, r":3:3: (?!left)")

    def test_a_light_loop_that_takes_time_is_told_to_give_its_profile(self):
        self.write(
            "light.c",
            """#include <stdlib.h>
struct item { double x, rest[15]; };
__attribute__((noinline)) void move(long n, struct item *all, double by) {
  for (long i = 0; i < n; i++)
    all[i].x = all[i].x * by + all[i].rest[3] / by;
}
int main(int count, char **words) {
  struct item *all = calloc(100000, sizeof *all);
  while (count < 600)
    move(100000 - count, all, count), count++;
  return all[5].x != 0;
}
""",
        )
        self.loopwright("cc", "gcc", "-O2", "light.c", "-o", "light")
        loops = json.loads(self.loopwright("profile", "--json", "--", "./light").stdout)["loops"]
        (light,) = [loop for loop in loops if loop["line"] == 4]
        self.assertIn("left as written", light["outcome"])
        self.assertRegex(light["advice"], "`loopwright cc --profile`. It then gets: .*threads")

    def test_a_profile_guides_a_build(self):
        self.build()
        self.loopwright("profile", "-o", "run.json", "./prog", APART)
        guided = ["-v", "--profile", "run.json"]
        for shift in ["", "\n" * 20]:  # which makes it stale
            self.write("scale.c", shift + SCALE + SCALE.replace("scale", "unused"))
            hot, cold = self.cc("-c", "scale.c", options=guided).stderr.splitlines()
            self.assertNotIn("left as written", hot)
            self.assertIn("it took no time in the profile", cold)

    def test_other_files_are_not_taken_for_profiles(self):
        self.write("a.c", SCALE)
        for text, message in [
            ('{"loops": [', "run.json:1:11: not a saved profile"),
            ('{"version": 1, "loops": []}', "run.json is not a profile"),
            ('{"format": "loopwright-profile", "version": 2}', "of version 2"),
        ]:
            self.write("run.json", text)
            for words in ["view run.json", "cc --profile run.json gcc -c a.c"]:
                self.assertIn(message, self.loopwright(*words.split(), status=1).stderr)


if __name__ == "__main__":
    unittest.main()
