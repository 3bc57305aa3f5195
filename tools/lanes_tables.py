#!/usr/bin/env python3
"""Prints runtime/lanes_math_tables.h, which `make format` then lays out."""

import math
from collections.abc import Iterable
from decimal import Decimal, getcontext

getcontext().prec = 60
PI = Decimal("3.14159265358979323846264338327950288419716939937510582097494")
# The points 1/c about which glibc's logf expands. Its error depends on them.
LOGF_INVERSES = """
    0x1.661ec79f8f3bep+0 0x1.571ed4aaf883dp+0 0x1.49539f0f010bp+0 0x1.3c995b0b80385p+0
    0x1.30d190c8864a5p+0 0x1.25e227b0b8eap+0 0x1.1bb4a4a1a343fp+0 0x1.12358f08ae5bap+0
    0x1.0953f419900a7p+0 0x1p+0 0x1.e608cfd9a47acp-1 0x1.ca4b31f026aap-1
    0x1.b2036576afce6p-1 0x1.9c2d163a1aa2dp-1 0x1.886e6037841edp-1 0x1.767dcf5534862p-1
"""


def as_sum(value: Decimal) -> tuple[float, float]:
    value = round(value, 50)
    return float(value), float(value - Decimal(float(value)))


def sine(x: Decimal) -> Decimal:
    terms = ((-1) ** k * x ** (2 * k + 1) / math.factorial(2 * k + 1) for k in range(60))
    return sum(terms, Decimal(0))


def logarithm_row(place: int) -> tuple[float, float]:
    def edge(place: int) -> float:
        steps = 26.5 + place
        return 0.5 + steps / 128 if steps < 64 else steps / 64

    low, high = edge(place), edge(place + 1)
    grid = 64 if low < 1 else 128
    inverse = round(2 / (low + high) * grid) / grid
    logarithm = -Decimal(inverse).ln()
    head = round(logarithm * 2**42) / 2**42
    reach = max(abs(low * inverse - 1), abs(high * inverse - 1))
    # m / c - 1 must fit in 53 bits, and adding it to the head must lose nothing but its own tail.
    assert reach < 0.012 and (head == 0 or math.frexp(head)[1] >= math.frexp(reach)[1])
    return head, inverse + float(logarithm - Decimal(head)) * 2**30


def table(name: str, comment: str, rows: Iterable[tuple[float, float]]) -> str:
    numbers = ", ".join(number.hex() if number else "0" for row in rows for number in row)
    return (
        f"\n/* {comment} */\nLW_LANES_INLINE const double *lw_table_of_{name}(void) {{\n"
        f"  static const double lw_rows[] = {{{numbers}}};\n  return lw_rows;\n}}"
    )


if __name__ == "__main__":
    print("/* The tables of the approximations in lanes, as tools/lanes_tables.py prints them. */")
    inverses = map(float.fromhex, LOGF_INVERSES.split())
    rows = ((inverse, float(-Decimal(inverse).ln())) for inverse in inverses)
    print(table("inverses", "1/c and log c, for logf.", rows))
    powers = (as_sum(2 ** (Decimal(k) / 32)) for k in range(32))
    print(table("powers", "2^(k/32), as a sum.", powers))
    comment = "The first 42 places of log c; then 1/c, which is short, plus 2^30 times the rest."
    print(table("logarithms", comment, map(logarithm_row, range(64))))
    print(table("sines", "sin(k pi/32), as a sum.", (as_sum(sine(PI * k / 32)) for k in range(80))))
