"""The workbench's server. web/tests drives its page."""

import json
import os
import re
import signal
from pathlib import Path

from harness import LOOPWRIGHT
from view_harness import PRODUCT, ServerTest, wait_for

PARTS = """double a[99][99], b[99][99];
void f(int n) {
  for (int t = 0; t < n; t++) {
    for (int i = 0; i < n; i++)
      a[t][i] = i;
    for (int j = 0; j < n; j++)
      b[t][j] = a[t][j];
  }
}
"""
SEARCH = """void g(int n) {
  for (int i = 0; i < n; i++)
    while (a[i][0] > 1)
      a[i][0] /= 2;
}
"""
GATHER = """int getchar(void);
void gather(int n, double to[][9], const double *from, const int *at) {
  for (int i = 0; i < n; i++) {
    double value = from[at[i]] / 3;
    for (int k = 0; k < 9; k++)
      to[i][k] = value / (k + 1);
  }
  for (int i = 0; i < n; i++)
    to[i][0] = getchar();
}
"""
STUBBORN = """#include <signal.h>
#include <stdio.h>
#include <unistd.h>
int main(void) {
  signal(SIGTERM, SIG_IGN);
  FILE *note = fopen("pid", "w");
  fprintf(note, "%d\\n", getpid());
  fclose(note);
  for (;;)
    pause();
}
"""


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


class Requests(ServerTest):
    def test_answers_only_its_own_page(self):
        server = self.serve(self.write("p.c", PRODUCT))
        self.assertRegex(server.url.geturl(), r"^http://127\.0\.0\.1:\d+/[0-9a-f]{32}/$")
        self.assertIn(f" 0100007F:{server.url.port:04X} ", Path("/proc/net/tcp").read_text())
        self.assertEqual(server.request("GET", server.url.path)[0], 200)
        self.assertEqual(server.post("state", Origin=f"http://{server.url.netloc}")[0], 200)
        for path in ["/", "/main.js", f"/{'0' * 32}/", server.url.path[:-2]]:
            self.assertEqual(server.request("GET", path)[0], 403, path)
        for header in [{"Host": "other.test"}, {"Origin": "http://other.test"}, {"Origin": "null"}]:
            self.assertEqual(server.post("step", '{"command": "reverse @3"}', **header)[0], 403)
        for name in ["p.c", "../p.c", "examples/heat.c"]:
            self.assertEqual(server.request("GET", server.url.path + name)[0], 404, name)
        self.assertEqual(server.commands(), [])

    def test_malformed_requests(self):
        server = self.serve(self.write("p.c", PRODUCT))
        for name, body in [
            ("state", ""),
            ("state", "[1]"),
            ("state", b'{"a": "\xff"}'),
            ("state", "[" * 50000),
            ("nothing", "{}"),
            ("step", "{}"),
            ("step", '{"command": "reverse @3", "region": 1}'),
            ("go", '{"station": 7}'),
            ("legal", '{"commands": 3}'),
            ("chords", '{"first": 0, "end": 9}'),
            ("space", '{"span": -1}'),
            ("session", '{"example": "heat.c"}'),
            ("delete", '{"station": 0}'),
            ("restore", '{"station": 7}'),
        ]:
            self.assertEqual(server.post(name, body)[0], 400, (name, body[:40]))
        self.assertEqual(server.post("space", '{"sizes": {"n": 90}}')[0], 422)
        self.assertEqual(server.post("trace", '{"line": 3, "sweep": "N=1 -o x"}')[0], 422)
        self.assertEqual(server.post("state", None, Content_Length="70000")[0], 413)
        self.assertEqual(server.post("state", None, Transfer_Encoding="chunked")[0], 411)
        self.assertEqual(server.request("GET", f"{server.url.path}api/quit")[0], 405)
        self.assertIn("never closed", server.call("step", command="{")["refusal"]["message"])

    def test_bad_usage(self):
        source = self.write("p.c", PRODUCT)
        port = self.serve(source).url.port
        done = self.loopwright("view", source, "--history=h", f"--port={port}", status=1)
        self.assertIn(f"cannot listen on port {port}", done.stderr)
        self.loopwright("view", source, "--port=70000", status=2)
        self.assertIn("missing.c", self.loopwright("view", "missing.c", status=1).stderr)


