"""Loops that no Scop describes: work of every sort feeds effects of every sort, through indices
that collide and pointers that overlap. They try src/parallel.

In the pieces of C below, `v` and `w` are the values at hand, `@a` is an array however the program
reaches it, and `#` stands for the program's number.
"""

import re

# Each array of numbers has n * m + m + 2 cells. `index` is below n, and `start` ascends.
MEMBERS = {
    "a": "T *", "b": "T *", "c": "T *", "d": "T *", "scratch": "T *", "rows": "T **",
    "others": "T **", "index": "int *", "start": "int *", "label": "int *", "bins": "unsigned *",
    "items": "Item# *",
}  # fmt: skip
HELPERS = {
    "mix#": "static Item# mix#(Item# p, T k) { return (Item#){p.y * k, p.x + k, p.tag / 2, 0}; }",
    "least#": "static T least#(T p, T q) { return p < q ? p : q; }",
    "fill#": "static void fill#(T *to, const T *from, int m) {\n"
    "  for (int k = 0; k < m; k++) to[k] = from[k] * (T)0.5; }",
    "find#": "static int find#(const T *row, int m, T above) {\n"
    "  for (int k = 0; k < m; k++) if (row[k] > above) return k;\n  return -1; }",
    "next#": "static T next#(unsigned long *state) {\n"
    "  *state = *state * 6364136223846793005UL + 1; return (T)(*state >> 40) / 16777216; }",
    "weight#": "static T weight#(int k) {\n"
    "  static const T table[] = {0.5, -0.25, 0.125, 1}; return table[k & 3]; }",
    "add#": "static void add#(T *total, T term) { *total += term; }",
    "bump#": "static T shared#;\nstatic T bump#(T by) { return shared# = shared# / 2 + by; }",
    "halves#": "static T halves#(const T *x, int m) { if (m < 2) return x[0];\n"
    "  T low = halves#(x, m / 2); return low * (T)0.75 + halves#(x + m / 2, m - m / 2); }",
    "walk#": "static void walk#(const int *next, const T *x, int at, int left, T *sum) {\n"
    "  for (int k = 0; k < 2 && left > 0; k++) {\n"
    "    if (x[at + k] > 0) walk#(next, x, next[at + k], left / 2 - k, sum);\n"
    "    else *sum = *sum / 2 + x[at]; } }",
    "bounce#": "static Item# bounce#(const Item# *ray, int left) { Item# next = *ray;\n"
    "  if (!left) return next;\n  next.x = ray->y / 2; next.y -= ray->x / 4;\n"
    "  Item# far = bounce#(&next, left - 1); far.x += next.y * ray->x / 8; return far; }",
    "order#": "static int order#(const void *p, const void *q) {\n"
    "  return (*(const T *)p > *(const T *)q) - (*(const T *)p < *(const T *)q); }",
    "half#": "static T half#(T p) { return p / 2; }\nstatic T flip#(T p) { return -p; }",
    "apply#": "static T third#(T p) { return p / 3; }\nstatic T next_up#(T p) { return p + 1; }\n"
    "static T apply#(T (*f)(T), T p, int times) { while (times-- > 0) p = f(p); return p; }",
    "table#": "static T **table#(int rows, int m) { T **t = malloc(rows * sizeof *t);\n"
    "  for (int r = 0; r < rows; r++) t[r] = calloc(m, sizeof **t);\n  return t; }",
}
WORK = {
    "own cell": "v += @a[i];",
    "neighbour": "w = @a[i + 1] - v;",
    "cell of the output": "v += @b[i];",
    "earlier output": "if (i > 20) w += @b[i - 20];",
    "gather": "w += @d[@index[i]];",
    "gather twice": "v -= @a[@index[@index[i]] * m];",
    "sparse row": "for (int k = @start[i]; k < @start[i + 1]; k++) v += @a[k] * @d[@index[k]];",
    "row": "for (int k = 0; k < m; k++) v += @a[i * m + k] * w;",
    "row pointers": "for (int k = 0; k < m; k++) w += @others[i][k] / 4;",
    "row by index": "{ const T *row = @others[@index[i]]; v += row[0] - row[m - 1]; }",
    "local restrict": "{ const T *restrict p = @d + i; v += p[0] * p[1]; }",
    "bytes": "w += ((const unsigned char *)@index)[i * sizeof(int)] / (T)256;",
    "struct by value": "{ Item# p = mix#(@items[i], v); v = p.x - p.y; w += p.tag & 1; }",
    "compound literal": "w += mix#((Item#){.y = w, .x = @a[i]}, 0.5).x;",
    "do": "{ int k = 0; do w = w / 2 + @a[i + k]; while (++k < m && w > -0.5); }",
    "while": "{ int k = 0; while (k < 9 && fabs(v) < 2) v = v * v + w, k++; w = k; }",
    "break": "for (int k = 0; k < m; k++) { if (@a[i * m + k] > 0.6) break; v += 0.125; }",
    "continue": "if (@a[i] < -0.7) continue;",
    "chosen bound": "for (int k = 0; k < (i < m ? (int)i : m); k++) w += @d[k];",
    "sizeof": "{ T t[3] = {v, w, 1}; "
    "for (size_t k = 0; k < sizeof t / sizeof *t; k++) v += t[k]; }",
    "local array": "{ T t[4] = {0}; t[@index[i] & 3] = v; w += t[1] + t[2]; }",
    "varying array": "{ T t[m]; fill#(t, @a + i * m, m); w += t[m - 1] + t[m / 2]; }",
    "memcpy": "{ T t[2]; memcpy(t, @a + i, sizeof t); v += t[0] * t[1]; }",
    "malloc": "{ T *t = malloc(m * sizeof *t); fill#(t, @d + i, m); "
    "v += t[@index[i] % m]; free(t); }",
    "calloc": "{ T *t = calloc(m, sizeof *t); t[@index[i] % m] += w; v += t[0]; free(t); }",
    "allocated rows": "{ int h = @index[i] % 3 + 1; T **t = table#(h, m); "
    "for (int k = 0; k < m; k++) t[k % h][k] = @a[i + k]; "
    "for (int k = 0; k < m; k++) t[h - 1][k] += t[0][k] * v; "
    "w += t[h - 1][m - 1]; while (h) free(t[--h]); free(t); }",
    "scratch either way": "if (flag) fill#(@scratch, @a + i * m, m); "
    "else { @scratch[0] = v; if (w > 0.5) @scratch[m] = w; } v += @scratch[0];",
    "lent scratch": "fill#(@scratch, @a + i * m, m); for (int k = m; k--;) v += @scratch[k] * w;",
    "cleared scratch": "memset(@scratch, 0, m * sizeof(T)); @scratch[@index[i] % m] = v; "
    "w += @scratch[0];",
    "stale scratch": "@scratch[0] = v; if (w > 0) @scratch[m] = w; v += @scratch[m];",
    "constant table": "w += weight#(@index[i]);",
    "optional scalar": "if (flag) optional = @d[i]; v += optional;",
    "search": "w += find#(@a + i * m, m, v);",
    "switch": "switch (@index[i] % 4) { case 0: v = -v; break; case 1: w += 1; "
    "__attribute__((fallthrough)); default: w /= 2; }",
    "mathematics": "v = exp(-fabs(v)) + sin(w);",
    "failing mathematics": "{ T t = log(@a[i] + (T)0.98); w += t == t ? t : 0; }",
    "generator": "w += next#(&seed);",
    "generator in memory": "v += next#(&s->data->seed);",
    "uneven draws": "{ T t; do t = next#(&seed); while (t < 0.3); v *= t; }",
    "rand": "w += rand() % 5;",
    "uneven rand": "while (rand() % 3) v /= 2;",
    "drand48": "v -= drand48();",
    "own seed": "{ unsigned own = i; w += rand_r(&own) % 7; v -= rand_r(&own) % 2; }",
    "own words": "{ unsigned short own[3] = {i, 2, 3}; w += erand48(own); v *= jrand48(own) % 2; }",
    "recursion": "v += halves#(@a + i * m, m);",
    "recursion in a loop": "walk#(@index, @d, i, m, &w);",
    "deep recursion": "w += bounce#(&@items[i], @index[i] % 70).x > 0;",
    "sort": "{ T t[m]; fill#(t, @a + i * m, m); qsort(t, m, sizeof *t, order#); w += t[m / 2]; }",
    "masked rim": "for (int k = 0; k < m; k++) if (i % n && (i + 1) % n) "
    "w += @a[(i - 1) * m + k] - @d[(i + 1) * m + k];",
    "static state": "w += bump#(v);",
    "second counter": "v += @d[place / 6]; place += flag;",
    "carried value": "w += last / 2;",
    "call through a pointer": "v = (flag ? half# : flip#)(v);",
    "callback": "w = apply#(third#, w, m) + apply#(v > 0 ? third# : next_up#, v, 2);",
    "assert": "assert(@index[i] >= 0 && @index[i] < n);",
    "guarded fault": "if (@index[i] == n - 1) break; w += 100 / (n - 1 - @index[i]);",
}
EFFECTS = {
    "store": "@b[i] = v + w;",
    "update": "@b[i] += v * w;",
    "updates of one cell": "for (int k = 0; k < m; k++) if (@a[k] > v) @b[i] += sqrt(@d[k] + 2);",
    "updates of a member": "@items[i].y = 0; for (int k = 0; k < m && k < n; k++) "
    "@items[i].y += w / (2 + fabs(@items[k].x - @a[k]));",
    "store ahead": "@b[i + 1] = w;",
    "masked store": "if (v > w) @b[i] = v;",
    "row": "for (int k = 0; k < m; k++) @b[i * m + k] = v + k * w;",
    "column": "for (int k = 0; k < m; k++) @b[k * n + i] += v;",
    "sparse row": "for (int k = @start[i]; k < @start[i + 1]; k++) @b[k] = @b[k] * w + v;",
    "row at an offset": "for (int k = 0; k < m; k++) @c[@start[i] / 2 + k] += v;",
    "row pointers": "for (int k = 0; k < m; k++) @rows[i][k] += v - k;",
    "row from the last": "for (int k = 1; k < m; k++) @rows[i][k] = @others[n - 1 - i][k - 1] * w;",
    "row from a pivot": "for (int k = 0; k < m; k++)"
    " @rows[i][k] -= @rows[flag ? n - 1 : 0][k] / 2;",
    "row by index": "for (int k = 0; k < m; k++) @rows[@index[i]][k] += v * @a[i * m + k];",
    "block": "for (int k = 0; k <= flag; k++) @b[i / 3 * m + i % 3 + k] += v;",
    "transposed block": "@b[i % m * (n / m + flag) + i / m] += w;",
    "unequal digits": "@c[i / (m + flag) * m + i % m] = v;",
    "three digits": "@b[i / (2 * m) * (m + m * flag) + i / 2 % m * 2 + i % 2] -= v;",
    "sorted row": "qsort(@b + i * m, m, sizeof(T), order#);",
    "memset": "memset(@b + i * m, 0, m * sizeof(T));",
    "memmove": "memmove(@c + i * m, @a + i, m * sizeof(T));",
    "member": "@items[i].y = v;",
    "whole struct": "@items[i] = (Item#){v, w, @index[i], 1};",
    "label": "count += @label[i] != (v > 0); @label[i] = v > 0;",
    "scatter": "@c[@index[i]] = v;",
    "scatter-add": "@c[@index[i]] += v * w;",
    "both ends": "for (int k = 0; k < m; k++) { int j = @index[i * m + k]; T f = v - @d[j]; "
    "if (f > -0.5) { @c[i] += f; @c[j] -= f; total += f * f; } }",
    "histogram": "@bins[(int)fmin(fabs(v) * 7, 15)]++;",
    "histogram in a loop": "for (int k = 0; k < m; k++) if (@a[i + k] > v) "
    "{ @bins[(k + @index[i]) & 15] += k; count++; }",
    "weighted histogram": "@bins[@index[i] & 15] += @index[i + 1];",
    "sum": "total += v * w;",
    "sum through a helper": "add#(&total, v);",
    "sum in memory": "s->data->energy -= w;",
    "sum into a cell": "@c[0] += v;",
    "count": "if (v < w) count++;",
    "checksum": "hash ^= (unsigned long)@index[i] << (v > 0);",
    "ordered checksum": "hash = hash * 31 + (v > w);",
    "minimum through a helper": "best = least#(v, best);",
    "maximum with its index": "if (w > 0 && v > best) { best = v; where = i; }",
    "last of equals": "if (@index[i] >= where) where = @index[i];",
    "greatest size": "best = fmax(best, fabs(w));",
    "last value": "if (v > 0.3) last = v;",
    "append": "if (v > 0) @c[kept++ % (n * m)] = w;",
    "output": 'if (w > 0.2) fprintf(out, "%d %a\\n", (int)i, (double)(v == v ? v : 0));',
    "rare call": "if (@a[i] > 0.97) fuzz_keep(i);",
    "return": "if (v > 0.9 && @a[i] > 0.9) return fuzz_keep_real(total), (long)i;",
    "break": "if (@d[i] > 0.985) break;",
    "goto": "if (total > 12) goto done;",
}
HEADERS = {
    "for": "for (int i = 0; i < n; i++)",
    "unsigned": "for (size_t i = 0; i < (size_t)n; ++i)",
    "down": "for (int i = n - 1; i >= 0; i--)",
    "step": "for (long i = 1; i < n; i += 2)",
    "bound in memory": "for (int i = 0; i < s->data->n; i++)",
    "outer counter": "for (at = 0; at != n; at++)",
    "while": "while (++at < n)",
}
# Nothing; each pair; rows with `a`, each other or the other rows; starts out of order; labels.
OVERLAPS = {9: 6, 0: 2, 1: 2, 2: 1, 3: 1, 4: 1, 5: 1, 6: 1}
KERNEL = """KERNEL long kernel_#(Sim# *s, int n, int m, int flag, FILE *out, {parameters}) {{
  T total = 0, best = 0.25, last = 1, optional = 2;
  unsigned long seed = 7, hash = 1;
  int count = 0, kept = 0, place = 0, at = -1;
  long where = -1;
  (void)s, (void)m, (void)flag, (void)out, {unused};
  {header} {{
    {counter}T v = @a[i], w = 0.5;
{body}
    (void)v, (void)w;
  }}
  goto done;
done:
  fuzz_keep_real(total), fuzz_keep_real(best), fuzz_keep_real(last), fuzz_keep_real(optional);
  fuzz_keep(seed), fuzz_keep(hash), fuzz_keep(count), fuzz_keep(kept), fuzz_keep(place);
  return where + at;
}}
static void driver_#(const FuzzCall *call) {{
  const long n = call->n, m = call->m, cells = n * m + m + 2, overlap = call->overlap;
  Data# data = {{.n = n, .seed = 3}};
  void *pair[2];
  T **const pairs[][2] = {{{pairs}}};
  for (int k = 0; k < 2; k++) {{
    fuzz_pair(FUZZ_REAL, sizeof(T), cells, cells, 1, k == call->p ? overlap : 0, pair);
    *pairs[k][0] = pair[0], *pairs[k][1] = pair[1];
  }}
  data.{single} = fuzz_array(FUZZ_REAL, sizeof(T), cells);
  T *grid = fuzz_array(FUZZ_REAL, sizeof(T), cells);
  data.rows = fuzz_rows(call->p == 2 ? data.a : grid, n, m * sizeof(T), call->p == 3);
  data.others = fuzz_rows(call->p == 4 ? grid : data.d, n, m * sizeof(T), call->flag);
  data.index = fuzz_indices(sizeof(int), cells, MAX(n - 1, 0), call->q);
  data.start = fuzz_indices(sizeof(int), n + 1, n * m, call->p != 5);
  data.label = call->p == 6 && n > 1 ? data.index + 1 : fuzz_indices(sizeof(int), n, 1, 0);
  data.bins = fuzz_array(FUZZ_BITS, sizeof(int), 16);
  data.items = fuzz_array(FUZZ_REAL, sizeof(T), n * sizeof(Item#) / sizeof(T));
  FILE *out = fuzz_stream();
  fuzz_keep(kernel_#(&(Sim#){{&data}}, n, m, call->flag, out, {arguments}));
  fuzz_keep_real(data.energy), fuzz_keep(data.seed);
}}
static const FuzzCall calls_#[] = {{{calls}}};
"""


