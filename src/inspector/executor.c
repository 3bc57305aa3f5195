/* Puts an inspector and an executor before a sweep. The loop as written follows them, less its
   start, and runs whatever iterations they have left. */
#include "codegen/tally.h"
#include "frontend/print_statement.h"
#include "inspector/inspector.h"
#include "inspector/sweep.h"

/* The code of one sweep. Lines gather in `writer` until they are moved to a patch. */
typedef struct {
  const Sweep *sweep;
  Writer writer;
  Patch *patch;          /* in hand */
  const char *available; /* the condition of its #if lines */
  const char *levels, *first, *inner_first, *columns, *index;
} Coder;

#define put(coder, ...) writer_line(&(coder)->writer, __VA_ARGS__)
#define put_directive(coder, ...) writer_directive(&(coder)->writer, __VA_ARGS__)
#define open_block(coder, ...) writer_open(&(coder)->writer, TEXT((coder)->sweep, __VA_ARGS__))
#define close_block(coder) writer_close(&(coder)->writer, "")

static const char *source_slice(const Sweep *sweep, guint start, guint end) {
  return TEXT(sweep, "%.*s", (int)(end - start), sweep->source->text + start);
}

/* Moves the lines to `text`. What follows there continues the source's line at `offset`. */
static void resume(Coder *coder, GString *text, guint offset) {
  const Source *source = coder->sweep->source;
  put_directive(coder, "#line %u", source_position(source, offset).presumed_line);
  link_lines(source, &coder->writer, text, coder->patch->symbols);
  g_string_append_printf(text, "%s%*s", coder->writer.margin, 2 * coder->writer.indent, "");
}

/* Ends the line that `text` is on, and starts lines of ours that belong to `node`. */
static void interrupt(Coder *coder, GString *text, const Node *node) {
  g_string_append(text, coder->writer.ending);
  writer_set_origin(coder->sweep->arena, &coder->writer, coder->sweep->source, node);
}

/* What stands between two tests that have a line each. */
static const char *and_break(const Coder *coder, const char *before, const char *after) {
  return TEXT(coder->sweep, "%s%s%s", before, writer_break(coder->sweep->arena, &coder->writer),
              after);
}

static void open_quietly(Coder *coder) {
  put_directive(coder, "#if %s", coder->available);
  put(coder, "LW_QUIET");
}

static void close_quietly(Coder *coder) {
  put_directive(coder, "#pragma GCC diagnostic pop");
  put_directive(coder, "#endif");
}

static const char *new_name(const Sweep *sweep, const char *base) {
  return fresh_name(sweep->source, sweep->taken, base);
}

static const char *declarator(const Variable *variable, const Node *where G_GNUC_UNUSED,
                              void *sweep) {
  return arena_keep(((Sweep *)sweep)->arena, declarator_text(variable->type, variable->name),
                    g_free);
}

static const char *operand(const Sweep *sweep, const Node *node) {
  return arena_keep(sweep->arena, operand_text(node, NULL, NULL), g_free);
}

static const char *as_compared(const Sweep *sweep, const Header *header, const char *text,
                               const Type *type) {
  return type_equal(type, header->compared)
             ? text
             : TEXT(sweep, "(%s)%s", header->compared->spelling, text);
}

/* How many iterations follow when the counter is `from`. */
static const char *count_text(const Sweep *sweep, const Header *header, const char *from) {
  const char *ends[] = {as_compared(sweep, header, from, header->counter->type),
                        as_compared(sweep, header, operand(sweep, header->bound),
                                    node_without_implicit_casts(header->bound)->type)};
  return TEXT(sweep, "LW_SWEEP_LENGTH(%s, %s, %s, %" G_GINT64_FORMAT ")", ends[header->step < 0],
              header->is_strict ? "<" : "<=", ends[header->step > 0], ABS(header->step));
}

static const char *counter_value(const Sweep *sweep, const Header *header, const char *first,
                                 const char *index) {
  return TEXT(sweep, "(%s)((unsigned long)%s %c %s%s)", header->counter->type->spelling, first,
              header->step > 0 ? '+' : '-', index,
              ABS(header->step) == 1 ? "" : TEXT(sweep, " * %" G_GINT64_FORMAT, ABS(header->step)));
}

typedef struct {
  const Sweep *sweep;
  GPtrArray *variables;
} Outsiders;

static bool note_outsider(const Node *node, const void *data) {
  const Outsiders *outsiders = data;
  Variable *variable = node_defined_variable(node);
  const Node *body = outsiders->sweep->body;
  if (variable && (variable->offset < body->start || variable->offset >= body->end) &&
      sweep_owns(outsiders->sweep, variable) &&
      !g_ptr_array_find(outsiders->variables, variable, NULL))
    g_ptr_array_add(outsiders->variables, variable);
  return false;
}

