/* Asks the C compiler what the sizes and constants are. A copy of the file calls the function with
   the given scalars, and stops just before its loops to print them. */
#include "measure/program.h"
#include "outofcore/problem.h"
#include "support/embedded.h"

#include <float.h>
#include <math.h>

enum { PROBE_SECONDS = 20, LARGEST_TABLE = 1 << 16 };

#define MARKER "\nloopwright values\n"

/* The same walk writes the questions, and then reads the answers. */
typedef struct {
  Problem *problem;
  GString *code;
  char **answers; /* NULL while writing */
} Probe;

static const char *next_answer(Probe *probe) {
  return probe->answers && *probe->answers ? *probe->answers++ : "0";
}

static long ask_integer(Probe *probe, const char *expression) {
  g_string_append_printf(probe->code, "__builtin_printf(\"%%ld\\n\", (long)(%s));\n", expression);
  return strtol(next_answer(probe), NULL, 10);
}

static const char *floating_literal(Arena *arena, const Type *type, long double value) {
  const char *suffix = type->bytes == sizeof(float) ? "f" : type->bytes > 8 ? "l" : "";
  const char *sign = signbit(value) ? "-" : "";
  if (!isfinite(value))
    return arena_printf(arena, isnan(value) ? "%s__builtin_nan%s(\"\")" : "%s__builtin_inf%s()",
                        sign, suffix);
  if (type->bytes > 8)
    return arena_printf(arena, "%LaL", value);
  g_autofree char *digits =
      g_strdup_printf("%.*Lg", *suffix ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG, value);
  return arena_printf(arena, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0", suffix);
}

static const char *read_literal(Probe *probe, const Type *type) {
  Arena *arena = probe->problem->arena;
  const char *answer = next_answer(probe);
  if (type->kind == TYPE_FLOATING)
    return floating_literal(arena, type, strtold(answer, NULL));
  long value = strtol(answer, NULL, 10);
  if (!type->is_signed)
    return arena_printf(arena, "%luu", value);
  return value == LONG_MIN ? "-0x7fffffffffffffff - 1" : arena_printf(arena, "%ld", value);
}

static const char *read_initializer(Probe *probe, const Type *type) {
  if (type->kind != TYPE_ARRAY)
    return read_literal(probe, type);
  g_autoptr(GString) text = g_string_new(NULL);
  for (long i = 0; i < type->length; i++)
    g_string_append_printf(text, "%s%s", i ? ", " : "", read_initializer(probe, type->element));
  return arena_printf(probe->problem->arena, "{%s}", text->str);
}

static const char *ask_value(Probe *probe, const char *expression, const Type *type) {
  const Type *element = type_without_arrays(type);
  bool is_floating = element->kind == TYPE_FLOATING;
  g_string_append_printf(probe->code, "for (long lw_i = 0; lw_i < %ld; lw_i++) ",
                         type->bytes / element->bytes);
  g_string_append_printf(probe->code, "__builtin_printf(\"%%%s\\n\", (%s)",
                         is_floating ? "La" : "ld", is_floating ? "long double" : "long");
  if (element == type)
    g_string_append_printf(probe->code, "(%s));\n", expression);
  else
    g_string_append_printf(probe->code, "((const %s *)%s)[lw_i]);\n", element->spelling,
                           expression);
  return read_initializer(probe, type);
}

static bool ask_literal(const Node *node, const void *data) {
  Probe *probe = (Probe *)data;
  if (node->kind == NODE_CONSTANT && node->type->kind == TYPE_FLOATING)
    g_hash_table_insert(probe->problem->literals, (void *)node,
                        (char *)ask_value(probe, node->text, node->type));
  return false;
}

/* A local array may be larger than the stack, so the probe declares a pointer to it instead. */
static bool becomes_pointer(const Problem *problem, const Variable *variable) {
  return variable->storage == STORAGE_LOCAL && variable->type->kind == TYPE_ARRAY &&
         declared_name(problem, variable);
}

static void ask_extents(Probe *probe, const DiskArray *array) {
  Problem *problem = probe->problem;
  const Variable *variable = array->variable;
  long *extents = arena_keep(problem->arena, g_new0(long, MAX_STEPS), g_free);
  g_hash_table_insert(problem->extents, (void *)array, extents);
  g_autoptr(GString) row = g_string_new(variable->name);
  g_auto(GStrv) declared =
      declared_lengths(problem, variable); /* the type does not keep the first */
  int step = 0;
  for (const Type *type = variable->type; type_is_indexable(type); type = type->element, step++) {
    g_autofree char *length =
        !step && *declared && **declared ? g_strdup_printf("lw_length_%d", array->index) : NULL;
    if (!length && type->kind == TYPE_ARRAY && type->length < 0)
      length =
          g_strdup_printf("sizeof %s ? sizeof %s / sizeof %s[0] : 0", row->str, row->str, row->str);
    extents[step] = length ? ask_integer(probe, length) : type->length;
    g_string_append(row, "[0]");
  }
}

/* Returns the first test of the prologue that fails, or NULL. */
static const char *ask_prologue(Probe *probe) {
  Problem *problem = probe->problem;
  isl_set *values = isl_set_universe(isl_set_get_space(problem->scop->context));
  const char *failed = NULL;
  for_each (Preliminary, line, problem->scop->prologue) {
    if (!line->name) {
      bool holds = ask_integer(probe, arena_printf(problem->arena, "!!(%s)", line->text));
      g_string_append_printf(probe->code, "if (!(%s)) __builtin_exit(0);\n", line->text);
      failed = failed || holds ? failed : line->text;
      continue;
    }
    g_string_append_printf(probe->code, "%s%s = %s;\n", line->type, line->name, line->text);
    int position = isl_set_find_dim_by_name(values, isl_dim_param, line->name);
    if (position >= 0)
      values = isl_set_fix_val(values, isl_dim_param, position,
                               isl_val_int_from_si(problem->ctx, ask_integer(probe, line->name)));
  }
  problem->values = arena_own(problem->arena, isl_set, values);
  return failed;
}

static const char *ask_all(Probe *probe) {
  Problem *problem = probe->problem;
  const char *failed = ask_prologue(probe);
  for_each (Constant, constant, problem->constants)
    constant->initializer = ask_value(probe, constant->variable->name, constant->variable->type);
  for_each (DiskArray, array, problem->arrays) {
    ask_extents(probe, array);
    if (!array->model->dimensions->len && is_set_before_loops(problem, array->variable))
      array->initial = ask_value(probe, array->variable->name, array->variable->type);
  }
  for (int i = problem->scop->first->position; i <= problem->scop->last->position; i++)
    node_find(problem->function->body->children[i], ask_literal, probe);
  for_each (Function, callee, problem->callees)
    node_find(callee->body, ask_literal, probe);
  return failed;
}

/* Each array has its own file, and so an address far from the others. */
static const char *argument_literal(const Problem *problem, const Variable *variable,
                                    guint *pointers, GError **error) {
  const char *text = g_hash_table_lookup(problem->given, variable->name);
  const Type *type = variable->type;
  if (type->kind == TYPE_POINTER)
    return arena_printf(problem->arena, "(void *)(%uul << 48)", ++*pointers);
  if (type->kind == TYPE_FLOATING) {
    char *end;
    long double value = type->bytes > 8 ? strtold(text, &end) : strtod(text, &end);
    if (!*end)
      return floating_literal(problem->arena, &(Type){.bytes = MAX(8, type->bytes)}, value);
    fail(error, ERROR_INPUT, "%s=%s: that is not a number", variable->name, text);
    return NULL;
  }
  if (type->kind > TYPE_BOOL) {
    fail(error, ERROR_INPUT, "the argument `%s` is neither a real number nor an array",
         variable->name);
    return NULL;
  }
  guint64 most =
      type->kind == TYPE_BOOL ? 1 : G_MAXUINT64 >> (64 - 8 * type->bytes + type->is_signed);
  gint64 least = type->is_signed ? -(gint64)most - 1 : 0, value;
  if (type->is_signed ? g_ascii_string_to_signed(text, 10, least, (gint64)most, &value, NULL)
                      : g_ascii_string_to_unsigned(text, 10, 0, most, (guint64 *)&value, NULL))
    return arena_printf(problem->arena, "(%s)%#lxul", type->spelling ? type->spelling : "long",
                        value);
  fail(error, ERROR_INPUT, "%s=%s: that is not a whole number from %ld to %lu", variable->name,
       text, least, most);
  return NULL;
}

static bool append_main(const Problem *problem, GString *text, GError **error) {
  guint pointers = 0;
  g_string_append(text, "\n#undef main\nint main(void) {\n");
  for_each (Array, array, problem->scop->arrays) {
    const Variable *variable = array->shape->root->variable;
    if (!variable || variable->owner || variable->type->is_const ||
        !(type_is_arithmetic(variable->type) ||
          (variable->type->kind == TYPE_POINTER && problem_array(problem, variable))))
      continue;
    const char *value = argument_literal(problem, variable, &pointers, error);
    if (!value)
      return false;
    g_string_append_printf(text, "%s = %s;\n", variable->name, value);
  }
  /* The compiler may compute what the source spells out, but must not know the arguments. */
  g_string_append_printf(text, "__typeof__(%s) *volatile lw_function = %s;\nlw_function(",
                         problem->function->name, problem->function->name);
  for_each (Variable, parameter, problem->function->parameters) {
    const char *value = argument_literal(problem, parameter, &pointers, error);
    if (!value)
      return false;
    g_string_append_printf(text, "%s%s", parameter_index ? ", " : "", value);
  }
  g_string_append(text, ");\nreturn 0;\n}\n");
  return true;
}

static GString *opening_text(const Problem *problem) {
  GString *text = g_string_new("\n");
  for_each (DiskArray, array, problem->arrays) {
    g_auto(GStrv) declared = declared_lengths(problem, array->variable);
    if (*declared && **declared) /* its variables may change before the loops */
      g_string_append_printf(text, "const long lw_length_%d = (%s);\n", array->index, *declared);
  }
  return g_string_append(text,
                         "#define malloc(size) malloc(1)\n#define calloc(count, size) malloc(1)\n");
}

/* The function ends with the questions. Edits go from the back, so that offsets stay true. */
static GString *probe_text(Problem *problem) {
  guint start = source_statement_start(problem->source, problem->scop->first);
  Probe probe = {problem, g_string_new_len(problem->source->text, start), NULL};
  GString *text = probe.code;
  /* Whether subscripts fit their rows is for shapes.c to say, which can point at them. */
  g_string_append_printf(text, "\n%s\n#undef LW_FITS\n#define LW_FITS(index, row) 1\n",
                         embedded_text("runtime/region_macros.h"));
  g_string_append(text, "{\n__builtin_printf(\"\\nloopwright values\\n\");\n");
  ask_all(&probe);
  g_string_append(text, "__builtin_exit(0);\n}\n#undef malloc\n#undef calloc\n");
  const Node *body = problem->function->body;
  g_string_append_len(text, problem->source->text + start, body->end - 1 - start);
  const GPtrArray *variables = problem->function->variables;
  for (guint i = variables->len; i-- > 0;) {
    const Variable *variable = variables->pdata[i];
    if (!problem_array(problem, variable) || !becomes_pointer(problem, variable) ||
        variable->offset >= start)
      continue;
    g_string_append_printf(text, "\n#undef %s\n", variable->name);
    g_string_insert(
        text, variable->offset,
        arena_printf(problem->arena, "\n#define %s (*%s)\n", variable->name, variable->name));
  }
  g_string_append(text, problem->source->text + body->end - 1);
  g_autoptr(GString) opening = opening_text(problem);
  return g_string_insert(text, body->start + 1, opening->str);
}

static bool check_probe_is_possible(const Problem *problem, GError **error) {
  const Node *body = problem->function->body, *first = problem->scop->first;
  if (problem->source->text[body->start] != '{' || problem->source->text[body->end - 1] != '}' ||
      !source_is_separable(problem->source, first, first))
    return problem_refuse(problem, first, error, "a macro hides where the loops of `%s` start",
                          problem->function->name);
  for_each (Constant, constant, problem->constants) {
    const Type *type = constant->variable->type;
    if (type->bytes <= 0 || type->bytes > LARGEST_TABLE || !type->spelling)
      return problem_refuse(problem, first, error,
                            "the table `%s` must have a fixed size of at most %d bytes; pass it as "
                            "an argument",
                            constant->variable->name, LARGEST_TABLE);
  }
  return true;
}

/* The user's names for the parameters in a test. */
static char *test_as_spelled(const Problem *problem, const char *test) {
  char *text = g_strdup(test);
  for_each (Preliminary, line, problem->scop->prologue) {
    if (!line->name)
      continue;
    g_autofree char *pattern = g_strdup_printf("\\b%s\\b", line->name), *before = text;
    g_autoptr(GRegex) name = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    text = g_regex_replace_literal(name, before, -1, 0, line->label, 0, NULL);
  }
  return text;
}

static ProcessResult *build_and_run(const Request *request, const GString *text, GError **error) {
  g_autoptr(GPtrArray) words = words_new();
  words_add_all(words, request->compiler_words);
  WORDS_ADD(words, "-O1", "-w", "-Dmain=loopwright_unused_main", "-ffunction-sections",
            "-fdata-sections", "-Wl,--gc-sections");
  g_autoptr(Program) program =
      program_new(request->path, request->compiler, words_view(words), error);
  return program && program_build(program, "measuring", text, error)
             ? program_run(program, "measuring", NULL, &(ProcessOptions){.timeout = PROBE_SECONDS},
                           error)
             : NULL;
}

bool probe_run(Problem *problem, GError **error) {
  if (!check_probe_is_possible(problem, error))
    return false;
  g_autoptr(GString) text = probe_text(problem);
  g_autoptr(ProcessResult) run =
      append_main(problem, text, error) ? build_and_run(problem->request, text, error) : NULL;
  if (!run)
    return false;
  const char *output = g_strrstr(run->out->str, MARKER);
  if (!output || run->status) {
    g_autofree char *ending = process_result_describe(run);
    return problem_refuse(problem, problem->scop->first, error,
                          "with these arguments `%s` does not get this far: it %s",
                          problem->function->name, run->status ? ending : "returned");
  }
  g_auto(GStrv) answers = g_strsplit(output + strlen(MARKER), "\n", -1);
  const char *failed = ask_all(&(Probe){problem, text, answers});
  g_autofree char *test = failed ? test_as_spelled(problem, failed) : NULL;
  return !failed ||
         problem_refuse(problem, problem->scop->first, error,
                        "with these arguments a loop is empty, an integer overflows or a subscript "
                        "leaves its row; the loops need %s",
                        test);
}
