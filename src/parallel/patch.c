/* Rewrites a loop's header, and gathers what goes at the start and the end of the file. */
#include "parallel/patch.h"
#include "codegen/arithmetic.h"
#include "codegen/tally.h"
#include "parallel/writer.h"
#include "support/intern.h"

static void add_label(GPtrArray *labels, const char *label) {
  enum { MOST_NAMED = 3 };
  if (labels->len < MOST_NAMED &&
      !g_ptr_array_find_with_equal_func(labels, label, g_str_equal, NULL))
    g_ptr_array_add(labels, (void *)label);
}

static void describe(GString *text, const Sharing *sharing, const char *what, Use use,
                     Treatment treatment) {
  g_autoptr(GPtrArray) labels = g_ptr_array_new();
  for_each (Local, local, sharing->body->locals)
    if (role_of(sharing, local)->use == use && local_has_first_value(local))
      add_label(labels, local->variable.name);
  for_each (Group, group, sharing->groups)
    if (group->treatment == treatment)
      add_label(labels, group->object->label);
  for_each (const char, label, labels)
    g_string_append_printf(text, ", %s%s`%s`", label_index ? "" : what, label_index ? "" : " ",
                           label);
}

char *sharing_description(const Sharing *sharing, bool may_thread) {
  const Use no_use = USE_TAIL + 1;
  const Treatment no_treatment = TREAT_PRIVATE + 1;
  GString *text = g_string_new(may_thread       ? "shared among threads"
                               : sharing->lanes ? "run in vector lanes"
                                                : "rebuilt with its helpers");
  if (may_thread && sharing->lanes)
    g_string_append(text, " and vector lanes");
  describe(text, sharing, "running ahead for", USE_HEAD, no_treatment);
  describe(text, sharing, "with copies of", no_use, TREAT_SCRATCH);
  describe(text, sharing, "with private totals of", USE_SUM, TREAT_BINS);
  describe(text, sharing, "with ordered updates of", USE_TAIL, TREAT_ORDERED);
  if (sharing->mode == MODE_SPECULATIVE || sharing->starts_over)
    g_string_append(text, ", checked as it runs");
  return g_string_free(text, FALSE);
}

/* The variables of a loop's functions start with lw_ too. */
static bool has_our_name(const Node *node, const void *data) {
  const char *name = node_name(node);
  return node_has_runtime_name(node, data) || (name && g_str_has_prefix(name, "lw_"));
}

static const char *refusal_of(const Body *body, LoopHeader *header) {
  const Dialect *dialect = &body->source->dialect;
  bool clashes = node_find(body->origin, has_our_name, NULL);
  for_each (Function, callee, body->callees)
    clashes |= node_find(callee->body, has_our_name, NULL) != NULL;
  if (clashes)
    return REFUSAL_FOR_NAMES;
  if (dialect->has_other_targets || dialect->has_own_options)
    return "a pragma or attribute gives functions of this file options of their own";
  if (!source_is_separable(body->source, body->origin, body->origin) ||
      !source_loop_header(body->source, body->origin, header))
    return "a macro or an #if has a part in its header";
  return NULL;
}

typedef struct {
  LoopWriter *writer;
  const Source *source;
  Pins pins;
  Arithmetic arithmetic;
  GPtrArray *estimated; /* Local */
  Patch *patch;
  const char *test;    /* for #if: whether the new loop is compiled */
  bool races, resumes; /* with the loop as written, and after rounds of it */
  bool is_all_or_none;
} Site;

/* Where gcc calls fmin, clang has one instruction, and its own vectors beat ours with their checks.
 */
static bool is_better_left_to_clang(const Body *body) {
  for_each (Stmt, stmt, body->statements)
    if (node_find(stmt->value, node_sets_errno, NULL))
      return false;
  return body->may_tie && !body_is_nest(body);
}

static const char *availability_test(Site *site) {
  LoopWriter *writer = site->writer;
  const char *test = writer->sharing->gains_alone ? AVAILABLE : AVAILABLE " && defined _OPENMP";
  if (writer->body->orders_arguments && !site->source->is_preprocessed)
    g_ptr_array_add(site->pins.preprocessor, "!defined __clang__ && defined __x86_64__");
  if (is_better_left_to_clang(writer->body))
    g_ptr_array_add(site->pins.preprocessor, "!defined __clang__");
  if (site->arithmetic.pin)
    g_ptr_array_add(site->pins.preprocessor, (char *)site->arithmetic.pin);
  return pinned_condition(writer->arena, &writer->lines, test, site->pins.preprocessor);
}

