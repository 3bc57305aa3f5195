"""Nests shaped like dense linear algebra and dynamic programming."""

from contextlib import ExitStack

from arrays import array
from expressions import coefficient, constant, expression
from loops import loop, nest

OPERATORS = {
    "sum of products": 12,
    "scaled products": 3,
    "subtracted products": 2,
    "two products": 1,
    "squared distance": 2,
    "absolute distance": 1,
    "min-plus": 2,
    "max-times": 1,
    "xor-and": 1,
}
# The subscripts of the result and of the two operands; "ik" in a list is the subscript i + k.
CONTRACTIONS = {
    "matrix product": (["i", "j"], ["i", "k"], ["k", "j"]),
    "matrix-vector": (["i"], ["i", "k"], ["k"]),
    "batched": (["l", "i", "j"], ["l", "i", "k"], ["l", "k", "j"]),
    "two summed": (["i", "j"], ["i", "k", "l"], ["l", "k", "j"]),
    "three free": (["l", "i", "j"], ["l", "i", "k"], ["k", "j"]),
    "filter": (["i"], ["ik"], ["k"]),
    "filter bank": (["i", "j"], ["i", "k"], ["jk"]),
    "convolution": (["i", "j"], ["ik", "jl"], ["k", "l"]),
}
CONTRACTION_WEIGHTS = dict(zip(CONTRACTIONS, [20, 4, 2, 1, 1, 2, 1, 2]))


def combine(b, operator, total, left, right):
    """One step of a contraction. The operands are functions, since some are read twice."""
    math = b.math
    if operator == "min-plus":
        b.keep_extreme(total, math.add(left(), right()), "MIN")
    elif operator == "max-times":
        b.keep_extreme(total, math.multiply(left(), right()), "MAX")
    elif operator == "xor-and":
        b.line(f"{total} ^= {math.bitwise(left(), right(), '&')};")
    elif operator == "squared distance":
        gap = math.subtract(left(), right())
        if b.chance("named", 0.6):
            gap = b.temporary("work", gap)
        b.accumulate(total, math.multiply(gap, gap))
    elif operator == "absolute distance":
        b.accumulate(total, math.magnitude(math.subtract(left(), right())))
    elif operator == "scaled products":
        b.accumulate(total, math.multiply(math.multiply(coefficient(b), left()), right()))
    elif operator == "two products":
        second = math.multiply(right(), constant(b))
        b.accumulate(total, math.add(math.multiply(left(), right()), second))
    else:
        sign = "-" if operator == "subtracted products" else "+"
        b.accumulate(total, math.multiply(left(), right()), sign)


def contraction(b, earlier=None):
    """Returns the result, which a following contraction may take as its first operand."""
    form = b.variant("contraction", CONTRACTION_WEIGHTS)
    written, *read = (
        b.choices.shuffled("axes", axes) if b.option("transposed", 0.3) else axes
        for axes in CONTRACTIONS[form]
    )
    operator = b.variant("operator", OPERATORS)
    if operator == "xor-and" and not b.type.is_integer:
        operator = "sum of products"
    role = "result" if operator in ("min-plus", "max-times", "xor-and") else "sum"
    result = array(b, len(written), role)
    first = earlier if earlier and earlier.rank == len(read[0]) else array(b, len(read[0]), "input")
    same = first.rank == len(read[1]) and b.option("one array twice", 0.15)
    second = first if same else array(b, len(read[1]), "input")

    free = sorted(written)
    summed = sorted(set("".join(read[0] + read[1])) - set(free))
    stops = {name: b.size("ijkl".index(name)) for name in free + summed}
    if form == "convolution" and b.chance("fixed window", 0.5):
        stops["k"] = stops["l"] = 3
    triangle = None
    if form in ("matrix product", "matrix-vector") and b.option("triangular product", 0.3):
        triangle = b.choices.shuffled("pair", free + summed)[:2]
        stops[triangle[0]] = stops[triangle[1]]
    index = {}

    def open_loops(stack, names):
        for name in names:
            start, stop = 0, stops[name]
            if triangle and name in triangle:
                if (other := index.get(triangle[1 - triangle.index(name)])) is not None:
                    sides = [(0, other + 1), (0, other), (other, stop), (other + 1, stop)]
                    start, stop = b.pick("side", sides)
            index[name] = stack.enter_context(loop(b, start, stop, regular=b.chance("plain", 0.85)))
            stack.callback(index.pop, name)

    def cell(source, axes):
        return source.at(*(sum((index[n] for n in axis[1:]), index[axis[0]]) for axis in axes))

    def step(total):
        combine(b, operator, total, lambda: cell(first, read[0]), lambda: cell(second, read[1]))

    def prepare():
        start = b.pick("start", ["zero", "scaled", "computed"])
        value = b.math.number(0, 0)
        if start == "scaled":
            value = b.math.multiply(cell(result, written), coefficient(b))
        b.assign(cell(result, written), expression(b, 1) if start == "computed" else value)

    spelling = b.variant("accumulator", {"in place": 5, "scalar": 4, "set first": 2})
    with ExitStack() as outer:
        if spelling == "in place":
            if b.chance("prepared", 0.3):
                with ExitStack() as before:
                    open_loops(before, free)
                    prepare()
            open_loops(outer, b.choices.shuffled("order", free + summed))
            step(cell(result, written))
            return result
        open_loops(outer, b.choices.shuffled("order", free))
        if spelling == "scalar":
            resumed = b.chance("resumed", 0.3)
            total = b.temporary(role, cell(result, written) if resumed else b.math.number(0, 0))
        else:
            prepare()
        with ExitStack() as inner:
            open_loops(inner, summed)
            step(total if spelling == "scalar" else cell(result, written))
        if spelling == "scalar":
            ending = b.pick("ending", {"store": 4, "add": 2, "rectify": 1, "expression": 1})
            if ending == "add":
                b.accumulate(cell(result, written), b.math.multiply(coefficient(b), total))
            elif ending == "rectify":
                b.assign(cell(result, written), b.math.extreme("MAX", total, b.math.number(0, 0)))
            else:
                extra = b.math.add(total, expression(b, 1)) if ending == "expression" else total
                b.assign(cell(result, written), extra)
    return result