def body_of(choices, features):
    lines = []
    for _ in choices.parts("piece", choices.pick("pieces", {2: 4, 3: 5, 4: 3, 6: 1})):
        is_effect = choices.chance("effect", 0.5 if lines else 0.15)
        title, table = ("effect", EFFECTS) if is_effect else ("work", WORK)
        lines.append(piece(choices, features, title, table))
    return [*lines, piece(choices, features, "effect", EFFECTS)]


def piece(choices, features, title, table):
    name = choices.pick(title, list(table))
    features.add(f"irregular {title}: {name}")
    text = table[name]
    # Under a condition, `break` and `continue` still belong to the loop itself.
    condition = choices.pick("condition", {"": 12, "flag": 1, "v < 0.5": 1, "i % 3": 1})
    return f"if ({condition}) {{ {text} }}" if condition else text


def calls_of(choices):
    """Each has its sizes, and what is to overlap."""
    calls = []
    for _ in choices.parts("call", 6):
        n = choices.pick("size", {3: 1, 0: 0.3, 1: 0.3, 24: 3, 150: 4, 700: 2})
        calls.append(
            {
                "n": n,
                "m": choices.pick("size", [1, 2, 5, 17]),
                "p": choices.pick("what overlaps", OVERLAPS),
                "overlap": choices.pick("overlap", range(1, 9)),
                **{name: choices.pick(name, [0, 1]) for name in ("q", "flag", "fence")},
            }
        )
    return calls or [{"n": 3, "m": 1, "p": 9}]