static const char *values_text(LoopWriter *writer, const GPtrArray *locals, const char *first) {
  g_autoptr(GString) text = g_string_new(first);
  for_each (Local, local, locals)
    if (local->argument && local_is_kept(writer->sharing, local))
      g_string_append_printf(text, "%s.%s = %s%s", text->len ? ", " : "", local_name(writer, local),
                             local->variable.type->kind == TYPE_POINTER ? "(void *)" : "",
                             local->argument);
  return formatted(writer, "{%s}", text->len ? text->str : "0");
}

static const char *and_on_next_line(LoopWriter *writer, const char *tests, const char *test) {
  return tests ? formatted(writer, "%s &&%s      %s", tests,
                           writer_break(writer->arena, &writer->lines), test)
               : test;
}

static const char *and_test(Site *site, const char *tests, Ending ending, const char *test) {
  return and_on_next_line(site->writer, tests,
                          tally_test(site->writer->arena, site->source, ending, test));
}

static const char *and_size_test(Site *site, const char *tests) {
  LoopWriter *writer = site->writer;
  const char *name = writer->name;
  const char *stint = writer->is_paced ? formatted(writer, ".lw_stint = &%s_stint", name) : "";
  const char *estimate = formatted(writer, "lw_work = %s_estimate(&(struct %s)%s)", name, name,
                                   values_text(writer, site->estimated, stint));
  if (writer->is_paced)
    tests = and_on_next_line(writer, tests,
                             formatted(writer, "(%s, !LW_TAKES_STINT(%s))", estimate, name));
  const char *is_worth =
      formatted(writer, "LW_IS_WORTH(lw_work, %ld)", sharing_least_work(writer->sharing));
  return and_test(site, tests, ENDING_TOO_SMALL,
                  writer->is_paced ? is_worth : formatted(writer, "(%s, %s)", estimate, is_worth));
}

/* The estimate already relies on the build, and on the functions of other files. */
static const char *tests_text(Site *site) {
  LoopWriter *writer = site->writer;
  const char *tests = site->pins.spelling->len ? "lw_same_macros" : NULL;
  if (site->source->is_preprocessed)
    tests = and_test(site, tests, ENDING_OFF, "LW_IS_ON");
  for_each (char, guard, writer->body->guards)
    if (!g_ptr_array_find(site->pins.constant, guard, NULL))
      g_ptr_array_add(site->pins.constant, guard);
  for_each (const char, pin, site->pins.constant)
    tests = and_test(site, tests, ENDING_BUILD, formatted(writer, "(%s)", pin));
  tests = and_size_test(site, tests);
  if (site->races)
    tests =
        and_test(site, tests, ENDING_SLOWER,
                 site->resumes ? formatted(writer, "(%s_round || LW_LEADS(lw_timing, lw_work, 0))",
                                           writer->name)
                               : "LW_LEADS(lw_timing, lw_work, 0)");
  if (writer->body->relies_on_types && !site->source->is_preprocessed)
    tests = and_test(site, tests, ENDING_BUILD, "LW_TYPES_ARE_APART");
  return site->arithmetic.test ? and_test(site, tests, ENDING_ROUNDING, site->arithmetic.test)
                               : tests;
}

static void write_call(Site *site) {
  LoopWriter *writer = site->writer;
  put(writer, "long lw_work;");
  if (site->is_all_or_none)
    put(writer, "_Bool lw_has_run = 0;");
  put_open(writer, "if (%s)", tests_text(site));
  put(writer, "struct %s lw_given = %s;", writer->name,
      values_text(writer, writer->body->locals, ""));
  if (writer->sharing->may_trim)
    put(writer, "lw_given.lw_round = %s_round;", writer->name);
  put(writer, "const int lw_ending = %s_run(&lw_given);", writer->name);
  if (site->source->is_preprocessed)
    put(writer, "%sLW_COUNT(lw_ending);",
        site->resumes && !writer->sharing->resumes ? "if (!lw_given.lw_pause) " : "");
  if (site->is_all_or_none)
    put_open(writer, "if ((lw_has_run = lw_ending == %d))", ENDING_NEW_LOOPS);
  for_each (Local, local, writer->body->locals)
    if (local->outer && local->definitions->len && local_is_kept(writer->sharing, local))
      put(writer, "%s = lw_given.%s;", local->argument, local_name(writer, local));
  if (site->is_all_or_none)
    put_close(writer);
  for_each (Local, local, writer->body->locals) /* borrowed state goes back however it ended */
    if (local->returns_to && local_is_kept(writer->sharing, local))
      put(writer, "%s(lw_given.%s);", local->returns_to, local_name(writer, local));
  if (site->resumes)
    put(writer, "if (lw_given.lw_pause) %s_pause = lw_given.lw_pause;", writer->name);
  put_close(writer);
}

