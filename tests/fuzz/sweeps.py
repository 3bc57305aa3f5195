"""Nests that sweep over grids: stencils, pipelines, recurrences, scratch rows and reductions."""

from functools import reduce

from affine import symbol
from arrays import array
from expressions import constant, data_test, expression, iterators, periodic
from loops import loop, nest
from nests import random_range, statement
from values import ATOM

SCHEMES = {"in place": 5, "two grids": 5, "copy back": 3, "swap": 3, "parity": 2, "history": 1}


def neighbourhood(b, read, point, radius, wraps=False):
    """A weighted sum of read(subscripts) at a few offsets from the point."""
    cells = [read(point)]
    for _ in b.parts("neighbour", b.pick("neighbours", [2, 1, 3, 4, 6])):
        moved = list(point)
        for axis in b.choices.shuffled("axis", range(len(point)))[: b.pick("axes", {1: 4, 2: 1})]:
            offset = b.pick("offset", [-1, 1, -radius, radius])
            moved[axis] = periodic(b, point[axis], offset) if wraps else point[axis] + offset
        cell = read(moved)
        cells.append(b.math.multiply(constant(b), cell) if b.chance("weighted", 0.3) else cell)
    return reduce(b.math.add, cells)


def stencil(b):
    rank, radius = b.pick("rank", {1: 3, 2: 6, 3: 1.5}), b.pick("radius", {1: 4, 2: 1})
    scheme, wraps = b.variant("stencil", SCHEMES), b.option("periodic stencil", 0.08)
    margin = 0 if wraps else radius
    interior = [(margin, b.size(axis) - margin) for axis in range(rank)]
    layout = b.pick("layout", ["flat", "leading dimension"]) if scheme == "swap" else None
    u = array(b, rank + (scheme in ("parity", "history")), "work", layout)
    v = array(b, rank, "work", like=u) if scheme in ("two grids", "copy back", "swap") else u

    def sweep(write, read):
        for _ in b.parts("sweep", 1):
            with nest(b, interior, regular=b.chance("plain", 0.9)) as point:
                value = neighbourhood(b, lambda at: read(*at), point, radius, wraps)
                if b.chance("source", 0.25):
                    value = b.math.add(value, array(b, rank, "input").at(*point))
                b.assign(write(*point), value)

    with loop(b, 0, symbol("$steps"), regular=True) as t:
        if scheme in ("parity", "history"):
            now, then = t, t + 1
            if scheme == "parity":
                now, then = b.opaque(f"({t} % 2)", 0, 1), b.opaque(f"(({t + 1}) % 2)", 0, 1)
            sweep(lambda *at: u.at(then, *at), lambda *at: u.at(now, *at))
            return
        if b.option("boundary update", 0.2):
            with nest(b, interior[1:]) as edge:
                b.assign(u.at(0, *edge), u.at(b.pick("from", [1, b.size(0)]), *edge))
        sweep(v.at, u.at)
        if scheme == "two grids":
            sweep(u.at, v.at)
        elif scheme == "copy back":
            with nest(b, interior, regular=True) as point:
                b.assign(u.at(*point), v.at(*point))
        elif scheme == "swap":
            u.restrict = v.restrict = False
            b.declare(f"{u.element} *spare = {u.name};")
            b.line(f"{u.name} = {v.name};")
            b.line(f"{v.name} = spare;")
            if b.chance("used after", 0.5):
                b.bottom.append(f"{u.at(*[0] * rank).text} = {constant(b)};")
                b.allows_negative_sizes = False


def scratch(b, rank):
    """An array for intermediate values, which the caller may or may not see."""
    return array(b, rank, "work", "local" if b.option("local array", 0.5) else None)


def pipeline(b):
    """Stages that each read the one before, around the same point."""
    rank, stages = b.pick("rank", {2: 3, 1: 1}), b.pick("stages", [2, 3])
    source, margin = array(b, rank, "input"), 0
    for stage in range(stages):
        with b.choices.scope("stage"):
            radius = b.pick("radius", [0, 1])
            margin += radius
            result = scratch(b, rank) if stage < stages - 1 else array(b, rank, "work")
            box = [(margin, b.size(axis) - margin) for axis in range(rank)]
            with nest(b, box, regular=True) as point:
                if radius:
                    value = neighbourhood(b, lambda at: source.at(*at), point, radius)
                else:
                    value = b.math.multiply(source.at(*point), constant(b))
                b.assign(result.at(*point), value)
            source = result


