"""The workbench's server. web/tests drives its page."""

import base64
import http.client
import json
import os
import signal
import subprocess
import time
from pathlib import Path
from urllib.parse import urlsplit

from harness import ISL_LEAK, LOOPWRIGHT, CommandTest

PRODUCT = """double a[99][99], b[99][99], c[99][99];
void f(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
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


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.02)
    return result


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


class Server:
    def __init__(self, folder, *words):
        (folder / "tmp").mkdir(exist_ok=True)
        self.process = subprocess.Popen(
            [LOOPWRIGHT, "view", "--no-browser", *map(str, words)],
            cwd=folder,
            env={**os.environ, "XDG_STATE_HOME": str(folder), "TMPDIR": str(folder / "tmp")},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.url = urlsplit(self.process.stdout.readline().strip())

    def request(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection(self.url.netloc)
        connection.request(method, path, body, {k.replace("_", "-"): v for k, v in headers.items()})
        with connection.getresponse() as response:
            answer = response.status, response.read()
        connection.close()
        return answer

    def post(self, name, body="{}", **headers):
        return self.request("POST", f"{self.url.path}api/{name}", body, **headers)

    def call(self, name, **fields):
        status, body = self.post(name, json.dumps(fields))
        assert status == 200, (name, fields, body)
        return json.loads(body)

    def step(self, command, **fields):
        answer = self.call("step", command=command, **fields)
        assert "station" in answer, answer
        return answer["station"]

    def file(self, name):
        return base64.b64decode(self.call(name)["base64"]).decode()

    def commands(self):
        return [station["command"] for station in self.call("state")["history"]["stations"][1:]]

    def run(self):
        self.call("run")
        wait_for(lambda: not self.call("task")["running"])
        return self.call("task")

    def memory(self):
        """Resident, in bytes."""
        pages = Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGE_SIZE")


class ServerTest(CommandTest):
    def serve(self, *words):
        server = Server(self.folder, *words)
        self.addCleanup(self.finish, server)
        return server

    def finish(self, server):
        """Unless the test has ended it, it must end well: under a sanitizer, without leaks."""
        is_ours = server.process.returncode is None
        if is_ours:
            server.call("quit")
        messages = server.process.communicate()[1]
        self.assertFalse(is_ours and server.process.returncode, messages)
        self.assertNotIn(ISL_LEAK, messages)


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
            ("open", '{"example": "heat.c"}'),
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


class Histories(ServerTest):
    def test_survives_a_killed_server(self):
        source = self.write("p.c", PRODUCT)
        server = self.serve(source)
        fork = server.step("interchange @4 @5")
        server.step("parallel @3")
        server.step("tile @3 8 8", station=fork)
        server.step("tile-size @3.tile 16")
        before = server.call("state")["history"], server.file("code")
        server.process.kill()
        server.process.wait()
        server = self.serve(source)
        self.assertEqual((server.call("state")["history"], server.file("code")), before)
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
        self.assertRegex(server.call("state")["notes"][-1], "Dropped `parallel @4`.*illegal")
        self.assertNotIn("omp", server.file("code"))

    def test_leaves_other_files_alone(self):
        source = self.write("p.c", PRODUCT)
        for text, problem in [
            ("my notes", "is not a saved history"),
            ('{"format": "loopwright-history", "version": 2}', "another version"),
        ]:
            history = self.write("h.json", text)
            done = self.loopwright("view", source, "--history", history, status=1)
            self.assertIn(problem, done.stderr)
            self.assertEqual(history.read_text(), text)

    def test_memory_is_bounded_by_the_history(self):
        server = self.serve(self.write("p.c", PRODUCT))

        def replace_step(count):
            for size in range(2, 2 + count):
                server.step(f"strip-mine @3 {size}", station=0, amends=True)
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
        for words, expected in [([], result), (["--", "-DN=5"], None)]:
            [station] = self.serve(source, *words).call("state")["history"]["stations"]
            self.assertEqual(station["measured"], expected)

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
