#!/usr/bin/env python3
"""Time C programs with and without Loopwright, and check their results.

Each PROGRAM is one of these. With none, all the benchmarks in bench/ run.
  a word       the benchmarks that have it in their name: "programs/", "plasma", "gemm"
  FILE.c       a kernel, which goes through `loopwright opt`, beside Polly
  FOLDER       a whole program, which goes through `loopwright cc`, beside its own OpenMP
  LIST.txt     whole programs, one to a line: NAME FILE... [FLAG]... [-- ARGUMENT...]
Everything after -- goes to every compiler and to `loopwright opt`.
"""

import argparse
import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from measure import BASELINE, BENCH, CLANG, Result, Settings, measure
from report import Column, Table, chart, kernel_columns, whole_columns
from whole import Program, measure_whole, program_in, programs_listed

Subject = TypeVar("Subject")


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def variant(text: str) -> tuple[str, list[str]]:
    name, equals, options = text.partition("=")
    if not equals or not re.fullmatch("[a-z0-9]+", name) or name == BASELINE:
        raise argparse.ArgumentTypeError("give a new name in lower case, then = and the options")
    return name, shlex.split(options)


def pattern(text: str) -> re.Pattern[bytes]:
    try:
        return re.compile(os.fsencode(text))
    except re.error as error:
        raise argparse.ArgumentTypeError(str(error)) from error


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
    add("--contract", choices=["fast", "on", "off"], help="fast for kernels, otherwise off")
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
    add = parser.add_argument_group("for whole programs").add_argument
    add("--args", type=shlex.split, default=[], metavar="WORDS", help="their arguments: a size")
    add("--ignore", type=pattern, metavar="REGEX", help="do not compare the lines that have it")
    add("--no-openmp", action="store_true", help="leave out our build with their OpenMP")
    add("--only", choices=["build", "time"], help="build into --keep's DIR, or time what is there")
    return parser


def select_programs(words: list[str]) -> tuple[dict[str, Program], dict[str, Path]]:
    """The whole programs and the kernels, by the names shown in the table."""
    own_programs = {
        f"programs/{path.parent.name}": program_in(path.parent)
        for path in sorted(BENCH.glob("programs/*/main.c"))
    }
    own_kernels = {
        f"{group}/{path.stem}": path
        for group in ("classic", "applied", "slices")
        for path in sorted((BENCH / group).glob("*.c"))
    }
    if not words:
        return own_programs, own_kernels
    programs: dict[str, Program] = {}
    kernels: dict[str, Path] = {}
    for word in words:
        path = Path(word)
        if word.endswith(".c"):
            if not path.is_file():
                raise LookupError(f"{word}: no such file")
            kernels[word if path.stem in kernels else path.stem] = path.parent.resolve() / path.name
        elif word.endswith(".txt"):
            programs |= programs_listed(path)
        elif any(word in name for name in [*own_programs, *own_kernels]):
            programs |= {name: program for name, program in own_programs.items() if word in name}
            kernels |= {name: source for name, source in own_kernels.items() if word in name}
        elif path.is_dir():
            name = path.resolve().name
            programs[word if name in programs else name] = program_in(path)
        else:
            raise LookupError(f"no benchmark has '{word}' in its name")
    return programs, kernels


def title_for(settings: Settings) -> str:
    return (
        f"Speed-up over {settings.compiler} -O3 -march={settings.march} "
        f"-ffp-contract={settings.contract}, threads: {settings.threads}"
    )


def tabulate(
    subjects: Mapping[str, Subject],
    measure_one: Callable[[str, Subject, Settings], Result],
    settings: Settings,
    columns: list[Column],
    style: str,
) -> list[Result]:
    if not subjects:
        return []
    print(title_for(settings), file=sys.stderr)
    table = Table(style, columns, list(subjects))
    print(table.heading(), flush=True)
    results = []
    for name, subject in subjects.items():
        result = measure_one(name, subject, settings)
        results.append(result)
        print(table.row(result), flush=True)
        for contender, problem in result.problems.items():
            print(f"{name}: {contender}: {problem}", file=sys.stderr)
    if settings.stage != "build":
        print(table.summary(results), flush=True)
    return results


def main(arguments: list[str]) -> int:
    cut = arguments.index("--") if "--" in arguments else len(arguments)
    parser = argument_parser()
    options = parser.parse_intermixed_args(arguments[:cut])
    try:
        programs, kernels = select_programs(options.programs)
    except LookupError as error:
        parser.error(str(error))
    if options.only and (kernels or not options.keep):
        parser.error("--only needs --keep, and whole programs alone, such as programs/")
    for path in (options.svg, options.lock):
        if path and (path.is_dir() or not os.access(path.parent, os.W_OK)):
            parser.error(f"{path}: cannot be written")
    settings = Settings(
        loopwright=os.path.abspath(shutil.which(options.loopwright) or options.loopwright),
        opt_options=options.opt,
        variants=dict(options.also),
        compiler=CLANG if options.compiler == "clang" else "gcc",
        march=options.march,
        contract=options.contract or "fast",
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
        with_openmp=not options.no_openmp,
        arguments=options.args,
        ignore=options.ignore,
        stage=options.only,
    )
    whole = replace(settings, contract=options.contract or "off")
    results = tabulate(programs, measure_whole, whole, whole_columns(whole), options.format)
    if programs and kernels:
        print(flush=True)
    results += tabulate(kernels, measure, settings, kernel_columns(settings), options.format)
    for core in {result.blas_core for result in results if result.blas_core}:
        print(f"OpenBLAS ran its {core} kernels", file=sys.stderr)
    if options.svg:
        title = title_for(settings if kernels else whole)
        options.svg.write_text(chart(results, title), encoding="utf-8")
    return 1 if any(result.failed for result in results) else 0


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