static void link_to(Site *site, GString *text) {
  link_lines(site->source, &site->writer->lines, text, site->patch->symbols);
}

/* Starts lines of ours, which hold under `test`. */
static void open_quietly(Site *site, const char *test) {
  LoopWriter *writer = site->writer;
  put_directive(writer, "#if %s", test);
  mark_origin(writer, writer->body->origin);
  writer->lines.indent = 0;
  put(writer, "LW_QUIET");
}

/* Ends them with `code`, for which the user's macros are put aside. */
static void close_quietly(Site *site, const Writer *code) {
  LoopWriter *writer = site->writer;
  g_autoptr(GPtrArray) macros = macros_in_the_way(site->source, code->text->str);
  write_pushes(&writer->lines, macros);
  writer_insert(&writer->lines, code);
  write_pops(&writer->lines, macros);
  put_directive(writer, "#pragma GCC diagnostic pop");
}

/* Adds the user's own text, where it stood. */
static void append_original(Site *site, GString *text, guint start, guint end) {
  const Source *source = site->source;
  g_string_append_printf(text, "#line %u%s%s", source_position(source, start).presumed_line,
                         source_line_ending(source),
                         margin_before(site->writer->arena, source, start, true));
  g_string_append_len(text, source->text + start, end - start);
}

static void write_tally(Site *site) {
  LoopWriter *writer = site->writer;
  const Node *loop = writer->body->origin;
  open_quietly(site, site->test);
  Writer tally = writer_aside(writer->arena, &writer->lines, 1);
  write_tally_opening(&tally, site->source, loop, loop);
  close_quietly(site, &tally);
  put_directive(writer, "#endif");
}

/* The user may have left these unset. If the first read is in a round, gcc warns where no pragma
   of ours holds. */
static void open_rounds(LoopWriter *writer) {
  const char *name = writer->name;
  for_each (Local, local, writer->body->locals)
    if (local->outer && local->definitions->len && !local->is_exposed &&
        local_is_kept(writer->sharing, local))
      put(writer, "%s = " HIDE "(%s);", local->argument, local->argument);
  if (writer->is_paced)
    put(writer, "struct lw_stint %s_stint = {0, 0, 0};", name);
  put(writer, "{ long %s_pause, %s_round = 0; do { %s_pause = -1UL / 2;", name, name, name);
}

/* All that comes before the loop as written. */
static void write_attempt(Site *site) {
  LoopWriter *writer = site->writer;
  const char *name = writer->name, *same = NULL;
  open_quietly(site, site->test);
  put_directive(writer, "#define %s_is_used", name);
  writer->lines.indent = 1;
  for_each (const char, pin, site->pins.spelling)
    same = and_on_next_line(writer, same, pin);
  if (same)
    put(writer, "const _Bool lw_same_macros = %s;", same);
  Writer outer = begin_contents(writer, PART_ENTRY);
  if (site->races)
    put(writer, "LW_RACE(lw_timing);");
  if (site->resumes)
    open_rounds(writer);
  write_call(site);
  const Writer call = end_contents(writer, outer);
  close_quietly(site, &call);
  if (site->is_all_or_none)
    put(writer, "if (!lw_has_run)");
  put_directive(writer, "#endif");
  if (site->is_all_or_none)
    put(writer, "{");
  if (!site->resumes)
    return;
  /* Where the new loops are compiled out, the function must be as it was. */
  put_directive(writer, "#ifdef %s_is_used", name);
  put_directive(writer, "#define %s_unless_paused && --%s_pause >= 0", name, name);
  put_directive(writer, "#else");
  put_directive(writer, "#define %s_unless_paused && 1", name);
  put_directive(writer, "#endif");
}

static void write_closing(Site *site) {
  LoopWriter *writer = site->writer;
  const char *name = writer->name, *ending = writer->lines.ending;
  Patch *patch = site->patch;
  patch->closing_at = source_statement_end(site->source, writer->body->origin);
  GString *closing = g_string_new(ending);
  writer->lines.origin = NULL;
  if (site->resumes) {
    put_directive(writer, "#ifdef %s_is_used", name);
    put(writer, "} while (%s_pause < 0 && ++%s_round >= 0); }", name, name);
    put_directive(writer, "#endif");
  }
  put_directive(writer, "#line %u", source_position(site->source, patch->closing_at).presumed_line);
  link_to(site, closing);
  g_string_append_printf(closing, "%s%s} " GENERATED_END, writer->lines.margin,
                         site->is_all_or_none ? "}" : "");
  patch->closing = g_string_free(closing, FALSE);
}

