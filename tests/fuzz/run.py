#!/usr/bin/env python3
"""Try Loopwright on random programs: its output must compute what the original does.

Programs are numbered, and a number always gives the same program. From 1000000 on, their
loops are irregular. Exits 1 on any failure, or if new loops ran in under half of the programs.
"""

import argparse
import os
import resource
import shlex
import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from builds import HERE, Failure, Tools, cpu_seconds
from conditions import BUILDS, ROUTES, Conditions
from generate import affects_its_file, c_files, generate
from shrink import Shrinker
from trial import attempt

LEAST_SHARE = 0.5
LEAST_SAMPLE = 50  # programs; the share of fewer says little
PROGRESS_EVERY = 500


@dataclass
class Report:
    """The outcome of some programs."""

    counts: Counter = field(default_factory=Counter)
    features: Counter = field(default_factory=Counter)
    transformed_features: Counter = field(default_factory=Counter)
    seconds: Counter = field(default_factory=Counter)
    failures: list = field(default_factory=list)  # (numbers, kind, detail, files)

    def add_passed(self, programs, tally):
        numbers = {program.number for program in programs}
        self.counts.update(
            passed=len(programs),
            transformed=len(tally.transformed & numbers),
            not_finite=len(tally.not_finite & numbers),
        )
        self.seconds.update(tally.seconds)
        for program in programs:
            self.features.update(program.features)
            if program.number in tally.transformed:
                self.transformed_features.update(program.features)

    @property
    def share(self):
        return self.counts["transformed"] / max(self.counts["passed"], 1)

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
            groups = [[each] for each in suspects]
            others = [program for program in programs if program not in suspects]
            if failure.tally:
                report.add_passed(others, failure.tally)
            else:
                groups.append(others)
        known = len(report.failures)
        for group in groups:
            search(group, conditions, tools, options, report)
        # Otherwise it needs company, or luck as a race does, and the whole file is the evidence.
        if len(report.failures) > known:
            return
    numbers = [program.number for program in programs]
    shapes = sorted({name for p in programs for name in p.features if name.startswith("shape")})
    detail = f"{', '.join(shapes)}; {conditions}\n{failure.detail}"
    report.failures.append((numbers, failure.kind, detail, failure.files))


def run_batch(numbers, tools, options):
    conditions = Conditions.of_batch(numbers[0] // options.batch, options.build, options.route)
    report, programs = Report(), [generate(number) for number in numbers]
    programs = [program for program in programs if program.features >= set(options.feature)]
    files = [[program for program in programs if not affects_its_file(program)]]
    files += [[program] for program in programs if affects_its_file(program)]
    for file in files:
        search(file, conditions, tools, options, report)
    return report


def show_failure(failure, options):
    numbers, kind, detail, files = failure
    words = [f"--seed={numbers[0]}", f"--count={numbers[-1] - numbers[0] + 1}"]
    words += [f"--batch={options.batch}"] + [f"--build={options.build}"] * bool(options.build)
    words += [f"--route={options.route}"] * bool(options.route)
    words += [f"--feature={feature}" for feature in options.feature]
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


def show_progress(report, options, following):
    left = options.seed + options.count - following
    print(
        f"{options.count - left} of {options.count}: {len(report.failures)} failed, "
        f"{report.share:.0%} ran new loops (resume: --seed={following} --count={left})",
        flush=True,
    )


def show_summary(report, options):
    counts = report.counts
    if options.statistics:
        print(f"{'feature':44}programs  transformed")
        for feature, count in sorted(report.features.items()):
            print(f"{feature:44}{count:8}  {report.transformed_features[feature] / count:11.0%}")
        print(f"mostly NaN or infinite in some call: {counts['not_finite']} programs")
        print(", ".join(f"{step} {spent:.1f} s" for step, spent in report.seconds.items()))
    if counts["passed"] and not options.originals:
        print(f"transformed code ran in {counts['transformed']} programs ({report.share:.0%})")
    seconds = cpu_seconds() + cpu_seconds(resource.RUSAGE_SELF)
    tried = counts["passed"] + len(report.failures)
    print(f"took {seconds:.0f} s of CPU time, {seconds / max(tried, 1):.3f} s a program")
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
    add("--batch", type=at_least(1), default=50, help="programs in one C file (50)")
    add("--build", choices=list(BUILDS), help="use this build alone, not a sample")
    add("--route", choices=list(ROUTES), help="use this subcommand alone; opt if --opt is given")
    add("--feature", action="append", default=[], help="try only the programs that have it")
    add("--shrink", type=at_least(0), default=60, metavar="SECONDS", help="for each failure (60)")
    add("--max-failures", type=at_least(1), default=sys.maxsize, metavar="N", help="stop after N")
    add("--timeout", type=at_least(1), default=120, metavar="SECONDS", help="for a command (120)")
    add("--loopwright", default=built, metavar="PATH", help="$LOOPWRIGHT or build/loopwright")
    add("--opt", type=shlex.split, default=[], help="for opt, as in --opt='--strategy slices'")
    add("--flags", type=shlex.split, default=[], help="for the compiler, as in --flags=-O3")
    add("--statistics", action="store_true", help="show the share transformed for each feature")
    add("--originals", action="store_true", help="test the generator: build and run without opt")
    add("--print", action="store_true", help="only print the programs, as C files")
    options = parser.parse_args()
    options.route = options.route or ("opt" if options.opt else None)
    if not (options.originals or options.print or shutil.which(options.loopwright)):
        parser.error(f"{options.loopwright}: no such program")
    return options


def main():
    options = parse_options()
    numbers = range(options.seed, options.seed + options.count)
    if options.print:
        for name, text in c_files([generate(number) for number in numbers]).items():
            print(f"/* {name} */\n{text}", end="")
        return 0
    batches = [list(group) for _, group in groupby(numbers, lambda n: n // options.batch)]
    loopwright = None if options.originals else os.path.abspath(shutil.which(options.loopwright))
    total = Report()
    with tempfile.TemporaryDirectory(prefix="loopwright-fuzz-") as folder:
        tools = Tools(loopwright, options.opt, options.flags, options.timeout, Path(folder))
        tools.build_harness()
        pool = ProcessPoolExecutor(options.jobs)
        try:
            pending = [pool.submit(run_batch, batch, tools, options) for batch in batches]
            for batch, outcome in zip(batches, pending):
                report, following = outcome.result(), batch[-1] + 1
                total.add(report)
                for failure in report.failures:
                    show_failure(failure, options)
                if following // PROGRESS_EVERY > batch[0] // PROGRESS_EVERY:
                    show_progress(total, options, following)
                if len(total.failures) >= options.max_failures:
                    break
        finally:
            pool.shutdown(cancel_futures=True)
    show_summary(total, options)
    is_judged = not options.originals and total.counts["passed"] >= LEAST_SAMPLE
    if is_judged and total.share < LEAST_SHARE:
        print(f"too few programs ran new loops: under {LEAST_SHARE:.0%}")
        return 1
    return 1 if total.failures else 0


if __name__ == "__main__":
    sys.exit(main())
