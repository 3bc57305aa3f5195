"""Optimizes a file of programs, builds the original and the output, and compares the two."""

import os
import re
import shlex
import signal
import subprocess
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from generate import c_file

HERE = Path(__file__).resolve().parent
COMMON = ["-std=gnu11", "-ffp-contract=off", f"-I{HERE}"]
WARNINGS = ["-Wall", "-Wextra", "-Werror=implicit-function-declaration"]
SANITIZE = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
BUILDS = {
    "gcc": ["gcc", "-O2", "-march=native"],
    "sanitized": ["gcc", "-O1", *SANITIZE],
    "clang": ["clang-19", "-O1"],
}
REFERENCE = ["gcc", "-O0", "-w"]
# gcc 12's vectorizer emits these in spite of -ffp-contract=off, for originals too.
FUSED = re.compile(r"vfm(addsub|subadd)")
WITHOUT_FUSING = ["-mno-fma", "-mno-avx512f"]
WARNING = re.compile(r"warning: (?!ignoring '#pragma (?:end)?scop)(.*)")


@dataclass(frozen=True)
class Conditions:
    """How one file is tried."""

    build: str
    threads: int  # 0 builds without OpenMP
    thresholds: bool  # whether small sizes take the serial path, as they do for users
    rebuilt: bool  # whether macros get other values than `opt` saw
    twice: bool  # whether `opt` also runs on its own output

    @staticmethod
    def of_batch(batch, build=None):
        """The periods share no factor, so that every combination comes up."""
        return Conditions(
            build=build or list(BUILDS)[batch % 3],
            threads=[2, 5, 3, 0, 2, 1, 5][batch % 7],
            thresholds=batch % 5 == 4,
            rebuilt=batch % 4 == 3,
            twice=batch % 23 == 8,
        )


class Failure(Exception):
    def __init__(self, kind, detail, suspects=()):
        super().__init__(f"{kind}: {detail}")
        self.kind, self.detail, self.suspects = kind, detail, suspects
        self.files = {}


@dataclass
class Tally:
    transformed: set = field(default_factory=set)  # programs in which transformed code ran
    not_finite: set = field(default_factory=set)  # those with a call that left mostly NaN or inf
    seconds: Counter = field(default_factory=Counter)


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


def results_of(output):
    """Maps (program, call) to (digest, entered, numbers, numbers that are not finite)."""
    rows = (line.split() for line in output.splitlines())
    return {(int(row[0]), int(row[1])): (row[2], *map(int, row[3:])) for row in rows}


def differing(expected, found):
    return [key for key, row in expected.items() if found.get(key, [None])[0] != row[0]]


