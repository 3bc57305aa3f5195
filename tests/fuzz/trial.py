"""Compares what a file of programs does when built with and without Loopwright."""

import re
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from builds import Builds, Failure

# gcc 12's vectorizer emits these in spite of -ffp-contract=off, for originals too.
FUSED = re.compile(r"vfm(addsub|subadd)")
WITHOUT_FUSING = ["-mno-fma", "-mno-avx512f"]
WARNING = re.compile(r"warning: (?!ignoring '#pragma (?:end)?scop)(.*)")


@dataclass
class Tally:
    transformed: set = field(default_factory=set)  # programs in which transformed code ran
    not_finite: set = field(default_factory=set)  # those with a call that left mostly NaN or inf
    seconds: Counter = field(default_factory=Counter)


def differing(expected, found, part):
    return [key for key in found if getattr(found[key], part) != getattr(expected[key], part)]


def failure_in(kind, calls):
    return Failure(kind, f"(program, call) {calls[:5]}", {number for number, _ in calls})


class Trial(Builds):
    def __init__(self, programs, conditions, tools, folder):
        super().__init__(programs, conditions, tools, folder)
        self.tally = Tally(seconds=self.seconds)

    def bare_results(self, expected):
        """Those of the bare build. Blames the generator or the compiler if they are unexpected."""
        self.build("original", "original.c", self.flags)
        found = self.results("original")
        if differing(expected, found, "digest"):
            if FUSED.search(self.run("disassembly", ["objdump", "-d", *self.built("original")])[0]):
                self.build("unfused", "original.c", self.flags + WITHOUT_FUSING)
                self.require_stable(expected, self.results("unfused"))
            else:
                self.require_stable(expected, found)
        return found

    def require_stable(self, expected, found):
        if wrong := differing(expected, found, "digest"):
            raise failure_in("original is unstable", wrong)

    def differences(self, expected, found):
        """Maps each kind of failure to its calls."""
        # clang raises exceptions in branches that are not taken.
        raised = [
            key
            for key in differing(expected, found, "exceptions")
            if self.conditions.compiler == "gcc" or self.programs[key[0]].has_definite_flags
        ]
        # libomp sets errno as it starts, in whichever loop of the program's own comes first.
        errors = [
            key
            for key in differing(expected, found, "errno")
            if "#pragma omp" not in self.programs[key[0]].source
        ]
        return {
            "wrong result": differing(expected, found, "digest"),
            "wrong errno": errors,
            "wrong exception flags": raised,
        }

    def wrong_calls(self, expected, found, crashes):
        """Failures for the calls that agree with neither the reference nor the bare build."""
        suspected = self.differences(expected, found)
        if not (crashes or any(suspected.values())):
            return []
        confirmed = self.differences(self.bare_results(expected), found)
        wrong = {kind: [c for c in confirmed[kind] if c in suspected[kind]] for kind in suspected}
        return [failure_in(kind, calls) for kind, calls in wrong.items() if calls]

    def check_warnings(self, messages, known):
        if new := set(WARNING.findall(messages)) - set(WARNING.findall(known)):
            new -= set(WARNING.findall(self.build("original", "original.c", self.flags)))
        if new:
            raise Failure("new warning", "\n".join([*sorted(new), "", messages[:6000]]))

    def compare(self):
        self.write_sources()
        # -O0 builds fastest, and has the bare build's bits unless the compiler may fuse.
        quickly = ["-O0"] * (not self.conditions.may_fuse)
        known = self.build("reference", "original.c", self.flags + quickly)
        expected = self.results("reference")
        self.tally.not_finite = {
            n for (n, _), result in expected.items() if 2 * result.not_finite > result.numbers > 20
        }
        if self.tools.loopwright is None:
            self.bare_results(expected)
            return

        messages = self.build_optimized()
        found, crashes = self.run_programs("output")
        failures = crashes + self.wrong_calls(expected, found, crashes)
        self.tally.transformed = {
            number
            for (number, call), result in found.items()
            if result.entered and self.programs[number].is_substantial[call]
        }
        if failures:
            failures[0].suspects = set().union(*(failure.suspects for failure in failures))
            failures[0].tally = self.tally
            raise failures[0]
        if self.conditions.route == "opt":
            self.check_warnings(messages, known)


def attempt(programs, conditions, tools):
    """Returns a Tally, or raises a Failure that holds the files involved."""
    with tempfile.TemporaryDirectory(dir=tools.folder) as name:
        trial = Trial(programs, conditions, tools, Path(name))
        try:
            trial.compare()
        except Failure as failure:
            failure.files = trial.evidence()
            raise
        return trial.tally
