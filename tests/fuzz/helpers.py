"""Functions called from a nest: of each linkage, and with names that the caller also uses."""

from arrays import array
from expressions import load
from loops import loop, nest
from small_nests import CONTRACTIONS, converted, small_nest

# What stands around a definition. A weak one gives way to another file's.
WEAK = [
    "__attribute__((weak)) {head} {body}",
    "{head} __attribute__((__weak__));\n{head} {body}",
    "#pragma weak {name}\n{head} {body}",
    "{head};\n#pragma weak {name}\n{head} {body}",
    '_Pragma("weak {name}") {head} {body}',
    "#define WEAK_{name} __attribute__((weak))\nWEAK_{name} {head} {body}",
    'static {usual} {body}\n{head} __attribute__((weak, alias("usual_{name}")));',
]
DEFINITIONS = {
    "static": ["static {head} {body}", "static inline {head} {body}"],
    "extern": ["{head} {body}", "extern {head};\ninline {head} {body}"],
    "weak": WEAK,
    "weak and replaced": WEAK,
    "replaced in a shared library": ["{head} {body}"],
    "in another file": ["{head};"],
}
LINKAGES = dict(zip([*DEFINITIONS, "named like the library's"], [3, 3, 1, 5, 2, 0.5, 1]))
# What a helper may return, and what its replacement may.
VALUE_BODIES = ["at % 9", "at > 2"], ["parity(at)", "parity(at) / 2", "at % 5 + 2"]
SUBSCRIPT_BODIES = ["at", "at > 0 ? at - 1 : 0"], ["at / 2", "at % 5"]

# How a file may declare NAME, and an expression by which its helper gets SIZE from it.
MEANINGS = {
    "enumerator": ("enum { NAME = SIZE };", "NAME"),
    "later enumerator": ("enum { before_NAME = SIZE - 1, NAME };", "NAME"),
    "constant": ("static const int NAME = SIZE;", "NAME"),
    "global": ("int NAME = SIZE;", "NAME"),
    "table": ("static const int NAME[2] = {1, SIZE};", "NAME[1]"),
    "member of a global": ("struct { int size; } NAME = {SIZE};", "NAME.size"),
    "typedef in a cast": ("typedef unsigned char NAME;", "(NAME)(256 + SIZE)"),
    "typedef in sizeof": ("typedef char NAME[SIZE];", "(int)sizeof(NAME)"),
    "tag": ("struct NAME { char bytes[SIZE]; };", "(int)sizeof(struct NAME)"),
    "function": ("static int NAME(void) { return SIZE; }", "NAME()"),
    "macro over an enumerator": ("enum { NAME = SIZE };\n#define OF_NAME NAME", "OF_NAME"),
}
# How the caller may hide it, and an expression that uses the new meaning.
HIDERS = {
    "local": ("int NAME = 2 + !$flag;", "NAME"),
    "constant": ("const int NAME = 3;", "NAME"),
    "enumerator": ("enum { NAME = 3 };", "NAME"),
    "typedef": ("typedef short NAME;", "sizeof(NAME)"),
    "tag": ("struct NAME { char bytes[3]; };", "sizeof(struct NAME)"),
    "array": ("int NAME[2] = {2, 3};", "NAME[1]"),
}


def define_somewhere(b, text):
    if b.option("helper in a header", 0.3):
        b.header.append(text)
    else:
        b.define(text)


def store_at(b, call, greatest, value):
    """A loop that takes its subscript from a call, which gives from 0 to `greatest(i)`."""
    with loop(b, 0, b.size(0), regular=True) as i:
        stored = value(i)
        cell = array(b, 1, "work").at(b.opaque(f"{call}({i})", 0, greatest(i)))
        b.assign(cell, b.math.add(cell, stored))


