"""Picks the arguments that a finished program is called with."""

from math import prod

from arrays import FIXED_EXTENT_LIMITS, TRUE_ARRAYS
from builder import SIZES
from values import TOTAL

EDGES = [4, 8, 16, 32, 48, 64, 96, 128, 192, 256]
LADDER = sorted({0, 1, 2, 6, 12, 23, 40, 75, 515, 1030, 5000, 40000}
                | {edge + near for edge in EDGES for near in (-1, 0, 1, 2)})  # fmt: skip
LARGEST_ARRAY = 150_000
WORK = {20_000: 6, 200_000: 6, 1_500_000: 2, 6_000_000: 0.3}


def trips(spans, sizes):
    return prod(max(greatest.value(sizes) - least.value(sizes) + 1, 0) for least, greatest in spans)


def is_affordable(b, sizes, work):
    for array in b.arrays:
        extents = [extent.value(sizes) + 1 for extent in array.shape.extents]
        if prod(extents) > (20_000 if array.layout == "local" else LARGEST_ARRAY):
            return False
        if array.layout in ("global", "fixed") and max(extents) > FIXED_EXTENT_LIMITS[array.rank]:
            return False
    return (
        all(expression.value(sizes) <= limit for expression, limit in b.ceilings)
        and sum(bound * trips(spans, sizes) for bound, spans in b.sums) <= TOTAL
        and sum(trips(spans, sizes) for spans in b.statement_spans) <= work
    )


def stays_inside(b, sizes):
    """Extents are built for sizes of zero and more; this tests them for others."""
    return all(
        least.value(sizes) >= 0 and greatest.value(sizes) < extent.value(sizes)
        for array in b.arrays
        for subscripts, loops in array.shape.accesses
        if trips(loops, sizes)
        for (least, greatest), extent in zip(subscripts, array.shape.extents)
    )


def pick_sizes(b, names, least, degenerate):
    """Sizes near tile edges, stepped down in turn until the call is cheap and cannot overflow."""
    work, ladder = b.pick("work", WORK), [size for size in LADDER if size >= least]
    floor = ladder.index(2)
    rungs = {name: b.pick("size", range(floor, len(ladder))) for name in names}
    if degenerate and names:
        rungs[b.pick("degenerate", names)] = b.pick("tiny", range(floor))
    # One size gives way last, so that even deep nests reach the larger edges.
    favourite = b.pick("favourite", [None, *names])
    while True:
        sizes = dict.fromkeys(SIZES, least) | {name: ladder[rung] for name, rung in rungs.items()}
        if is_affordable(b, sizes, work) or not any(rungs.values()):
            return sizes
        lowered = max(names, key=lambda name: rungs[name] / (2.5 if name == favourite else 1))
        rungs[lowered] -= 1


def pick_calls(b, names):
    """The calls, as dictionaries from `$name` to value, and the sizes for a rebuild."""
    has_true_arrays = any(array.layout in TRUE_ARRAYS for array in b.arrays)
    least = int(has_true_arrays and b.chance("never empty", 0.6))
    by_macro = b.size_home == "macros"
    fixed = pick_sizes(b, names, least, degenerate=False)
    rebuilt = pick_sizes(b, names, least, b.chance("degenerate", 0.2)) if by_macro else fixed
    kinds = ["ordinary", "overlapping"]
    if not by_macro:
        kinds += ["ordinary", "ordinary", "degenerate", "degenerate"]
    calls = []
    for part in b.parts("call", len(kinds)):
        call = dict(fixed) if by_macro else pick_sizes(b, names, least, kinds[part] == "degenerate")
        if b.signed and b.allows_negative_sizes and not has_true_arrays and not by_macro:
            negative = {name: size or -3 * (name in names) for name, size in call.items()}
            if b.chance("negative", 0.3) and stays_inside(b, negative):
                call = negative
        overlaps = kinds[part] == "overlapping" and b.allows_overlap
        call["$stride"] = b.pick("stride", [1, 2, 3])
        call["$flag"] = b.pick("flag", {1: 2, 0: 1, 3: 1})
        call["$pad"] = b.pick("pad", [0, 3])
        # Rows that run into each other would add to a signed sum more often than was allowed for.
        call["$spill"] = b.pick("spill", [0, 1, 5]) if overlaps and not b.sums else 0
        call["$overlap"] = b.pick("overlap", range(9)) if overlaps else 0
        call["$fence"] = b.pick("fence", [0, 1])
        calls.append(call)
    return calls, rebuilt
