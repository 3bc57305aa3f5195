"""Loops with one awkward feature each, too particular to arise in a random nest."""

from affine import affine
from arrays import array, index_array, plain_array
from expressions import constant, data_test, expression
from loops import loop, nest
from nests import assignment
from values import DOUBLE, FLOAT, place


def sparse_rows(b):
    entries, columns = b.size(1) + b.size(0), b.size(2)
    start, column = index_array(b, entries, ascending=True), index_array(b, columns)
    weights, x, y = array(b, 1, "input"), array(b, 1, "input"), array(b, 1, "sum")
    with loop(b, 0, b.size(0)) as i:
        total = b.temporary("sum", b.math.number(0, 0))
        first, last = (b.opaque(start.at(row).text, 0, entries) for row in (i, i + 1))
        with loop(b, first, last) as k:
            gathered = x.at(b.opaque(column.at(k).text, 0, columns))
            b.accumulate(total, b.math.multiply(weights.at(k), gathered))
        b.assign(y.at(i), total)


def scatter(b):
    where, bins = index_array(b, b.size(2)), array(b, 2, "sum")
    with nest(b, [(0, b.size(0)), (0, b.size(1))]) as (i, j):
        scattered = b.opaque(where.at(b.pick("by", [i, j])).text, 0, b.size(2))
        b.accumulate(bins.at(scattered, b.pick("column", [j, i])), expression(b, 1))


def running_counter(b):
    """out[count++], or *cursor++, through a whole nest or only where a test holds."""
    out, rows, columns = plain_array(b, 2, "work"), b.size(0), b.size(1)
    triangular, by_pointer = b.chance("triangular", 0.3), b.chance("pointer", 0.5)
    out.reserve([rows, rows if triangular else columns])
    b.allows_negative_sizes = False
    out.restrict = False
    b.top.append(f"{out.element} *cursor = {out.name};" if by_pointer else "long count = 0;")
    b.bottom.append(f"fuzz_keep({f'cursor - {out.name}' if by_pointer else 'count'});")
    cell = place("*cursor++" if by_pointer else f"{out.name}[count++]", b.type, "work")
    with loop(b, 0, rows) as i, loop(b, 0, i + 1 if triangular else columns):
        if b.chance("filtered", 0.25):
            with b.block(f"if ({data_test(b)})"):
                b.line(f"{cell} = {b.storable(cell, expression(b, 1))};")
        else:
            b.line(f"{cell} = {b.storable(cell, expression(b, 1))};")


def pointer_range(b):
    """A loop with no integer iterator."""
    n, source, result = b.size(0), plain_array(b, 1, "input"), plain_array(b, 1, "work")
    b.allows_negative_sizes = False
    for each in (source, result):
        each.shape.extents[0] = n
    read, written = place("(*from)", b.type, "input"), place("(*to)", b.type, "work")
    b.declare(f"{source.element} *from = {source.name};")
    b.declare(f"{result.element} *to = {result.name};")
    b.declare(f"{b.index_type} left = {n};")
    headers = [
        f"for ({source.element} *end = from + left; from < end; from++, to++)",
        f"for (; from != {source.name} + left; ++from, ++to)",
        "for (; left > 0; left--, from++, to++)",
        "for (; left--; from++, to++)",
    ]
    with b.block(b.pick("header", headers), braced=False):
        b.assign(written, b.math.add(written, b.math.multiply(constant(b), read)))
    b.statement_spans.append([(affine(1), n)])
    if b.chance("live", 0.5):
        b.line(f"fuzz_keep(to - {result.name} + left);")


def row_function(b):
    """The inner loop is in a function of the file."""
    source, result = plain_array(b, 2, "input"), plain_array(b, 2, "work")
    x, y = place("x[e]", b.type, "input"), place("y[e]", b.type, "work")
    value = b.storable(y, b.math.add(y, b.math.multiply(constant(b), x)))
    name, index, length = b.global_name("update_row"), b.index_type, b.size(1)
    b.define(
        f"static void {name}({index} length, {source.element} *x, {result.element} *y) {{\n"
        f"  for ({index} e = 0; e < length; e++)\n    y[e] = {value};\n}}"
    )
    b.allows_negative_sizes = False
    with loop(b, 0, b.size(0)) as i:
        rows = [i, b.pick("row", [i, affine(0)])]
        for each, row in zip((source, result), rows):
            each.reserve([row, length])
        b.line(f"{name}({length}, &{source.at(rows[0], 0)}, &{result.at(rows[1], 0)});")
    b.statement_spans.append([(affine(1), b.size(0)), (affine(1), length)])


