"""Random subscripts, array cells, conditions and expressions over the enclosing iterators."""

from affine import affine, compare, grouped, symbol
from arrays import array, index_array
from values import ATOM, PRODUCT, Value

UNUSUAL_SUBSCRIPTS = [
    "constant",
    "sum",
    "difference",
    "scaled",
    "mirrored",
    "size",
    "halved",
    "remainder",
    "negative quotient",
    "negative remainder",
    "periodic",
    "clamped",
    "run-time stride",
    "indirect",
    "second counter",
    "macro offset",
]


def iterators(b):
    return [symbol(loop.name) for loop in b.loops]


def periodic(b, i, offset):
    """(i + offset) modulo the end of i's range, for a nonnegative i."""
    period = b.extreme(i, True) + 1
    dividend = i + offset if offset >= 0 else i + (period - 1) * -offset
    return b.opaque(f"(({dividend}) % {grouped(period)})", 0, period - 1)


def second_counter(b, i):
    owner = next(loop for loop in b.loops if symbol(loop.name) == i)
    if not owner.counts_from_zero:
        return i
    name, first, step = b.fresh("count"), b.pick("first", [0, 3]), b.pick("by", [1, 2, 3])
    owner.carry(f"{b.index_type} {name} = {first};", f"{name} += {step}")
    return b.opaque(name, i * step + first, i * step + first)


def unusual_subscript(b, i):
    form = b.variant("subscript", UNUSUAL_SUBSCRIPTS)
    other = b.pick("other", iterators(b))
    affine_forms = {
        "constant": affine(b.pick("constant", [0, 1, 5])),
        "sum": i + other,
        "difference": i - other,
        "scaled": i * b.pick("factor", [2, 3]) + b.pick("phase", [0, 1]),
        "mirrored": b.extreme(i, True) - i,
        "size": b.size(1),
    }
    if form in affine_forms or not b.never_negative(i):
        return affine_forms.get(form, i)
    if form == "negative quotient" and b.signed:
        return b.opaque(f"(({i} - 7) / 3)", -2, i)
    if form == "negative remainder" and b.signed:
        return b.opaque(f"(({i} - 9) % 4)", -3, 3)
    if form == "remainder":
        return b.opaque(f"({i} % 3)", 0, 2)
    if form == "periodic":
        return periodic(b, i, b.pick("offset", [1, -1]))
    if form == "clamped":
        return b.opaque(f"({i} > 0 ? {i} - 1 : 0)", 0, i)
    if form == "run-time stride":
        return b.opaque(f"({i} * $stride)", 0, i * 3)
    if form == "indirect":
        return b.opaque(index_array(b, b.size(0)).at(i).text, 0, b.size(0))
    if form == "second counter":
        return second_counter(b, i)
    if form == "macro offset":
        lag = b.macro("LAG", *b.pick("lag", [(0, 1), (1, 0), (1, 2)]))
        return i - b.opaque(lag, 0, 2)
    return b.opaque(f"({i} / 2)", 0, i)


def subscripts(b, rank, offsets=0.3):
    """Mostly the innermost iterators in order, some of them moved by a little."""
    with b.choices.scope("subscripts"):
        usable = iterators(b)
        if not usable:
            return [b.pick("constant", [0, 1, 2]) for _ in range(rank)]
        if b.chance("permuted", 0.25):
            usable = b.choices.shuffled("order", usable)
        chosen = (usable * rank)[-rank:]
        return [
            unusual_subscript(b, i)
            if b.chance("unusual", 0.035)
            else i + (b.pick("offset", [-1, 1, -2, 2]) if b.chance("moved", offsets) else 0)
            for i in chosen
        ]


def some_array(b, roles, fresh):
    """An array with one of the roles; with probability `fresh` a new one, with the first role."""
    depth = max(len(b.loops), 1)
    known = [
        a
        for a in b.arrays
        if a.role in roles
        and a.rank <= depth
        and not (a.indices or a.is_optional)
        and a.layout != "local"
    ]
    if known and (len(b.arrays) >= 6 or not b.chance("fresh", fresh)):
        return b.pick("array", known[::-1])
    rank = min(depth, 3)
    return array(b, b.pick("rank", {rank: 4, max(rank - 1, 1): 2 if rank > 1 else 6}), roles[0])


def load(b):
    roles = ("input", "work", "sum", "result")
    source = some_array(b, roles, 0.35 if any(a.role == "input" for a in b.arrays) else 0.8)
    return source.at(*subscripts(b, source.rank))


def constant(b):
    return b.math.number(*b.pick("constant", [(0.3, 3), (0.7, 7), (0.125, 2), (0.9, 1)]))


def coefficient(b):
    return Value("$alpha", 1 if not b.type.is_integer else 3)


def leaf(b):
    kinds = {"load": 24, "scalar": 8, "constant": 2, "argument": 2, "iterator": 1.5, "line": 0.1}
    kind = b.pick("leaf", kinds)
    if kind == "scalar" and b.scalars:
        return b.pick("scalar", b.scalars[::-1])
    if kind == "constant":
        return constant(b)
    if kind == "argument":
        return coefficient(b)
    if kind in ("iterator", "line") and b.loops:
        b.features.add(f"{kind} as a value")
        name = "__LINE__" if kind == "line" else b.pick("iterator", iterators(b))
        value = Value(f"({b.type.name}){name}", 2**22 if b.type.is_integer else 300)
        return b.math.damped(value)
    return load(b)


