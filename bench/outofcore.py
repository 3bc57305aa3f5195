#!/usr/bin/env python3
"""Measures `loopwright ooc` against the disk and against the optimized function in memory.

At full size this needs 13 GB free in FOLDER and 5 GB of memory. Every result is compared with the
one in memory, and the exit status is 1 if any differs.
"""

import argparse
import ctypes
import mmap
import multiprocessing
import os
import re
import shutil
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from process import Failure, run

ROOT = Path(__file__).resolve().parent.parent
GRID = ROOT / "examples/large_grid.c"
PRODUCT = ROOT / "examples/matrix_product.c"
LOOPWRIGHT = os.environ.get("LOOPWRIGHT", str(ROOT / "build/loopwright"))
TIMEOUT = 3600
HEADER_BYTES = 4096  # of the files that `ooc` writes
MIB = 1 << 20


@dataclass(frozen=True)
class Call:
    """Arguments are in the function's order. An array without a file is only written."""

    source: Path
    function: str
    numbers: dict[str, int]
    arrays: dict[str, Path | None]
    result: str


@dataclass(frozen=True)
class DiskRun:
    seconds: float
    command_seconds: float  # with planning and building
    peak_megabytes: float
    predicted_bytes: int
    moved_bytes: int


def call_in_memory(call: Call, library: Path, result: Path) -> float:
    size = 8 * call.numbers["n"] ** 2
    buffers = {name: mmap.mmap(-1, size, mmap.MAP_PRIVATE) for name in call.arrays}
    for name, path in call.arrays.items():
        buffers[name].madvise(mmap.MADV_HUGEPAGE)
        with open(path or "/dev/zero", "rb") as file:
            file.seek(HEADER_BYTES)
            file.readinto(buffers[name])
    function = getattr(ctypes.CDLL(str(library)), call.function)
    numbers = [ctypes.c_long(number) for number in call.numbers.values()]
    pointers = [ctypes.byref(ctypes.c_char.from_buffer(buffer)) for buffer in buffers.values()]
    start = time.perf_counter()
    function(*numbers, *pointers)
    seconds = time.perf_counter() - start
    with result.open("rb") as file:
        file.seek(HEADER_BYTES)
        if any(file.read(MIB) != buffers[call.result].read(MIB) for _ in range(0, size, MIB)):
            raise Failure(f"{call.function}: the result differs from the one in memory")
    return seconds


