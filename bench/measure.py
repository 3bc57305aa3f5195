"""Builds one program with each contender, times the builds in turn and compares their results."""

import math
import os
import re
import tempfile
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path

from process import Failure, Finished, holding, run

BENCH = Path(__file__).resolve().parent
CLANG = "clang-19"
POLLY_FLAGS = "-mllvm -polly -mllvm -polly-parallel -mllvm -polly-vectorizer=stripmine".split()
SECONDS_LINE = re.compile(rb"^[ \t]*(\d+\.\d+(?:[eE][-+]?\d+)?)[ \t\r]*$", re.MULTILINE)
SLOW_SECONDS = 3.0

BASELINE, POLLY, LOOPWRIGHT, BLAS = "baseline", "Polly", "Loopwright", "OpenBLAS"
BY_HAND, WITH_OPENMP = "by hand", "with OpenMP"


@dataclass(frozen=True)
class Settings:
    loopwright: str
    opt_options: list[str]
    variants: dict[str, list[str]]  # further contenders: Loopwright with other options
    compiler: str
    march: str
    contract: str
    flags: list[str]
    check_flags: list[str]
    threads: int
    runs: int
    timeout: float
    polly: bool
    blas_core: str | None  # None leaves OpenBLAS out
    check: bool
    wall: bool
    keep: Path | None
    lock: Path | None
    # For whole programs:
    with_openmp: bool
    arguments: list[str]
    ignore: re.Pattern[bytes] | None
    stage: str | None  # "build" or "time"; None does both


@dataclass
class Result:
    """What was measured of one program. A contender with a problem has no time."""

    name: str
    seconds: dict[str, float] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    verdict: str = "unchecked"
    opt_seconds: dict[str, float] = field(default_factory=dict)
    opt_megabytes: float | None = None
    build_seconds: float | None = None
    blas_core: str | None = None

    @property
    def failed(self) -> bool:
        """A peer's trouble is reported, but is not a failure of ours."""
        return bool(self.problems.keys() - {POLLY, BLAS, BY_HAND})


def split_time(finished: Finished, wall: bool) -> tuple[float, bytes]:
    """The program's time and the rest of its output. Its own clock is used when exactly one line
    is a lone decimal number that fits in the time for which it ran."""
    lines = SECONDS_LINE.findall(finished.stdout)
    if not wall and len(lines) == 1 and 0 <= float(lines[0]) <= finished.seconds:
        return max(float(lines[0]), 1e-9), SECONDS_LINE.sub(b"", finished.stdout)
    return finished.seconds, finished.stdout


def checksums_agree(ours: bytes, theirs: bytes) -> bool:
    left, right = (re.search(rb"^checksum (\S+)", text, re.MULTILINE) for text in (ours, theirs))
    return bool(left and right and math.isclose(float(left[1]), float(right[1]), rel_tol=1e-11))


class Timing(ABC):
    """The measurement of one program, in a folder of its own."""

    def __init__(self, name: str, settings: Settings, folder: Path) -> None:
        self.settings, self.folder = settings, folder
        self.result = Result(name)
        self.commands: dict[str, list[str]] = {}

    def contenders(self) -> list[str]:
        if BASELINE in self.result.problems:
            return []
        return [name for name in self.commands if name not in self.result.problems]

    def retire(self, contender: str, problem: object) -> None:
        self.result.problems[contender] = str(problem)
        self.result.seconds.pop(contender, None)

    def environment(self) -> dict[str, str]:
        threads = str(self.settings.threads)
        return {**os.environ, "OMP_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": threads}

    @abstractmethod
    def time_once(self, contender: str) -> float:
        """Runs the contender's build, and returns its seconds."""

    def time_all(self) -> None:
        """Contenders take turns, so that a drift in the machine's speed touches them alike."""
        best = self.result.seconds
        for _ in range(self.settings.runs):
            for contender in self.contenders():
                if best.get(contender, 0) > SLOW_SECONDS:
                    continue
                try:
                    seconds = self.time_once(contender)
                except Failure as failure:
                    self.retire(contender, failure)
                    continue
                best[contender] = min(seconds, best.get(contender, math.inf))

    def conclude(self) -> Result:
        if self.result.failed and self.result.verdict != "DIFFERENT":
            self.result.verdict = "FAILED"
        return self.result