static void put_counter(Coder *coder, const Header *header, const char *first, const char *index) {
  put(coder, "%s LW_UNUSED = %s;", declarator(header->counter, NULL, (void *)coder->sweep),
      counter_value(coder->sweep, header, first, index));
}

/* An iteration's own counters, and its own copies of the temporaries that are declared outside. */
static void put_privates(Coder *coder, bool is_inspector) {
  const Sweep *sweep = coder->sweep;
  const Header *inner = sweep->headers[1].loop ? &sweep->headers[1] : NULL;
  put_counter(coder, &sweep->headers[0], coder->first,
              inner ? TEXT(sweep, "%s / %s", coder->index, coder->columns) : coder->index);
  if (inner)
    put_counter(coder, inner, coder->inner_first,
                TEXT(sweep, "%s %% %s", coder->index, coder->columns));
  Outsiders outsiders = {sweep, arena_list(sweep->arena)};
  node_find(sweep->body, note_outsider, &outsiders);
  for_each (Variable, variable, outsiders.variables)
    if (!is_inspector || g_hash_table_contains(sweep->needed, variable))
      put(coder, "__typeof__(%s) %s LW_UNUSED = 0;", variable->name, variable->name);
}

static void put_inspector(Coder *coder) {
  const Sweep *sweep = coder->sweep;
  sweep->levels->text = coder->levels;
  sweep->abandon->text = new_name(sweep, "inspected");
  open_block(coder, "for (long %s; (%s = lw_levels_next(&%s)) >= 0;)", coder->index, coder->index,
             coder->levels);
  put_privates(coder, true);
  print_contents(&(StatementPrinter){&coder->writer, NULL, declarator, NULL, (void *)sweep},
                 sweep->slice);
  close_block(coder);
  put(coder, "%s: LW_UNUSED;", sweep->abandon->text);
  put(coder, "if (!lw_levels_are_ready(&%s))", coder->levels);
  put(coder, "  break;");
}

static bool may_fail(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_CALL && !call_is_pure(NULL, node, false);
}

static bool add_frame(const Node *node, const void *bytes) {
  if (node->kind == NODE_DECLARATION && node->variable->type->kind >= TYPE_ARRAY)
    *(long *)bytes += MAX(node->variable->type->bytes, 0);
  return false;
}

/* Its body is the user's own text. */
static void put_executor(Coder *coder, GString *text) {
  const Sweep *sweep = coder->sweep;
  const Node *body = sweep->body;
  const char *levels = coder->levels, *level = new_name(sweep, "level");
  const char *share = new_name(sweep, "share"), *threads = new_name(sweep, "threads");
  put(coder, "LW_ON_ENTRY(%u);", source_locate(sweep->source, sweep->loop).line);
  put(coder, "const int %s = lw_levels_threads(&%s);", threads, levels);
  open_block(coder, "LW_TEAM(%s > 1, omp parallel)", threads);
  open_block(coder, "for (long %s = 0; %s < lw_levels_count(&%s); %s++)", level, level, levels,
             level);
  put(coder, "LW_OMP(omp for)");
  open_block(coder, "for (long %s = 0; %s < %s; %s++)", share, share, threads, share);
  open_block(coder, "LW_SWEEP_SHARE(%s, %s, %s, %s)", levels, level, share, coder->index);
  put_privates(coder, false);
  open_block(coder, "do");
  resume(coder, text, body->start);
  g_string_append(text,
                  source_slice(sweep, body->start, source_statement_end(sweep->source, body)));
  interrupt(coder, text, sweep->loop);
  writer_close(&coder->writer, "while (0);");
  if (node_find(body, may_fail, NULL))
    put(coder, "LW_NOTE_ERRNO(lw_worker, 1, %s);", coder->index);
  for (int loop = 0; loop < 3; loop++)
    close_block(coder);
  writer_close(&coder->writer, "LW_END_TEAM");
  put_directive(coder, "#ifdef LOOPWRIGHT_ON_LEVELS");
  put(coder, "if (lw_levels_are_done(&%s))", levels);
  put(coder, "  LOOPWRIGHT_ON_LEVELS(%s.level_count, %s.has_levels);", levels, levels);
  put_directive(coder, "#endif");
}

static const char *counted(const Sweep *sweep, Ending ending, const char *test) {
  return tally_test(sweep->arena, sweep->source, ending, test);
}

