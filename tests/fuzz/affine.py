"""Affine integer expressions, and C text for them that is exact in unsigned types too."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Affine:
    """A constant plus multiples of symbols. A symbol is its C text; a size is `$n`, `$m`..."""

    terms: tuple = ()
    constant: int = 0

    def __add__(self, other):
        other = affine(other)
        terms = dict(self.terms)
        for name, factor in other.terms:
            terms[name] = terms.get(name, 0) + factor
        kept = tuple(term for term in terms.items() if term[1])
        return Affine(kept, self.constant + other.constant)

    def __mul__(self, by):
        terms = tuple((name, factor * by) for name, factor in self.terms if by)
        return Affine(terms, self.constant * by)

    def __sub__(self, other):
        return self + affine(other) * -1

    def positive_part(self):
        return Affine(tuple(term for term in self.terms if term[1] > 0), max(self.constant, 0))

    def negative_part(self):
        return (self * -1).positive_part()

    def covering(self, other):
        """At least as large as both, wherever no symbol is negative."""
        return self + (other - self).positive_part()

    def value(self, sizes):
        return self.constant + sum(factor * sizes[name] for name, factor in self.terms)

    def __str__(self):
        """Additions come first: no step is then negative unless the result is."""

        def words(part):
            products = [name if by == 1 else f"{by} * {name}" for name, by in part.terms]
            return products + [str(part.constant)] * bool(part.constant)

        added, subtracted = words(self.positive_part()), words(self.negative_part())
        if subtracted and not added:
            return "-" + " - ".join(subtracted)
        return " - ".join([" + ".join(added) or "0", *subtracted])


def affine(value):
    return value if isinstance(value, Affine) else Affine((), value)


def symbol(name):
    return Affine(((name, 1),))


def grouped(value):
    text = str(value)
    return f"({text})" if " " in text else text


def compare(left, relation, right):
    """A comparison without subtraction, which could wrap."""
    difference = affine(left) - right
    return f"{difference.positive_part()} {relation} {difference.negative_part()}"
