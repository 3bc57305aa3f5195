"""Optimizes, builds and runs a file of programs in a folder, and records the commands."""

import os
import re
import resource
import shlex
import signal
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from generate import c_files

HERE = Path(__file__).resolve().parent
COMMON = ["-std=gnu11", f"-I{HERE}"]
WARNINGS = ["-Wall", "-Wextra", "-Werror=implicit-function-declaration"]
# `cc` hides output that does not build, by compiling the file as written.
GAVE_UP = re.compile(r".*(compiled|left) as written.*")


class Failure(Exception):
    def __init__(self, kind, detail, suspects=()):
        super().__init__(f"{kind}: {detail}")
        self.kind, self.detail, self.suspects = kind, detail, suspects
        self.files = {}
        self.tally = None  # of the other programs, if they are known to pass


class Stopped(Failure):
    """A command failed or hung."""

    def __init__(self, kind, detail, output):
        super().__init__(kind, detail)
        self.output = output


@dataclass(frozen=True)
class Tools:
    loopwright: str | None  # None tries the originals alone
    opt_options: list
    compiler_flags: list
    timeout: float
    folder: Path

    def harness(self, sanitized):
        return self.folder / f"harness{'-sanitized' * sanitized}.o"

    def build_harness(self):
        for sanitized in (False, True):
            command = ["gcc", "-O2", *COMMON, *["-DFUZZ_SANITIZED"] * sanitized]
            command += ["-c", HERE / "harness.c", "-o", self.harness(sanitized)]
            subprocess.run(command, check=True)


class Result(NamedTuple):
    """What the harness prints for a call."""

    digest: str
    errno: int
    exceptions: int
    entered: int
    numbers: int
    not_finite: int


def results_of(output):
    """Maps (program, call) to its Result."""
    rows = (line.split() for line in output.splitlines())
    return {(int(row[0]), int(row[1])): Result(row[2], *map(int, row[3:])) for row in rows}


def errors_in(messages):
    """From the first error on, as warnings may come before it."""
    first = re.search(r".*\berror\b", messages)
    return messages[first.start() :][:6000] if first else messages[-6000:]


def cpu_seconds(whose=resource.RUSAGE_CHILDREN):
    usage = resource.getrusage(whose)
    return usage.ru_utime + usage.ru_stime


class Builds:
    def __init__(self, programs, conditions, tools, folder):
        self.programs, self.conditions = {p.number: p for p in programs}, conditions
        self.tools, self.folder = tools, folder
        self.seconds, self.commands = Counter(), []
        self.files = c_files(programs)
        self.macros = [flag for p in programs for flag in p.rebuild_flags if conditions.rebuilt]
        self.flags = [conditions.level, *conditions.flags, *["-fopenmp"] * (conditions.threads > 0)]
        self.flags += tools.compiler_flags

    def run(self, step, command, **settings):
        """Returns the output and the messages."""
        command = [str(word) for word in command]
        shown = [f"{name}={value}" for name, value in settings.items()]
        self.commands.append(shlex.join(shown + command))
        start = cpu_seconds()
        with subprocess.Popen(
            command,
            cwd=self.folder,
            env={**os.environ, **settings, "OMP_WAIT_POLICY": "passive", "LC_ALL": "C"},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
            start_new_session=True,
        ) as child:
            try:
                output, messages = child.communicate(timeout=self.tools.timeout)
            except subprocess.TimeoutExpired as late:
                output = (late.output or b"").decode(errors="replace")
                raise Stopped(f"{step} hangs", f"over {self.tools.timeout:g} s", output) from None
            finally:
                if child.poll() is None:
                    os.killpg(child.pid, signal.SIGKILL)
        self.seconds[step] += cpu_seconds() - start
        if child.returncode:
            detail = f"exit status {child.returncode}\n{errors_in(messages)}"
            raise Stopped(f"{step} fails", detail, output)
        return output, messages

    def build(self, whose, source, flags, launcher=()):
        """Leaves a program named `whose`, and returns the compiler's messages."""
        step, compiler = f"{whose}'s build", [*launcher, self.conditions.compiler]
        command = [*compiler, *flags, *COMMON, *WARNINGS, *self.macros, source]
        rest = [self.tools.harness(self.conditions.sanitized), *["other.o"] * self.has_other_file]
        rest += ["-lm", "-o", whose]
        if not self.conditions.shared:
            return self.run(step, command + rest)[1]
        messages = self.run(step, [*command, "-shared", "-lm", "-o", f"{whose}.so"])[1]
        self.run(step, [*compiler, *flags, f"./{whose}.so", *rest])
        return messages

    @property
    def has_other_file(self):
        return "other.c" in self.files

    def run_programs(self, whose):
        """The results, and a Failure for each program that ended the process."""
        found, crashes, waiting = {}, [], list(self.programs)
        threads = self.conditions.threads or 1
        while waiting:
            settings = {"OMP_NUM_THREADS": f"{threads}", "FUZZ_FIRST": f"{waiting[0]}"}
            try:
                found |= results_of(self.run(f"{whose}'s run", [f"./{whose}"], **settings)[0])
                break
            except Stopped as stopped:
                found |= results_of(stopped.output)
                done = Counter(number for number, _ in found)
                waiting = [n for n in waiting if done[n] < len(self.programs[n].is_substantial)]
                if not waiting:
                    raise
                crashes.append(Failure(stopped.kind, stopped.detail, {waiting.pop(0)}))
        return found, crashes

    def results(self, whose):
        found, crashes = self.run_programs(whose)
        if crashes:
            raise crashes[0]
        return found

    def optimize(self):
        tools, flags = self.tools, COMMON + self.flags * self.conditions.informed
        passes = [("original.c", "once.c"), ("once.c", "output.c")]
        for source, output in passes if self.conditions.twice else [("original.c", "output.c")]:
            command = [tools.loopwright, "opt", source, "-o", output, *tools.opt_options]
            _, summary = self.run("opt", [*command, "--", *flags], CC=self.conditions.compiler)
            (self.folder / "opt.log").write_text(summary)

    def build_optimized(self):
        flags = [*self.flags, "-DLOOPWRIGHT_ON_ENTRY(line)=fuzz_entered(line)"]
        flags += ["-DLOOPWRIGHT_MIN_WORK=0"] * (not self.conditions.thresholds)
        if self.conditions.route == "opt":
            self.optimize()
            return self.build("output", "output.c", flags)
        launcher = [self.tools.loopwright, "cc", *self.tools.opt_options]
        messages = self.build("output", "original.c", flags, launcher)
        if gave_up := GAVE_UP.search(messages):
            raise Failure("cc gives up", gave_up[0])
        return messages

    def write_sources(self):
        for name, text in self.files.items():
            (self.folder / name).write_text(text)
        if self.has_other_file:
            shared = ["-DFUZZ_SHARED"] * self.conditions.shared
            self.run("other file's build", ["gcc", *COMMON, *shared, "-c", "other.c"])

    def built(self, whose):
        return [whose, *[f"{whose}.so"] * self.conditions.shared]

    def evidence(self):
        """The files and the commands, in a form that works without the runner."""
        paths = [*self.folder.glob("*.[ch]"), *self.folder.glob("*.log")]
        commands = "\n".join(self.commands) + "\n"
        for sanitized in (False, True):
            source = f"{'-DFUZZ_SANITIZED ' * sanitized}{shlex.quote(str(HERE / 'harness.c'))}"
            commands = commands.replace(shlex.quote(str(self.tools.harness(sanitized))), source)
        files = {path.name: path.read_text(errors="replace") for path in paths}
        return files | {"commands.sh": commands}