/* The cheapest comes first. */
static const char *entry_tests(const Coder *coder, const char *rows, const char *columns) {
  const Sweep *sweep = coder->sweep;
  long frame = 0;
  node_find(sweep->body, add_frame, &frame);
  const char *joint = and_break(coder, " &&", "        ");
  const char *tests =
      counted(sweep, ENDING_TOO_SMALL, TEXT(sweep, "LW_SWEEP_IS_LONG(%s, %s)", rows, columns));
  if (sweep->source->is_preprocessed)
    tests = TEXT(sweep, "%s && %s", tests, counted(sweep, ENDING_OFF, "LW_IS_ON"));
  else if (sweep->relies_on_types)
    tests = TEXT(sweep, "%s && LW_TYPES_ARE_APART", tests);
  tests =
      TEXT(sweep, "%s && %s", tests,
           counted(sweep, ENDING_SLOWER,
                   TEXT(sweep, "lw_levels_may_pay(&%s, %s * %s)", coder->levels, rows, columns)));
  if (sweep->arithmetic.test)
    tests = TEXT(sweep, "%s%s%s", tests, joint,
                 counted(sweep, ENDING_ROUNDING, sweep->arithmetic.test));
  return TEXT(sweep, "%s%s%s", tests, joint,
              counted(sweep, ENDING_NO_THREADS,
                      TEXT(sweep, "lw_may_start(0, 0) && LW_STACKS_HOLD(%ld)", frame)));
}

static void put_attempt(Coder *coder, GString *text, const char *as_built) {
  const Sweep *sweep = coder->sweep;
  const Header *outer = &sweep->headers[0], *inner = &sweep->headers[1];
  const char *levels = coder->levels, *counter = outer->counter->name, *columns = "1";
  const char *rows = new_name(sweep, "rows"), *count = count_text(sweep, outer, coder->first);
  write_tally_opening(&coder->writer, sweep->source, sweep->loop, sweep->loop);
  put(coder, "const %s %s = %s;", outer->counter->type->spelling, coder->first, counter);
  put(coder, "const unsigned long %s = %s;", rows,
      as_built ? TEXT(sweep, "%s ? %s : 0", as_built, count) : count);
  if (inner->loop) {
    columns = coder->columns;
    put(coder, "const %s %s = %s ? %s : 0;", inner->counter->type->spelling, coder->inner_first,
        rows, operand(sweep, inner->start));
    put(coder, "const unsigned long %s = %s ? %s : 0;", columns, rows,
        count_text(sweep, inner, coder->inner_first));
  }
  open_block(coder, "if (%s)", entry_tests(coder, rows, columns));
  put(coder, "LW_ENTER(1);");
  put(coder, "lw_levels_begin(&%s, %s, %s);", levels, rows, columns);
  open_block(coder, "for (; lw_levels_are_pending(&%s); lw_levels_advance(&%s))", levels, levels);
  put_inspector(coder);
  put_executor(coder, text);
  close_block(coder);
  put(coder, "%s = %s;", counter,
      counter_value(sweep, outer, coder->first, TEXT(sweep, "lw_levels_rows_done(&%s)", levels)));
  if (sweep->source->is_preprocessed)
    put(coder, "if (%s) " TALLY_CLOSING,
        counted(sweep, ENDING_SLOWER,
                TEXT(sweep, "(unsigned long)lw_levels_rows_done(&%s) == %s", levels, rows)));
  close_block(coder);
}

static const char *join(const Sweep *sweep, const char *text, const GPtrArray *more,
                        const char *joint) {
  for_each (const char, item, more)
    text = TEXT(sweep, "%s%s(%s)", text, *text ? joint : "", item);
  return text;
}

static bool may_leave(const Node *node, const void *loop) {
  if (node->kind != NODE_BREAK)
    return node->kind == NODE_RETURN || node->kind == NODE_GOTO;
  while (!node_is_loop(node) && node->kind != NODE_SWITCH)
    node = node->parent;
  return node == loop;
}

static bool is_call(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_CALL;
}

/* How often the scope's loop is sure to run. The run-time counts the times that it cannot know. */
static const char *repeats_text(const Sweep *sweep, const Node *scope, const char *as_built) {
  Header header;
  if (scope == sweep->loop || !header_read(scope, &header) || node_find(scope, may_leave, scope) ||
      node_find(header.start, is_call, NULL) || node_find(header.bound, is_call, NULL))
    return "1";
  const char *count = count_text(
      sweep, &header,
      TEXT(sweep, "(%s)%s", header.counter->type->spelling, operand(sweep, header.start)));
  return as_built ? TEXT(sweep, "%s ? %s : 1", as_built, count) : count;
}

static Patch *start_patch(Coder *coder, const Node *node, guint end) {
  coder->writer = writer_at(coder->sweep->arena, coder->sweep->source, node);
  return coder->patch = patch_new(node->start, end);
}