def irregular_program(number, choices):
    """Returns its source, its features, and for each call whether it is substantial."""
    features = {"shape: irregular"}
    header = choices.pick("header", {name: 1 + 5 * (name == "for") for name in HEADERS})
    features.add(f"irregular loop: {header}")
    body = "\n".join(f"    {line}" for line in body_of(choices, features))
    arrays = choices.shuffled("pair", ["a", "b", "c", "d", "scratch"])
    # A restrict pointer must not read what another writes.
    calls = [{**call, "p": 9} if "restrict" in body else call for call in calls_of(choices)]
    text = KERNEL.format(
        parameters=", ".join(f"{kind}{name}" for name, kind in MEMBERS.items()),
        unused=", ".join(f"(void){name}" for name in MEMBERS),
        arguments=", ".join(f"data.{name}" for name in MEMBERS),
        header=HEADERS[header],
        counter="const int i = at;\n    " * ("at" in HEADERS[header].replace("data", "")),
        body=body,
        pairs=", ".join(f"{{&data.{x}, &data.{y}}}" for x, y in (arrays[:2], arrays[2:4])),
        single=arrays[4],
        calls=", ".join(f"{{{', '.join(f'.{k} = {v}' for k, v in c.items())}}}" for c in calls),
    )
    members = " ".join(f"{kind}{name};" for name, kind in MEMBERS.items())
    types = [
        "typedef struct { T x, y; int tag, spare; } Item#;",
        f"typedef struct {{ int n; T energy; unsigned long seed; {members} }} Data#;",
        "typedef struct { Data# *data; } Sim#;",
    ]
    helpers = [helper for name, helper in HELPERS.items() if name in body]
    is_chained = choices.chance("chain of pointers", 0.4)
    features |= {"irregular: chain of pointers"} if is_chained else set()
    text = "\n".join([*types, *helpers, text]).replace("@", "s->data->" * is_chained)
    text = re.sub(r"\bT\b", choices.pick("type", ["double", "float"]), text)
    return text.replace("#", str(number)), features, tuple(call["n"] > 1 for call in calls)
