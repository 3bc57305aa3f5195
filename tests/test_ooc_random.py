"""Random nests, on disk and in memory. OOC_SEEDS=FIRST:END chooses others."""

import json
import math
import os
import random
import re
import shutil
import subprocess

import numpy as np

from harness import LOOPWRIGHT
from ooc_harness import Call, OutOfCoreTest

BORDER = 2


class Nest:
    """Sweeps over the arrays a and b, which also read r in any arrangement."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.rank = self.rng.choice([1, 2, 2, 2, 3])
        side = round(9000 ** (1 / self.rank))
        self.shape = [self.rng.randint(side // 2, 3 * side // 2) for _ in range(self.rank)]
        self.names = "ijk"[: self.rank]
        self.steps = self.rng.choice([0, 0, 1, 3, 8])
        self.is_flat = self.rng.random() < 0.2
        self.direction = self.rng.choices([1, -1], [3, 1], k=self.rank)

    def cell(self, array, reach):
        subscripts = [f"{name} + {self.rng.randint(-reach, reach)}" for name in self.names]
        if not self.is_flat:
            return array + "".join(f"[{subscript}]" for subscript in subscripts)
        flat = subscripts[0]
        for name, subscript in zip(self.names[1:], subscripts[1:]):
            flat = f"({flat}) * n{name} + {subscript}"
        return f"{array}[{flat}]"

    def operand(self):
        if self.rng.random() < 0.75:
            return self.cell(self.rng.choice("aab"), self.rng.choice([0, 1, 1, BORDER]))
        forms = ["{0}", "{0}", "n{0} - 1 - {0}", "2 * {0} + 1", "{0} / 2", "3"]
        forms += ["t"] if self.steps else []
        names = self.rng.sample(self.names, self.rank)
        return "r" + "".join(f"[{self.rng.choice(forms).format(name)}]" for name in names)

    def statement(self):
        target = self.cell(self.rng.choice("aab"), self.rng.choice([0, 0, 1]))
        terms = [self.operand() for _ in range(self.rng.randint(1, 3))]
        value = f"({' + '.join(terms)}) / {len(terms)}.5 + {self.names[0]} % 3"
        return self.rng.choice([
            f"{target} = {value};",
            f"{target} = {value};",
            f"{target} += {value};",
            f"{{ double v = {value}; {target} = v / (1 + v); }}",
            f"if ({self.operand()} > 0.4) {target} = {value};",
        ])

    def sweep(self):
        order = list(range(self.rank))
        if self.rng.random() < 0.2:
            self.rng.shuffle(order)
        text = ""
        for d in order:
            name, last = self.names[d], f"n{self.names[d]} - {BORDER + 1}"
            first = self.rng.choice([BORDER] * 4 + [self.shape[d] // 3])
            if self.direction[d] * self.rng.choices([1, -1], [9, 1])[0] > 0:
                step = self.rng.choice([1] * 6 + [2])
                text += f"for (int {name} = {first}; {name} <= {last}; {name} += {step})\n"
            else:
                text += f"for (int {name} = {last}; {name} >= {first}; {name}--)\n"
        body = "\n".join(self.statement() for _ in range(self.rng.choice([1, 1, 2])))
        return f"{text}{{\n{body}\n}}\n"

    def call(self, path):
        sizes = {f"n{name}": size for name, size in zip(self.names, self.shape)}
        extents = "[]" if self.is_flat else "".join(f"[{name}]" for name in sizes)
        wide = 2 * max(self.shape) + 8
        body = "".join(self.sweep() for _ in range(self.rng.choice([1, 1, 2, 3])))
        if self.steps:
            body = f"for (int t = 0; t < {self.steps}; t++) {{\n{body}}}\n"
        path.write_text(
            f"void f({''.join(f'int {name}, ' for name in sizes)}double a{extents}, "
            f"double b{extents}, const float r{f'[{wide}]' * self.rank}) {{\n{body}}}\n"
        )
        values = np.random.default_rng(self.rng.randrange(1000))

        def array(shape, dtype):
            return np.array(values.random(shape), dtype, order=self.rng.choice("CCF"))

        return Call("f", f"{self.rng.choice([24, 40, 64, 128])}K", source=path, **sizes,
                    a=array(self.shape, np.float64), b=array(self.shape, np.float64),
                    r=array([wide] * self.rank, np.float32))

    def options(self, costs_path):
        """Odd costs bring out odd plans."""
        costs = {"call_seconds": 10 ** self.rng.uniform(-8, -3),
                 "disk_bytes_per_second": 10 ** self.rng.uniform(4, 9),
                 "iteration_seconds": 10 ** self.rng.uniform(-9, -4)}
        costs_path.write_text(json.dumps(costs))
        ranks = self.rng.choice([0, 0, 0, 2, 3])
        return ["--costs", costs_path, "--checkpoint", self.rng.choice(["0", "30"]),
                *(["--ranks", str(ranks)] if ranks else [])]


class RandomNests(OutOfCoreTest):
    def test_results_equal_those_in_memory(self):
        first, end = map(int, os.environ.get("OOC_SEEDS", "0:6").split(":"))
        for seed in range(first, end):
            nest = Nest(seed)
            call = nest.call(self.folder / f"nest{seed}.c")
            options = nest.options(self.folder / "costs.json")
            shutil.rmtree(self.folder / "out", ignore_errors=True)
            with self.subTest(seed=seed):
                # Where the memory is too little, a little more than the least makes small tiles.
                words = [LOOPWRIGHT, *call.words(self.folder), "--plan", *options]
                while needed := re.search(r"needs --memory (\d+)K", subprocess.run(
                        words, cwd=self.folder, capture_output=True, text=True).stderr):
                    words[6] = call.memory = f"{math.ceil(1.2 * int(needed[1]))}K"
                self.check(call, *options)
