/* What comes before and after a region's loops: the tests of its assumptions, each of which leaves
   for the original loops by `break`, and the values that it leaves in variables. */
#include "codegen/generator.h"

static void require(Generator *generator, const char *test) {
  put_line(generator, "if (!(%s))", test);
  put_line(generator, "  break;");
}

static GPtrArray *spans_tested(Generator *generator, bool with_tables) {
  GPtrArray *spans = arena_list(generator->arena);
  for_each (OverlapTest, test, generator->scop->overlap_tests) {
    if (with_tables != (test->first->table_depth || test->second->table_depth))
      continue;
    const Span *pair[] = {test->first, test->second};
    for (int i = 0; i < 2; i++)
      if (!g_ptr_array_find(spans, pair[i], NULL))
        g_ptr_array_add(spans, (void *)pair[i]);
  }
  return spans;
}

static void test_pairs(Generator *generator) {
  GPtrArray *spans = spans_tested(generator, false);
  GHashTable *names = arena_table(generator->arena);
  if (!spans->len)
    return;
  open_block(generator);
  for_each (Span, span, spans) {
    const char *name = declare(generator, format(generator, "%s_span", span->label));
    g_hash_table_insert(names, span, (char *)name);
    put_line(generator, "const unsigned long %s[2] = {", name);
    put_line(generator, "    %s,", span->start);
    put_line(generator, "    %s};", span->end);
  }
  const char *joint = "if (";
  for_each (OverlapTest, test, generator->scop->overlap_tests)
    if (!test->first->table_depth && !test->second->table_depth) {
      put_line(generator, "%sLW_OVERLAP(%s, %s)", joint,
               (char *)g_hash_table_lookup(names, test->first),
               (char *)g_hash_table_lookup(names, test->second));
      joint = "    || ";
    }
  g_string_insert_c(generator->text, (gssize)generator->text->len - 1, ')');
  put_line(generator, "  break;");
  close_brace(generator);
}

static const char *row_count_text(Generator *generator, const GPtrArray *spans) {
  GPtrArray *terms = arena_list(generator->arena);
  for_each (Span, span, spans) {
    GPtrArray *factors = arena_list(generator->arena);
    for (int d = 0; d < span->table_depth; d++)
      g_ptr_array_add(factors, (char *)format(generator, "LW_MAX((long)(%s) - (long)(%s) + 1, 0)",
                                              span->counters[d].last, span->counters[d].first));
    g_ptr_array_add(terms, (char *)(factors->len ? joined(generator, factors, " * ") : "1"));
  }
  return joined(generator, terms, " + ");
}

/* Rows that come from tables are listed, sorted by address and swept once. */
static void test_tables(Generator *generator) {
  GPtrArray *spans = spans_tested(generator, true);
  if (!spans->len)
    return;
  open_block(generator);
  const char *list = declare(generator, "spans"), *count = declare(generator, "count");
  const char *clash = declare(generator, "clash");
  put_line(generator, "unsigned long(*const %s)[3] =", list);
  put_line(generator, "    LW_ALLOCATE(sizeof *%s * (unsigned long)(%s + 1));", list,
           row_count_text(generator, spans));
  put_line(generator, "long %s = 0;", count);
  require(generator, list);
  for_each (Span, span, spans) {
    int indent = generator->indent;
    for (int d = 0; d < span->table_depth; d++) {
      const char *name = span->counters[d].name;
      open_brace(generator, "for (long %s = (long)(%s); %s <= (long)(%s); %s++)", name,
                 span->counters[d].first, name, span->counters[d].last, name);
    }
    put_line(generator, "%s[%s][0] = %s;", list, count, span->start);
    put_line(generator, "%s[%s][1] = %s;", list, count, span->end);
    put_line(generator, "%s[%s++][2] = %d;", list, count, span->is_written);
    close_to(generator, indent);
  }
  put_line(generator, "int %s = 0;", clash);
  put_line(generator, "LW_FIND_CLASH(%s, %s, %s)", list, count, clash);
  put_line(generator, "__builtin_free(%s);", list);
  put_line(generator, "if (%s)", clash);
  put_line(generator, "  break;");
  close_brace(generator);
}