class Steps(ServerTest):
    def test_a_matrix_is_described_by_the_iterator_that_it_moves(self):
        source = self.write("p.c", PRODUCT)
        server = self.serve(source)
        server.step("matrix @3 [1 0 0] [0 0 1] [0 1 0]")
        self.assertEqual(server.call("state")["scene"]["description"], "moved innermost j")
        script = self.write("s.lws", server.file("script"))
        done = self.loopwright("opt", source, "--script", script)
        self.assertIn("moved innermost j", done.stderr)

    def test_a_step_goes_to_the_region_of_its_loop_or_says_why_not(self):
        server = self.serve(self.write("p.c", PRODUCT + SEARCH))
        self.assertEqual(server.call("step", region=0, command="reverse @9")["region"], 1)
        for command, reason in [
            ("fuse @3 @9", "lines 3 and 9 are in different regions"),
            ("reverse @10", "line 10 is part of a statement whose control flow depends on data"),
            ("reverse @2", "did you mean @3?"),
        ]:
            self.assertIn(reason, server.call("step", command=command)["refusal"]["message"])
        server.step("reverse @3; reverse @9", station=0)
        self.assertEqual(server.stations()[-1]["regions"], [0, 1])

    def test_a_fusion_score_says_why_it_has_no_effect(self):
        pair = PARTS.replace("a[t][j]", "a[t][n - 1 - j]")
        for text, steps, reason in [
            (PARTS, "fusion-score S5 S7 9", "only the tactics that come after it"),
            (PARTS, "fusion-score S5 S7 9; auto", None),
            (pair, "fusion-score S5 S7 9; auto", "`fuse @4 @6` is illegal"),
        ]:
            server = self.serve(self.write("p.c", text), "--history=/dev/null")
            server.step(steps)
            notes = [note["text"] for note in server.call("state")["scene"]["weight_notes"]]
            self.assertEqual([reason in note for note in notes], [True] * bool(reason), notes)

    def test_a_nest_that_is_large_at_any_size_is_cut(self):
        server = self.serve(self.write("p.c", PRODUCT.replace("k < n", "k < n + 9000")))
        space = server.call("space")
        self.assertEqual(space["iterations"], 125)
        self.assertGreater(space["longest_cuttable"], 9000)

    def test_answers_while_a_tactic_searches_and_can_stop_it(self):
        grids = "".join(f"double g{n}[99][99];" for n in range(25))
        sweep = "for (int i = 1; i < n; i++) for (int j = 1; j < n; j++) g%d[i][j] = g%d[i - 1][j];"
        body = "\n".join(sweep % (n + 1, n) for n in range(24))
        text = f"{grids}\nvoid f(int n) {{\nfor (int t = 0; t < n; t++) {{\n{body}\n}}}}\n"
        server = self.serve(self.write("p.c", text))
        pid = server.process.pid
        children = Path(f"/proc/{pid}/task/{pid}/children")
        self.assertEqual(server.post("step", '{"command": "auto"}')[1], b'{"pending":"auto"}')
        server.step("reverse @4b")
        self.assertTrue(children.read_text())
        server.call("withdraw", command="auto")
        self.assertEqual((children.read_text(), server.commands()), ("", ["reverse @4b"]))

    def test_a_matrix_over_parts_gives_the_picture_that_it_showed(self):
        server = self.serve(self.write("p.c", PARTS))
        for matrix, order in [
            ("1 0 1; 0 1 0; 0 0 1", "@3 @4 S5 @6 S7"),  # skews both inner loops
            ("0 1 0; 1 0 0; 0 0 1", "@3 @4 S5 @3.2 @6 S7"),  # parts first: fission
            ("1 0 0; 0 0 1; 0 1 0", "@3 @4 S5 S7"),  # parts last: fusion
        ]:
            shown = server.call("space", station=0, matrix=matrix)
            server.step(server.call("matrix", station=0, matrix=matrix)["command"], station=0)
            labels = re.findall(r'"label": "(.*?)"', json.dumps(server.call("state")["outlines"]))
            self.assertEqual(" ".join(labels), order)
            if matrix.endswith("1 0; 0 0 1"):
                self.assertEqual(server.call("space")["graph"]["points"], shown["graph"]["points"])


