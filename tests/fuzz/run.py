#!/usr/bin/env python3
"""Try Loopwright on random programs: its output must compute what the original does.

Programs are numbered, and a number always gives the same program. Exits 1 on any failure.
"""

import argparse
import os
import shlex
import shutil
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from generate import affects_its_file, c_file, generate
from shrink import Shrinker
from trial import BUILDS, HERE, Conditions, Failure, Tools, attempt


@dataclass
class Report:
    """The outcome of some programs."""

    counts: Counter = field(default_factory=Counter)
    features: Counter = field(default_factory=Counter)
    transformed_features: Counter = field(default_factory=Counter)
    seconds: Counter = field(default_factory=Counter)
    failures: list = field(default_factory=list)  # (numbers, kind, detail, files)

    def add_passed(self, programs, tally):
        self.counts.update(
            passed=len(programs),
            transformed=len(tally.transformed),
            not_finite=len(tally.not_finite),
        )
        self.seconds.update(tally.seconds)
        for program in programs:
            self.features.update(program.features)
            if program.number in tally.transformed:
                self.transformed_features.update(program.features)

    def add(self, other):
        for name in ("counts", "features", "transformed_features", "seconds"):
            getattr(self, name).update(getattr(other, name))
        self.failures += other.failures


def search(programs, conditions, tools, options, report):
    """Tries the programs together, and on a failure in smaller groups, to find whose it is."""
    if not programs or len(report.failures) >= options.max_failures:
        return
    try:
        report.add_passed(programs, attempt(programs, conditions, tools))
        return
    except Failure as caught:
        failure = caught
    if len(programs) == 1 and options.shrink:
        _, failure = Shrinker(programs[0], failure, conditions, tools, options.shrink).shrink()
    elif len(programs) > 1:
        suspects = [program for program in programs if program.number in failure.suspects]
        groups = [programs[: len(programs) // 2], programs[len(programs) // 2 :]]
        if suspects:
            groups = [[each] for each in suspects] + [[p for p in programs if p not in suspects]]
        known = len(report.failures)
        for group in groups:
            search(group, conditions, tools, options, report)
        # Otherwise it needs company, or luck as a race does, and the whole file is the evidence.
        if len(report.failures) > known:
            return
    numbers = [program.number for program in programs]
    report.failures.append((numbers, failure.kind, failure.detail, failure.files))


def run_batch(numbers, tools, options):
    conditions = Conditions.of_batch(numbers[0] // options.batch, options.build)
    report, programs = Report(), [generate(number) for number in numbers]
    files = [[program for program in programs if not affects_its_file(program)]]
    files += [[program] for program in programs if affects_its_file(program)]
    for file in files:
        search(file, conditions, tools, options, report)
    return report


def show_failure(failure, options):
    numbers, kind, detail, files = failure
    words = [f"--seed={numbers[0]}", f"--count={numbers[-1] - numbers[0] + 1}"]
    words += [f"--batch={options.batch}"] + [f"--build={options.build}"] * bool(options.build)
    words += [f"--opt={shlex.join(options.opt)}"] * bool(options.opt)
    words += [f"--flags={shlex.join(options.flags)}"] * bool(options.flags)
    again = shlex.join(words + ["--originals"] * options.originals)
    print(f"program {numbers[0]}: {kind} (again: {again})")
    print("".join(f"    {line}\n" for line in detail.splitlines()[:12]), end="")
    if options.keep:
        folder = options.keep / f"{numbers[0]}-{kind.replace(' ', '-').replace(chr(39), '')}"
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in {**files, "failure.txt": f"{kind} ({again})\n{detail}\n"}.items():
            (folder / name).write_text(text)
        print(f"    kept in {folder}")
    elif len(numbers) == 1:
        print(files["original.c"])
    sys.stdout.flush()


def show_summary(report, options, seconds):
    counts = report.counts
    if options.statistics:
        print(f"{'feature':44}programs  transformed")
        for feature, count in sorted(report.features.items()):
            print(f"{feature:44}{count:8}  {report.transformed_features[feature] / count:11.0%}")
        print(f"mostly NaN or infinite in some call: {counts['not_finite']} programs")
        print(", ".join(f"{step} {spent:.1f} s" for step, spent in report.seconds.items()))
    if counts["passed"] and not options.originals:
        share = counts["transformed"] / counts["passed"]
        print(f"transformed code ran in {counts['transformed']} programs ({share:.0%})")
    print(f"took {seconds:.0f} s")
    print(f"{counts['passed']} passed, {len(report.failures)} failed")


def at_least(least):
    def number(text):
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be at least {least}")
        return int(text)

    return number


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    built = os.environ.get("LOOPWRIGHT", str(HERE.parent.parent / "build" / "loopwright"))
    add("--seed", type=at_least(0), default=0, help="the first program's number (0)")
    add("--count", type=at_least(1), default=1000, help="how many programs (1000)")
    add("--jobs", type=at_least(1), default=len(os.sched_getaffinity(0)))
    add("--keep", type=Path, metavar="DIR", help="save each failure's files and commands")
    add("--batch", type=at_least(1), default=20, help="programs in one C file (20)")
    add("--build", choices=list(BUILDS), help="use this build alone, not each in turn")
    add("--shrink", type=at_least(0), default=60, metavar="SECONDS", help="for each failure (60)")
    add("--max-failures", type=at_least(1), default=10, metavar="N", help="stop after N (10)")
    add("--timeout", type=at_least(1), default=120, metavar="SECONDS", help="for a command (120)")
    add("--loopwright", default=built, metavar="PATH", help="$LOOPWRIGHT or build/loopwright")
    add("--opt", type=shlex.split, default=[], help="for opt, as in --opt='--strategy slices'")
    add("--flags", type=shlex.split, default=[], help="for the compiler, as in --flags=-O3")
    add("--statistics", action="store_true", help="show the share transformed for each feature")
    add("--originals", action="store_true", help="test the generator: build and run without opt")
    add("--print", action="store_true", help="only print the programs, as one C file")
    options = parser.parse_args()
    if not (options.originals or options.print or shutil.which(options.loopwright)):
        parser.error(f"{options.loopwright}: no such program")
    return options


def main():
    options = parse_options()
    numbers = range(options.seed, options.seed + options.count)
    if options.print:
        print(c_file([generate(number) for number in numbers]), end="")
        return 0
    batches = [list(group) for _, group in groupby(numbers, lambda n: n // options.batch)]
    loopwright = None if options.originals else os.path.abspath(shutil.which(options.loopwright))
    total, start = Report(), time.monotonic()
    with tempfile.TemporaryDirectory(prefix="loopwright-fuzz-") as folder:
        tools = Tools(loopwright, options.opt, options.flags, options.timeout, Path(folder))
        tools.build_harness()
        pool = ProcessPoolExecutor(options.jobs)
        try:
            for pending in [pool.submit(run_batch, batch, tools, options) for batch in batches]:
                report = pending.result()
                total.add(report)
                for failure in report.failures:
                    show_failure(failure, options)
                if sys.stderr.isatty():
                    print(f"{total.counts['passed']} of {options.count}", end="\r", file=sys.stderr)
                if len(total.failures) >= options.max_failures:
                    break
        finally:
            pool.shutdown(cancel_futures=True)
    show_summary(total, options, time.monotonic() - start)
    return 1 if total.failures else 0


if __name__ == "__main__":
    sys.exit(main())
