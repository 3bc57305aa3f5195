#!/usr/bin/env python3
"""Measures how many times longer `loopwright trace` takes than the program at -O2.

The time to build is that of the same command on a tiny size.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from process import Failure, run

ROOT = Path(__file__).resolve().parent.parent
SOURCE = ROOT / "bench/trace/kernels.c"
LOOPWRIGHT = os.environ.get("LOOPWRIGHT", str(ROOT / "build/loopwright"))
SIZES = {"product": 300, "seidel": 1000, "scatter": 1000000, "sparse": 1000000}
TINY = 4
TIMEOUT = 600


def best(command: list[str], runs: int) -> float:
    return min(run(command[0], command, TIMEOUT).seconds for _ in range(runs))


def trace(name: str, size: int) -> list[str]:
    lines = SOURCE.read_text().splitlines()
    line = next(number for number, text in enumerate(lines, 1) if f"/* {name} */" in text)
    return [LOOPWRIGHT, "trace", str(SOURCE), f"--loop={line}", f"--args={name} {size}"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--runs", type=int, default=3, help="take the best of so many (3)")
    options = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as folder:
            program = f"{folder}/plain"
            run("cc", ["cc", "-O2", str(SOURCE), "-o", program], TIMEOUT)
            print(f"{'':10}{'plain':>8}{'traced':>8}{'build':>8}{'ratio':>8}{'with build':>12}")
            for name in options.only:
                plain = best([program, name, str(SIZES[name])], options.runs)
                whole = best(trace(name, SIZES[name]), options.runs)
                build = best(trace(name, TINY), options.runs)
                print(
                    f"{name:10}{plain:8.3f}{whole:8.2f}{build:8.2f}"
                    f"{(whole - build) / plain:8.1f}{whole / plain:12.1f}",
                    flush=True,
                )
    except Failure as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
