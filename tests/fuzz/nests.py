"""Nests of no particular shape: random loops, branches and statements inside one another."""

from affine import compare, grouped
from expressions import data_test, expression, index_test, iterators, some_array, subscripts
from loops import loop

STATEMENTS = {
    "assignment": 50,
    "accumulation": 16,
    "temporary": 10,
    "branch on indices": 7,
    "branch on data": 5,
    "edge test": 2,
    "switch": 1,
    "continue": 1.2,
    "break": 0.8,
    "#if": 1,
    "effect": 1.2,
}


def random_range(b):
    size = b.size(len(b.loops) + b.pick("other size", {0: 10, 1: 1}))
    ranges = {(0, size): 20, (1, size): 4, (1, size - 1): 4, (2, size + 1): 1, (0, size * 2): 0.5}
    ranges[0, b.pick("short", [3, 4, 8, 1, 33])] = 1.5
    if b.signed:
        ranges[-2, size - 1] = 0.5
    if not b.loops or not b.option("triangular", 0.25):
        return b.pick("range", ranges)
    i = b.pick("outer", iterators(b)[::-1])
    if not b.never_negative(i):
        return 0, i
    kind = b.pick("triangle", {"plain": 12, "band": 1, "half": 1})
    if kind == "band":
        start = b.opaque(f"({i} > 3 ? {i} - 3 : 0)", 0, i)
        return start, b.opaque(f"MIN({i} + 4, {size})", 0, size)
    if kind == "half":
        return 0, b.opaque(f"({i} / 2)", 0, i)
    shapes = [(0, i), (0, i + 1), (i, size), (i + 1, size), (0, size - i), (i, i + 3)]
    return b.pick("range", [*shapes, (i * 2, size + i)])


def target(b, roles, fresh=0.5):
    written = some_array(b, roles, fresh)
    return written.at(*subscripts(b, written.rank, offsets=0.1))


def assignment(b):
    with b.choices.scope("assignment"):
        b.assign(target(b, ("work",)), expression(b))


def effect(b):
    """Something that must happen in the original order."""
    kind = b.variant("effect", ["output", "volatile", "atomic", "stateful call"])
    index = b.loops[-1].name
    if kind == "output":
        b.line(f"fuzz_keep({index});")
        return
    state = b.global_name(b.fresh("state"))
    qualifier = {"volatile": "volatile ", "atomic": "_Atomic "}.get(kind, "")
    b.define(f"static {qualifier}unsigned {state};")
    b.bottom.append(f"fuzz_keep({state});")
    if kind == "stateful call":
        b.define(f"static void push_{state}(unsigned x) {{ {state} = {state} * 31 + x; }}")
        b.line(f"push_{state}({index});")
    else:
        b.line(f"{state} += {index};" if kind == "atomic" else f"{state} = {state} * 3 + {index};")


def switch(b):
    selector = f"{b.loops[-1].name} % 3" if b.chance("by index", 0.5) else None
    with b.block(f"switch ({selector or f'{grouped(data_test(b))} ? 2 : 0'})"):
        for label in ("case 0:", "case 1:", "default:"):
            b.line(label)
            assignment(b)
            falls = label == "case 0:" and b.chance("falls", 0.3)
            b.line("__attribute__((fallthrough));" if falls else "break;")


def conditional_compilation(b):
    name = b.fresh("MODE")
    if b.chance("valued", 0.5):
        b.declare(f"#if {b.macro(name, 1, 2)} > 1")
    else:
        b.declare(f"#ifdef {b.macro(name, None, 1)}")
    for directive in ("#else", "#endif"):
        # A pointer hoisted for the branch that is left out would be unused.
        b.conditions += 1
        assignment(b)
        b.conditions -= 1
        b.line(directive)


def statement(b, depth_left):
    kind = b.variant("statement", STATEMENTS) if b.loops else "assignment"
    if kind == "accumulation":
        b.accumulate(target(b, ("sum",)), expression(b, 1), b.pick("sign", "+-"))
    elif kind == "temporary":
        value = b.temporary("work", expression(b, 1))
        b.assign(target(b, ("work",)), b.math.add(value, expression(b, 1)))
    elif kind in ("branch on indices", "branch on data"):
        with b.block(f"if ({index_test(b) if kind == 'branch on indices' else data_test(b)})"):
            body(b, depth_left, most=1)
        if b.chance("else", 0.4):
            with b.block("else"):
                assignment(b)
    elif kind == "edge test":
        i = b.pick("iterator", iterators(b))
        with b.block(f"if ({compare(i, '>', b.ranges[str(i)][0])})"), b.narrowed(i, least=1):
            assignment(b)
    elif kind == "switch":
        switch(b)
    elif kind == "break" or (kind == "continue" and b.loops[-1].can_continue):
        with b.block(f"if ({data_test(b) if b.chance('on data', 0.6) else index_test(b)})", False):
            b.line(f"{kind};")
        assignment(b)
    elif kind == "#if":
        conditional_compilation(b)
    elif kind == "effect":
        effect(b)
    else:
        assignment(b)


def body(b, depth_left, most=3):
    """Statements, around loops if there is depth left."""
    if not depth_left:
        for _ in b.parts("statement", min(most, b.pick("statements", {1: 6, 2: 3, 3: 1}))):
            statement(b, 0)
        return
    patterns = {"L": 14, "SL": 2, "LS": 2, "LL": 2, "SLS": 1, "B": 0.7}
    pattern = b.pick("pattern", patterns) if b.loops and most > 1 else "L"
    if len(pattern) > 1:
        b.features.add("imperfect")
    for part in b.parts("part", len(pattern)):
        if pattern[part] == "L":
            with loop(b, *random_range(b)):
                body(b, depth_left - 1)
        else:
            statement(b, depth_left if pattern[part] == "B" else 0)


def random_nests(b):
    depth = b.pick("depth", {1: 2, 2: 10, 3: 5, 4: 0.5})
    for _ in b.parts("nest", b.pick("nests", {1: 6, 2: 3, 3: 0.7})):
        body(b, depth)
