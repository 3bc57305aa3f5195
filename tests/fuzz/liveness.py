"""Variables that look like a nest's temporaries, but are read in a way that is easy to miss."""

from expressions import load
from small_nests import converted, keep, row_nest, small_nest
from values import DOUBLE, FLOAT, place

# A declaration of `t`, and a cell in it. T is the program's type.
CELLS = {
    "variable": ("T t = 0;", "t"),
    "member": ("struct { T x, y; } t = {0, 0};", "t.y"),
    "element": ("T t[3] = {0};", "t[1]"),
    "member of an element": ("struct { T x, y; } t[2] = {{0, 0}};", "t[1].x"),
    "element of a member": ("struct { int tag; T v[2]; } t = {0, {0}};", "t.v[1]"),
    "member of a member": ("struct { struct { T x; } in; } t = {{0}};", "t.in.x"),
    "union": ("union { T x; char bytes[8]; } t = {0};", "t.x"),
    "__real__": ("T _Complex t = 0;", "__real__ t"),
    "__imag__": ("T _Complex t = 0, unit = 1 + I;", "__imag__ t"),
}
ROWS = {
    "array": ("T t[LENGTH] = {0};", "t"),
    "row": ("T t[2][LENGTH] = {{0}};", "t[1]"),
    "member row": ("struct { int tag; T v[LENGTH]; } t = {0, {0}};", "t.v"),
    "member row of an element": ("struct { T v[LENGTH]; } t[2] = {{{0}}};", "t[1].v"),
    "row of a member": ("struct { T v[2][LENGTH]; } t = {{{0}}};", "t.v[1]"),
}
CELL_ADDRESSES = ["&{}", "&({})", "&*&{}", "&_Generic(0, default: {})", "&__extension__ {}"]
ROW_ADDRESSES = ["{}", "&{}[0]", "{} + 0", "*&{}", "&0[{}]", "&*{}"]
DETOURS = ["{}", "(void *)(uintptr_t)({})", "$flag < 9 ? {} : 0", "((void)0, {})", "({{ {}; }})"]
# Each leaves in `bytes` something that depends on SIZE, which is spelled only as an array's size.
SIZE_USES = {
    "array": "char row[SIZE]; bytes = sizeof row;",
    "matrix": "short grid[2][SIZE]; bytes = sizeof grid;",
    "pointer": "char (*rows)[SIZE] = (void *)&bytes; bytes = sizeof *rows;",
    "typedef": "typedef char Row[SIZE]; bytes = sizeof(Row);",
    "sizeof": "bytes = sizeof(char[SIZE]);",
    "cast": "bytes = sizeof *(char (*)[SIZE])&bytes;",
    "stride": "char all[8]; bytes = (char *)((char (*)[(SIZE) % 8 + 1])all + 1) - all;",
    "typeof": "__typeof__(char[SIZE]) row; bytes = sizeof row;",
    "literal": "bytes = sizeof *(char (*)[SIZE]){(void *)&bytes};",
    "second declarator": "char one = 1, row[SIZE]; bytes = sizeof row + one;",
    "loop header": "for (char row[SIZE]; !bytes;) bytes = sizeof row;",
}


def maybe_in_macro(b, text, variable, probability):
    """The text, or a macro for it that names the variable itself or takes it as an argument."""
    if not b.option("hidden in a macro", probability):
        return text
    macro = b.global_name(b.fresh("HIDE"))
    if b.chance("as an argument", 0.5):
        macro += f"({variable})"
    b.define(f"#define {macro} {text}")
    return macro


def escaping_address(b):
    kinds = CELLS | ROWS
    if b.type not in (FLOAT, DOUBLE):
        kinds = {kind: parts for kind, parts in kinds.items() if not kind.startswith("__")}
    kind, length = b.variant("escapes through", list(kinds)), b.pick("length", [6, 16, 33])
    declaration, storage = kinds[kind]
    element = b.type.name
    declaration = declaration.replace("LENGTH", str(length))
    address = b.pick("address", ROW_ADDRESSES if kind in ROWS else CELL_ADDRESSES).format(storage)
    address = maybe_in_macro(b, b.pick("detour", DETOURS).format(address), "t", 0.25)
    b.top.append(declaration.replace("T ", f"{element} "))
    holder = b.variant("address kept in", {"local": 5, "global": 1, "struct": 1, "helper": 1})
    alias = {"local": "alias", "struct": "holder.to"}.get(holder, b.global_name("alias"))
    if holder == "local":
        b.top.append(f"{element} *alias = {address};")
    elif holder == "struct":
        b.top.append(f"struct {{ {element} *to; }} holder = {{{address}}};")
    else:
        b.define(f"static {element} *{alias};")
        if holder == "helper":
            b.define(f"static void set_{alias}({element} *to) {{ {alias} = to; }}")
        b.top.append(f"set_{alias}({address});" if holder == "helper" else f"{alias} = {address};")
    # A call ends a region, so that the address is taken outside it.
    b.top.append("fuzz_keep(0);")
    reads_inside = b.option("read through the alias in the nest", 0.15)

    def through_cell(_):
        cell = place(storage, b.type, "work")
        if kind.startswith("__"):
            b.line(f"t = {load(b)};" if kind == "__real__" else f"t = {load(b)} * unit;")
            cell = place(f"({element})t", b.type, "work")
        else:
            b.assign(cell, load(b))
        return place(f"(*{alias})", b.type, "work") if reads_inside else cell

    if kind in ROWS:
        row_nest(b, length, lambda k: place(f"{storage}[{k}]", b.type, "work"))
    else:
        small_nest(b, through_cell)
    keep(b, f"{alias}[{length - 2 if kind in ROWS else 0}]")
    if holder in ("global", "helper"):
        b.bottom.append(f"{alias} = 0;")


def read_as_a_size(b):
    b.top.append(f"{b.pick('type', ['int', 'long', 'unsigned', 'short'])} width = 1;")

    def set_width(i):
        b.line(f"width = {i} % {b.pick('period', [7, 5, 3])} + 2;")
        return converted(b, "width", 9)

    small_nest(b, set_width)
    use = SIZE_USES[b.variant("size of", list(SIZE_USES))]
    use = use.replace("SIZE", b.pick("extent", ["width", "width + 1", "2 * (width)"]))
    b.bottom += ["size_t bytes = 0;", maybe_in_macro(b, use, "width", 0.7), "fuzz_keep(bytes);"]
