#!/usr/bin/env python3
"""Time C programs under a plain compiler, Polly and Loopwright, and check their results.

Each PROGRAM is a C file, or part of the name of the benchmarks in bench/ ("gemm", "applied/").
With none, all of those run. Everything after -- goes to every compiler and to `loopwright opt`.
"""

import argparse
import os
import re
import shlex
import sys
from pathlib import Path

from measure import BASELINE, BENCH, CLANG, Settings, measure
from report import Table, chart, columns_for


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def variant(text: str) -> tuple[str, list[str]]:
    name, equals, options = text.partition("=")
    if not equals or not re.fullmatch("[a-z0-9]+", name) or name == BASELINE:
        raise argparse.ArgumentTypeError("give a new name in lower case, then = and the options")
    return name, shlex.split(options)


def argument_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        usage="%(prog)s [OPTION]... [PROGRAM]... [-- FLAG...]",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    built = os.environ.get("LOOPWRIGHT", str(BENCH.parent / "build" / "loopwright"))
    cores = len(os.sched_getaffinity(0))
    add("programs", nargs="*", metavar="PROGRAM", help=argparse.SUPPRESS)
    add("--loopwright", default=built, metavar="PATH", help="$LOOPWRIGHT or build/loopwright")
    add("--opt", type=shlex.split, default=[], metavar="OPTIONS", help="as in --opt=--reassociate")
    add(
        "--also",
        type=variant,
        action="append",
        default=[],
        metavar="NAME=OPTIONS",
        help="add a column for `opt` with other options, as in --also free=--strategy=free",
    )
    add("--compiler", choices=["gcc", "clang"], default="gcc", help="for the original and output")
    add("--march", default="native", help="the compilers' -march (native)")
    add("--contract", choices=["fast", "on", "off"], default="fast", help="when timing (fast)")
    add("--threads", type=positive, default=cores, metavar="N", help="all cores by default")
    add("--runs", type=positive, default=3, metavar="N", help="keep the best of N; of 1 above 3 s")
    add("--timeout", type=positive, default=300, metavar="SECONDS", help="for each command (300)")
    add("--no-polly", action="store_true", help="leave Polly out")
    add("--blas", action="store_true", help="add OpenBLAS for the kernels in bench/blas")
    add("--blas-core", metavar="TYPE", help="--blas with this core type, such as SkylakeX or auto")
    add("--no-check", action="store_true", help="do not compare results")
    add("--check-flags", type=shlex.split, default=[], metavar="FLAGS", help="only when comparing")
    add("--wall", action="store_true", help="take wall time even if a program prints its seconds")
    add("--format", choices=["text", "markdown", "tsv"], default="text")
    add("--svg", type=Path, metavar="FILE", help="also draw a bar chart")
    add("--keep", type=Path, metavar="DIR", help="keep the optimized sources and the programs")
    add("--lock", type=Path, metavar="FILE", help="flock FILE: shared to build, exclusive to time")
    return parser


def select_programs(words: list[str]) -> dict[str, Path]:
    """Maps the name shown in the table to the source file."""
    own = {
        f"{group}/{path.stem}": path
        for group in ("classic", "applied", "slices")
        for path in sorted((BENCH / group).glob("*.c"))
    }
    chosen: dict[str, Path] = {}
    for word in words:
        if word.endswith(".c"):
            path = Path(word)
            if not path.is_file():
                raise LookupError(f"{word}: no such file")
            chosen[word if path.stem in chosen else path.stem] = path.parent.resolve() / path.name
        elif matches := {name: path for name, path in own.items() if word in name}:
            chosen |= matches
        else:
            raise LookupError(f"no benchmark has '{word}' in its name")
    return chosen or own


def main(arguments: list[str]) -> int:
    cut = arguments.index("--") if "--" in arguments else len(arguments)
    parser = argument_parser()
    options = parser.parse_intermixed_args(arguments[:cut])
    try:
        programs = select_programs(options.programs)
    except LookupError as error:
        parser.error(str(error))
    for path in (options.svg, options.lock):
        if path and (path.is_dir() or not os.access(path.parent, os.W_OK)):
            parser.error(f"{path}: cannot be written")
    settings = Settings(
        loopwright=options.loopwright,
        opt_options=options.opt,
        variants=dict(options.also),
        compiler=CLANG if options.compiler == "clang" else "gcc",
        march=options.march,
        contract=options.contract,
        flags=arguments[cut + 1 :],
        check_flags=options.check_flags,
        threads=options.threads,
        runs=options.runs,
        timeout=options.timeout,
        polly=not options.no_polly,
        blas_core=options.blas_core or ("" if options.blas else None),
        check=not options.no_check,
        wall=options.wall,
        keep=options.keep,
        lock=options.lock,
    )
    title = (
        f"Speed-up over {settings.compiler} -O3 -march={settings.march} "
        f"-ffp-contract={settings.contract}, threads: {settings.threads}"
    )
    print(title, file=sys.stderr)
    table = Table(options.format, columns_for(settings), list(programs))
    print(table.heading(), flush=True)
    results = []
    for name, source in programs.items():
        result = measure(name, source, settings)
        results.append(result)
        print(table.row(result), flush=True)
        for contender, problem in result.problems.items():
            print(f"{name}: {contender}: {problem}", file=sys.stderr)
    print(table.summary(results), flush=True)
    for core in {result.blas_core for result in results if result.blas_core}:
        print(f"OpenBLAS ran its {core} kernels", file=sys.stderr)
    if options.svg:
        options.svg.write_text(chart(results, title), encoding="utf-8")
    return 1 if any(result.failed for result in results) else 0


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
