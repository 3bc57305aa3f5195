"""Library calls that fail in chosen iterations, and so set errno and the exception flags."""

from arrays import plain_array
from loops import nest

# For each function, what to add to an argument between 0 and 1 to make it fail.
FAILURES = {
    "sqrt": [-2],
    "log": [-2],
    "exp": [2000, -2000],
    "acos": [3],
    "log1p": [-4],
    "cosh": [2000],
    "exp2": [2000, -2000],
    "atanh": [3],
    "log10": [-2],
}


def failing_call(b, i, argument):
    name, n = b.variant("mathematics", list(FAILURES)), b.size(0)
    rows = {f"{i} + 1 == {n}": 3, f"{i} == 0": 1, f"{i} == {n} / 2": 2, f"{i} % 7 == 5": 1}
    where = b.pick("fails where", {**rows, "$flag == 3": 1})
    shifted = f"{argument} + ({where}) * {b.pick('by', FAILURES[name])}"
    return b.math.library(name, shifted, bound=1)


def failing_mathematics(b):
    """Every operation is unconditional and its result kept, so no compiler changes the flags."""
    b.positive_data, b.allows_overlap, b.has_definite_flags = True, False, True
    if b.option("rounding set in another file", 0.25):
        b.top.append(f"fuzz_round({b.pick('mode', range(3))});")
    depth = b.pick("depth", {1: 3, 2: 1})
    with nest(b, [(0, b.size(position)) for position in range(depth)], regular=True) as indices:
        source = plain_array(b, depth, "input").at(*indices)
        # With two, errno shows which failed last.
        for _ in b.parts("call", b.pick("calls", [1, 2])):
            result = plain_array(b, depth, "result").at(*b.choices.shuffled("order", indices))
            b.assign(result, failing_call(b, indices[0], source))
