"""Arrays in each of the layouts that C programs use.

An array's extents grow to hold every subscript that it is given, and are written into the text
last of all, in place of `$a_0`, `$a_1`...
"""

from dataclasses import dataclass, field

from affine import affine, grouped, symbol
from values import RELATIVES, Type, place

LAYOUTS = {
    "flat": 26,
    "leading dimension": 14,
    "variable-length": 24,
    "global": 8,
    "fixed": 5,
    "behind a struct": 5,
    "global pointer": 2,
    "subscript macro": 4,
    "row pointers": 4,
    "structs": 3,
    "interleaved": 2,
}
TRUE_ARRAYS = ("variable-length", "global", "fixed", "local")
FIXED_EXTENT_LIMITS = {1: 6000, 2: 300, 3: 70, 4: 20}
NAMES = "abcdefghuvwxyz"


@dataclass
class Shape:
    """Extents, which arrays that trade places have in common."""

    name: str
    extents: list
    accesses: list = field(default_factory=list)  # (spans of subscripts, spans of loops)

    def extent(self, dimension):
        return f"${self.name}_{dimension}"


@dataclass(eq=False)
class Array:
    b: object
    name: str
    type: Type
    role: str
    layout: str
    shape: Shape
    by_pointer: bool  # reached through row pointers and moving pointers where that is possible
    restrict: bool
    indices: tuple = ()  # for an array of subscripts: (its largest value, whether it ascends)
    is_optional: bool = False  # a null pointer where `$flag` is 0

    @property
    def rank(self):
        return len(self.shape.extents)

    @property
    def element(self):
        return f"{'const ' * (self.role == 'input')}{self.type.name}"

    @property
    def has_leading_dimensions(self):
        return self.layout in ("leading dimension", "behind a struct")

    def stride(self, dimension):
        if not self.has_leading_dimensions:
            return self.shape.extent(dimension)
        return f"{'data->' * (self.layout == 'behind a struct')}ld{self.shape.name}{dimension}"

    def flat(self, subscripts):
        text = str(subscripts[0])
        for dimension, subscript in enumerate(subscripts[1:], 1):
            text = f"{grouped(text)} * {self.stride(dimension)} + {subscript}"
        return text

    def reserve(self, subscripts):
        """Shifts the subscripts clear of zero and makes room for them."""
        b = self.b
        shifted = [affine(s) + b.extreme(s, False).negative_part() for s in subscripts]
        spans = [b.span(subscript) for subscript in shifted]
        self.shape.accesses.append((spans, [loop.span for loop in b.loops]))
        for dimension, (_, greatest) in enumerate(spans):
            self.shape.extents[dimension] = self.shape.extents[dimension].covering(greatest + 1)
        return shifted

    def through_pointer(self, subscripts):
        """The cell as `row[j]` or `*cursor`, if an enclosing loop can keep that pointer."""
        b = self.b
        owner = next((loop for loop in b.loops if symbol(loop.name) == subscripts[0]), None)
        if not owner or b.conditions or self.rank > 2:
            return None
        if self.rank == 2 and self.layout in ("flat", "leading dimension", "variable-length"):
            row, start = f"{self.name}_at_{owner.name}", f"{self.name}[{owner.name}]"
            if self.layout != "variable-length":
                start = f"{self.name} + {owner.name} * {self.stride(1)}"
            if (declaration := f"{self.element} *{row} = {start};") not in owner.block.children:
                owner.block.children.insert(0, declaration)
            owner.block.braced = True
            b.allows_negative_sizes = False
            b.features.add("row pointer")
            return f"{row}[{subscripts[1]}]"
        if self.rank == 1 and self.layout == "flat" and owner.counts_from_zero:
            moving = [step[:-2] for step in owner.increments if step.startswith(f"{self.name}_p")]
            cursor = moving[0] if moving else b.fresh(f"{self.name}_p")
            owner.carry(f"{self.element} *{cursor} = {self.name};", f"{cursor}++")
            b.features.add("moving pointer")
            return f"(*{cursor})"
        return None

    def spelled(self, subscripts):
        b = self.b
        if self.by_pointer and (text := self.through_pointer(subscripts)):
            return text
        if self.layout in (*TRUE_ARRAYS, "row pointers"):
            return self.name + "".join(f"[{subscript}]" for subscript in subscripts)
        if self.layout == "subscript macro":
            formal = [f"x{dimension}" for dimension in range(self.rank)]
            macro = b.global_name(self.name.upper() + "_AT")
            cell = f"{self.name}[{self.flat([f'({name})' for name in formal])}]"
            b.define(f"#define {macro}({', '.join(formal)}) {cell}")
            return f"{macro}({', '.join(map(str, subscripts))})"
        offset = self.flat(subscripts)
        if self.layout == "structs":
            return f"{self.name}[{offset}].{b.pick('field', ['first', 'second'])}"
        if self.layout == "interleaved":
            return f"{self.name}[2 * {grouped(offset)}{b.pick('field', ['', ' + 1'])}]"
        return f"{'data->' * (self.layout == 'behind a struct')}{self.name}[{offset}]"

    def at(self, *subscripts):
        shifted = self.reserve(subscripts)
        own_loops = frozenset(s.terms[0][0] for s in shifted if len(s.terms) == 1)
        return place(self.spelled(shifted), self.type, self.role, own_loops)


def array(b, rank, role, layout=None, like=None):
    """A new array. One made `like` another has its type, layout and extents."""
    count = len(b.arrays)
    name = NAMES[count] if count < len(NAMES) else f"array{count}"
    with b.choices.scope("array"):
        element = like.type if like else b.type
        if not like and role in ("input", "work") and b.option("mixed types", 0.06):
            element = b.pick("type", RELATIVES[b.type.family])
        if like:
            layout = like.layout
        elif not layout:
            b.usual_layout = b.usual_layout or b.pick("usual layout", LAYOUTS)
            layout = b.pick("layout", LAYOUTS) if b.chance("unusual", 0.1) else b.usual_layout
        if layout == "row pointers" and rank != 2:
            layout = "flat"
        b.features.add(f"layout: {layout}")
        by_pointer = b.chance("by pointer", 0.1)
    if layout in ("global", "global pointer"):
        name = b.global_name(name)
    shape = like.shape if like else Shape(name, [affine(0)] * rank)
    b.arrays.append(Array(b, name, element, role, layout, shape, by_pointer, b.restrict))
    return b.arrays[-1]


def plain_array(b, rank, role):
    """A flat array of the program's own type, for code that names it directly."""
    made = array(b, rank, role, "flat")
    made.type, made.by_pointer = b.type, False
    return made


def index_array(b, largest, ascending=False):
    """A vector of integers from 0 to `largest`."""
    made = array(b, 1, "input", "flat")
    made.type, made.indices = Type(b.index_type, "index"), (largest, ascending)
    made.by_pointer = False
    return made
