"""Random loops for vector lanes: branches, uneven inner loops, structs and mathematics."""

import random

HEADER = """#include "lanes_harness.h"
#include <math.h>
#include <stdlib.h>
struct pair { float a; double b; };
static inline int clamp(int v, int low, int high) { return v < low ? low : v > high ? high : v; }
static inline int whole(double x) { return x > -900 && x < 900 ? (int)x : 0; }
static inline struct pair turn(struct pair p, float by) {
  if (by < 0) return (struct pair){by, p.b};
  p.b += p.a * by;
  return p;
}
static inline int find(const int *k, int from, int to, int key) {
  for (int t = from; t < to; t++)
    if (k[t] % 7 == key) return t;
  return -1;
}
static inline int once(const int *k, int from, int to) {
  for (int t = from; t < to; t++) {
    if (k[t] & 1) break;
    return k[t];
  }
  return -1;
}
static inline double next(unsigned long *state) {
  *state = *state * 6364136223846793005UL + 1;
  return (double)(*state >> 40) * 0x1p-24;
}
"""
ARRAYS = """  const float *f = d->f; const double *g = d->g; const int *k = d->k;
  const unsigned char *c = d->c; const struct item *items = d->items;
  float *f_out = d->f_out; double *g_out = d->g_out, **rows = d->rows; int *k_out = d->k_out;
  signed char *c_out = d->c_out; struct item *items_out = d->items_out;
  double sum = 0, best = 0; long total = 0; int last = -1; unsigned long state = 1;
"""
FIRST_WITH_FEEDBACK = 1000000  # from here on, a loop also reads what it has stored
REALS = ("float", "double")
INTEGERS = ("int", "int", "int", "long", "short", "unsigned char")


