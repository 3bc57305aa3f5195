/* Puts a region's block together, and splices it into the source. */
#include "codegen/region.h"
#include "codegen/generator.h"
#include "support/embedded.h"

enum { GENERATION_BUDGET = 6000000 };

void patch_free(Patch *patch) {
  g_string_free(patch->text, TRUE);
  g_free(patch);
}

static void text_free(GString *text) { g_string_free(text, TRUE); }

static GString *new_text(Generator *generator) {
  GString *text = g_string_new(NULL);
  arena_keep(generator->arena, text, (GDestroyNotify)text_free);
  return generator->text = text;
}

static Generator generator_new(Arena *arena, const Plan *plan) {
  const Scop *scop = plan->scop;
  Generator generator = {.arena = arena,
                         .plan = plan,
                         .scop = scop,
                         .taken = arena_table(arena),
                         .declared = arena_list(arena),
                         .buffers = arena_table(arena),
                         .slots = arena_list(arena),
                         .renamed = arena_table(arena)};
  GHashTableIter names;
  g_hash_table_iter_init(&names, scop->names);
  for (void *name; g_hash_table_iter_next(&names, &name, NULL);)
    g_hash_table_add(generator.taken, name);
  for_each (Piece, piece, plan->pieces)
    generator.depth = MAX(generator.depth, piece->depth);
  generator.space =
      arena_own(arena, isl_space,
                isl_space_add_unnamed_tuple_ui(isl_set_get_space(scop->context), generator.depth));
  return generator;
}

/* The contents of `do { ... } while (0)`. The loops come first, as they decide what is needed. */
static const char *attempt_text(Generator *generator, const char *done) {
  const Scop *scop = generator->scop;
  isl_set *known = isl_set_intersect_params(isl_set_universe(isl_space_copy(generator->space)),
                                            isl_set_copy(scop->context));
  known = isl_set_from_basic_set(isl_set_simple_hull(isl_set_remove_divs(known)));
  Scope scope = {.known = own(generator, isl_set, known)};
  GPtrArray *items = items_of_plan(generator);
  if (generator->has_failed)
    return "";
  plan_storage(generator, items);
  GString *loops = new_text(generator);
  put_line(generator, "#ifdef LOOPWRIGHT_ON_ENTRY");
  put_line(generator, "LOOPWRIGHT_ON_ENTRY(%u);",
           source_position(scop->source, scop->first->start).line);
  put_line(generator, "#endif");
  put_line(generator, "LW_QUIET");
  emit_body(generator, items_unrolled(generator, items, 0), scope);
  put_line(generator, "#pragma GCC diagnostic pop");
  emit_final_values(generator);
  GString *allocation = new_text(generator);
  if (generator->slots->len)
    emit_allocation(generator);
  g_string_append(allocation, loops->str);
  if (generator->slots->len)
    put_line(generator, "__builtin_free(%s);", generator->block);
  put_line(generator, "%s = 1;", done);
  GString *guards = new_text(generator);
  emit_guards(generator, items, scope, allocation->str);
  return g_string_append(guards, allocation->str)->str;
}

/* Appends the macros that `code` needs to `definitions`, and returns their names. */
static GPtrArray *define_macros(Generator *generator, const char *code, GString *definitions) {
  g_auto(GStrv) paragraphs = g_strsplit(embedded_text("runtime/region_macros.h"), "\n\n", -1);
  g_autoptr(GRegex) padding = g_regex_new(" +\\\\$", G_REGEX_MULTILINE, 0, NULL);
  GPtrArray *names = arena_list(generator->arena);
  for (guint i = g_strv_length(paragraphs); i-- > 1;) {
    const char *name = strstr(paragraphs[i], "#define ") + strlen("#define ");
    name = format(generator, "%.*s", (int)strcspn(name, "( \n"), name);
    if (!text_has_word(code, name) && !text_has_word(definitions->str, name))
      continue;
    g_autofree char *compact =
        g_regex_replace_literal(padding, g_strchomp(paragraphs[i]), -1, 0, " \\", 0, NULL);
    g_string_prepend(g_string_prepend_c(definitions, '\n'), compact);
    g_ptr_array_insert(names, 0, (char *)name);
  }
  return names;
}

static const char *availability_test(Generator *generator) {
  const char *test = "defined __GNUC__ && __SIZEOF_LONG__ == 8 && __STDC_VERSION__ >= 199901L";
  for_each (const char, pin, generator->scop->pins.preprocessor)
    test = format(generator, "%s \\\n    && (%s)", test, pin);
  return test;
}