class Trial:
    def __init__(self, programs, conditions, tools, folder):
        self.programs, self.conditions = programs, conditions
        self.tools, self.folder = tools, folder
        self.tally, self.commands = Tally(), []
        self.flags = [flag for p in programs for flag in p.rebuild_flags if conditions.rebuilt]

    def run(self, step, command):
        threads = {"OMP_NUM_THREADS": f"{self.conditions.threads or 1}"}
        command = [str(word) for word in command]
        shown = [f"{name}={value}" for name, value in threads.items() if "run" in step]
        self.commands.append(shlex.join(shown + command))
        start = time.monotonic()
        with subprocess.Popen(
            command,
            cwd=self.folder,
            env={**os.environ, **threads, "OMP_WAIT_POLICY": "passive", "LC_ALL": "C"},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
            start_new_session=True,
        ) as child:
            try:
                output, messages = child.communicate(timeout=self.tools.timeout)
            except subprocess.TimeoutExpired:
                raise Failure(f"{step} hangs", f"over {self.tools.timeout:g} s") from None
            finally:
                if child.poll() is None:
                    os.killpg(child.pid, signal.SIGKILL)
        self.tally.seconds[step] += time.monotonic() - start
        if child.returncode:
            raise Failure(f"{step} fails", f"exit status {child.returncode}\n{messages[-6000:]}")
        return output, messages

    def build(self, step, compiler, source):
        """Leaves the program beside its source, and returns the warnings."""
        harness = self.tools.harness(SANITIZE[0] in compiler)
        command = [*compiler, *COMMON, *self.flags, source, harness, "-lm", "-o", Path(source).stem]
        return self.run(step, command)[1]

    def results(self, step, source):
        return results_of(self.run(step, [f"./{Path(source).stem}"])[0])

    def unfused_results(self, whose, compiler, source, expected):
        """Runs a built program. If it differs and the compiler fused operations, builds it anew."""
        found = self.results(f"{whose} run", source)
        if differing(expected, found):
            assembly, _ = self.run("disassembly", ["objdump", "-d", Path(source).stem])
            if FUSED.search(assembly):
                self.build(f"{whose} build", compiler + WITHOUT_FUSING, source)
                return self.results(f"{whose} run", source)
        return found

    def optimize(self):
        tools = self.tools
        passes = [("original.c", "once.c"), ("once.c", "output.c")]
        for source, output in passes if self.conditions.twice else [("original.c", "output.c")]:
            command = [tools.loopwright, "opt", source, "-o", output, *tools.opt_options]
            (self.folder / "opt.log").write_text(self.run("opt", [*command, "--", f"-I{HERE}"])[1])

    def check_original(self, compiler, expected):
        """Blames the generator or the compiler if the original misbehaves in the same build."""
        self.build("original's build", compiler, "original.c")
        found = self.unfused_results("original's", compiler, "original.c", expected)
        if wrong := differing(expected, found):
            detail = f"(program, call) {wrong[:5]} differ from gcc -O0"
            raise Failure("original is unstable", detail, {number for number, _ in wrong})

    def compare(self):
        (self.folder / "original.c").write_text(c_file(self.programs))
        self.build("reference build", REFERENCE, "original.c")
        expected = self.results("reference run", "original.c")
        self.tally.not_finite = {n for (n, _), row in expected.items() if 2 * row[3] > row[2] > 20}
        compiler = [*BUILDS[self.conditions.build], *WARNINGS]
        compiler += ["-fopenmp"] * (self.conditions.threads > 0) + self.tools.compiler_flags
        if self.tools.loopwright is None:
            self.check_original(compiler, expected)
            return

        self.optimize()
        hooks = ["-DLOOPWRIGHT_ON_ENTRY(line)=fuzz_entered(line)"]
        hooks += ["-DLOOPWRIGHT_MIN_WORK=0"] * (not self.conditions.thresholds)
        warnings = self.build("output's build", compiler + hooks, "output.c")
        try:
            found = self.unfused_results("output's", compiler + hooks, "output.c", expected)
            if wrong := differing(expected, found):
                detail = f"(program, call) {wrong[:5]}"
                raise Failure("wrong result", detail, {number for number, _ in wrong})
        except Failure:
            self.check_original(compiler, expected)
            raise
        if WARNING.search(warnings):
            known = self.build("original's build", compiler, "original.c")
            if new := set(WARNING.findall(warnings)) - set(WARNING.findall(known)):
                raise Failure("new warning", "\n".join([*sorted(new), "", warnings[:6000]]))
        substantial = {program.number: program.is_substantial for program in self.programs}
        entered = [key for key, row in found.items() if row[1]]
        self.tally.transformed = {number for number, call in entered if substantial[number][call]}


def attempt(programs, conditions, tools):
    """Returns a Tally, or raises a Failure that holds the files involved."""
    with tempfile.TemporaryDirectory(dir=tools.folder) as name:
        trial = Trial(programs, conditions, tools, Path(name))
        try:
            trial.compare()
        except Failure as failure:
            for path in [*trial.folder.glob("*.c"), *trial.folder.glob("*.log")]:
                failure.files[path.name] = path.read_text(errors="replace")
            commands = "\n".join(trial.commands) + "\n"
            for sanitized in (False, True):
                source = f"{'-DFUZZ_SANITIZED ' * sanitized}{shlex.quote(str(HERE / 'harness.c'))}"
                commands = commands.replace(shlex.quote(str(tools.harness(sanitized))), source)
            failure.files["commands.sh"] = commands
            raise
        return trial.tally
