"""Seeded random nests with the subscripts that give slices: strides, reflections, multiples and
shifts by a parameter. Each strategy must keep their results, and `slices` must count as a
simulation does.

For a longer run: SLICES_SEEDS=1-50 python3 -m unittest discover -s tests -p test_slices_random.py
"""

import itertools
import json
import os
import random
import re
from dataclasses import dataclass

from harness import ROOT, CommandTest

FIRST, LAST = (int(seed) for seed in os.environ.get("SLICES_SEEDS", "1-1").split("-"))
NESTS = 16
STRATEGIES = [["auto"], ["slices"], ["free"], ["free", "--tile", "4"]]
# Subscripts stay within 0 and SIDE for sizes up to 40.
SIDE, MARGIN = 256, 48
SIZES = [(0, 1), (1, 2), (2, 0), (3, 1), (6, 4), (7, 2), (12, 5), (23, 3), (40, 17), (39, 1)]
SUBSCRIPTS = [
    ["{0}", "{0} + 2", "{0} - 2", "{0} + 4", "{0} - 6"],
    ["{0}", "{0} + 3", "{0} - 3"],
    ["{0}", "{0} + 1", "{0} - 1"],
    ["{0}", "n - 1 - {0}"],
    ["{0}", "n - {0}", "n + 2 - {0}"],
    ["{0}", "2 * {0}", "2 * {0} + 1"],
    ["{0}", "3 * {0} + 1"],
    ["{0}", "{0} / 2"],
    ["{0}", "{0} + m", "{0} + 2 * m"],
    ["{0}", "{0} - m"],
    ["{0}", "{0}", "m"],
]


@dataclass
class Nest:
    loops: list[tuple[str, str, bool]]  # the iterator, its least value, whether it falls
    statements: list[list[tuple[str, list[str]]]]  # the write, then the reads
    has_temporary: bool

    def text(self, name):
        lines = [f"void {name}(int n, int m) {{"]
        for iterator, least, falls in self.loops:
            header = f"{iterator} = {least}; {iterator} < n; {iterator}++"
            if falls:
                header = f"{iterator} = n - 1; {iterator} >= {least}; {iterator}--"
            lines.append(f"for (int {header}) {{")
        for accesses in self.statements:
            write, *reads = (
                array + "".join(f"[{MARGIN} + {index}]" for index in indices)
                for array, indices in accesses
            )
            value = " + ".join(f"{2 * k + 3} * {read}" for k, read in enumerate(reads)) + " + i"
            if self.has_temporary:
                lines.append(f"{{ unsigned t = {value}; {write} = t * t + t / 2; }}")
            else:
                lines.append(f"{write} = {value};")
        return "\n".join([*lines, "}" * len(self.loops), "}\n"])

    def points(self, values, depth=0):
        if depth == len(self.loops):
            yield values
            return
        iterator, least, falls = self.loops[depth]
        for value in range(eval(least, {}, values), values["n"])[:: -1 if falls else 1]:
            yield from self.points({**values, iterator: value}, depth + 1)

    def simulate(self, n, m):
        """The numbers of instances, slices and free steps."""
        touches, steps, slices = [], [], []
        for point, accesses in itertools.product(self.points({"n": n, "m": m}), self.statements):
            write, *reads = (
                (array, *(int(eval(index, {}, point)) for index in indices))
                for array, indices in accesses
            )
            needed = {
                k
                for k, (written, read) in enumerate(touches)
                if written == write or written in reads or write in read
            }
            steps.append(1 + max((steps[k] for k in needed), default=0))
            joined = {len(touches)}.union(*(group for group in slices if group & needed))
            slices = [group for group in slices if not group & needed] + [joined]
            touches.append((write, reads))
        return len(touches), len(slices), max(steps, default=0)


def random_nest(choose):
    iterators = ["i", "j"][: choose.choice([1, 1, 2])]
    loops = [
        (iterator, choose.choice(["0", "1", "m", *iterators[:depth]]), choose.random() < 0.25)
        for depth, iterator in enumerate(iterators)
    ]
    families = [choose.choice(SUBSCRIPTS) for _ in iterators]
    arrays = ["a", "b"] if len(iterators) == 1 else ["p", "q"]
    count = choose.choice([1, 1, 2])

    def access():
        order = iterators[::-1] if choose.random() < 0.1 else iterators
        indices = [choose.choice(family).format(it) for family, it in zip(families, order)]
        return choose.choice(arrays[:count]), indices

    statements = [[access() for _ in range(choose.randint(2, 3))] for _ in range(count)]
    return Nest(loops, statements, choose.random() < 0.2)