def recurrences(b):
    """A recurrence along each row or column, through scalars or through a scratch vector."""
    math, length = b.math, b.size(1)
    source, result = array(b, 2, "input"), array(b, 2, "work")
    order = -1 if b.option("along columns", 0.4) else 1
    form = b.variant("recurrence", {"scalars": 4, "scratch": 5, "stale scratch": 1, "carried": 1})
    outliving = b.lasting_scalar("work") if form == "carried" else None
    with loop(b, 0, b.size(0)) as i:

        def cell(grid, j):
            return grid.at(*[i, j][::order])

        if form in ("scalars", "carried"):
            last, older = outliving or b.temporary("work", constant(b)), None
            if b.chance("second order", 0.5):
                older = b.temporary("work", constant(b))
            with loop(b, 0, length, down=b.chance("down", 0.3)) as j:
                value = math.add(cell(source, j), math.multiply(constant(b), last))
                b.assign(cell(result, j), math.subtract(value, older) if older else value)
                if older:
                    b.assign(older, last)
                if b.option("conditional definition", 0.15):
                    with b.block(f"if ({data_test(b)})"):
                        b.assign(last, cell(result, j))
                else:
                    b.assign(last, cell(result, j))
            return
        # A stale vector keeps some values from the row before, so it cannot be made private.
        stale = form == "stale scratch"
        row = array(b, 1, "work") if stale else scratch(b, 1)
        chained = b.chance("chained", 0.5)
        if not stale:
            b.assign(row.at(0), constant(b))
        with loop(b, 1, length, regular=True) as j:
            before = row.at(j + b.pick("reach", [1, -1])) if stale else row.at(j - 1)
            value = cell(source, j)
            b.assign(row.at(j), math.add(value, before if chained or stale else constant(b)))
        with loop(b, 0, length, down=b.chance("down", 0.5), regular=True) as j:
            other = cell(result, j + 1) if b.chance("substitution", 0.5) else expression(b, 1)
            own = row.at(length - 1 - j if b.chance("mirrored", 0.3) else j)
            b.assign(cell(result, j), math.add(own, other))


def reduction(b):
    operators = ["+", "-", "MIN", "MAX", "count"] + ["*", "^", "|", "&"] * b.type.is_integer
    depth = b.pick("depth", {1: 3, 2: 5, 3: 1})
    homes = {"scalar": 6, "global": 2, "cell": 2, "row": 3, "column": 3, "histogram": 1}

    def update():
        operator, home = b.variant("reduction", operators), b.variant("reduced into", homes)
        role = "sum" if operator in ("+", "-", "count") else "result"
        if home in ("scalar", "global"):
            total = b.lasting_scalar(role, home)
        else:
            outer, inner = iterators(b)[0], iterators(b)[-1]
            cell = {"cell": b.pick("cell", [0, b.size(1)]), "row": outer, "column": inner}.get(home)
            if cell is None:
                cell = b.opaque(f"(({inner} + 2) % 5)", 0, 4)
            total = array(b, 1, role).at(cell)
        inputs = [array(b, min(depth, 2), "input") for _ in range(b.pick("operands", [1, 2]))]
        term = reduce(b.math.multiply, [a.at(*iterators(b)[-a.rank :]) for a in inputs])
        if operator == "count":
            with b.block(f"if ({data_test(b)})", braced=False):
                b.accumulate(total, b.math.number(1, 1))
        elif operator in "+-":
            b.accumulate(total, term, operator)
        elif operator in ("MIN", "MAX"):
            b.keep_extreme(total, term, operator)
        elif operator == "*":
            odd = "% 2 ? -1 : 1" if b.type.family == "signed" else "| 1"
            b.line(f"{total} *= {term.within(ATOM)} {odd};")
        else:
            b.line(f"{total} {operator}= {term};")
        if b.option("partial result read", 0.08):
            b.assign(array(b, 1, "work").at(iterators(b)[-1]), total)

    def descend(left):
        with loop(b, *random_range(b)):
            if left > 1:
                descend(left - 1)
                return
            for _ in b.parts("update", b.pick("updates", {1: 3, 2: 1})):
                update()
            if b.chance("other work", 0.2):
                statement(b, 0)

    descend(depth)