/* Declares the levels round `scope`, and under the name `as_built`, unless that is NULL, the test
   that -D has changed nothing. */
static Patch *wrap_scope(Coder *coder, const Node *scope, const char *as_built, int stake) {
  const Sweep *sweep = coder->sweep;
  const char *clashes = new_name(sweep, "clashes");
  Patch *patch = start_patch(coder, scope, scope->start);
  g_string_append(patch->text, GENERATED_BEGIN ": levels found at run time */ {");
  interrupt(coder, patch->text, scope);
  const char *joint = and_break(coder, "", "    && ");
  open_quietly(coder);
  if (as_built)
    put(coder, "const _Bool %s = %s;", as_built,
        join(sweep, join(sweep, "", sweep->pins.spelling, joint), sweep->pins.constant, joint));
  put(coder, "static const unsigned %s[] = {", clashes);
  for_each (SweptArray, array, sweep->arrays)
    put(coder, "    0x%x, /* %u: %s */", array_clashes(sweep, array_index), array_index,
        array->name);
  put(coder, "};");
  put(coder, "LW_SWEEP_LEVELS(%s, %s, %s, %d);", coder->levels, clashes,
      repeats_text(sweep, scope, as_built), stake);
  close_quietly(coder);
  resume(coder, patch->text, scope->start);
  patch->closing_at = source_statement_end(sweep->source, scope);
  patch->closing = g_strdup(" } " GENERATED_END);
  return patch;
}

static Patch *test_overwrite(Coder *coder, const Node *call) {
  const Sweep *sweep = coder->sweep;
  guint32 indexes = 0;
  for_each (SweptArray, array, sweep->arrays)
    indexes |= (guint32)array->is_index << array_index;
  Patch *patch = start_patch(coder, call, call->start);
  interrupt(coder, patch->text, call);
  put_directive(coder, "#if %s", coder->available);
  put(coder, "lw_levels_overwrite(&%s, 0x%x, %s, %s);", coder->levels, indexes,
      source_slice(sweep, call->children[0]->start, call->children[0]->end),
      source_slice(sweep, call->children[2]->start, call->children[2]->end));
  put_directive(coder, "#endif");
  resume(coder, patch->text, call->start);
  return patch;
}

/* `for (START; ...` becomes `{ START; attempt; for (; ...`. */
static Patch *wrap_loop(Coder *coder, const char *as_built) {
  const Sweep *sweep = coder->sweep;
  const Node *loop = sweep->loop, *init = loop->children[LOOP_INIT];
  guint init_end = init->end - (sweep->source->text[init->end - 1] == ';');
  Patch *patch = start_patch(coder, loop, init_end);
  g_string_append_printf(patch->text, "{ %s;", source_slice(sweep, init->start, init_end));
  coder->writer.indent = 1;
  interrupt(coder, patch->text, loop);
  open_quietly(coder);
  put_attempt(coder, patch->text, as_built);
  close_quietly(coder);
  resume(coder, patch->text, init_end);
  g_string_append(patch->text, "for (");
  GString *closing = g_string_new(NULL);
  patch->closing_at = source_statement_end(sweep->source, loop);
  interrupt(coder, closing, loop);
  put_directive(coder, "#if %s", coder->available);
  put(coder, "lw_levels_end(&%s);", coder->levels);
  put_directive(coder, "#endif");
  coder->writer.indent = 0;
  resume(coder, closing, patch->closing_at);
  patch->closing = g_string_free(g_string_append_c(closing, '}'), FALSE);
  return patch;
}

Patch *inspection_patch(const Inspection *inspection, int stake) {
  const Sweep *sweep = inspection->sweep;
  const Pins *pins = &sweep->pins;
  Coder coder = {.sweep = sweep,
                 .available =
                     join(sweep, AVAILABLE " && defined _OPENMP", pins->preprocessor, " && ")};
  coder.levels = new_name(sweep, "levels");
  coder.inner_first = new_name(sweep, "first_column");
  coder.first = new_name(sweep, "first");
  coder.columns = new_name(sweep, "columns");
  coder.index = new_name(sweep, "index");
  const char *as_built =
      pins->constant->len || pins->spelling->len ? new_name(sweep, "as_built") : NULL;
  Patch *patch = wrap_scope(&coder, inspection->scope, as_built, stake);
  patch->fears_fusing = sweep->arithmetic.fears_fusing;
  for_each (Node, call, inspection->overwrites)
    patch_add_part(patch, test_overwrite(&coder, call));
  patch_add_part(patch, wrap_loop(&coder, as_built));
  return patch;
}
