"""Element types, and arithmetic that knows how large its results can be.

Signed overflow is ruled out by carrying a bound on each value's magnitude and reducing an operand
that would break it. For floating point the bound is only a guide, which keeps most results finite.
"""

from dataclasses import dataclass

SMALL = 128  # the bound of a signed input or working cell
TERM = 70_000  # of what is added or assigned to a signed sum
TOTAL = 2**29  # of all that a call adds to one signed sum
LARGE = 2**30  # of any signed value

ATOM, PRODUCT, SUM, OTHER = range(4)


@dataclass(frozen=True)
class Type:
    name: str
    family: str  # real, complex, signed or unsigned: the arithmetic it takes part in
    narrow_bound: int = 0  # of a type that is promoted to int, and wraps when stored

    @property
    def is_integer(self):
        return self.family in ("signed", "unsigned")


DOUBLE, FLOAT = Type("double", "real"), Type("float", "real")
COMPLEX = Type("double complex", "complex")
INT, LONG = Type("int", "signed"), Type("long", "signed")
UNSIGNED, UINT64 = Type("unsigned", "unsigned"), Type("uint64_t", "unsigned")
UINT8, INT8 = Type("uint8_t", "signed", 255), Type("int8_t", "signed", 128)
SHORT = Type("short", "signed", 32768)
RELATIVES = {
    "real": [DOUBLE, FLOAT],
    "complex": [COMPLEX],
    "signed": [INT, LONG, UINT8, INT8, SHORT],
    "unsigned": [UNSIGNED, UINT64],
}


@dataclass(frozen=True)
class Value:
    text: str
    bound: float = 1
    level: int = ATOM

    def within(self, level):
        return self.text if self.level <= level else f"({self.text})"

    def __str__(self):
        return self.text


@dataclass(frozen=True)
class Place(Value):
    """Something that can be assigned. Its role says what a signed one may hold:

    input   never written, at most SMALL       work    at most SMALL
    sum     added to, at most LARGE            result  assigned anything, never added to
    """

    type: Type = DOUBLE
    role: str = "work"
    own_loops: frozenset = frozenset()  # iterators whose every value has a cell to itself


def place(text, element, role, own_loops=frozenset()):
    small = role in ("input", "work")
    if element.family == "signed":
        bound = element.narrow_bound or (SMALL if small else LARGE)
    else:
        bound = 1 if small else 10
    return Place(text, bound, ATOM, element, role, own_loops)


class Arithmetic:
    """The operations of one program, whose values are all of one family."""

    def __init__(self, element):
        self.type = element
        self.family = element.family

    def number(self, real, integer):
        if self.type.is_integer:
            return Value(f"{integer}{'u' * (self.family == 'unsigned')}", integer)
        return Value(f"{float(real)}{'f' * (self.type == FLOAT)}", real)

    def at_most(self, value, bound):
        if self.family != "signed" or value.bound <= bound:
            return value
        return Value(f"{value.within(PRODUCT)} % 101", 100, PRODUCT)

    def damped(self, value):
        """A floating-point value scaled to about 1, so that feeding it back does not overflow."""
        if self.type.is_integer or value.bound <= 1:
            return value
        return self.multiply(self.number(float(f"{0.99 / value.bound:.2g}"), 1), value)

    def add(self, left, right, operator="+"):
        left, right = self.at_most(left, LARGE // 2), self.at_most(right, LARGE // 2)
        text = f"{left.within(SUM)} {operator} {right.within(PRODUCT)}"
        return Value(text, left.bound + right.bound, SUM)

    def subtract(self, left, right):
        return self.add(left, right, "-")

    def multiply(self, left, right):
        if left.bound * right.bound > LARGE:
            left, right = self.at_most(left, 2**15), self.at_most(right, 2**15)
        text = f"{left.within(PRODUCT)} * {right.within(ATOM)}"
        return Value(text, left.bound * right.bound, PRODUCT)

    def divide(self, left, right):
        """By something made from `right` that is never zero."""
        if self.family == "complex":
            return self.multiply(left, right)
        divisor = f"{right.within(ATOM)} | 1"
        if self.family == "real":
            divisor = f"{self.magnitude(right)} + 1"
        return Value(f"{left.within(PRODUCT)} / ({divisor})", left.bound, PRODUCT)

    def bitwise(self, left, right, operator):
        left, right = self.at_most(left, LARGE // 2), self.at_most(right, LARGE // 2)
        text = f"{left.within(ATOM)} {operator} {right.within(ATOM)}"
        return Value(text, 2 * max(left.bound, right.bound), OTHER)

    def library(self, name, *arguments, bound):
        listed = ", ".join(map(str, arguments))
        return Value(f"{name}{'f' * (self.type == FLOAT)}({listed})", bound)

    def magnitude(self, value):
        if self.family == "real":
            return self.library("fabs", value, bound=value.bound)
        name = {"signed": "labs", "complex": "conj"}.get(self.family)
        return Value(f"{name}({value})", value.bound) if name else value

    def less(self, left, right, relation="<"):
        if self.family == "complex":
            return f"creal({left}) {relation} creal({right})"
        return f"{left.within(SUM)} {relation} {right.within(SUM)}"

    def select(self, condition, chosen, otherwise):
        text = f"{condition} ? {chosen.within(SUM)} : {otherwise.within(SUM)}"
        return Value(text, max(chosen.bound, otherwise.bound), OTHER)

    def extreme(self, name, left, right):
        if self.family == "complex":
            return self.select(self.less(left, right), left, right)
        return Value(f"{name}({left}, {right})", max(left.bound, right.bound))