class Contest(Timing):
    """A kernel in one file, which goes through `loopwright opt`."""

    def __init__(self, name: str, source: Path, settings: Settings, folder: Path) -> None:
        super().__init__(name, settings, folder)
        self.source = source
        self.options = {LOOPWRIGHT: settings.opt_options, **settings.variants}
        self.last_run: dict[str, Finished] = {}
        self.commands[BASELINE] = [settings.compiler, str(source)]
        if settings.polly:
            # Polly calls GNU's OpenMP library itself; -fopenmp would also turn on the source's own.
            self.commands[POLLY] = [CLANG, *POLLY_FLAGS, str(source), "-lgomp"]
        for name in self.options:
            self.commands[name] = [settings.compiler, "-fopenmp", str(self.optimized(name))]
        by_blas = BENCH / "blas" / source.name
        if settings.blas_core is not None and source.parent == BENCH / "classic":
            if by_blas.exists():
                sources = [str(source), str(by_blas)]
                self.commands[BLAS] = [settings.compiler, "-DBENCH_BLAS", *sources, "-lopenblas"]

    def optimized(self, contender: str) -> Path:
        prefix = "" if contender == LOOPWRIGHT else f"{contender}-"
        return self.folder / (prefix + self.source.name)

    def optimize(self, contender: str) -> None:
        settings = self.settings
        output = self.optimized(contender)
        command = [settings.loopwright, "opt", str(self.source), "-o", str(output)]
        # As in the build that is compared. The timed one allows fusing by a macro.
        command += [*self.options[contender], "--", f"-march={settings.march}", "-ffp-contract=off"]
        command += settings.flags
        try:
            finished = run("opt", command, settings.timeout)
        except Failure as failure:
            self.retire(contender, failure)
            return
        self.result.opt_seconds[contender] = finished.seconds
        if contender == LOOPWRIGHT:
            self.result.opt_megabytes = finished.peak_megabytes
        output.with_suffix(".log").write_bytes(finished.stderr)

    def build(self, contender: str, program: Path, contract: str, extra: list[str]) -> Finished:
        settings = self.settings
        command = [*self.commands[contender], "-O3", f"-march={settings.march}"]
        command += ["-iquote", str(self.source.parent), *settings.flags, *extra]
        if contract == "fast":
            command.append("-DLOOPWRIGHT_MAY_FUSE")
        command += [f"-ffp-contract={contract}", "-lm", "-o", str(program)]
        return run("build", command, settings.timeout)

    def execute(self, contender: str, program: Path) -> Finished:
        env = self.environment()
        if contender == BLAS:
            env["OPENBLAS_VERBOSE"] = "2"
            if core := self.settings.blas_core:
                env.pop("OPENBLAS_L2_SIZE", None)
                env.pop("OPENBLAS_CORETYPE", None)
                if core != "auto":
                    env["OPENBLAS_CORETYPE"] = core
        return run("run", [str(program)], self.settings.timeout, env)

    def build_all(self) -> None:
        for contender in self.contenders():
            try:
                built = self.build(contender, self.folder / contender, self.settings.contract, [])
            except Failure as failure:
                self.retire(contender, failure)
                continue
            if contender == LOOPWRIGHT:
                self.result.build_seconds = built.seconds

    def time_once(self, contender: str) -> float:
        self.last_run[contender] = self.execute(contender, self.folder / contender)
        return split_time(self.last_run[contender], self.settings.wall)[0]

    def exact_output(self, contender: str, again: bool = False) -> tuple[bytes, bytes]:
        """What the contender prints, less its time, with contraction off."""
        settings = self.settings
        if settings.contract == "off" and not settings.check_flags and not again:
            finished = self.last_run[contender]
        else:
            program = self.folder / f"{contender}-exact"
            self.build(contender, program, "off", settings.check_flags)
            finished = self.execute(contender, program)
        return split_time(finished, settings.wall)[1], finished.stderr

    def check_exact(self) -> None:
        try:
            expected = self.exact_output(BASELINE)
            if not b"".join(expected).strip():
                self.result.verdict = "no output"
                return
            differing = []
            for contender in (name for name in self.contenders() if name not in (BASELINE, BLAS)):
                try:
                    if self.exact_output(contender) != expected:
                        differing.append(contender)
                except Failure as failure:
                    self.retire(contender, failure)
            if differing and self.exact_output(BASELINE, again=True) != expected:
                self.result.verdict = "output varies"
                return
        except Failure as failure:
            self.retire(BASELINE, failure)
            return
        for contender in differing:
            self.retire(contender, "the results differ from the original's")
        self.result.verdict = "DIFFERENT" if set(differing) - {POLLY} else "identical"

    def check_blas(self) -> None:
        finished = self.last_run[BLAS]
        if core := re.search(rb"^Core: (\S+)", finished.stderr, re.MULTILINE):
            self.result.blas_core = core[1].decode()
        if not checksums_agree(self.last_run[BASELINE].stdout, finished.stdout):
            self.retire(BLAS, "the checksum differs from the original's")

    def hold(self) -> Result:
        with holding(self.settings.lock, exclusive=False):
            for contender in self.options:
                self.optimize(contender)
            self.build_all()
        with holding(self.settings.lock, exclusive=True):
            self.time_all()
        if BLAS in self.contenders():
            self.check_blas()
        if self.settings.check and self.contenders():
            with holding(self.settings.lock, exclusive=False):
                self.check_exact()
        return self.conclude()


def measure(name: str, source: Path, settings: Settings) -> Result:
    if settings.keep:
        settings.keep.mkdir(parents=True, exist_ok=True)
        kept = tempfile.mkdtemp(prefix=f"{source.stem}-", dir=settings.keep.resolve())
        return Contest(name, source, settings, Path(kept)).hold()
    with tempfile.TemporaryDirectory(prefix="loopwright-bench-") as folder:
        return Contest(name, source, settings, Path(folder)).hold()
