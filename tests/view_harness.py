"""A workbench's server, and a client of its API."""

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


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.02)
    return result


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
        while True:
            status, body = self.post(name, json.dumps(fields))
            assert status == 200, (name, fields, body)
            if "pending" not in (answer := json.loads(body)):
                return answer

    def step(self, command, **fields):
        answer = self.call("step", command=command, **fields)
        assert "station" in answer, answer
        return answer["station"]

    def file(self, name):
        return base64.b64decode(self.call(name)["base64"]).decode()

    def stations(self):
        """The user's, once all are applied to the text on disk."""
        self.call("state")
        self.call("settle")
        stations = self.call("state")["history"]["stations"]
        return [station for station in stations[1:] if not station["is_default"]]

    def commands(self):
        return [station["command"] for station in self.stations()]

    def run(self, **fields):
        self.call("run", **fields)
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
