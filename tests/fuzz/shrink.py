"""Makes a failing program small by overruling the decisions that it came from.

Every candidate comes out of the generator, so it is as free of undefined behaviour as any other.
"""

import time

from builds import Failure
from generate import c_files, generate
from trial import attempt


def label_of(decision):
    return decision.rpartition("/")[2].rpartition(".")[0]


def text_of(program):
    return "".join(c_files([program]).values())


class Shrinker:
    def __init__(self, program, failure, conditions, tools, seconds):
        self.program, self.failure = program, failure
        self.conditions, self.tools = conditions, tools
        self.deadline = time.monotonic() + seconds
        self.passing = set()

    def overrule(self, changes):
        """Adopts the changes if the program still fails in the same way."""
        if not changes or time.monotonic() > self.deadline:
            return False
        candidate = generate(self.program.number, self.program.choices.overruled | changes)
        text = text_of(candidate)
        if text == text_of(self.program):
            self.program = candidate
            return True
        if text not in self.passing:
            try:
                attempt([candidate], self.conditions, self.tools)
            except Failure as failure:
                if failure.kind == self.failure.kind:
                    self.program, self.failure = candidate, failure
                    return True
            self.passing.add(text)
        return False

    def simplify(self, decisions):
        """All at once if possible, otherwise by halves."""
        open_ones = [name for name in decisions if name in self.program.choices.taken]
        if not self.overrule(dict.fromkeys(open_ones, 0)) and len(open_ones) > 1:
            self.simplify(open_ones[: len(open_ones) // 2])
            self.simplify(open_ones[len(open_ones) // 2 :])

    def decisions(self, wanted):
        return [name for name in self.program.choices.taken if wanted(label_of(name))]

    def lower(self, size):
        least = 0
        while least < (position := self.program.choices.taken.get(size, 0)):
            if not self.overrule({size: (least + position) // 2}):
                least = (least + position) // 2 + 1

    def shrink(self):
        before = None
        while before != text_of(self.program) and time.monotonic() < self.deadline:
            before = text_of(self.program)
            self.simplify(self.decisions(lambda label: label == "keep"))
            self.simplify(self.decisions(lambda label: label not in ("keep", "size", "work")))
            for size in self.decisions(lambda label: label == "size"):
                self.lower(size)
        return self.program, self.failure