def early_exit(b):
    way = b.pick("way", ["return;", "goto done;"])
    with loop(b, 0, b.size(0)) as i:
        with nest(b, [(0, b.size(1)), (0, b.size(2))][: b.pick("depth", [1, 2])]):
            assignment(b)
        with b.block(f"if ({i} > 2 && ({data_test(b)}))"):
            b.line(way)
    if way != "return;":
        b.line("done:;")


def moving_bound(b):
    """The body changes the loop's bound or its iterator."""
    n = b.size(0)
    b.declare(f"{b.index_type} limit = {n};")
    b.ranges["limit"] = (affine(0), n)
    b.allows_negative_sizes = False
    with b.block(f"for ({b.index_type} row = 0; row < limit; row++)"):
        row, grid = b.opaque("row", 0, n - 1), array(b, 2, "work")
        with loop(b, 0, b.size(1)) as j:
            b.assign(grid.at(row, j), b.math.add(grid.at(row, j), constant(b)))
        with b.block(f"if ({b.math.less(grid.at(row, 0), constant(b))})"):
            b.line(b.pick("change", ["limit--;", "row++;"]))
    b.line("fuzz_keep(limit);")


def threaded_already(b):
    source, result = plain_array(b, 2, "input"), plain_array(b, 2, "work")
    b.allows_overlap = False
    directive = b.pick("directive", ["parallel for", "parallel for collapse(2)", "simd"])
    i, j = b.opaque("row", 0, b.size(0) - 1), b.opaque("column", 0, b.size(1) - 1)
    if directive != "simd":
        b.declare(f"#pragma omp {directive}")
    with b.block(f"for ({b.index_type} row = 0; row < {b.size(0)}; row++)", braced=False):
        if directive == "simd":
            b.declare("#pragma omp simd")
        with b.block(f"for ({b.index_type} column = 0; column < {b.size(1)}; column++)"):
            b.assign(result.at(i, j), b.math.add(result.at(i, j), source.at(j, i)))


def environment(b):
    """Mathematics whose errno is read, or that runs in another rounding mode."""
    if b.type not in (DOUBLE, FLOAT):
        scatter(b)
        return
    source, result = plain_array(b, 2, "input"), plain_array(b, 2, "result")
    rounding = b.option("rounding mode", 0.5)
    b.line("fesetround(FE_UPWARD);" if rounding else "errno = 0;")
    with nest(b, [(0, b.size(0)), (0, b.size(1))]) as (i, j):
        if rounding:
            b.line(f"{result.at(i, j)} /= {source.at(i, j)};")
        else:
            # Only late rows can be negative, and another thread would take those.
            argument = f"{source.at(i, j)} + ({i} + 1 < {b.size(0)})"
            b.assign(result.at(i, j), b.math.library("sqrt", argument, bound=1))
    b.line("fesetround(FE_TONEAREST);" if rounding else "fuzz_keep(errno);")


def near_the_limit(b):
    """Iterators that end at the largest value of their type."""
    kind, limit = b.pick("type", [("int", "INT32_MAX"), ("unsigned", "UINT32_MAX")])
    n, grid = b.size(0), array(b, 2, "work")
    b.declare(f"const {kind} base = {limit} - ({kind}){n};")
    with b.block(f"for ({kind} high = base; high < {limit}; high++)", braced=False):
        row = b.opaque("(high - base)", 0, n - 1)
        with loop(b, 1, b.size(1)) as j:
            b.assign(grid.at(row, j), b.math.add(grid.at(row, j - 1), constant(b)))


IDIOMS = [
    sparse_rows,
    scatter,
    running_counter,
    pointer_range,
    row_function,
    early_exit,
    moving_bound,
    threaded_already,
    environment,
    near_the_limit,
]


def idiom(b):
    by_name = {each.__name__.replace("_", " "): each for each in IDIOMS}
    by_name[b.variant("idiom", list(by_name))](b)
