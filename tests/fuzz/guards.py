"""Reads that only their condition keeps away from a forbidden page or a null pointer."""

from contextlib import contextmanager

from affine import affine, compare
from arrays import array, plain_array
from expressions import constant
from small_nests import CONTRACTIONS, converted, small_nest
from values import Value

# In these, the cell exists where `holds` does, and `fails` is its opposite.
CHOICES = [
    "{holds} ? {cell} : {other}",
    "{fails} ? {other} : {cell}",
    "!({holds}) ? {other} : {cell}",
    "{holds} ? ({cell} > {other} ? {cell} : {other}) : {other}",
    "{holds} && {cell} > {other} ? {cell} : {other}",
    "{fails} || {cell} < {other} ? {other} : {cell}",
    "__builtin_expect({holds}, 1) ? {cell} : {other}",
    "{other} + ({holds} ? {cell} : 0)",
]
TRUTHS = [
    "{holds} && {cell} > {other}",
    "{fails} || {cell} < {other}",
    "!({fails} || !({cell} > {other}))",
    "({fails}) ?: {cell} > {other}",
    "1 + ({holds} && {cell})",
]


@contextmanager
def confined(b, i, least, greatest):
    """While this lasts, arrays make room only for those values of the index."""
    name = i.terms[0][0]
    whole = b.ranges[name]
    b.ranges[name] = (affine(least), affine(greatest))
    b.conditions += 1
    yield
    b.conditions -= 1
    b.ranges[name] = whole


def guarded_cell(b, i):
    """A cell, the test that it exists, and the opposite test."""
    edge = b.variant("guard", {"before": 4, "after": 4, "shorter": 2, "flag": 1, "null": 1})
    last, distance = b.extreme(i, True), b.pick("distance", {1: 4, 2: 1, 9: 1})
    b.allows_negative_sizes = False
    if edge in ("flag", "null"):
        source = plain_array(b, 1, "input")
        source.is_optional = True
        test = "$flag" if edge == "flag" else source.name
        return source.at(i), f"{test} != 0", f"!{test}"
    layout = b.pick("layout", {"flat": 8, "global pointer": 2, "behind a struct": 1})
    source = array(b, 1, "input", layout)
    if edge == "before":
        with confined(b, i, distance, last):
            return source.at(i - distance), f"{i} >= {distance}", f"{i} < {distance}"
    end, index = (b.size(3), i) if edge == "shorter" else (last + 1, i + distance)
    with confined(b, i, 0, end - 1 - (index - i)):
        return source.at(index), compare(index, "<", end), compare(index, ">=", end)


def guarded_value(b, i):
    cell, holds, fails = guarded_cell(b, i)
    parts = {"cell": cell, "holds": holds, "fails": fails, "other": constant(b)}
    spelling = b.variant("guarded by", {"?:": 6, "&& or ||": 3, "macro": 1, "if": 1})
    if spelling == "&& or ||":
        return converted(b, b.pick("truth", TRUTHS).format(**parts), 2)
    if spelling == "if":
        name = b.fresh("near")
        b.declare(f"{b.type.name} {name} = {parts['other']};")
        with b.block(f"if ({holds})", braced=False):
            b.line(f"{name} = {cell};")
        return Value(name, cell.bound)
    text = b.pick("choice", CHOICES)
    if spelling == "macro":
        macro, formal = b.global_name("IF_THERE"), {name: f"({name})" for name in parts}
        b.define(f"#define {macro}({', '.join(parts)}) ({text.format(**formal)})")
        return Value(f"{macro}({', '.join(map(str, parts.values()))})", 2 * cell.bound)
    return Value(f"({text.format(**parts)})", 2 * cell.bound)


def guarded_reads(b):
    small_nest(b, lambda i: guarded_value(b, i), CONTRACTIONS)