static void write_site(Site *site, const LoopHeader *header, const char *title) {
  LoopWriter *writer = site->writer;
  const Source *source = site->source;
  const Node *loop = writer->body->origin;
  Patch *patch = site->patch;
  GString *text = patch->text;
  writer->lines = writer_at(writer->arena, source, loop);
  site->test = availability_test(site);
  site->races = source->dialect.contraction != CONTRACTION_WELCOME;
  site->resumes = loop_has_rounds(writer);
  site->is_all_or_none = loop_is_all_or_none(writer);
  g_string_append_printf(text, GENERATED_BEGIN ": %s */ {%s", title, writer->lines.ending);
  if (source->is_preprocessed)
    write_tally(site);
  link_to(site, text);
  if (loop->children[LOOP_INIT]) {
    append_original(site, text, header->init_start, header->init_end);
    g_string_append(text, writer->lines.ending);
  }
  write_attempt(site);
  link_to(site, text);
  append_original(site, text, patch->start, header->init_start);
  for (guint i = header->init_start; i < header->init_end; i++) {
    char kept = source->text[i];
    g_string_append_c(text, g_ascii_isspace(kept) || i + 1 == header->init_end ? kept : ' ');
  }
  if (site->resumes) {
    patch->end = header->condition_end;
    g_string_append_printf(text, "(%.*s) %s_unless_paused", (int)(patch->end - header->init_end),
                           source->text + header->init_end, writer->name);
  }
  write_closing(site);
}

static void write_prototypes(Site *site) {
  LoopWriter *writer = site->writer;
  const char *name = writer->name;
  write_values_struct(writer);
  put(writer, "LW_INLINE long %s_estimate(const struct %s *);", name, name);
  put(writer, "LW_UNCHECKED int %s_run(struct %s *);", name, name);
  site->patch->declarations = g_strdup(writer->lines.text->str);
  g_string_truncate(writer->lines.text, 0);
}

static void write_functions(Site *site, const char *title) {
  LoopWriter *writer = site->writer;
  const char *ending = writer->lines.ending, *name = writer->name;
  GString *text = g_string_new(NULL);
  g_string_printf(text, "%s" GENERATED_BEGIN ": line %u, %s */%s", ending,
                  source_locate(site->source, writer->body->origin).line, title, ending);
  site->patch->loops_at = (guint)strlen(ending);
  Writer outer = begin_contents(writer, PART_ENTRY);
  write_parts(writer);
  site->estimated = write_estimate(writer);
  write_entry(writer);
  const Writer functions = end_contents(writer, outer);
  open_quietly(site, formatted(writer, "defined %s_is_used", name));
  close_quietly(site, &functions);
  put_directive(writer, "#endif");
  open_quietly(site, formatted(writer, AVAILABLE " && !defined %s_is_used", name));
  Writer stubs = writer_aside(writer->arena, &writer->lines, 0);
  writer_line(&stubs, "LW_DO_WITHOUT(%s)", name);
  close_quietly(site, &stubs);
  put_directive(writer, "#endif");
  link_to(site, text);
  g_string_append_printf(text, GENERATED_END "%s", ending);
  site->patch->definitions = g_string_free(text, FALSE);
}

static const char *free_name(const Body *body, GHashTable *taken) {
  const char *name = arena_printf(body->arena, "lw_%s_%u", node_function(body->origin)->name,
                                  source_locate(body->source, body->origin).line);
  while (source_uses_name(body->source, name) || !g_hash_table_add(taken, (void *)intern(name)))
    name = arena_printf(body->arena, "%sb", name);
  return name;
}

Patch *sharing_patch(Sharing *sharing, GHashTable *names, bool may_thread, const char **reason) {
  Body *body = sharing->body;
  const Source *source = body->source;
  LoopHeader header;
  Site site = {.source = source, .pins = pins_new(body->arena)};
  Rounding rounding = node_rounding(body->origin);
  rounding.has_pairs = body_has_pairs(body);
  rounding.may_fold_products = body->may_fold_products;
  site.arithmetic = arithmetic_needs(body->arena, source, body->origin, rounding, (Rewriting){0});
  *reason = refusal_of(body, &header);
  *reason = *reason ? *reason : source_pin_rigidly(source, body->origin, &site.pins);
  *reason = *reason ? *reason : site.arithmetic.refusal;
  if (*reason)
    return NULL;
  site.writer = loop_writer_new(sharing, free_name(body, names), may_thread);
  site.patch = patch_new(source_statement_start(source, body->origin), header.init_end);
  site.patch->fears_fusing = site.arithmetic.fears_fusing;
  g_autofree char *title = g_strdelimit(sharing_description(sharing, may_thread), "*", ' ');
  write_prototypes(&site);
  write_functions(&site, title);
  write_site(&site, &header, title);
  return site.patch;
}
