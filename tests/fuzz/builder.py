"""A program under construction: its statements, its variables and the ranges of its integers.

Whatever is built through these methods is defined for every call that `calls` then picks.
"""

from contextlib import contextmanager
from dataclasses import dataclass, field

import values
from affine import affine, symbol
from values import SMALL, TERM, Arithmetic, Type, place

ELEMENTS = {
    values.DOUBLE: 36,
    values.FLOAT: 22,
    values.INT: 16,
    values.UNSIGNED: 13,
    values.LONG: 3,
    values.UINT64: 4,
    values.COMPLEX: 2,
}
ITERATOR_NAMES = {
    "i j k l ii jj kk": 20,
    "c0 c1 c2 c3 c4 c5 c6": 1,
    "lw_i lw_j lw_k lw_t lw_0 lw_1 lw_2": 1,
    "i_ j_ n_ done_ m_ k_ a_": 1,
    "i i_tile j j_tile min max tile": 1,
}
SIZES = ["$n", "$m", "$p", "$q", "$steps"]


@dataclass
class Block:
    """`header { children }`. A child is a Block or a line."""

    header: str
    children: list = field(default_factory=list)
    braced: bool = False
    footer: str = ""


class Builder:
    def __init__(self, choices, elements):
        self.choices = choices
        self.number = choices.seed
        self.pick, self.chance, self.parts = choices.pick, choices.chance, choices.parts
        self.features = set()
        self.body = Block("")
        self.blocks = [self.body]
        self.top, self.bottom, self.file_scope = [], [], []
        self.header, self.other_file = [], []
        # Definitions that hold from before the kernel, or from after its declarations, to its end.
        self.kernel_macros, self.body_macros = [], []
        self.has_definite_flags = False  # whether any compiler must raise the same exceptions
        self.loops, self.arrays, self.scalars, self.global_scalars = [], [], [], []
        self.ranges = {}  # symbol -> (least, greatest), in terms of sizes and earlier symbols
        self.macros = {}  # name -> (value when optimized or None, value when rebuilt)
        self.name_count = 0
        self.conditions = 0  # how many enclosing tests narrow an iterator's range

        # What the calls must respect. A span is a loop's (least, greatest) in terms of sizes.
        self.statement_spans = []
        self.sums = []  # (bound of a signed term, spans that repeat it)
        self.ceilings = []  # (expression of sizes, its greatest allowed value)
        self.allows_negative_sizes = True
        self.allows_overlap = True

        self.type = self.pick("type", elements)
        if self.type.family == "real" and self.option("type from a macro", 0.04):
            other = "float" if self.type == values.DOUBLE else "double"
            self.type = Type(self.macro("REAL", self.type.name, other), "real")
        self.math = Arithmetic(self.type)
        self.positive_data = self.chance("positive", 0.3)
        self.index_type = self.variant("index", {"int": 14, "size_t": 3, "long": 1, "unsigned": 2})
        self.signed = self.index_type in ("int", "long")
        homes = {"arguments": 14, "macros": 3, "struct": 2, "globals": 1}
        self.size_home = self.variant("sizes in", homes)
        self.iterator_names = self.pick("names", ITERATOR_NAMES).split()
        self.declares_at_top = self.option("iterators declared first", 0.15)
        self.always_braces = self.chance("braces", 0.3)
        self.restrict = self.option("restrict", 0.2)
        self.usual_layout = None
        self.square = self.chance("square", 0.25)

    def option(self, feature, probability):
        """A chance that is counted in the statistics."""
        taken = self.chance(feature, probability)
        if taken:
            self.features.add(feature)
        return taken

    def variant(self, feature, options):
        """A pick that is counted in the statistics."""
        chosen = self.pick(feature, options)
        self.features.add(f"{feature}: {chosen}")
        return chosen

    def fresh(self, stem):
        self.name_count += 1
        return f"{stem}{self.name_count}"

    def global_name(self, stem):
        return f"{stem}_{self.number}"

    def macro(self, stem, default, rebuilt):
        name = self.global_name(stem)
        self.macros.setdefault(name, (default, rebuilt))
        return name

    def define(self, text):
        if text not in self.file_scope:
            self.file_scope.append(text)

    def size(self, position):
        return symbol(SIZES[0 if self.square else position % 4])

    def extreme(self, expression, greatest):
        """A bound on the expression in terms of sizes alone."""
        expression = affine(expression)
        while bounded := [term for term in expression.terms if term[0] in self.ranges]:
            order = list(self.ranges)
            name, factor = max(bounded, key=lambda term: order.index(term[0]))
            end = self.ranges[name][(factor > 0) == greatest]
            expression += (end - symbol(name)) * factor
        return expression

    def span(self, expression):
        return self.extreme(expression, False), self.extreme(expression, True)

    def never_negative(self, expression):
        """Provided that no size is."""
        return self.extreme(expression, False).negative_part() == affine(0)

    def opaque(self, text, least, greatest):
        """An integer that is not affine, with the range it has when no size is negative."""
        self.allows_negative_sizes = False
        self.ranges.pop(text, None)
        self.ranges[text] = (affine(least), affine(greatest))
        return symbol(text)

    def line(self, text):
        self.blocks[-1].children.append(text)
        self.statement_spans.append([loop.span for loop in self.loops])

    def declare(self, text):
        self.blocks[-1].braced = True
        self.line(text)

    @contextmanager
    def block(self, header, braced=True):
        block = Block(header, braced=braced)
        self.blocks[-1].children.append(block)
        self.blocks.append(block)
        visible = len(self.scalars)
        with self.choices.scope("block"):
            yield block
        del self.scalars[visible:]
        self.blocks.pop()

    @contextmanager
    def narrowed(self, iterator, least=0, greatest=0):
        """For code under a test that keeps an iterator this far from the ends of its range."""
        name = str(iterator)
        whole = self.ranges[name]
        self.ranges[name] = (whole[0] + least, whole[1] - greatest)
        self.conditions += 1
        yield
        self.conditions -= 1
        self.ranges[name] = whole

    def keep_after(self, variable):
        if variable.type.is_integer:
            self.bottom.append(f"fuzz_keep({variable});")
        elif variable.type.family == "real":
            self.bottom.append(f"fuzz_keep_real({variable});")
        else:
            self.bottom.append(f"fuzz_keep_real(creal({variable}) + cimag({variable}));")

    def lasting_scalar(self, role, home="function", kept=True):
        """A variable that outlives the nest: the function's own, or a global."""
        if home == "global":
            variable = place(self.global_name(self.fresh("total")), self.type, role)
            self.define(f"{self.type.name} {variable};")
            self.global_scalars.append(variable)
            return variable
        variable = place(self.fresh("s"), self.type, role)
        start = self.math.number(*self.pick("start", [(0.5, 1), (0, 0), (0.25, 77)]))
        self.top.append(f"{self.type.name} {variable} = {start};")
        if kept:
            self.keep_after(variable)
        return variable

    def temporary(self, role, value):
        """A scalar that is given `value` here, wherever it is declared."""
        homes = {"block": 12, "function": 3, "live after": 2, "global": 1}
        home = self.variant("temporary", homes)
        if home == "block":
            own_loops = frozenset(loop.name for loop in self.loops)
            variable = place(self.fresh("t"), self.type, role, own_loops)
            self.declare(f"{self.type.name} {variable} = {self.storable(variable, value)};")
        else:
            variable = self.lasting_scalar(role, home, kept=home == "live after")
            self.assign(variable, value)
        self.scalars.append(variable)
        return variable

    def storable(self, target, value):
        if target.role == "result" or target.type.narrow_bound:
            return value
        if target.role == "sum":
            return self.math.at_most(value, TERM)
        return self.math.damped(self.math.at_most(value, SMALL))

    def assign(self, target, value):
        value = self.storable(target, value)
        spelling = self.pick("assign", {"plain": 60, "macro": 1, "call": 1})
        if spelling == "plain":
            self.line(f"{target} = {value};")
            return
        self.features.add(f"assignment by a {spelling}")
        if spelling == "macro":
            self.line(f"SET({target}, {value});")
            return
        element = target.type.name
        store = self.global_name(f"store_{element.replace(' ', '_')}")
        self.define(f"static void {store}({element} *cell, {element} value) {{ *cell = value; }}")
        self.line(f"{store}(&{target}, {value});")

    def accumulate(self, target, term, operator="+"):
        if self.type.family == "signed" and not target.type.narrow_bound:
            if target.role != "sum":
                self.assign(target, self.math.add(target, term, operator))
                return
            term = self.math.at_most(term, TERM)
            repeats = [loop.span for loop in self.loops if loop.name not in target.own_loops]
            self.sums.append((term.bound, repeats))
        spelling = self.pick("accumulate", {"compound": 6, "left": 2, "right": 1})
        if spelling == "compound":
            self.line(f"{target} {operator}= {term};")
        elif spelling == "right" and operator == "+":
            self.line(f"{target} = {term.within(values.SUM)} + {target};")
        else:
            self.line(f"{target} = {target} {operator} {term.within(values.PRODUCT)};")

    def keep_extreme(self, target, value, name):
        """target = MIN or MAX of itself and the value, spelled in one of the usual ways."""
        if self.type.is_integer:
            value = self.storable(target, value)
        better = self.math.less(value, target, "<" if name == "MIN" else ">")
        spelling = self.pick("extreme", ["macro", "if", "ternary"])
        if spelling == "if":
            with self.block(f"if ({better})", braced=False):
                self.line(f"{target} = {value};")
        elif spelling == "macro":
            self.line(f"{target} = {self.math.extreme(name, target, value)};")
        else:
            self.line(f"{target} = {self.math.select(better, value, target)};")
