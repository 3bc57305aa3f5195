"""Steps stay with their loops through edits of the source, and through the upgrade of a history."""

import copy
import json
import os
import random
from dataclasses import dataclass

from harness import ROOT
from view_harness import PRODUCT, ServerTest

SEEDS = int(os.environ.get("EDIT_SEEDS", 4))
EDITS = 25
INPUTS = ["p", "q", "r", "s"]


@dataclass
class Nest:
    """Few headers and inputs are in use, so that nests look alike, as they do in real programs."""

    name: int
    counters: list
    target: str
    value: str
    bound: str = "n"
    has_braces: bool = False
    comment: str = ""
    is_on_one_line: bool = False
    prints: bool = False
    is_disabled: bool = False

    def write(self, lines, labels):
        row, column = self.counters[0], self.counters[-1]
        body = f"{self.target}[{row}][{column}] = {self.value.format(row, column)};"
        body = f'{{ {body} printf("."); }}' if self.prints else body
        heads = [
            f"for (int {c} = 0; {c} < {self.bound}; {c}++) {'{' * self.has_braces}{self.comment}"
            for c in self.counters
        ]
        text = [*heads, body, "}" * (len(heads) * self.has_braces)]
        for depth in range(len(heads) * (not self.prints and not self.is_disabled)):
            line, letter = (0, " bc"[depth].strip()) if self.is_on_one_line else (depth, "")
            labels[self.name, depth] = f"@{len(lines) + 1 + line}{letter}"
        text = [" ".join(text)] if self.is_on_one_line else text
        lines += ["#if 0", *text, "#endif"] if self.is_disabled else text


class Program:
    def __init__(self, chance):
        self.top = ["#include <stdio.h>"]
        self.count = 0
        self.functions = [[f"f{n}", [self.nest(chance) for _ in range(3)]] for n in range(2)]
        # Two functions that have the very same nest.
        twin = copy.deepcopy(self.functions[0][1][0])
        twin.name = "twin"
        self.functions[1][1].append(twin)

    def nest(self, chance):
        self.count += 1
        first, second = chance.sample(INPUTS, 2)
        counters = chance.sample("ijk", chance.randint(1, 3))
        value = f"{first}[{{0}}][{{1}}] * {second}[{{1}}][{{0}}] + w{self.count}"
        return Nest(self.count, counters, f"a{self.count}", value)

    def text_and_labels(self):
        names = INPUTS + [f"a{n}" for n in range(self.count + 1)]
        lines = [*self.top, f"double {', '.join(f'{name}[99][99]' for name in names)};"]
        lines.append(f"double {', '.join(f'w{n}' for n in range(self.count + 1))};")
        labels = {}
        for name, nests in self.functions:
            lines.append(f"void {name}(int n) {{")
            for nest in nests:
                nest.write(lines, labels)
            lines.append("}")
        return "\n".join(lines) + "\n", labels

    def edit(self, chance):
        function = chance.choice(self.functions)
        nests = function[1]
        nest = chance.choice(nests)
        place = chance.randint(0, len(nests))
        zeroing = Nest("zeroing", nest.counters[:2], nest.target, "0")
        renamed = [{"i": "x", "x": "i"}.get(counter, counter) for counter in nest.counters]
        # Only what is in the text can be followed through a change of its function's name.
        is_whole = not any(each.is_disabled or each.prints for each in nests)
        edits = {
            "include": lambda: self.top.append("#include <stddef.h>"),
            "new nest": lambda: nests.insert(place, self.nest(chance)),
            "zeroing nest": lambda: nests.insert(nests.index(nest), zeroing),
            "exchange functions": self.functions.reverse,
            "move a nest": lambda: nests.insert(place, nests.pop(nests.index(nest))),
            "delete a nest": lambda: len(nests) > 1 and nests.remove(nest),
            "rename the function": lambda: is_whole and function.__setitem__(0, function[0] + "x"),
            "braces": lambda: setattr(nest, "has_braces", not nest.has_braces),
            "comment": lambda: setattr(nest, "comment", f" /* for {chance.random()} */"),
            "one line": lambda: setattr(nest, "is_on_one_line", not nest.is_on_one_line),
            "printf": lambda: setattr(nest, "prints", not nest.prints),
            "#if 0": lambda: setattr(nest, "is_disabled", not nest.is_disabled),
            "bound": lambda: setattr(nest, "bound", f"n - {chance.randint(1, 9)}"),
            "statement": lambda: setattr(nest, "value", nest.value + " + 1"),
            "rename a counter": lambda: setattr(nest, "counters", renamed),
        }
        kind = chance.choice(list(edits))
        edits[kind]()
        return kind


