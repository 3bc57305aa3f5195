"""The source of a random program's decisions, each of which the shrinker can overrule.

A decision is a hash of the seed and of its own name, not the next number of a stream, so changing
one leaves the rest of the program much as it was. The first option is always the simplest.
"""

from collections import Counter
from contextlib import contextmanager
from hashlib import blake2b


class Choices:
    def __init__(self, seed, overruled=None):
        self.seed = seed
        self.overruled = overruled or {}
        self.taken = {}  # name -> position, of the decisions that were not the simplest
        self.path = ""
        self.uses = Counter()

    def name(self, label):
        name = f"{self.path}/{label}"
        self.uses[name] += 1
        return f"{name}.{self.uses[name]}"

    @contextmanager
    def scope(self, label):
        outer, self.path = self.path, self.name(label)
        yield
        self.path = outer

    def pick(self, label, options):
        """One of a sequence, or of a dictionary from option to weight."""
        weights = list(options.values()) if isinstance(options, dict) else [1] * len(options)
        name = self.name(label)
        if name in self.overruled:
            position = min(self.overruled[name], len(weights) - 1)
        else:
            bits = blake2b(f"{self.seed}{name}".encode(), digest_size=6).digest()
            point = (int.from_bytes(bits, "big") + 0.5) / 2**48 * sum(weights)
            position = 0
            while point > weights[position]:
                point -= weights[position]
                position += 1
        if position:
            self.taken[name] = position
        return list(options)[position]

    def chance(self, label, probability):
        return self.pick(label, {False: 1 - probability, True: probability})

    def parts(self, label, count):
        """Yields 0 to count - 1, each in a scope of its own, less those the shrinker removed."""
        for part in range(count):
            with self.scope(label):
                if self.chance("keep", 1):
                    yield part

    def shuffled(self, label, items):
        rest = list(items)
        return [rest.pop(self.pick(label, range(len(rest)))) for _ in items]
