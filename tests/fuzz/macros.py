"""Macros that a rewriter can trip over. Each is defined for one kernel, and undefined after it."""

from arrays import plain_array
from expressions import load
from small_nests import converted, small_nest
from values import Value, place

# Words of OpenMP, of attributes and of generated code, which a program is free to define.
WORDS = """min max dynamic simd lw_i parallel schedule collapse private firstprivate lastprivate
    shared reduction nowait guided num_threads barrier single critical unroll ivdep aligned unused
    vector_size may_alias diagnostic push pop ignored done_ n_ m_ i_ j_ a_ b_ first_ last_ count
    element work least bytes line a b d LW_MIN LW_MAX LW_OMP LW_UNUSED malloc free memcpy
    """.split()
WORD_MEANINGS = [" 3", "", "(x, y) ((x) < (y) ? (x) : (y))", " (1 + 2)", " other_word", "(x) 0"]
# These keep the meaning of any kernel.
KEYWORDS = [
    "const",
    "restrict",
    "static",
    "inline",
    "register",
    "extern",
    "if(test) if (!!(test))",
    "if(...) if (__builtin_expect(!!(__VA_ARGS__), 1))",
    "while(test) while ((test) != 0)",
    "sizeof(x) ((int)sizeof(x))",
    "for if (0) {} else for",
    "__attribute__(x)",
]
# These need a kernel that stores nothing of that type.
TYPE_KEYWORDS = [
    "int long long",
    "int long",
    "long int",
    "long short",
    "double float",
    "float double",
    "char int",
    "unsigned",
]


def keyword_macro(b, mentioned):
    """A definition over a keyword, or None where it would change what the program may do."""
    definition = b.pick("keyword", TYPE_KEYWORDS * 2 + KEYWORDS)
    if definition in KEYWORDS:
        return None if mentioned("omp") else definition
    keyword = definition.split()[0]
    stored = {b.type.name, *(array.type.name for array in b.arrays)}
    widens_counters = keyword == "int" and "int" not in stored
    return definition if widens_counters or not mentioned(keyword) else None


def unrelated_macros(b, mentioned):
    """Adds macros that the kernel does not need. `mentioned` tells whether it spells a word."""
    if b.option("macro over a keyword", 0.1) and (definition := keyword_macro(b, mentioned)):
        b.kernel_macros.append(definition)
    if b.option("macro over a word", 0.12):
        for _ in b.parts("word", b.pick("words", [1, 3, 8])):
            word = b.pick("word", WORDS)
            defined = any(macro_name(other) == word for other in b.kernel_macros)
            if not (mentioned(word) or defined):
                b.kernel_macros.append(word + b.pick("meaning", WORD_MEANINGS))


def macro_name(definition):
    return definition.split()[0].partition("(")[0]


def self_naming_value(b, i):
    """A value spelled by a macro that would mean something else if it were expanded twice."""
    kinds = ["variable", "member", "pair", "array", "function", "library", "enumerator", "offset"]
    kind, name = b.variant("macro of itself", kinds), b.global_name("gain")
    if kind == "library" and b.type.family == "real":
        function = b.pick("function", ["sin", "cos", "fabs", "floor", "tanh"])
        call = b.math.library(function, load(b), bound=2)
        function = macro_name(call.text)
        b.kernel_macros.append(f"{function}(x) {function}((x) * 2 - 1)")
        return call
    if kind in ("function", "library"):
        b.define(f"static int {name}(int x, int y) {{ return x % 7 + 2 * (y % 5); }}")
        arguments = b.pick("arguments", ["y, x", "(x) + 1, y", "x, (y) / 2"])
        b.kernel_macros.append(f"{name}(x, y) {name}({arguments})")
        return converted(b, f"{name}({i}, 3)", 16)
    if kind == "array":
        source = plain_array(b, 1, "input")
        source.reserve([i + 1])
        b.top.append(f"const {b.type.name} *{name} = {source.name};")
        b.body_macros.append(f"{name} ({name} + 1)")
        return place(f"{name}[{i}]", b.type, "input")
    if kind == "member":
        b.top.append(f"struct {{ int {name}; }} grid = {{$flag + 2}}, *view = &grid;")
        b.body_macros.append(f"{name} {b.pick('member', ['(view->{})', 'view->{}']).format(name)}")
    elif kind == "pair":
        b.top.append(f"int {name} = $flag, other_{name} = 5; (void)other_{name};")
        b.body_macros += [f"{name} (other_{name} + 1)", f"other_{name} ({name} * 2)"]
    elif kind == "enumerator":
        b.define(f"enum {{ {name} = 2 }};")
        b.kernel_macros.append(f"{name} {b.pick('meaning', ['({} + 1)', '{}']).format(name)}")
    else:
        b.top.append(f"int {name} = $flag + 1;")
        meaning = b.pick("meaning", ["({} + 1)", "(2 * {})", "(4 - {})"])
        b.body_macros.append(f"{name} {meaning.format(name)}")
    if kind == "offset":
        return plain_array(b, 1, "input").at(i + b.opaque(name, 0, 8))
    return converted(b, name, 8)


def self_naming_macro(b):
    small_nest(b, lambda i: self_naming_value(b, i))


def value_from_macro(b, i):
    """Declarations and casts that only a macro spells, some under names that we might use."""
    name = b.pick("name", [b.global_name("STEP"), "dynamic", "simd", "lw_i", "min", "max"])
    if name in b.iterator_names:
        name = b.global_name("STEP")
    element, cell = b.type.name, load(b)
    kind = b.variant("macro holds", ["constant", "cast", "declaration", "block", "paste"])
    if kind == "constant":
        b.kernel_macros.append(f"{name} {b.pick('constant', ['3', '(1 + 2)', '3u'])}")
        return converted(b, f"{i} % {name}", 3)
    if kind == "cast":
        narrow = b.pick("narrow", ["uint8_t", "int8_t", "_Bool"])
        b.kernel_macros.append(f"{name}(x) (({narrow})((x) * 37))")
        return converted(b, f"{name}({i})", 255)
    if kind == "block":
        b.kernel_macros.append(f"{name}(x) ({{ __typeof__(x) x_ = (x); x_ + x_; }})")
        return Value(f"{name}({cell})", 2 * cell.bound)
    declared = "variable" if kind == "declaration" else "variable##_"
    b.kernel_macros.append(f"{name}(variable, x) const {element} {declared} = (x)")
    b.declare(f"{name}(held, {cell});")
    return Value("held" + "_" * (kind == "paste"), cell.bound)


def code_in_macro(b):
    small_nest(b, lambda i: value_from_macro(b, i))