class Bench:
    def __init__(self, folder: Path, runs: int, shrink: int) -> None:
        self.folder, self.runs, self.shrink = folder, runs, shrink
        self.out = folder / "out"

    def run_once(self, call: Call, memory: int, ranks: int) -> DiskRun:
        shutil.rmtree(self.out, ignore_errors=True)
        bindings: dict[str, object] = {**call.numbers, **call.arrays}
        command = [LOOPWRIGHT, "ooc", str(call.source), "--function", call.function]
        command += ["--memory", str(memory // self.shrink**2), "--out", str(self.out)]
        command += [f"{name}={value}" for name, value in bindings.items() if value]
        command += ["--ranks", str(ranks)] if ranks else []
        env = {**os.environ, "OMP_NUM_THREADS": "1"} if ranks else None
        done = run("ooc", command, TIMEOUT, env)
        report = done.stdout.decode()
        rows = re.findall(r"^bytes \w+ +(\d+) +(\d+)$", report, re.MULTILINE)
        predicted, moved = (sum(map(int, column)) for column in zip(*rows))
        seconds = max(0.01, float(report.split()[-2]))
        return DiskRun(seconds, done.seconds, done.peak_megabytes, predicted, moved)

    def on_disk(self, call: Call, memory: int, ranks: int = 0) -> DiskRun:
        runs = [self.run_once(call, memory, ranks) for _ in range(self.runs)]
        return min(runs, key=lambda one: one.seconds)

    def in_memory(self, call: Call) -> float:
        """Also checks the latest result on disk."""
        source, library = self.folder / "optimized.c", self.folder / "optimized.so"
        run("opt", [LOOPWRIGHT, "opt", str(call.source), "-o", str(source)], TIMEOUT)
        flags = ["-O3", "-march=native", "-ffp-contract=off", "-fopenmp", "-shared", "-fPIC"]
        run("cc", ["cc", *flags, f"-I{ROOT}/examples", str(source), "-o", str(library)], TIMEOUT)
        # In another process, or its memory would count towards the peak of our later children.
        # A forked one would get no threads.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            job = (call, library, self.out / f"{call.result}.npy")
            return min(pool.submit(call_in_memory, *job).result() for _ in range(self.runs))

    def copy_seconds(self, path: Path) -> float:
        shutil.rmtree(self.out)
        self.out.mkdir()
        flags = ["bs=8M", "iflag=direct", "oflag=direct", "conv=fsync"]
        return run("dd", ["dd", f"if={path}", f"of={self.out}/copy", *flags], TIMEOUT).seconds

    def grid(self, side: int) -> tuple[int, Path]:
        n = side // self.shrink
        self.run_once(Call(GRID, "fill", {"n": n}, {"a": None}, "a"), 128 * MIB, 0)
        return n, (self.out / "a.npy").replace(self.folder / "grid.npy")

    def relaxation(self, side: int, steps: int) -> Call:
        n, path = self.grid(side)
        return Call(GRID, "relax", {"steps": steps, "n": n}, {"a": path}, "a")

    def product(self, side: int) -> Call:
        n, path = self.grid(side)
        return Call(PRODUCT, "multiply", {"n": n}, {"a": path, "b": path, "c": None}, "c")


def show(label: str, value: float, unit: str) -> None:
    print(f"  {label:<44}{value:>10.2f} {unit}", flush=True)


def show_run(disk: DiskRun, label: str = "on disk") -> None:
    show(label, disk.seconds, "s")
    show("  with planning and building", disk.command_seconds, "s")
    show("  peak memory", disk.peak_megabytes, "MiB")
    show("  bytes moved", disk.moved_bytes / 1e6, "MB")
    show("  bytes predicted", disk.predicted_bytes / 1e6, "MB")


def measure_sweep(bench: Bench) -> None:
    """One Gauss-Seidel sweep of a 4 GiB grid in 128 MiB"""
    call = bench.relaxation(23170, 1)
    show_run(disk := bench.on_disk(call, 128 * MIB))
    show("in memory", memory := bench.in_memory(call), "s")
    copy = min(bench.copy_seconds(bench.folder / "grid.npy") for _ in range(bench.runs))
    show("direct-I/O copy of the file", copy, "s")
    show("on disk / the larger of those two", disk.seconds / max(copy, memory), "x")


def measure_steps(bench: Bench) -> None:
    """32 sweeps of the same grid"""
    call = bench.relaxation(23170, 32)
    show_run(disk := bench.on_disk(call, 128 * MIB))
    show("in memory", bench.in_memory(call), "s")
    pass_bytes = 2 * 8 * call.numbers["n"] ** 2
    show("bytes moved / those of 32 passes", 100 * disk.moved_bytes / (32 * pass_bytes), "%")


def compare_product(bench: Bench, side: int) -> None:
    call = bench.product(side)
    show_run(disk := bench.on_disk(call, 3 * 8 * side**2 // 10))
    show("in memory", memory := bench.in_memory(call), "s")
    show("speed on disk / speed in memory", 100 * memory / disk.seconds, "%")


def measure_product(bench: Bench) -> None:
    """A product of 6000 x 6000 matrices, with a tenth of the three in memory"""
    compare_product(bench, 6000)


def measure_large_product(bench: Bench) -> None:
    """The same at 8000 x 8000"""
    compare_product(bench, 8000)


def compare_ranks(bench: Bench, call: Call, memory: int) -> None:
    show_run(one := bench.on_disk(call, memory, ranks=1), "on 1 rank")
    show_run(two := bench.on_disk(call, memory, ranks=2), "on 2 ranks")
    show("in memory, on all cores", bench.in_memory(call), "s")
    show("speed-up of 2 ranks", one.seconds / two.seconds, "x")


def measure_ranks(bench: Bench) -> None:
    """A product of 6000 x 6000 matrices on single-threaded ranks of 128 MiB"""
    compare_ranks(bench, bench.product(6000), 128 * MIB)


def measure_pipeline(bench: Bench) -> None:
    """100 sweeps of a 10000 x 10000 grid on single-threaded ranks of 64 MiB"""
    compare_ranks(bench, bench.relaxation(10000, 100), 64 * MIB)


MEASURES = {
    "sweep": measure_sweep,
    "steps": measure_steps,
    "product": measure_product,
    "large-product": measure_large_product,
    "ranks": measure_ranks,
    "pipeline": measure_pipeline,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="on the disk to measure")
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=list(MEASURES))
    parser.add_argument("--runs", type=int, default=3, help="take the best of so many (3)")
    parser.add_argument("--shrink", type=int, default=1, help="divide each side by this (1)")
    options = parser.parse_args()
    if min(options.runs, options.shrink) < 1:
        parser.error("--runs and --shrink must be positive")
    try:
        with tempfile.TemporaryDirectory(dir=options.folder) as folder:
            bench = Bench(Path(folder).resolve(), options.runs, options.shrink)
            for name in options.only:
                print(MEASURES[name].__doc__, flush=True)
                MEASURES[name](bench)
    except (Failure, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
