"""Random programs by number, and C files that hold several of them."""

from dataclasses import dataclass

import algebra
import guards
import helpers
import idioms
import liveness
import macros
import mathematics
import nests
import sweeps
from builder import ELEMENTS, Block, Builder
from choices import Choices
from irregular import irregular_program
from render import Renderer
from values import COMPLEX

FIRST_IRREGULAR = 1_000_000
# These try the schedules, and take several times as long to optimize and build as the next.
LARGE_SHAPES = {
    nests.random_nests: 36,
    algebra.products: 17,
    sweeps.stencil: 12,
    sweeps.reduction: 8,
    sweeps.recurrences: 6,
    sweeps.pipeline: 4,
    algebra.factorization: 5,
    algebra.dynamic_programming: 4,
    idioms.idiom: 8,
}
# These try the reading and writing of C.
SMALL_SHAPES = {
    guards.guarded_reads: 40,
    liveness.escaping_address: 45,
    liveness.read_as_a_size: 30,
    helpers.linked_helper: 35,
    helpers.shadowed_name: 50,
    macros.self_naming_macro: 40,
    macros.code_in_macro: 30,
    mathematics.failing_mathematics: 30,
}


@dataclass(frozen=True)
class Program:
    number: int
    choices: Choices
    source: str
    headers: dict  # name -> text
    other_file: str  # compiled apart, and linked in
    has_definite_flags: bool
    features: frozenset
    rebuild_flags: tuple
    is_substantial: tuple  # for each call: whether all its sizes are above 1


def surround(b):
    """Puts the first nest where a rewriter can trip over it."""
    children = b.body.children
    first = next((at for at, child in enumerate(children) if isinstance(child, Block)), None)
    ways = {"nothing": 40, "if": 2, "if-else": 1, "label": 1, "#pragma scop": 2, "__LINE__": 2}
    way = b.variant("around the nest", ways)
    follows_pragma = any(str(child).startswith("#") for child in children)
    has_local_array = any(array.layout == "local" for array in b.arrays)
    if first is None or follows_pragma or has_local_array:
        return
    if way in ("if", "if-else") and not children[first].header.startswith("if"):
        children[first] = Block("if ($flag)", [children[first]])
        if way == "if-else":
            children.insert(first + 1, Block("else", ["fuzz_keep(1);"]))
    elif way == "label":
        children.insert(first, "start:")
        children.insert(first, Block("if ($flag)", ["goto start;"]))
        children.insert(first + 1, "fuzz_keep(2);")
    elif way == "#pragma scop":
        children[:] = ["#pragma scop", *children, "#pragma endscop"]
    elif way == "__LINE__":
        b.bottom.append("fuzz_keep(__LINE__);")


def elements_for(shape):
    if shape is mathematics.failing_mathematics:
        return {element: share for element, share in ELEMENTS.items() if element.family == "real"}
    return {e: share for e, share in ELEMENTS.items() if e != COMPLEX or shape in LARGE_SHAPES}


def generate(number, overruled=None):
    choices = Choices(number, overruled)
    if number >= FIRST_IRREGULAR:
        source, features, substantial = irregular_program(number, choices)
        return Program(number, choices, source, {}, "", False, frozenset(features), (), substantial)
    shape = choices.pick("shape", LARGE_SHAPES | SMALL_SHAPES)
    b = Builder(choices, elements_for(shape))
    b.features.add(f"shape: {shape.__name__.replace('_', ' ')}")
    with choices.scope("main"):
        shape(b)
    may_go_on = shape in LARGE_SHAPES and shape is not nests.random_nests
    if may_go_on and b.option("followed by a random nest", 0.1):
        with choices.scope("after"):
            nests.body(b, 2)
    surround(b)
    renderer = Renderer(b)
    source = renderer.source()
    flags = tuple(f"-D{name}={rebuilt}" for name, (_, rebuilt) in b.macros.items())
    substantial = tuple(all(call[n] > 1 for n in renderer.sizes) for call in renderer.calls)
    headers = {f"{b.global_name('helpers')}.h": "\n".join(b.header) + "\n"} if b.header else {}
    files = source, headers, "".join(f"{text}\n" for text in b.other_file)
    features = frozenset(b.features)
    return Program(number, choices, *files, b.has_definite_flags, features, flags, substantial)


def affects_its_file(program):
    """Whether the program changes how its neighbours in a file would be optimized."""
    return any(word in program.source for word in ("errno", "fesetround"))


def c_files(programs):
    """Maps names to texts. The programs are in original.c."""
    runs = "".join(
        f"  fuzz_run({p.number}, driver_{p.number}, calls_{p.number}, {len(p.is_substantial)});\n"
        for p in programs
    )
    sources = "\n".join(program.source for program in programs)
    files = {"original.c": f'#include "harness.h"\n\n{sources}\nint main(void) {{\n{runs}}}\n'}
    if others := "".join(program.other_file for program in programs):
        files["other.c"] = f'#include "library.h"\n\n{others}'
    return files | {name: text for p in programs for name, text in p.headers.items()}