class RandomEdits(ServerTest):
    def test_a_step_is_on_its_loop_or_else_asleep(self):
        for seed in range(SEEDS):
            with self.subTest(seed=seed):
                self.follow_edits(random.Random(seed), f"p{seed}.c", at_once=3 if seed % 2 else 1)

    def follow_edits(self, chance, name, at_once):
        program = Program(chance)
        text, labels = program.text_and_labels()
        server = self.serve(self.write(name, text))
        # Each loop gets a step of its own, which its size tells from the others.
        loops = dict(enumerate(labels, 2))
        for size, loop in loops.items():
            server.step(f"strip-mine {labels[loop]} {size}", station=0)
        earlier, story = [], []
        for _ in range(EDITS):
            if earlier and chance.random() < 0.25:
                program = earlier.pop()
                story.append("undo")
            else:
                earlier.append(copy.deepcopy(program))
                story.append([program.edit(chance) for _ in range(at_once)])
            text, labels = program.text_and_labels()
            self.write(name, text)
            if chance.random() < 0.15:
                server = self.serve(name)
            found = [s["command"] if s["state"] == "awake" else None for s in server.stations()]
            expected = [
                f"strip-mine {labels[loop]} {size}" if loop in labels else None
                for size, loop in loops.items()
            ]
            if at_once > 1:  # these may leave too little to know a loop by, but must not mislead
                expected = [step if seen else None for step, seen in zip(expected, found)]
            self.assertEqual(found, expected, f"{story}\n{text}")


class Edits(ServerTest):
    def test_a_step_does_not_pass_to_a_nest_that_clears_the_same_array(self):
        server = self.serve(self.write("p.c", PRODUCT))
        server.step("reverse @3")
        self.write("p.c", PRODUCT.replace("+= a[i][k] * b[k][j]", "= 0"))
        self.assertEqual(server.stations()[0]["state"], "asleep")

    def test_a_function_may_be_renamed_and_edited_at_once(self):
        server = self.serve(self.write("p.c", PRODUCT))
        server.step("reverse @3")
        self.write("p.c", PRODUCT.replace("void f", "\nvoid g").replace("+=", "+= 2 *"))
        [station] = server.stations()
        self.assertEqual((station["command"], station["state"]), ("reverse @4", "awake"))


class Version1(ServerTest):
    """tests/histories has a history that version 0.1.0 saved, and its source."""

    def setUp(self):
        super().setUp()
        self.text = (ROOT / "tests/histories/version-1-source.txt").read_text()
        self.saved = (ROOT / "tests/histories/version-1.json").read_text()
        self.history = self.write("h.json", self.saved)
        self.write("example.h", (ROOT / "examples/example.h").read_text())
        self.old = [s for s in json.loads(self.saved)["stations"] if s["region"] >= 0]

    def open(self, text):
        return self.serve(self.write("p.c", text), "--history=h.json", "--", "-DN=60")

    def test_opens_whole(self):
        for version in [1, 2]:
            self.assertEqual(json.loads(self.history.read_text())["version"], version)
            server = self.open(self.text)
            stations = server.stations()
            history = server.call("state")["history"]
            new_ids = {old["id"]: new["id"] for old, new in zip(self.old, stations, strict=True)}
            new_ids |= {0: 0, 1: next(s["id"] for s in history["stations"] if s["is_default"])}
            for old, new in zip(self.old, stations):
                self.assertEqual(
                    [new[field] for field in ["command", "state", "parent", "regions"]],
                    [old["command"], "awake", new_ids[old["parent"]], [old["region"]]],
                )
                times = [s["measured"] and s["measured"]["current"] for s in (old, new)]
                self.assertEqual(*times)
            self.assertEqual(history["current"], new_ids[json.loads(self.saved)["current"]])
            script = server.file("script")
            self.assertRegex(script, r"(?s)fuse @12 @14.*floord\(k, 16\).*parallel @12")
            server.call("go")

    def test_follows_the_edits_made_since(self):
        lines = self.text.splitlines(keepends=True)
        zeroing = lines[13] + lines[14] + "d[i][j] = 0;\n"
        edited = "".join(["#include <stdio.h>\n", *lines[:13], zeroing, *lines[13:]])
        stations = self.open(edited).stations()
        self.assertEqual(
            [station["command"] for station in stations[:4]],
            ["strip-mine @26 8", "interchange @11 @13", "interchange @19 @20", "fuse @13 @18"],
        )
        self.assertEqual([station["measured"] for station in stations], [None] * len(self.old))

    def test_keeps_the_steps_whose_lines_are_gone(self):
        lines = self.text.splitlines(keepends=True)
        server = self.open("".join(lines[:9] + lines[13:]))
        states = {station["command"]: station["state"] for station in server.stations()}
        self.assertEqual(states["interchange @10 @12"], "asleep")
        self.assertEqual(states["interchange @11 @12"], "awake")
        server.call("go")
        stations = self.open(self.text).stations()
        self.assertEqual(
            [(station["command"], station["state"]) for station in stations],
            [(station["command"], "awake") for station in self.old],
        )

    def test_is_not_taken_for_that_of_another_program(self):
        for version in [1, 2]:
            before = self.history.read_text()
            self.assertEqual(json.loads(before)["version"], version)
            done = self.loopwright("view", ROOT / "examples/heat.c", "--history=h.json", status=1)
            self.assertIn("h.json is the history of", done.stderr)
            self.assertEqual(self.history.read_text(), before)
            self.open(self.text).call("go")