class Sharing(ServerTest):
    def refusal(self, server, command):
        return server.call("step", command=command, region=0)["refusal"]["message"]

    def test_a_shared_loop_is_exported_and_follows_edits(self):
        source = self.write("a.c", GATHER + PRODUCT)
        server = self.serve(source)
        self.assertIn("it calls `getchar`", self.refusal(server, "share @8"))
        self.assertIn("as in `share @12`", self.refusal(server, "share i"))
        server.step("share @3; reverse @5", region=0)
        script = self.write("a.lws", server.file("script"))
        done = self.loopwright("opt", source, "--script", script)
        self.assertRegex(done.stderr, r":3:3: shared among.*\n.*:5:5: .*line 3 runs as written")
        self.assertEqual(done.stdout, server.file("code"))
        place, inner = server.call("code")["places"]
        self.assertEqual((place["line"], place["end_line"]), (3, 7))
        self.assertRegex(done.stdout.split("\n")[inner["loops_line"] - 1], r"for \(long k_")
        self.assertIn("line 3, shared among", done.stdout.split("\n")[place["loops_line"] - 1])
        self.write("a.c", "\n" + GATHER + PRODUCT)
        self.assertEqual(server.commands(), ["share @4; reverse @6"])
        self.assertEqual([loop["line"] for loop in server.call("state")["shared"]], [4])

    def test_a_loop_is_shared_or_planned_but_not_both(self):
        server = self.serve(self.write("a.c", PRODUCT))
        server.step("interchange @4 @5", region=0)
        self.assertIn("`anew; share @3`", self.refusal(server, "share @3"))
        server.step("anew; share @3", region=0)
        self.assertIn("line 3 is shared", self.refusal(server, "reverse @4"))

    def test_the_default_line_ends_with_what_opt_shares(self):
        server = self.serve(self.write("a.c", GATHER))
        server.call("settle", with_default=True)
        last = server.call("state")["history"]["stations"][-1]
        self.assertEqual((last["command"], last["is_default"]), ("share", True))
        server.call("go", station=last["id"])
        self.assertEqual([loop["line"] for loop in server.call("state")["shared"]], [3])


