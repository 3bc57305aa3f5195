"""Builds a whole program as make would, serially, with its own OpenMP and through `loopwright cc`,
then times the builds in turn and compares their output."""

import glob
import hashlib
import math
import re
import shlex
import tempfile
from dataclasses import dataclass
from pathlib import Path

from measure import BASELINE, BY_HAND, LOOPWRIGHT, WITH_OPENMP, Result, Settings, Timing
from process import Failure, Finished, holding, run

NUMBER = re.compile(rb"([-+]?\d+\.?\d*(?:[eE][-+]?\d+)?)")


@dataclass(frozen=True)
class Program:
    """It is built and run in `home`. The `words` are its C files and flags."""

    home: Path
    words: list[str]
    arguments: list[str]


def program_in(folder: Path) -> Program:
    sources = sorted(f"./{path.name}" for path in folder.glob("*.c"))
    if not sources:
        raise LookupError(f"{folder}: no C files")
    return Program(folder.resolve(), sources, [])


def programs_listed(path: Path) -> dict[str, Program]:
    """Each line is `NAME FILE... [FLAG]... [-- ARGUMENT...]`, with paths from the list's folder."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise LookupError(f"{path}: cannot be read: {error}") from error
    home, programs = path.parent.resolve(), {}
    for number, line in enumerate(lines, 1):
        try:
            given = shlex.split(line, comments=True)
        except ValueError as error:
            raise LookupError(f"{path}:{number}: {error}") from error
        if not given:
            continue
        cut = given.index("--") if "--" in given else len(given)
        words = []
        for word in given[1:cut]:
            found = sorted(glob.glob(word, root_dir=home)) if is_source(word) else [word]
            if not found:
                raise LookupError(f"{path}:{number}: {word}: no such file")
            words += found
        if given[0] in programs or not any(map(is_source, words)):
            raise LookupError(f"{path}:{number}: give a new name, then C files and flags")
        programs[given[0]] = Program(home, words, given[cut + 1 :])
    if not programs:
        raise LookupError(f"{path}: no programs")
    return programs


def is_source(word: str) -> bool:
    return word.endswith(".c") and not word.startswith("-")


def nearly_equal(one: bytes, other: bytes) -> bool:
    """Whether two texts differ only as the order of a reduction may make them."""
    left, right = NUMBER.split(one), NUMBER.split(other)
    return left[::2] == right[::2] and all(
        math.isclose(float(a), float(b), rel_tol=1e-6, abs_tol=1e-9)
        for a, b in zip(left[1::2], right[1::2])
    )


class WholeContest(Timing):
    def __init__(self, name: str, program: Program, settings: Settings, folder: Path) -> None:
        super().__init__(name, settings, folder)
        self.program = program
        self.outputs: dict[str, set[bytes]] = {}
        words = [*program.words, *settings.flags]
        self.sources = [word for word in words if is_source(word)]
        self.flags = ["-O3", f"-march={settings.march}", f"-ffp-contract={settings.contract}"]
        self.flags += [word for word in words if not is_source(word)]
        ours = [settings.loopwright, "cc", *settings.opt_options, settings.compiler]
        self.commands[BASELINE] = [settings.compiler]
        self.commands[BY_HAND] = [settings.compiler, "-fopenmp"]
        self.commands[LOOPWRIGHT] = ours
        if settings.with_openmp:
            self.commands[WITH_OPENMP] = [*ours, "-fopenmp"]

    def call(self, command: list[str]) -> Finished:
        return run("build", command, self.settings.timeout, cwd=self.program.home)

    def fingerprint(self, contender: str) -> str:
        """Changes with the compiler, the flags, the files they name, and any source or header."""
        command = [*self.commands[contender], *self.flags]
        digest = hashlib.sha256(repr(command).encode())
        digest.update(self.call([self.settings.compiler, "--version"]).stdout)
        digest.update(self.call([*command, "-E", *self.sources]).stdout)
        for path in (self.program.home / word for word in self.flags):
            if path.is_file():
                digest.update(path.read_bytes())
        return digest.hexdigest()

    def build(self, contender: str) -> None:
        """Ours are always built again. The others are kept while their fingerprint holds."""
        program, stamp = self.folder / contender, self.folder / f"{contender}.stamp"
        fingerprint = self.fingerprint(contender) if contender in (BASELINE, BY_HAND) else ""
        if fingerprint and program.exists() and stamp.exists():
            if stamp.read_text() == fingerprint:
                return
        program.unlink(missing_ok=True)
        command = self.commands[contender]
        objects = [f"{program}-{place}.o" for place in range(len(self.sources))]
        steps = [
            self.call([*command, *self.flags, "-c", source, "-o", made])
            for source, made in zip(self.sources, objects)
        ]
        steps.append(self.call([*command, *objects, *self.flags, "-lm", "-o", str(program)]))
        stamp.write_text(fingerprint)
        (self.folder / f"{contender}.log").write_bytes(b"".join(step.stderr for step in steps))
        if contender == LOOPWRIGHT:
            self.result.build_seconds = sum(step.seconds for step in steps)

    def time_once(self, contender: str) -> float:
        settings = self.settings
        command = [str(self.folder / contender), *(settings.arguments or self.program.arguments)]
        finished = run("run", command, settings.timeout, self.environment(), self.program.home)
        lines = (finished.stdout + finished.stderr).splitlines(keepends=True)
        kept = (line for line in lines if not (settings.ignore and settings.ignore.search(line)))
        self.outputs.setdefault(contender, set()).add(b"".join(kept))
        return finished.seconds

    def check(self) -> None:
        """Every run counts, since a race may show in only one."""
        expected = self.outputs[BASELINE]
        if len(expected) > 1 or not b"".join(expected).strip():
            self.result.verdict = "output varies" if len(expected) > 1 else "no output"
            return
        wrong = {}
        if LOOPWRIGHT in self.contenders() and self.outputs[LOOPWRIGHT] != expected:
            wrong[LOOPWRIGHT] = "the results differ from the serial build's"
        allowed = expected | self.outputs.get(BY_HAND, set())
        if WITH_OPENMP in self.contenders() and not all(
            any(nearly_equal(ours, theirs) for theirs in allowed)
            for ours in self.outputs[WITH_OPENMP]
        ):
            wrong[WITH_OPENMP] = "the results differ from the serial and the by-hand build's"
        for contender, problem in wrong.items():
            self.retire(contender, problem)
        self.result.verdict = "DIFFERENT" if wrong else "identical"

    def hold(self) -> Result:
        settings = self.settings
        if settings.stage != "time":
            with holding(settings.lock, exclusive=False):
                for contender in self.contenders():
                    try:
                        self.build(contender)
                    except Failure as failure:
                        (self.folder / contender).unlink(missing_ok=True)
                        self.retire(contender, failure)
        if settings.stage == "build":
            self.result.verdict = "built"
        else:
            with holding(settings.lock, exclusive=True):
                self.time_all()
            if settings.check and self.contenders():
                self.check()
        return self.conclude()


def measure_whole(name: str, program: Program, settings: Settings) -> Result:
    if settings.keep:
        folder = settings.keep.resolve() / re.sub(r"\W", "-", name)
        folder.mkdir(parents=True, exist_ok=True)
        return WholeContest(name, program, settings, folder).hold()
    with tempfile.TemporaryDirectory(prefix="loopwright-bench-") as temporary:
        return WholeContest(name, program, settings, Path(temporary)).hold()