def program(nests):
    calls = "".join(f"run({k}, nest{k}, sizes[s][0], sizes[s][1]);\n" for k in range(len(nests)))
    sizes = ", ".join(f"{{{n}, {m}}}" for n, m in SIZES)
    functions = "".join(nest.text(f"nest{k}") for k, nest in enumerate(nests))
    return f"""#include "case.h"
unsigned a[{SIDE}], b[{SIDE}], p[{SIDE}][{SIDE}], q[{SIDE}][{SIDE}];
{functions}
static void run(int number, void nest(int, int), int n, int m) {{
  unsigned *arrays[] = {{a, b, &p[0][0], &q[0][0]}};
#pragma loopwright off
  for (int k = 0; k < 4; k++)
    for (unsigned c = 0; c < (k < 2 ? {SIDE} : {SIDE * SIDE}); c++)
      arrays[k][c] = (c * 2654435761u >> 7) + k;
  nest(n, m);
  unsigned sum = 0;
#pragma loopwright off
  for (int k = 0; k < 4; k++)
    for (unsigned c = 0; c < (k < 2 ? {SIDE} : {SIDE * SIDE}); c++)
      sum = sum * 31 + arrays[k][c];
  printf("nest%d(%d, %d): %u\\n", number, n, m, sum);
}}
int main(void) {{
  static const int sizes[][2] = {{{sizes}}};
#pragma loopwright off
  for (int s = 0; s < {len(SIZES)}; s++) {{
{calls}  }}
}}
"""


class RandomNests(CommandTest):
    def output(self, source, threads):
        flags = ["-O1", "-fopenmp", "-DLOOPWRIGHT_MIN_WORK=0", f"-I{ROOT / 'tests/cases'}"]
        self.run_program("gcc", *flags, source, "-o", "program", "-lm")
        environment = {"OMP_NUM_THREADS": str(threads), "OMP_WAIT_POLICY": "passive"}
        return self.run_program("./program", env=environment).stdout.splitlines()

    def test_strategies_keep_results(self):
        for seed in range(FIRST, LAST + 1):
            choose = random.Random(seed)
            source = self.write("nests.c", program([random_nest(choose) for _ in range(NESTS)]))
            expected = self.output(source, threads=1)
            for strategy in STRATEGIES:
                with self.subTest(seed=seed, strategy=strategy):
                    words = ["--strategy", *strategy, "--", f"-I{ROOT / 'tests/cases'}"]
                    said = self.loopwright("opt", source, "-o", "fast.c", *words).stderr
                    self.assertIn("threads", said)
                    self.assertEqual(self.output("fast.c", threads=3), expected)

    def test_counts_match_a_simulation(self):
        doubts = 0
        for seed in range(FIRST, LAST + 1):
            choose = random.Random(-seed)
            for _ in range(NESTS):
                nest = random_nest(choose)
                nest.has_temporary = False
                if any(set(write[1]) == {"m"} for write, *_ in nest.statements):
                    continue  # that cell may be a temporary, which ties no iterations together
                text = f"unsigned a[{SIDE}], b[{SIDE}], p[{SIDE}][{SIDE}], q[{SIDE}][{SIDE}];\n"
                text += nest.text("nest")
                n, m = choose.randint(4, 11), choose.randint(0, 3)
                values = f"n={n},m={m}" if re.search(r"\bm\b[^)]", text) else f"n={n}"
                with self.subTest(nest=text, values=values):
                    words = [self.write("nest.c", text), "--loop", 3, "--param", values, "--json"]
                    report = json.loads(self.loopwright("slices", *words).stdout)
                    counts = report["instances"], report["slices"], report["steps"]
                    instances, slices, steps = nest.simulate(n, m)
                    if "doubt" in report:
                        doubts += 1
                        slices, steps = min(slices, counts[1]), max(steps, counts[2])
                    self.assertEqual(counts, (instances, slices, steps))
        self.assertLessEqual(doubts, NESTS * (LAST + 1 - FIRST) // 5)
