"""The many ways to spell a loop over a range of integers."""

from contextlib import contextmanager
from dataclasses import dataclass, field

from affine import affine, compare, symbol

NARROW_TYPES = {"short": 32767, "uint8_t": 255, "uint16_t": 65535, "int8_t": 127}


@dataclass
class Loop:
    name: str
    span: tuple
    block: object
    parent: object
    counts_from_zero: bool  # by ones, with room in its header for other increments
    can_continue: bool
    increments: list = field(default_factory=list)

    def carry(self, declaration, increment):
        """Adds a variable that moves with the iterator."""
        if increment not in self.increments:
            self.increments.append(increment)
            siblings = self.parent.children
            position = next(at for at, child in enumerate(siblings) if child is self.block)
            siblings.insert(position, declaration)
            self.parent.braced = True


def iterator_type(b, start, stop):
    """The type, and whether arithmetic on the iterator may go below zero."""
    if not b.never_negative(start) or not b.option("iterator of another type", 0.04):
        return b.index_type, b.signed
    b.allows_negative_sizes = False
    if not b.signed:
        return b.pick("wide", ["unsigned", "size_t", "int"]), False
    name = b.pick("narrow", list(NARROW_TYPES))
    for end in (start, stop):
        b.ceilings.append((b.extreme(end, True), NARROW_TYPES[name] - 4))
    return name, False


def upward(b, i, start, stop, step, signed, regular):
    """The test and the increment."""
    tests = {"<": 24, "<=": 4, ">": 1, "!=": 2, "&&": 0.5}
    test = b.pick("test", tests)
    natural = f"{i} < {stop}" if signed else compare(i, "<", stop)
    if test == "<=" and signed:
        condition = f"{i} <= {stop - 1}"
    elif test == ">":
        condition = compare(stop, ">", i)
    elif test == "!=" and step == 1 and b.never_negative(stop - start):
        b.allows_negative_sizes = False
        b.features.add("!= test")
        condition = f"{i} != {stop}"
    elif test == "&&" and not regular:
        b.features.add("two tests")
        condition = f"{natural} && {i} < {b.size(1)}"
    else:
        condition = natural
    if step != 1:
        return condition, f"{i} += {step}"
    return condition, b.pick("increment", {f"{i}++": 8, f"++{i}": 3, f"{i} = {i} + 1": 1})


def downward(b, i, start, stop, step, signed):
    """The first value, the test, the increment, and how far the iterator is above the index."""
    if signed and not b.chance("unsigned idiom", 0.2):
        return stop - 1, f"{i} >= {start}", f"{i}--" if step == 1 else f"{i} -= {step}", 0
    if b.option("i-- > 0", 0.6):
        return stop, f"{i}-- > {start}", "", 0
    return stop, f"{i} > {start}", f"--{i}", 1


@contextmanager
def loop(b, start, stop, down=False, regular=False):
    """A loop over part or all of [start, stop); gives its index. A regular one takes every value,
    in the order asked for. `start` may be negative only in a program with signed indices."""
    start, stop = affine(start), affine(stop)
    name = b.iterator_names[len(b.loops)]
    i = symbol(name)
    with b.choices.scope("loop"):
        kind, signed = iterator_type(b, start, stop)
        step = 1
        if not regular:
            down = down or b.chance("down", 0.06)
            step = b.pick("step", {1: 60, 2: 2, 3: 1, 4: 0.5, "$stride": 1.5})
        if step != 1:
            b.features.add("run-time step" if step == "$stride" else "constant step")
        if down and not signed and not b.never_negative(stop):
            stop = stop + b.extreme(stop, False).negative_part()
            b.ceilings.append((b.extreme(stop, True), NARROW_TYPES.get(kind, 2**30) - 4))
        if down:
            b.features.add("counts down")
            first, condition, increment, above = downward(b, i, start, stop, step, signed)
        else:
            first, above = start, 0
            condition, increment = upward(b, i, start, stop, step, signed, regular)

        form = b.pick("form", {"for": 60, "while": 2, "do": 0.4, "macro": 1.5})
        if form == "macro" and (down or step != 1 or not (signed or b.never_negative(stop))):
            form = "for"
        if form in ("while", "do") and (kind != b.index_type or not increment):
            form = "for"
        b.features.add(f"loop: {form}")
        at_top = form in ("while", "do") or (b.declares_at_top and kind == b.index_type)
        if at_top and (declaration := f"{kind} {name} = 0;") not in b.top and form != "macro":
            b.top.append(declaration)
            if b.option("iterator live after", 0.4):
                b.bottom.append(f"fuzz_keep({name});")
        if form in ("while", "do"):
            b.line(f"{name} = {first};")

        parent = b.blocks[-1]
        b.ranges[name] = (start + above, stop - 1 + above)
        simple = form == "for" and not down and step == 1 and start == affine(0)
        with b.block("", braced=b.always_braces) as block:
            this = Loop(name, b.span(i), block, parent, simple, form in ("for", "macro"))
            b.loops.append(this)
            yield i - above
            b.loops.pop()
        del b.ranges[name]

    if form == "for":
        increments = ", ".join([increment, *this.increments])
        declared = name if at_top else f"{kind} {name}"
        block.header = f"for ({declared} = {first}; {condition}; {increments})".replace(" )", ")")
    elif form == "macro":
        block.header = f"FOR({kind}, {name}, {start}, {stop})"
    else:
        block.children.append(f"{increment};")
        block.braced = True
        block.header = f"while ({condition})" if form == "while" else f"if ({condition}) do"
        block.footer = "" if form == "while" else f" while ({condition});"


@contextmanager
def nest(b, ranges, **how):
    """Perfectly nested loops, one for each (start, stop); gives their indices."""
    if not ranges:
        yield []
        return
    with loop(b, *ranges[0], **how) as outer, nest(b, ranges[1:], **how) as inner:
        yield [outer, *inner]
