"""Cheap nests that are sure to be rewritten, for programs whose point is the C around them."""

from arrays import array
from expressions import load
from loops import loop, nest
from values import Value

FORMS = {"vector": 12, "matrix": 4, "matrix by vector": 3, "product": 0.3}
CONTRACTIONS = {"matrix by vector": 5, "product": 1.5, "matrix": 2, "vector": 3}


def converted(b, text, bound=128):
    """Some other arithmetic expression as a value of the program's type."""
    return b.math.damped(Value(f"({b.type.name})({text})", bound))


def keep(b, text):
    """Adds a value of the program's type to the digest, after the nests."""
    b.bottom.append(f"fuzz_keep{'_real' * (not b.type.is_integer)}({text});")


def small_nest(b, term, forms=FORMS):
    """Loops whose result depends on `term(i)`, which is called once and may add statements."""
    form, math = b.variant("small nest", forms), b.math
    depth = {"vector": 1, "product": 3}.get(form, 2)
    ranges = [(0, b.size(position)) for position in range(depth)]
    outside = b.pick("loops around the term", range(max(depth - 1, 1), depth + 1))
    with nest(b, ranges[:outside], regular=True) as outer:
        value = math.at_most(term(b.pick("index", outer[::-1])), 128)
        if b.chance("through a temporary", 0.8 if outside < depth else 0.3):
            value = b.temporary("work", value)
        with nest(b, ranges[outside:], regular=True) as inner:
            i, *rest = indices = [*outer, *inner]
            if form in ("vector", "matrix"):
                result = array(b, depth, "work").at(*indices)
                b.assign(result, b.pick("operation", [math.add, math.multiply])(value, load(b)))
            else:
                factor = array(b, 2, "input").at(*indices[-2:])
                result = array(b, depth - 1, "sum").at(i, *rest[1:])
                b.accumulate(result, math.multiply(value, factor))


def row_nest(b, length, cell):
    """Fills a row of temporaries and then reads it, once for each row of the result."""
    source, result = array(b, 2, "input"), array(b, 2, "work")
    with loop(b, 0, b.size(0), regular=True) as i:
        with loop(b, 0, length, regular=True) as k:
            b.assign(cell(k), source.at(i, k))
        with loop(b, 1, length, regular=True) as k:
            b.assign(result.at(i, k), b.math.add(cell(k), cell(k - 1)))
