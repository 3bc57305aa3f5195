#!/usr/bin/env python3
"""Run random loops in vector lanes, wherever that is legal, and compare them with the originals.

Results and errno must be equal, and no exception flag may be added. Exits 1 on any failure.
Most of the time goes to the compiler, so only the vector loops are built for each target.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from lanes_programs import c_file

HERE = Path(__file__).resolve().parent
TARGETS = {"x86-64": "sse2", "x86-64-v3": "avx2", "x86-64-v4": "avx512vl"}
FLAGS = ["-w", "-ffp-contract=off", f"-I{HERE}"]
WORK = re.compile(r"(?m)^LW_OUTLINE int (\w+_work)(\(.*\)) \{")


class Failure(Exception):
    pass


def run(*words, **variables):
    words = [str(word) for word in words]
    done = subprocess.run(words, capture_output=True, text=True, env={**os.environ, **variables})
    if done.returncode:
        raise Failure(f"{' '.join(words)}: status {done.returncode}\n{done.stderr[-2000:]}")
    return done.stdout


def compiled(folder, name, text, *command):
    (folder / f"{name}.c").write_text(text)
    run(*command, *FLAGS, "-c", folder / f"{name}.c", "-o", folder / f"{name}.o")
    return folder / f"{name}.o"


def results(folder, compiler, *words):
    program = folder / "program"
    run(compiler, *words, folder / "harness.o", "-lm", "-o", program)
    lines = run("timeout", 600, program, OMP_NUM_THREADS="2", OMP_WAIT_POLICY="passive")
    return [line.split() for line in lines.splitlines()]


def work_alone(text):
    """The functions that hold the vector loops, each of which leaves a mark when it runs."""
    text = WORK.sub(r"int \1\2 {", text)
    text = re.sub(r"(?m)^double (?=kernel)", "static inline double ", text)
    text = re.sub(r"(?m)^kernel \*const kernels.*", "", text)
    return re.sub(r"(?m)^ +LW_TAKE_(ALL|SOME)\(.*", r"\g<0> has_used_lanes = 1;", text)


def all_but_work(text, compiler):
    """The tests before a loop take long to optimize, and are not what is tried here."""
    plain = "optnone" if "clang" in compiler else 'optimize("O0")'
    text = re.sub(r"(?m)^LW_UNCHECKED int \w+_run", rf"__attribute__(({plain})) \g<0>", text)
    # The kernels' types are apart, though a compiler takes them to be only from -O2 on.
    text = text.replace("LW_TYPES_ARE_APART &&", "")
    return WORK.sub(r"int \1\2; static inline int \1_unused\2 {", text)


def try_batch(numbers, turn, folder, options):
    """Returns, for each target, how many of the programs have run in lanes."""
    compiler = options.compiler[turn % len(options.compiler)]
    level = options.level[turn % len(options.level)]
    choice = ("outer", "outer", "inner")[turn % 3]
    source = c_file(numbers, may_fold=level != "0")

    def bare(level):
        return results(folder, compiler, compiled(folder, "original", source, compiler, level))

    # Without optimization, every operation is carried out, and raises what it may.
    plain = bare("-O0")
    expected = plain if level == "0" else bare(f"-O{level}")
    # Otherwise `opt` would build the file several times, to see what gcc fuses.
    trust = [] if "clang" in compiler else ["-ffp-contract=fast"]
    command = [options.loopwright, "opt", folder / "original.c", "--", *FLAGS, *trust]
    text = run(*command, LOOPWRIGHT_DEBUG_LANES=choice, CC=compiler)
    threads = ["-fopenmp"] * (turn // 2 % 2)
    build = [compiler, f"-O{level}", "-D__OPTIMIZE__", "-DLOOPWRIGHT_MIN_WORK=0", *threads]
    widest = f"-march={max(options.target)}"
    rest = compiled(folder, "rest", all_but_work(text, compiler), *build, widest)
    in_lanes = Counter()
    gathers = ["-mavx512bf16"] * (turn % 4 > 0)  # this only has them made by one instruction
    for target in options.target:
        march = [f"-march={target}", *(gathers if target == "x86-64-v4" else [])]
        work = compiled(folder, "work", work_alone(text), *build, *march)
        got = results(folder, compiler, rest, work, *threads)
        for ours, theirs, most in zip(got, expected, plain, strict=True):
            added = int(ours[4]) & ~int(theirs[4]) & ~int(most[4])
            # A compiler may drop a call whose result is not used, and its errno with it.
            same = ours[:3] == theirs[:3] and ours[3] in (theirs[3], most[3])
            if not same or (added and "clang" not in compiler):
                raise Failure(
                    f"kernel{numbers[int(ours[0])]}, {choice}, {' '.join(build + march)}: "
                    f"size, hash, errno and flags are {ours[1:5]}, not {theirs[1:5]}"
                )
        in_lanes[target] = len({line[0] for line in got if line[5] == "1"})
    return in_lanes


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    built = os.environ.get("LOOPWRIGHT", str(HERE.parent.parent / "build" / "loopwright"))
    add("--seed", type=int, default=0, help="the first program's number (0)")
    add("--count", type=int, default=100, help="how many programs (100)")
    add("--batch", type=int, default=50, help="programs in one C file (50)")
    add("--compiler", action="append", help="batches take these in turn (gcc)")
    add("--level", action="append", choices="0123", help="of -O, likewise (2, 1, 3, 2, 1)")
    add("--target", action="append", choices=list(TARGETS), help="all that this processor has")
    add("--keep", type=Path, metavar="DIR", help="save each failure's files")
    add("--loopwright", default=built, metavar="PATH", help="$LOOPWRIGHT or build/loopwright")
    options = parser.parse_args()
    features = Path("/proc/cpuinfo").read_text().split()
    options.target = options.target or [name for name in TARGETS if TARGETS[name] in features]
    options.compiler = options.compiler or ["gcc"]
    options.level = options.level or "21321"
    return options


def main():
    options = parse_options()
    end, in_lanes, failures = options.seed + options.count, Counter(), 0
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
    ran = ", ".join(f"{in_lanes[target]} on {target}" for target in options.target)
    print(f"{options.count} programs; in lanes: {ran}; {failures} files failed")
    return 1 if failures or not in_lanes else 0


if __name__ == "__main__":
    sys.exit(main())