class Histories(ServerTest):
    def test_survives_a_killed_server(self):
        source = self.write("p.c", PRODUCT)
        server = self.serve(source)
        fork = server.step("interchange @4 @5")
        server.step("parallel @3")
        server.step("tile @3 8 8", station=fork)
        server.step("tile-size @3.tile 16")
        before = server.stations(), server.file("code")
        server.process.kill()
        server.process.wait()
        server = self.serve(source)
        self.assertEqual((server.stations(), server.file("code")), before)
        script = self.write("s.lws", server.file("script"))
        self.assertEqual(self.loopwright("opt", source, "--script", script).stdout, before[1])

    def test_two_workbenches_keep_both_their_steps(self):
        source = self.write("p.c", PRODUCT)
        first, second = self.serve(source), self.serve(source)
        first.step("reverse @3")
        second.step("reverse @4")
        first.step("parallel @3")
        self.assertCountEqual(
            self.serve(source).commands(), ["reverse @3", "reverse @4", "parallel @3"]
        )

    def test_a_full_history_gives_up_only_deleted_stations(self):
        source = self.write("p.c", PRODUCT)
        server = self.serve(source, "--history=h.json")
        kept = server.step("reverse @3")
        deleted = server.step("reverse @4", station=0)
        saved = json.loads((self.folder / "h.json").read_text())
        filler = [{**saved["stations"][-2], "id": 2 * n + 2} for n in range(2000)]
        saved["stations"] = (saved["stations"] + filler)[:2000]
        self.write("h.json", json.dumps(saved))
        refusal = server.call("step", command="parallel @3", station=kept)["refusal"]
        self.assertIn("at most 2000 stations", refusal["message"])
        server.call("delete", station=deleted)
        server.step("parallel @3", station=kept)
        self.assertEqual(server.call("state")["history"]["deleted"], [])

    def test_a_workbench_on_one_function_keeps_the_steps_in_others(self):
        source = self.write("p.c", PRODUCT + "void g(void) {}\n")
        self.serve(source).step("reverse @3")
        self.serve(source, "--function=g").call("go")
        self.assertEqual(self.serve(source).commands(), ["reverse @3"])

    def test_follows_an_edited_header(self):
        self.write("cell.h", "#define CELL(i) x[i]\n")
        loop = "void f(int n) {\n  for (int i = 0; i < n; i++)\n    x[i] = CELL(i) * 2;\n}\n"
        server = self.serve(self.write("p.c", f'#include "cell.h"\ndouble x[999];\n{loop}'))
        server.step("parallel @4")
        self.write("cell.h", "#define CELL(i) x[i + 1]\n")
        self.assertRegex(server.stations()[0]["reason"], "`parallel @4` is illegal")
        self.assertNotIn("omp", server.file("code"))

    def test_leaves_other_files_alone(self):
        source = self.write("p.c", PRODUCT)
        for text, problem in [
            ("my notes", "is not a saved history"),
            ('{"format": "loopwright-history", "version": 3}', "another version"),
        ]:
            history = self.write("h.json", text)
            done = self.loopwright("view", source, "--history", history, status=1)
            self.assertIn(problem, done.stderr)
            self.assertEqual(history.read_text(), text)

    def test_memory_is_bounded_by_the_history(self):
        server = self.serve(self.write("p.c", PRODUCT))

        def replace_step(count):
            for size in range(2, 2 + count):
                server.step(f"strip-mine @3 {size}", amends=True)
                server.call("state")
            return server.memory()

        if b"__asan_init" in Path(LOOPWRIGHT).read_bytes():
            replace_step(20)  # it holds freed memory back, and looks for leaks itself
        else:
            warm = replace_step(50)
            self.assertLess(replace_step(1000) - warm, 1 << 20)
        self.assertEqual(len(server.commands()), 1)


class Runs(ServerTest):
    def test_a_difference_is_reported_and_kept_for_the_same_flags(self):
        main = '#include <stdio.h>\n#include <unistd.h>\nint main() { printf("%d", getpid()); }\n'
        source = self.write("p.c", main)
        result = self.serve(source).run()["result"]
        self.assertIn("standard output, line 1", result["current"]["difference"])
        self.assertIn("Two runs of the original differ too", result["current"]["cause"])
        for words, expected in [([], result), (["--", "-DN=5"], None)]:
            [station] = self.serve(source, *words).call("state")["history"]["stations"]
            self.assertEqual(station["measured"], expected)

    def test_times_hold_only_for_the_files_that_were_read(self):
        self.write("a b.h", "#define LAST 1\n")
        other = self.write("other.c", '#include "a b.h"\nint last = LAST;\n')
        source = self.write("p.c", "int main(void) { return 0; }\n")
        words = [source, "--stdin", self.write("input", "1"), "--", other]
        self.serve(*words).run()
        server = self.serve(*words)

        def is_timed():
            return bool(server.call("state")["history"]["stations"][0]["measured"])

        for name in ["a b.h", "other.c", "input", "p.c"]:
            text = (self.folder / name).read_text()
            self.assertTrue(is_timed(), name)
            self.write(name, text + "\n")
            self.assertFalse(is_timed(), name)
            self.write(name, text)

    def test_a_time_out_leaves_the_server(self):
        server = self.serve(self.write("p.c", STUBBORN), "--timeout=0.2")
        self.assertIn("the original program timed out", server.run()["error"])
        self.assertEqual(server.commands(), [])

    def test_ctrl_c_leaves_nothing(self):
        server = self.serve(self.write("p.c", STUBBORN))
        server.call("run")
        note = self.folder / "pid"
        pid = int(wait_for(lambda: note.exists() and note.read_text()))
        os.killpg(server.process.pid, signal.SIGINT)
        self.assertEqual(server.process.wait(), -signal.SIGINT)
        wait_for(lambda: not is_running(pid))
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])