def data_test(b):
    cell = load(b)
    if b.type.is_integer:
        return b.pick("test", [f"{cell} & 1", f"{cell} % 3 == 0", f"{cell} % 8 < 7"])
    return b.math.less(cell, constant(b), b.pick("relation", ["<", ">", ">="]))


def index_test(b):
    i, j = b.pick("left", iterators(b)[::-1]), b.pick("right", iterators(b))
    if i == j:
        j = b.pick("against", [affine(2), b.size(1), affine(33)])
    relation = b.pick("relation", ["<", ">=", "==", "!=", "<="])
    tests = [
        compare(i, relation, j),
        compare(i * 2, relation, j + 1),
        compare(i + j, relation, b.size(0)),
        f"{grouped(i + j)} % 2 == 0",
        f"{i} % 3 != 1",
        f"{compare(i, '>', 1)} && {compare(i, relation, j)}",
        f"{compare(i, '==', 0)} || {compare(i, relation, j)}",
        "$flag",
    ]
    if b.signed:
        tests += [f"({i - j}) / 2 {relation} -1", f"({i - j}) % 3 == -1"]
    return b.pick("test", tests)


def library_call(b):
    b.features.add("library function")
    math, cell = b.math, load(b)
    name = b.pick("function", ["magnitude", "sqrt", "floor", "fmax", "sin", "exp"])
    if name == "magnitude" or b.type.family != "real":
        return math.magnitude(cell)
    arguments = {
        "sqrt": [math.magnitude(cell)],
        "fmax": [cell, constant(b)],  # never zero against zero, where either sign may come back
        "exp": [f"-{math.magnitude(cell)}"],
    }
    return math.library(name, *arguments.get(name, [cell]), bound=cell.bound)


def own_call(b, left, right):
    """A call to a function without effects that the file defines."""
    math, element = b.math, b.type.name
    x, y = (Value(name, 255 if b.type.is_integer else 1) for name in "xy")
    kind = b.variant("function", ["expression", "branch", "loop"])
    mixed = math.add(math.multiply(x, math.number(0.5, 3)), y)
    bodies = {
        "expression": f"return {mixed};",
        "branch": f"if ({math.less(x, y)}) return y; return {mixed};",
        "loop": f"for (int r = 0; r < 2; r++) y = {mixed}; return y;",
    }
    name = b.global_name(kind)
    b.define(f"static {element} {name}({element} x, {element} y) {{ {bodies[kind]} }}")
    text = f"{name}({math.at_most(left, 255)}, {math.at_most(right, 255)})"
    return Value(text, 1800 if b.type.is_integer else left.bound + right.bound)


def guarded_load(b):
    """A neighbour that is read only where it exists."""
    b.features.add("guarded read")
    i = iterators(b)[-1]
    least, greatest = b.ranges[str(i)]
    before = b.pick("side", [True, False])
    source = some_array(b, ("input", "work"), 0.5)
    with b.narrowed(i, least=int(before), greatest=int(not before)):
        cell = source.at(*iterators(b)[-source.rank : -1], i + (-1 if before else 1))
    test = compare(i, ">", least) if before else compare(i, "<", greatest)
    return b.math.select(test, cell, constant(b))


def expression(b, depth=2):
    math = b.math
    operations = {
        "leaf": 8,
        "add": 12,
        "multiply": 8,
        "subtract": 5,
        "divide": 1,
        "extreme": 1,
        "select": 1,
        "bits": 2 * b.type.is_integer,
        "library": 1,
        "call": 0.7,
        "guarded read": 0.4,
        "guarded division": 0.5 * b.type.is_integer,
    }
    with b.choices.scope("expression"):
        operation = b.pick("operation", operations) if depth else "leaf"
        if operation == "guarded read" and b.loops:
            return guarded_load(b)
        if operation == "library":
            return library_call(b)
        if operation in ("leaf", "guarded read"):
            return leaf(b)
        left = expression(b, depth - 1)
        if operation == "guarded division":
            b.features.add(operation)
            quotient = Value(f"{left.within(PRODUCT)} / ({b.type.name})$flag", left.bound, PRODUCT)
            return math.select("$flag", quotient, left)
        right = expression(b, depth - 1)
        if operation == "extreme":
            return math.extreme(b.pick("which", ["MIN", "MAX"]), left, right)
        if operation == "select":
            b.features.add("ternary")
            by_index = b.loops and b.chance("by index", 0.5)
            return math.select(index_test(b) if by_index else data_test(b), left, right)
        if operation == "bits":
            shifted = Value(f"({right.within(ATOM)} >> 1)", right.bound)
            operand = shifted if b.chance("shift", 0.3) else right
            return math.bitwise(left, operand, b.pick("operator", "^&|"))
        if operation == "call":
            return own_call(b, left, right)
        return getattr(math, operation)(left, right)