class Kernel:
    """One function. Signed values stay small, so that nothing overflows."""

    def __init__(self, number, may_fold):
        self.chance = random.Random(number)
        self.square = "2" if may_fold else "4"  # only an optimizer makes a product of the first
        self.main = self.pick(*REALS)
        self.variables = []  # (name, type)
        self.columns = []  # counters from 0 up to ROW
        self.arrays = []
        self.names = self.loops = 0
        self.extras = self.chance.sample(["rows", "random", "ordered", "own", "maths", "maths"], 2)
        if number >= FIRST_WITH_FEEDBACK:
            self.extras += self.pick(["feedback"], ["feedback", "ordered"])

    def pick(self, *choices):
        return self.chance.choice(choices)

    def one_of(self, *makers):
        return self.pick(*[maker for maker in makers if maker])()

    def name(self):
        self.names += 1
        return f"v{self.names}"

    def variable(self, types):
        names = [name for name, kind in self.variables if kind in types]
        return names and (lambda: self.pick(*names))

    def index(self):
        shift = self.pick(1, 2, 5)
        return self.pick(
            *["i"] * 5,
            "k[i]",
            "n - 1 - i",
            f"clamp((int)i + {self.pick(-shift, shift)}, 0, n - 1)",
            f"(i + {shift}) % n",
            "i / 2",
            self.pick("n / 2", "n / 2", "(m < n ? m : 0)", "(m ^ 1) % n"),
            *[f"{column} % n" for column in self.columns],
        )

    def column(self):
        return self.pick("0", "3", "m - 1", "c[i] % 8", *self.columns * 4)

    def cell(self):
        return self.pick(self.index(), f"({self.index()}) * ROW + {self.column()}", self.column())

    def own_cell(self):
        place = self.pick("0", "2", "c[i] % 4", *[f"{column} % 4" for column in self.columns])
        return f"{self.pick(*self.arrays)}[{place}]"

    def earlier_result(self):
        own = f"g_out[i * ROW + {self.column()}]"
        cell = self.pick(own, own, own, f"f_out[{self.index()}]", "(i ? f_out[i - 1] : 0)")
        return self.pick(cell, f"(c[{self.index()}] & 1 ? {cell} : 1)")

    def integer(self, depth=2):
        def part():
            return self.integer(depth - 1)

        if depth == 0 or self.chance.random() < 0.3:
            return self.one_of(
                self.variable(INTEGERS),
                self.variable(INTEGERS),
                lambda: self.pick("(int)i", "m", "3", "17", *self.columns),
                lambda: self.pick("k[%s]", "c[%s]", "items[%s].k", "items[%s].s") % self.index(),
            )
        return self.one_of(
            lambda: f"(({part()} {self.pick(*'+-*&|^')} {part()}) % 1009)",
            lambda: f"({part()} {self.pick(*'/%')} {self.pick('3', 'm', '(c[i] + 1)')})",
            lambda: f"(c[i] % 3 ? {part()} / (c[i] % 3) : {part()})",
            lambda: f"({part()} >> ({part()} & 3))",
            lambda: f"(int)((unsigned){part()} * 2654435761u << {self.pick(1, 'c[i] % 8')} >> 22)",
            lambda: f"(int)((unsigned long){part()} * 0x9e3779b97f4a7c15UL >> 55)",
            lambda: f"({self.pick('signed char', 'unsigned char', '_Bool', 'long')}){part()}",
            lambda: f"({self.test(depth - 1)} ? {part()} : {part()})",
            lambda: self.test(depth - 1),
            lambda: f"whole({self.real(depth - 1)})",
            lambda: f"clamp((int){part()}, -5, {self.pick('m', 40)})",
            lambda: self.pick("abs((int)%s)", "(-%s)", "(~%s)") % part(),
            lambda: f"find(k, (int)i, n, {self.pick(0, 3)})",
            lambda: f"once(k, (int)i, {self.pick('n', 'k[i]')})",
        )

    def call(self, part):
        end = self.pick("f" * (self.main == "float"), "f" * (self.main == "float"), "f", "")
        x, y = f"({part()} + f[i])", f"({part()} - g[i])"
        powers = [f"{x}, {self.square}", f"{x}, 3", f"fabs{x}, {y}", f"{x}, 0.5"]
        return self.pick(
            f"sqrt{end}(fabs{end}{x})",
            f"({x} > 0 ? {self.pick('sqrt', 'log')}{end}{x} : 1)",
            f"{self.pick('sqrt', 'log', 'exp', 'acos')}{end}({x} * {self.pick(1, 99)})",
            f"{self.pick('exp', 'tanh', 'erf', 'atan', 'sin')}{end}{x}",
            f"{self.pick('floor', 'ceil', 'round', 'trunc', 'rint')}{end}{x}",
            f"{self.pick('fmin', 'fmax')}{end}({self.pick(f'{x}, 0', f'0, {x}', f'{x}, {y}')})",
            f"pow{end}({self.pick(*powers)})",
        )

    def real(self, depth=2):
        def part():
            return self.real(depth - 1)

        is_single = (self.main == "float") != (self.chance.random() < 0.1)
        array, end = ("f", "f") if is_single else ("g", "")
        if depth == 0 or self.chance.random() < 0.2:
            return self.one_of(
                self.variable(REALS),
                self.variable(REALS),
                self.arrays and self.own_cell,
                lambda: self.pick("0.3", "1.5", "(-2.25)").replace("25", "25" + end),
                lambda: f"{array}[{self.cell()}]",
                lambda: f"items[{self.index()}].{'x' if is_single else 'y'}",
                lambda: f"(i + 3 < n ? {array}[(i + 3) * ROW] + items[i + 3].x + k[i + 3] : 2)",
                lambda: f"(i >= 2 ? {array}[i - 2] : 1)",
                "rows" in self.extras and (lambda: f"rows[i][{self.column()}]"),
                *["feedback" in self.extras and self.earlier_result] * 2,
            )
        divisor = f"{array}[{self.index()}]"
        return self.one_of(
            *[lambda: f"({part()} {self.pick(*'+-*')} {part()})"] * 4,
            lambda: f"({divisor} != 0 ? {part()} / {divisor} : {part()})",
            lambda: f"({self.test(depth - 1)} ? {part()} : -{part()})",
            lambda: f"({self.main}){self.integer(depth - 1)}",
            lambda: f"turn((struct pair){{{part()}, g[i]}}, {part()}).{self.pick(*'ab')}",
            *["maths" in self.extras and (lambda: self.call(part))] * 3,
        )

    def test(self, depth=1):
        order = self.pick("<", ">", "<=", ">=", "!=")
        return self.one_of(
            lambda: f"({self.real(depth)} {order} {self.real(0)})",
            lambda: f"({self.integer(depth)} {order} {self.integer(0)})",
            lambda: self.pick("(m > 9)", "(c[i] & 1)", "(c[i] < 20)", "(i < n / 2)"),
            depth and (lambda: f"({self.test(0)} {self.pick('&&', '||')} {self.test(depth - 1)})"),
            depth and (lambda: f"(!{self.test(depth - 1)})"),
        )

    def value(self, kind):
        return self.real() if kind in REALS else self.integer()

    def declaration(self):
        kind, name = self.pick(self.main, self.main, self.pick(*INTEGERS)), self.name()
        line = f"{kind} {name} = {self.value(kind)};"
        self.variables.append((name, kind))
        return line

    def assignment(self):
        name, kind = self.pick(*self.variables)
        return f"{name} {self.pick('=', '+=') if kind in REALS else '='} {self.value(kind)};"

    def store(self):
        has_rows = "rows" in self.extras
        return self.one_of(
            lambda: f"{self.pick('f_out[i]', 'items_out[i].x')} += {self.real(1)};",
            lambda: f"items_out[i].y = {self.real(1)};",
            lambda: f"{self.pick('k_out[i]', 'c_out[i]', 'items_out[i].s')} = {self.integer(1)};",
            lambda: f"g_out[i * ROW + {self.column()}] += {self.real(1)};",
            *[has_rows and (lambda: f"rows[i][{self.column()}] = {self.real(1)};")] * 2,
            *[self.arrays and (lambda: f"{self.own_cell()} = {self.real(1)};")] * 3,
        )

    def ordered(self):
        x = self.real(1)
        return self.pick(
            f"sum += {x};",
            f"total += {self.integer(1)};",
            "last = (int)i;",
            f"if ({x} > best) best = {x};",
            f"k_out[k[i]] = {self.integer(1)};",
            f"if (i) f_out[i] = f_out[i - 1] / 2 + {x};",
        )

    def recurrence(self):
        name, kind = self.pick(*self.variables)
        term = f"{self.earlier_result()} * {self.real(0)}"
        update = f"{name} += {term};" if kind in REALS else f"{name} = whole({name} + {term});"
        return f"{update} g_out[i * ROW + {self.columns[-1]}] = {name};"

    def angles(self):
        name, end = self.name(), "f" * (self.main == "float")
        line = f"{self.main} {name} = {self.real(1)} + g[i], {name}s = sin{end}({name});"
        self.variables += [(name + "s", self.main), (name + "c", self.main)]
        return f"{line} {self.main} {name}c = cos{end}({name});"

    def loop(self, depth):
        j = self.name()
        limit = self.pick("m", "m", "ROW", "5", "c[i] % 11", "k[i] % ROW")
        opening, closing = self.pick(
            (f"for (int {j} = 0; {j} < {limit}; {j}++)", ""),
            (f"for (int {j} = 0; {j} < {limit}; {j}++)", ""),
            (f"for (int {j} = c[i] % 3; {j} <= {limit} - 1; {j} += 2)", ""),
            (f"for (int {j} = {limit} - 1; {j} >= 0; {j}--)", ""),
            (f"int {j} = 0; while (++{j} < {limit} && {self.test()})", ""),
            (f"int {j} = 0; do", f" while (++{j} < {limit});"),
        )
        self.columns.append(j)
        self.loops += 1
        body = self.block(depth - 1)
        self.loops -= 1
        self.columns.pop()
        after = f" k_out[i] += {j};" if opening.startswith("int") else ""
        return f"{{ {opening} {body}{closing}{after} }}"

    def switch(self, depth):
        ends = [self.pick("break;", "") for _ in range(2)]
        arms = [self.block(depth - 1) for _ in range(3)]
        return (
            f"switch (c[i] % 4) {{ case 0: {arms[0]} {ends[0]} case 2: {arms[1]} {ends[1]}"
            f" default: {arms[2]} }}"
        )

    def statement(self, depth):
        jump = self.pick("break", "continue") if self.loops else "continue"
        return self.one_of(
            self.declaration,
            self.assignment,
            self.assignment,
            self.store,
            lambda: f"if ({self.test()}) {jump};",
            "ordered" in self.extras and self.ordered,
            *["feedback" in self.extras and self.columns and self.recurrence] * 3,
            self.extras.count("maths") == 2 and self.angles,
            depth and (lambda: f"if ({self.test()}) {self.block(depth - 1)}"),
            depth and (lambda: f"if ({self.test()}) {self.block(0)} else {self.block(depth - 1)}"),
            *[depth and self.loops < 2 and (lambda: self.loop(depth))] * 2,
            depth == 1 and self.chance.random() < 0.3 and (lambda: self.switch(depth)),
        )

    def block(self, depth, most=3):
        known = len(self.variables)
        lines = [self.statement(depth) for _ in range(self.chance.randint(1, most))]
        del self.variables[known:]
        return "{\n" + "\n".join(lines) + "\n}"

    def text(self, name):
        kind = self.pick("int", "int", "int", "long", "unsigned", "unsigned long")
        header = self.pick(f"{kind} i = 0; i < n; i++", "int i = n - 1; i >= 0; i--")
        header = self.pick(header, header, f"{kind} i = 0; i < n; i++", "int i = 0; i < n; i += 2")
        lines = [self.declaration(), self.declaration()]
        if "random" in self.extras:
            lines.append("double drawn = next(&state); drawn *= next(&state);")
            self.variables.append(("drawn", "double"))
        ending = ""
        if "own" in self.extras:
            self.arrays.append("own")
            lines.append(f"{self.main} own[4] = {{0}};")
            if self.chance.random() < 0.4:
                lines[-1] = f"{self.main} *own = calloc(m + 4, sizeof *own);"
                ending = "free(own);"
        lines.append(f"do {self.block(2, 4)} while (0);")
        kept = " + ".join(name for name, _ in self.variables)
        kept += " + own[c[i] % 4]" * len(self.arrays)
        body = "\n".join([*lines, f"g_out[i * ROW + 1] = {kept};", ending])
        return (
            f"double {name}(const struct data *d, int n, int m) {{\n{ARRAYS}"
            f"for ({header}) {{\n{body}\n}}\nreturn sum + best + total + last + state % 999;\n}}\n"
        )


def c_file(numbers, may_fold):
    names = [f"kernel{number}" for number in numbers]
    kernels = [Kernel(number, may_fold).text(name) for number, name in zip(numbers, names)]
    return HEADER + "".join(kernels) + f"kernel *const kernels[] = {{{', '.join(names)}, 0}};\n"