/* The text before `offset` on its line, with spaces for all but its tabs. */
static const char *margin_before(Generator *generator, guint offset, bool is_whole) {
  const char *text = generator->scop->source->text;
  guint start = offset;
  while (start > 0 && text[start - 1] != '\n')
    start--;
  char *margin = g_strndup(text + start, is_whole ? offset - start : strspn(text + start, " \t"));
  return keep_text(generator, g_strcanon(margin, "\t", ' '));
}

/* Indents all but directives, and ends the lines as the source does. */
static void append_lines(GString *text, const char *lines, const char *margin, const char *ending) {
  g_auto(GStrv) split = g_strsplit(lines, "\n", -1);
  for (char **line = split; line[0] && line[1]; line++) {
    const char *bare = *line + strspn(*line, " ");
    g_string_append_printf(text, "%s%s%s", bare[0] == '#' ? "" : margin,
                           bare[0] == '#' ? bare : *line, ending);
  }
}

static const char *opening_text(Generator *generator) {
  const char *done = declare(generator, "done");
  generator->indent = 2;
  const char *attempt = attempt_text(generator, done);
  GString *definitions = new_text(generator);
  GPtrArray *macros = define_macros(generator, attempt, definitions);
  GString *text = new_text(generator);
  g_string_append_printf(text, "#if %s\n", availability_test(generator));
  for_each (const char, name, macros)
    if (source_uses_name(generator->scop->source, name))
      g_string_append_printf(text, "#pragma push_macro(\"%s\")\n#undef %s\n", name, name);
  g_string_append_printf(text, "%s  int %s = 0;\n  do {\n%s  } while (0);\n", definitions->str,
                         done, attempt);
  for_each (const char, name, macros) {
    g_string_append_printf(text, "#undef %s\n", name);
    if (source_uses_name(generator->scop->source, name))
      g_string_append_printf(text, "#pragma pop_macro(\"%s\")\n", name);
  }
  g_string_append_printf(text, "  if (!%s)\n#endif\n  {\n", done);
  return text->str;
}

static bool uses_reserved_name(const Node *node, const void *data G_GNUC_UNUSED) {
  const char *name = node->variable   ? node->variable->name
                     : node->function ? node->function->name
                                      : node->text;
  return name && g_str_has_prefix(name, "LW_");
}

static bool has_reserved_name(const Scop *scop) {
  for (const Node *node = scop->first;; node = node->parent->children[node->position + 1]) {
    if (node_find(node, uses_reserved_name, NULL))
      return true;
    if (node == scop->last)
      return false;
  }
}

Patch *region_patch(const Plan *plan, const char *description, const char **reason) {
  const Scop *scop = plan->scop;
  const Source *source = scop->source;
  if (has_reserved_name(scop)) {
    *reason = "it uses a name that starts with LW_, as the generated code's macros do";
    return NULL;
  }
  g_autoptr(Arena) arena = arena_new();
  budget_start(scop->ctx, GENERATION_BUDGET);
  Generator state = generator_new(arena, plan), *generator = &state;
  const char *opening = opening_text(generator);
  if (!budget_end(scop->ctx) || generator->has_failed) {
    *reason = "its new loops are too complex to generate within the budget";
    return NULL;
  }
  Patch *patch = g_new(Patch, 1);
  *patch = (Patch){source_statement_start(source, scop->first),
                   source_statement_end(source, scop->last), g_string_new(NULL)};
  const char *newline = strchr(source->text, '\n');
  const char *ending = newline && newline > source->text && newline[-1] == '\r' ? "\r\n" : "\n";
  const char *margin = margin_before(generator, scop->first->start, false);
  g_autoptr(GString) comment = g_string_new(description);
  g_string_replace(comment, "*", "", 0);
  g_string_append_printf(patch->text, GENERATED_BEGIN ": %s */ {%s", comment->str, ending);
  append_lines(patch->text, opening, margin, ending);
  g_string_append_printf(patch->text, "#line %u%s%s",
                         source_position(source, patch->start).presumed_line, ending,
                         margin_before(generator, patch->start, true));
  g_string_append_len(patch->text, source->text + patch->start, patch->end - patch->start);
  g_string_append_printf(patch->text, "%s%s  }%s#line %u%s%s} " GENERATED_END, ending, margin,
                         ending, source_position(source, patch->end).presumed_line, ending, margin);
  return patch;
}

GString *source_patched(const Source *source, const GPtrArray *patches) {
  GString *text = g_string_new(NULL);
  guint done = 0;
  for_each (Patch, patch, patches) {
    g_string_append_len(text, source->text + done, patch->start - done);
    g_string_append_len(text, patch->text->str, (gssize)patch->text->len);
    done = patch->end;
  }
  return g_string_append_len(text, source->text + done, (gssize)(source->length - done));
}
