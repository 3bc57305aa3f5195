/* What comes before and after a region's loops: the tests of its assumptions, each of which leaves
   for the original loops by `break`, and the values that it leaves in variables. */
#include "codegen/generator.h"

/* Leaves unless all the tests hold, which it empties. */
static void require_all(Generator *generator, GPtrArray *tests) {
  put_list(generator, "if (!(", tests, " &&", ")) break;");
  g_ptr_array_set_size(tests, 0);
}

const char *counted_test(Generator *generator, Ending ending, const char *test) {
  return tally_test(generator->arena, generator->scop->source, ending, test);
}

static void require(Generator *generator, GPtrArray *tests, Ending ending, const char *test) {
  g_ptr_array_add(tests, (char *)counted_test(generator, ending, test));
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

static void test_pairs(Generator *generator, GPtrArray *tests) {
  GPtrArray *spans = spans_tested(generator, false);
  GHashTable *names = arena_table(generator->arena);
  if (spans->len)
    require_all(generator, tests);
  for_each (Span, span, spans) {
    const char *name = declare(generator, format(generator, "%s_span", span->label));
    g_hash_table_insert(names, span, (char *)name);
    put_line(generator, "const unsigned long %s[2] = {%s, %s};", name, span->start, span->end);
  }
  for_each (OverlapTest, test, generator->scop->overlap_tests)
    if (!test->first->table_depth && !test->second->table_depth)
      require(generator, tests, ENDING_OVERLAP,
              format(generator, "!LW_OVERLAP(%s, %s)",
                     (char *)g_hash_table_lookup(names, test->first),
                     (char *)g_hash_table_lookup(names, test->second)));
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
static void sweep_spans(Generator *generator, const GPtrArray *spans) {
  open_scope(generator, "");
  const char *list = declare(generator, "spans"), *count = declare(generator, "count");
  const char *clash = declare(generator, "clash");
  put_line(generator, "unsigned long(*const %s)[3] =", list);
  put_line(generator, "    lw_allocate(sizeof *%s * 2 * (unsigned long)(%s + 1));", list,
           row_count_text(generator, spans));
  put_line(generator, "long %s = 0;", count);
  put_line(generator, "if (!%s) break;", counted_test(generator, ENDING_MEMORY, list));
  for_each (Span, span, spans) {
    int indent = generator->writer.indent;
    for (int d = 0; d < span->table_depth; d++) {
      const char *name = span->counters[d].name;
      open_brace(generator, "for (long %s = (long)(%s); %s <= (long)(%s); %s++)", name,
                 span->counters[d].first, name, span->counters[d].last, name);
    }
    put_line(generator, "LW_ADD_SPAN(%s, %s, %s, %s, %d)", list, count, span->start, span->end,
             span->is_written);
    close_to(generator, indent);
  }
  put_line(generator, "const _Bool %s = lw_spans_clash(%s, %s);", clash, list, count);
  put_line(generator, "lw_free(%s);", list);
  put_line(generator, "if (!%s) break;",
           counted_test(generator, ENDING_OVERLAP, format(generator, "(%s == 0)", clash)));
  close_brace(generator);
}

/* A table that may hide the rows of others is tested before those are loaded. */
static void test_tables(Generator *generator) {
  GPtrArray *spans = spans_tested(generator, true);
  for_each (Span, hiding, spans) {
    GPtrArray *loadable = arena_list(generator->arena);
    for_each (Span, span, spans)
      if (span == hiding || !span->table_depth)
        g_ptr_array_add(loadable, span);
    if (hiding->may_hide_rows && loadable->len < spans->len)
      sweep_spans(generator, loadable);
  }
  if (spans->len)
    sweep_spans(generator, spans);
}

bool forms_round_alike(const Generator *generator) {
  return !generator->plan->reassociates &&
         generator->scop->source->dialect.contraction != CONTRACTION_WELCOME;
}

/* The overlap tests, or the new loops, may cost more than a small job gains. */
static void test_size(Generator *generator, const GPtrArray *items, Scope scope, GPtrArray *tests) {
  enum { WORK_PER_ROW = 30 };
  const char *work = declare(generator, "work");
  require_all(generator, tests);
  put_line(generator, "const double %s = %s;", work, whole_work_text(generator, items));
  GPtrArray *tables = spans_tested(generator, true);
  long price = plan_least_work(generator->plan);
  const char *least = format(
      generator, "%ld", generator->has_team_of_one ? MAX(price, target_here()->lone_price) : price);
  if (tables->len)
    least = format(generator, "%s + %d.0 * (%s)", least, WORK_PER_ROW,
                   row_count_text(generator, tables));
  require(generator, tests, ENDING_TOO_SMALL,
          format(generator, "LW_IS_WORTH(%s, %s)", work, least));
  const char *fills_tiles = kernel_size_test(generator, items, scope);
  if (fills_tiles)
    require(generator, tests, ENDING_TOO_SMALL, fills_tiles);
  if (generator->has_team || generator->thread_share)
    require(generator, tests, ENDING_TOO_SMALL,
            format(generator, "lw_library_pays(%s, %ld)", work, scop_first_work(generator->scop)));
  const char *tiles_pay = stencil_size_test(generator);
  if (tiles_pay)
    require(generator, tests, ENDING_TOO_SMALL, tiles_pay);
  if (forms_round_alike(generator))
    require(generator, tests, ENDING_SLOWER, format(generator, "LW_LEADS(lw_timing, %s, 0)", work));
}

/* How many lines of the prologue define the parameters, and keep them from overflowing. */
static guint lines_for_parameters(const Scop *scop) {
  guint needed = 0;
  for_each (Preliminary, line, scop->prologue)
    if (line->is_of_parameter)
      needed = line_index + 1;
  return needed;
}

/* `last` is one more test, or NULL. The size is tested as early as can be, since small jobs notice
   every test. */
void emit_guards(Generator *generator, const GPtrArray *items, Scope scope, const char *last) {
  const Scop *scop = generator->scop;
  GPtrArray *tests = arena_list(generator->arena);
  for_each (const char, pin, scop->pins.constant)
    require(generator, tests, ENDING_BUILD, pin);
  guint size_position = lines_for_parameters(scop);
  if (!size_position)
    test_size(generator, items, scope, tests);
  GPtrArray *definitions = arena_list(generator->arena);
  for_each (Preliminary, line, scop->prologue) {
    const Preliminary *next =
        line_index + 1 < scop->prologue->len && line_index + 1 != size_position
            ? scop->prologue->pdata[line_index + 1]
            : NULL;
    if (!line->name) {
      require(generator, tests, ENDING_RANGE, line->text);
    } else {
      require_all(generator, tests);
      g_ptr_array_add(definitions, (char *)format(generator, "%s = %s", line->name, line->text));
    }
    if (line->name && !(next && next->name && g_str_equal(next->type, line->type))) {
      put_list(generator, line->type, definitions, ",", ";");
      g_ptr_array_set_size(definitions, 0);
    }
    if (line_index + 1 == size_position)
      test_size(generator, items, scope, tests);
  }
  test_pairs(generator, tests);
  if (last)
    g_ptr_array_add(tests, (char *)last);
  require_all(generator, tests);
  test_tables(generator);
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