def products(b):
    result = None
    for _ in b.parts("product", b.pick("products", {1: 6, 2: 1})):
        result = contraction(b, result)


def eliminate(b, total, left, right):
    """total -= left * right, scaled so that random matrices do not overflow."""
    term = b.math.multiply(left, right)
    if not b.type.is_integer:
        term = b.math.multiply(b.math.number(0.01, 1), term)
    b.accumulate(total, term, "-")


def dot_update(b, target, start, stop, left, right):
    """target() -= the sum over k of left(k) * right(k), in place or through a scalar."""
    scalar = b.temporary("work", target()) if b.chance("scalar", 0.4) else None
    with loop(b, start, stop, regular=True) as k:
        eliminate(b, scalar or target(), left(k), right(k))
    if scalar:
        b.assign(target(), scalar)


def factorization(b):
    n, a = b.size(0), array(b, 2, "work")
    forms = ["right-looking", "left-looking", "symmetric", "solve", "triangular product"]
    form = b.variant("factorization", forms)

    def divide(target, pivot):
        for _ in b.parts("division", 1):
            b.assign(target(), b.math.divide(target(), a.at(pivot, pivot)))

    if form == "right-looking":
        with loop(b, 0, n, regular=True) as k, loop(b, k + 1, n) as i:
            divide(lambda: a.at(i, k), k)
            with loop(b, k + 1, n) as j:
                eliminate(b, a.at(i, j), a.at(i, k), a.at(k, j))
    elif form in ("left-looking", "symmetric"):
        with loop(b, 0, n, regular=True) as i:

            def update(j, stop):
                other = (lambda k: a.at(j, k)) if form == "symmetric" else (lambda k: a.at(k, j))
                dot_update(b, lambda: a.at(i, j), 0, stop, lambda k: a.at(i, k), other)

            with loop(b, 0, i, regular=True) as j:
                update(j, j)
                divide(lambda: a.at(i, j), j)
            for _ in b.parts("rest of the row", 1):
                if form == "symmetric":
                    update(i, i)
                else:
                    with loop(b, i, n) as j:
                        update(j, i)
    else:
        x, down = array(b, b.pick("rank", {2: 3, 1: 1}), "work"), b.chance("down", 0.4)
        rows_first = b.chance("rows first", 0.5)
        with ExitStack() as stack:
            sides = [(0, b.size(1))] * (x.rank - 1)
            column = [] if rows_first else stack.enter_context(nest(b, sides))
            i = stack.enter_context(loop(b, 0, n, down=down, regular=True))
            column = stack.enter_context(nest(b, sides)) if rows_first else column
            start, stop = (i + 1, n) if down == (form == "solve") else (0, i)
            operands = (lambda k: a.at(i, k)), (lambda k: x.at(k, *column))
            dot_update(b, lambda: x.at(i, *column), start, stop, *operands)
            divide(lambda: x.at(i, *column), i)


def dynamic_programming(b):
    math, n, table = b.math, b.size(0), array(b, 2, "work")
    form = b.variant("table", ["grid", "paths", "intervals", "spans"])
    best = b.pick("best", ["MIN", "MAX"])
    b.positive_data = True
    if form == "grid":
        rows, columns = array(b, 1, "input"), array(b, 1, "input")
        record = b.lasting_scalar("result") if b.chance("record", 0.3) else None
        with nest(b, [(1, n + 1), (1, b.size(1) + 1)]) as (i, j):
            alike = math.less(rows.at(i - 1), columns.at(j - 1))
            paired = math.add(table.at(i - 1, j - 1), math.select(alike, constant(b), constant(b)))
            gap = math.extreme(best, table.at(i - 1, j), table.at(i, j - 1))
            b.assign(table.at(i, j), math.extreme(best, paired, gap))
            if record:
                b.keep_extreme(record, table.at(i, j), "MAX")
    elif form == "paths":
        with nest(b, [(0, n)] * 3, regular=True) as (k, i, j):
            b.keep_extreme(table.at(i, j), math.add(table.at(i, k), table.at(k, j)), "MIN")
    else:
        with ExitStack() as stack:
            if form == "intervals":
                i = stack.enter_context(loop(b, 0, n, down=True, regular=True))
                j = stack.enter_context(loop(b, i + 1, n, regular=True))
            else:
                span = stack.enter_context(loop(b, 1, n, regular=True))
                i = stack.enter_context(loop(b, 0, n - span))
                j = i + span
            for _ in b.parts("neighbour", b.pick("neighbours", [0, 1])):
                b.keep_extreme(table.at(i, j), table.at(i, j - 1), best)
            with loop(b, i, j) as k:
                b.keep_extreme(table.at(i, j), math.add(table.at(i, k), table.at(k + 1, j)), best)