def define_linked(b, linkage, head, name, bodies):
    """The definition that this file sees, and maybe another in the other file."""
    body, other = (f"{{ return {b.pick('body', choices)}; }}" for choices in bodies)
    parts = {"name": name, "head": head, "usual": head.replace(name, f"usual_{name}")}
    define_somewhere(b, b.pick("spelling", DEFINITIONS[linkage]).format(body=body, **parts))
    if linkage == "replaced in a shared library":
        b.other_file.append(f"#ifdef FUZZ_SHARED\n{head} {other}\n#endif")
    elif linkage in ("weak and replaced", "in another file"):
        b.other_file.append(f"{head} {other}")


def linked_helper(b):
    linkage, name = b.variant("helper", LINKAGES), b.global_name("weight")
    as_subscript = linkage in DEFINITIONS and b.option("helper gives a subscript", 0.4)
    result = "int" if as_subscript else b.pick("result", ["int", "double"])
    if linkage in DEFINITIONS:
        bodies = SUBSCRIPT_BODIES if as_subscript else VALUE_BODIES
        define_linked(b, linkage, f"{result} {name}(int at)", name, bodies)
    else:
        name = b.pick("name", ["parity", "OWN_BESSEL"])
    if b.option("helper called by a helper", 0.2):
        b.define(f"static {result} {b.global_name('relay')}(int at) {{ return {name}(at); }}")
        name = b.global_name("relay")
    if as_subscript:
        store_at(b, name, lambda i: i, lambda i: load(b))
    else:
        small_nest(b, lambda i: converted(b, f"{name}({i})", 9), CONTRACTIONS)


def shadowed_name(b):
    name, helper = b.global_name("width"), b.global_name("at")
    meanings = dict.fromkeys(MEANINGS, 1) | {"enumerator": 4}
    declaration, meant = MEANINGS[b.variant("shadowed", meanings)]
    # Small constants are folded, and large ones kept by name.
    size = b.pick("constant", {7: 1, 100: 2})
    uses = {"subscript": 3, "row length": 4, "value": 2, "bound": 1, "test": 1}
    use = b.variant("shadowed name as", uses)
    bodies = {
        "subscript": f"return x * {meant};",
        "row length": f"return x * {meant} + y;",
        "value": f"return x % 5 + {meant};",
        "bound": f"int y = x % 5; for (int r = 0; r < {meant}; r++) y += r; return y;",
        "test": f"if (x < {meant}) return 1; return 2;",
    }
    index = b.pick("index", ["int", "long"])
    formal = f"{index} x" + f", {index} y" * (use == "row length")
    text = f"{declaration}\nstatic {index} {helper}({formal}) {{ {bodies[use]} }}"
    define_somewhere(b, text.replace("NAME", name).replace("SIZE", str(size)))
    hiders = dict.fromkeys([*HIDERS, "iterator", "local of the body"], 1) | {"local": 4}
    hider, hidden = b.variant("shadowed by", hiders), "3"
    if hider == "iterator":
        b.iterator_names[0] = name
    elif hider in HIDERS:
        hiding, hidden = (part.replace("NAME", name) for part in HIDERS[hider])
        b.top += [hiding, f"fuzz_keep({hidden});"]
        b.scalars.append(converted(b, hidden, 3))

    def hide_in_body(i):
        if hider == "local of the body":
            b.declare(f"int {name} = {i} % 3;")
            return converted(b, name, 3)
        return load(b)

    if use == "subscript":
        store_at(b, helper, lambda i: i * size, hide_in_body)
    elif use == "row length":
        # Both meanings of the name are in one nest: as the row's length, and as the part in use.
        columns = b.opaque(f"({b.index_type}){hidden}", 2, 3)
        with nest(b, [(0, b.size(0)), (0, columns)], regular=True) as (i, j):
            value = hide_in_body(i)
            offset = b.opaque(f"{helper}({i}, {j})", 0, i * size + 2)
            b.assign(array(b, 1, "work").at(offset), value)
    else:
        most = size * size if use == "bound" else size + 4
        small_nest(b, lambda i: b.math.add(hide_in_body(i), converted(b, f"{helper}({i})", most)))