/* The overlap tests, or the new loops, may cost more than a small job gains. */
static void test_size(Generator *generator, const GPtrArray *items, Scope scope) {
  enum { WORK_PER_ROW = 200 };
  const char *work = whole_work_text(generator, items);
  GPtrArray *tables = spans_tested(generator, true);
  const char *least = format(generator, "%ld", plan_least_work(generator->plan));
  if (tables->len)
    least = format(generator, "%s + %d.0 * (%s)", least, WORK_PER_ROW,
                   row_count_text(generator, tables));
  put_line(generator, "if (!LW_IS_WORTH(%s, %s))", work, least);
  put_line(generator, "  break;");
  const char *fills_tiles = kernel_size_test(generator, items, scope);
  if (fills_tiles)
    require(generator, fills_tiles);
  if (generator->lap)
    require(generator, format(generator, "LW_NEW_LOOPS_LEAD(%s, %s)", generator->lap, work));
}

/* How many lines of the prologue must come before this text: its definitions, and the tests that
   keep them from overflowing. */
static guint lines_needed(const Scop *scop, const char *text) {
  guint needed = 0;
  for_each (Preliminary, line, scop->prologue)
    if (line->name ? text_has_word(text, line->name)
                   : needed && needed == line_index && g_str_has_prefix(line->text, "LW_IS_"))
      needed = line_index + 1;
  return needed;
}

static const char *preliminary_text(Generator *generator, const Preliminary *line) {
  int indent = 2 * generator->indent;
  if (line->name)
    return format(generator, "%*s%s%s = %s;\n", indent, "", line->type, line->name, line->text);
  return format(generator, "%*sif (!(%s))\n%*s  break;\n", indent, "", line->text, indent, "");
}

/* `last` is one more test, or NULL. `later` is the text that follows, which decides what
   definitions are needed. The size is tested as early as can be, since small jobs notice every
   test. */
void emit_guards(Generator *generator, const GPtrArray *items, Scope scope, const char *last,
                 const char *later) {
  const Scop *scop = generator->scop;
  GString *text = generator->text;
  if (scop->pins.constant->len)
    require(generator, joined(generator, scop->pins.constant,
                              format(generator, " &&\n%*s", 2 * generator->indent + 6, "")));
  gssize start = (gssize)text->len;
  test_size(generator, items, scope);
  const char *size = format(generator, "%s", text->str + start);
  guint size_position = lines_needed(scop, size);
  g_string_truncate(text, start);
  test_pairs(generator);
  if (last)
    require(generator, last);
  test_tables(generator);
  for (guint i = scop->prologue->len;; i--) {
    if (i == size_position)
      g_string_insert(text, start, size);
    if (i == 0)
      return;
    const Preliminary *line = scop->prologue->pdata[i - 1];
    if (!line->name || text_has_word(text->str + start, line->name) ||
        text_has_word(later, line->name))
      g_string_insert(text, start, preliminary_text(generator, line));
  }
}

/* A pointer's new value may be spelled with another's old one, so all are computed first. */
void emit_final_values(Generator *generator) {
  const Scop *scop = generator->scop;
  GPtrArray *values = arena_list(generator->arena), *tests = arena_list(generator->arena);
  for_each (FinalValue, final, scop->final_values) {
    const char *value = value_text(generator, NULL, final->value, final->variable->type);
    const char *test =
        keep_text(generator, parameter_condition_text(final->condition, scop->context));
    bool is_always = g_str_equal(test, "1");
    if (final->value.place) {
      const char *name = declare(generator, final->variable->name);
      put_line(generator, "__typeof__(%s) %s = %s;", final->variable->name, name,
               is_always ? value : format(generator, "%s ? %s : 0", test, value));
      value = name;
    }
    g_ptr_array_add(values, (char *)value);
    g_ptr_array_add(tests, is_always ? NULL : (char *)test);
  }
  for_each (FinalValue, final, scop->final_values) {
    const char *test = tests->pdata[final_index];
    if (test)
      put_line(generator, "if (%s)", test);
    put_line(generator, "%s%s = %s;", test ? "  " : "", final->variable->name,
             (char *)values->pdata[final_index]);
  }
}
