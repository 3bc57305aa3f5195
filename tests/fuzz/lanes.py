#!/usr/bin/env python3
"""Run random loops in vector lanes, wherever that is legal, and compare them with the originals.

Results and errno must be equal, and no exception flag may be added. Exits 1 on any failure.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from lanes_programs import c_file

HERE = Path(__file__).resolve().parent
TARGETS = {"x86-64": "sse2", "x86-64-v3": "avx2", "x86-64-v4": "avx512vl"}
FLAGS = ["-w", "-ffp-contract=off", f"-I{HERE}"]


class Failure(Exception):
    pass


def run(*words, **variables):
    words = [str(word) for word in words]
    done = subprocess.run(words, capture_output=True, text=True, env={**os.environ, **variables})
    if done.returncode:
        raise Failure(f"{' '.join(words)}: status {done.returncode}\n{done.stderr[-2000:]}")
    return done.stdout


def results(folder, source, compiler, *flags):
    program = folder / "program"
    run(compiler, *FLAGS, *flags, source, folder / "harness.o", "-lm", "-o", program)
    lines = run("timeout", 60, program, OMP_NUM_THREADS="2", OMP_WAIT_POLICY="passive").splitlines()
    return [line.split() for line in lines]


def try_batch(numbers, turn, folder, options):
    """Returns how many of the programs have loops in lanes."""
    original, optimized = folder / "original.c", folder / "optimized.c"
    original.write_text(c_file(numbers))
    choice = ("outer", "outer", "inner")[turn % 3]
    command = [options.loopwright, "opt", original, "-o", optimized, "--", *FLAGS]
    run(*command, LOOPWRIGHT_DEBUG_LANES=choice)
    compiler = options.compiler[turn % len(options.compiler)]
    level = ("-O2", "-O1", "-O3", "-O2", "-O1")[turn % 5]
    # Without optimization, every operation is carried out, and raises what it may.
    plain = results(folder, original, compiler, "-O0")
    expected = results(folder, original, compiler, level)
    for target in options.target:
        flags = [level, f"-march={target}", "-DLOOPWRIGHT_MIN_WORK=0"] + ["-fopenmp"] * (turn % 2)
        got = results(folder, optimized, compiler, *flags)
        for ours, theirs, most in zip(got, expected, plain):
            added = int(ours[4]) & ~int(theirs[4]) & ~int(most[4])
            if ours[:4] != theirs[:4] or (added and "clang" not in compiler):
                raise Failure(
                    f"kernel{numbers[int(ours[0])]}, {choice}, {compiler} {' '.join(flags)}: "
                    f"size, hash, errno and flags are {ours[1:]}, not {theirs[1:]}"
                )
    parts = optimized.read_text().split("/* loopwright:")
    in_lanes = "".join(part for part in parts if "  LW_LANES_OF(" in part)
    return len(set(re.findall(r"lw_kernel\d+", in_lanes)))


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    built = os.environ.get("LOOPWRIGHT", str(HERE.parent.parent / "build" / "loopwright"))
    add("--seed", type=int, default=0, help="the first program's number (0)")
    add("--count", type=int, default=100, help="how many programs (100)")
    add("--batch", type=int, default=10, help="programs in one C file (10)")
    add("--compiler", action="append", help="batches take these in turn (gcc)")
    add("--target", action="append", choices=list(TARGETS), help="all that this processor has")
    add("--keep", type=Path, metavar="DIR", help="save each failure's files")
    add("--loopwright", default=built, metavar="PATH", help="$LOOPWRIGHT or build/loopwright")
    options = parser.parse_args()
    features = Path("/proc/cpuinfo").read_text().split()
    options.target = options.target or [name for name in TARGETS if TARGETS[name] in features]
    options.compiler = options.compiler or ["gcc"]
    return options


def main():
    options = parse_options()
    end, in_lanes, failures = options.seed + options.count, 0, 0
    with tempfile.TemporaryDirectory(prefix="loopwright-lanes-") as name:
        folder = Path(name)
        run("gcc", "-O1", "-c", HERE / "lanes_harness.c", "-o", folder / "harness.o")
        for first in range(options.seed, end, options.batch):
            numbers = range(first, min(first + options.batch, end))
            try:
                in_lanes += try_batch(numbers, first // options.batch, folder, options)
            except Failure as failure:
                failures += 1
                print(f"--seed={first} --count={len(numbers)}: {failure}", flush=True)
                for source in folder.glob("*.c") if options.keep else []:
                    options.keep.mkdir(parents=True, exist_ok=True)
                    (options.keep / f"{first}-{source.name}").write_text(source.read_text())
    print(f"{options.count} programs, {in_lanes} with loops in lanes; {failures} files failed")
    return 1 if failures or not in_lanes else 0


if __name__ == "__main__":
    sys.exit(main())
