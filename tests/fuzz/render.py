"""Turns a finished Builder into C: the kernel, a driver that gives it memory, and its calls."""

import re

from affine import grouped
from arrays import TRUE_ARRAYS
from builder import SIZES, Block
from calls import pick_calls
from macros import macro_name, unrelated_macros

COLUMNS = [*SIZES, "$stride", "$flag", "$pad", "$spill", "$overlap", "$fence"]  # as in FuzzCall
PLACEHOLDER = re.compile(r"\$\w+")


def block_lines(block, indent):
    """A block's children. Braces are left out only where no `else` could be misread."""
    lines = []
    for child in block.children:
        if not isinstance(child, Block):
            lines.append(child if child.startswith("#") else indent + child)
            continue
        inner = block_lines(child, indent + "  ")
        may_dangle = child.header.startswith("if") and any(
            line.lstrip().startswith(("if", "else")) for line in inner
        )
        if child.braced or len(child.children) != 1 or may_dangle:
            lines += [f"{indent}{child.header} {{", *inner, f"{indent}}}{child.footer}"]
        else:
            lines += [indent + child.header, *inner]
    return lines


def mentions(text, word):
    return re.search(rf"(?<![\w$]){re.escape(word)}\b", text) is not None


class Renderer:
    def __init__(self, b):
        self.b = b
        self.statements = block_lines(b.body, "  ")
        self.code = "\n".join([*b.file_scope, *b.top, *self.statements, *b.bottom])
        b.arrays = [array for array in b.arrays if mentions(self.code, array.name)]
        needed = [str(extent) for array in b.arrays for extent in array.shape.extents]
        needed += [str(array.indices[0]) for array in b.arrays if array.indices]
        self.sizes = [name for name in SIZES if mentions(" ".join([self.code, *needed]), name)]
        self.calls, self.rebuilt = pick_calls(b, self.sizes)
        self.extents = {}
        for array in b.arrays:
            self.settle_extents(array)
        self.parameters, self.members = {}, {}  # declaration -> the driver's value for it
        self.globals, self.locals, self.setup = [], [], []

    def settle_extents(self, array):
        shape, every_call = array.shape, [*self.calls, self.rebuilt]
        for dimension, extent in enumerate(shape.extents):
            lengths = [extent.value(call) for call in every_call]
            text = grouped(extent)
            if array.layout in ("global", "fixed") and self.b.size_home != "macros":
                text = str(max(1, *lengths))
            elif array.layout in TRUE_ARRAYS:
                text = grouped(extent + max(1 - min(lengths), 0))
            self.extents[shape.extent(dimension)] = text

    def substitute(self, text, names):
        text = PLACEHOLDER.sub(lambda found: self.extents.get(found[0], found[0]), text)
        return PLACEHOLDER.sub(lambda found: names[found[0]], text)

    def content(self, element):
        """The harness's kind and width for a type, and how many of those make one element."""
        if element.family == "complex":
            return "FUZZ_REAL, sizeof(double)", 2
        kind = "FUZZ_POSITIVE" if self.b.positive_data else "FUZZ_REAL"
        if element.is_integer:
            kind = "FUZZ_SIGNED" if element.family == "signed" else "FUZZ_BITS"
        return f"{kind}, sizeof({element.name})", 1

    def unit(self, array):
        fields = 2 if array.layout in ("structs", "interleaved") else 1
        return self.content(array.type)[1] * fields

    def count(self, array):
        factors = [array.shape.extent(dimension) for dimension in range(array.rank)]
        if array.has_leading_dimensions:
            factors[1:] = [f"({factor} + $pad)" for factor in factors[1:]]
        return " * ".join(factors + [str(self.unit(array))] * (self.unit(array) > 1))

    def overlapping_pair(self):
        """Two arrays that some calls lay over each other; one of them at least is written."""
        b = self.b
        roles = ("input", "work") + ("sum", "result") * (b.type.family != "signed")
        able = [
            array
            for array in b.arrays
            if array.role in roles
            and array.layout not in ("global", "local")
            and not (array.restrict or array.indices)
        ]
        pairs = [
            (first, second)
            for position, first in enumerate(able)
            for second in able[position + 1 :]
            if (first.type, self.unit(first)) == (second.type, self.unit(second))
            and (first.role, second.role) != ("input", "input")
            and "structs" not in (first.layout, second.layout)
        ]
        overlaps = any(call["$overlap"] for call in self.calls)
        return b.pick("pair", pairs) if pairs and overlaps else ()

    def memory(self, array, pair):
        if array in pair:
            return f"pair[{pair.index(array)}]"
        if array.indices:
            largest, ascending = array.indices
            width = f"sizeof({array.type.name})"
            return f"fuzz_indices({width}, {self.count(array)}, {largest}, {int(ascending)})"
        return f"fuzz_array({self.content(array.type)[0]}, {self.count(array)})"

    def declare_array(self, array, pair):
        b, name, element, layout = self.b, array.name, array.element, array.layout
        extents = [array.shape.extent(dimension) for dimension in range(array.rank)]
        brackets = "".join(f"[{extent}]" for extent in extents)
        restrict = "restrict " * array.restrict
        if layout == "local":
            self.locals.append(f"{element} {name}{brackets};")
            return
        if layout == "global":
            self.globals.append(f"static {array.type.name} {name}{brackets};")
            content = self.content(array.type)[0]
            self.setup.append(f"fuzz_adopt({content}, {self.count(array)}, {name});")
            return
        memory = f"memory_{name}"
        self.setup.append(f"void *{memory} = {self.memory(array, pair)};")
        home = self.members if layout == "behind a struct" else self.parameters
        for dimension in range(1, array.rank if array.has_leading_dimensions else 0):
            length = f"MAX({extents[dimension]} + $pad - $spill, 0)"
            home[f"{b.index_type} ld{array.shape.name}{dimension}"] = length
        if layout == "global pointer":
            self.globals.append(f"{element} *{name};")
            self.setup.append(f"{name} = {memory};")
        elif layout in TRUE_ARRAYS:
            home[f"{element} {name}[{restrict}{brackets[1:]}"] = memory
        elif layout == "row pointers":
            overlap = "0" if array.role == "sum" and b.sums else "$overlap"
            row_bytes = f"{extents[1]} * (long)sizeof({array.type.name})"
            table = f"fuzz_rows({memory}, {extents[0]}, {row_bytes}, {overlap})"
            # Not as an argument: it draws random numbers, and arguments have no order.
            self.setup.append(f"void *rows_{name} = {table};")
            home[f"{element} **{name}"] = f"rows_{name}"
        elif layout == "structs":
            tag = f"struct {b.global_name(f'pair_{name}')}"
            self.globals.append(f"{tag} {{ {array.type.name} first, second; }};")
            home[f"{'const ' * (array.role == 'input')}{tag} *{restrict}{name}"] = memory
        else:
            pointer = f"$flag ? {memory} : 0" if array.is_optional else memory
            home[f"{element} *{restrict * (home is self.parameters)}{name}"] = pointer

    def declare_scalars(self):
        """Returns how the kernel and the driver spell each placeholder, and the parameters."""
        b = self.b
        in_driver = {name: f"call->{name[1:]}" for name in COLUMNS}
        in_driver["$alpha"] = str(b.math.number(0.6, 3))
        in_kernel = {name: name[1:] for name in in_driver}
        visible = "\n".join([self.code, *self.parameters, *self.locals])
        visible = self.substitute(visible, {name: name for name in in_driver})
        parameters = {}
        for name in self.sizes:
            word = name[1:]
            if b.size_home == "macros":
                first = self.calls[0][name] if self.calls else 1
                macro = b.macro(word.upper(), first, self.rebuilt[name])
                in_kernel[name] = macro if b.signed else f"({b.index_type}){macro}"
                in_driver[name] = macro
            elif not mentions(visible, name):
                continue
            elif b.size_home == "globals":
                in_kernel[name] = b.global_name(word)
                self.globals.append(f"{b.index_type} {in_kernel[name]};")
                self.setup.append(f"{in_kernel[name]} = {name};")
            elif b.size_home == "struct":
                in_kernel[name] = f"data->{word}"
                self.members[f"{b.index_type} {word}"] = name
            else:
                parameters[f"{b.index_type} {word}"] = name
        for name, kind in (("$stride", b.index_type), ("$flag", "int"), ("$alpha", b.type.name)):
            if mentions(visible, name):
                parameters[f"{kind} {name[1:]}"] = name
        if self.members:
            tag = f"struct {b.global_name('data')}"
            self.globals.append(f"{tag} {{ {'; '.join(self.members)}; }};")
            self.setup.append(f"{tag} data = {{{', '.join(self.members.values())}}};")
            parameters[f"{tag} *data"] = "&data"
        return in_kernel, in_driver, parameters | self.parameters

    def kernel(self, name, parameters, names):
        """The function, inside the macros that hold for it alone."""
        b = self.b
        opening = [f"KERNEL void {name}({', '.join(parameters) or 'void'}) {{"]
        opening += ["  " + line for line in self.locals + b.top]
        rest = [*self.statements, *("  " + line for line in b.bottom), "}"]
        text = "\n".join([*b.file_scope, *b.kernel_macros, *b.body_macros, *opening, *rest])
        text = self.substitute(text, names) + str(b.macros)
        unrelated_macros(b, lambda word: mentions(text, word))
        before, inside = ([f"#define {m}" for m in ms] for ms in (b.kernel_macros, b.body_macros))
        after = [f"#undef {macro_name(macro)}" for macro in b.kernel_macros + b.body_macros]
        return [*before, *opening, *inside, *rest, *after]

    def source(self):
        b = self.b
        if pair := self.overlapping_pair():
            counts = f"{self.count(pair[0])}, {self.count(pair[1])}, {self.unit(pair[0])}"
            content = self.content(pair[0].type)[0]
            self.setup += ["void *pair[2];", f"fuzz_pair({content}, {counts}, $overlap, pair);"]
        for array in b.arrays:
            self.declare_array(array, pair)
        for scalar in b.global_scalars:
            content, count = self.content(scalar.type)
            self.setup.append(f"fuzz_adopt({content}, {count}, &{scalar});")
        in_kernel, in_driver, parameters = self.declare_scalars()

        name, calls = b.global_name("kernel"), b.global_name("calls")
        kernel = [
            f"#ifndef {macro}\n#define {macro} {default}\n#endif"
            for macro, (default, _) in b.macros.items()
            if default is not None
        ]
        kernel += [f'#include "{b.global_name("helpers")}.h"'] * bool(b.header)
        kernel += [*self.globals, *b.file_scope, *self.kernel(name, parameters, in_kernel)]
        driver = [f"static void {b.global_name('driver')}(const FuzzCall *call) {{"]
        driver += ["  " + line for line in ["(void)call;", *self.setup]]
        driver += [f"  {name}({', '.join(parameters.values())});", "}"]
        rows = ["{" + ", ".join(str(call[name]) for name in COLUMNS) + "}" for call in self.calls]
        driver.append(f"static const FuzzCall {calls}[] = {{{', '.join(rows) or '{0}'}}};")
        parts = [(kernel, in_kernel), (driver, in_driver)]
        return "\n".join(self.substitute("\n".join(lines), names) for lines, names in parts) + "\n"
