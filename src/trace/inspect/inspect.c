/* Finds the sweeps of a file and puts an inspector and an executor before each. The loop as written
   follows them, less its start, and runs whatever iterations they have left. */
#include "trace/inspect/inspect.h"

#include "codegen/arithmetic.h"
#include "codegen/preamble.h"
#include "frontend/print.h"
#include "support/embedded.h"
#include "support/intern.h"
#include "trace/insertions.h"
#include "trace/inspect/inspector.h"

#include <string.h>

typedef struct {
  Arena *arena;
  const Source *source;
  GHashTable *taken;
  Insertions *insertions;
  Optimized *result;
  const char *newline;
  const char *taken_name; /* one of the runtime's that the file uses, or NULL */
} Rewriter;

/* The lines of one sweep's code, and what they all need. */
typedef struct {
  Rewriter *rewriter;
  Sweep *sweep;
  GString *text;
  const char *margin;
  const char *available; /* the condition of its #if lines */
  const char *first, *inner_first, *columns, *index, *region;
} Writer;

/* Each line of the text gets the margin and `indent`, unless it is a directive. */
G_GNUC_PRINTF(3, 4) static void put(Writer *writer, int indent, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strchomp(g_strdup_vprintf(format, arguments));
  va_end(arguments);
  g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
  for (char **line = lines; *line; line++)
    g_string_append_printf(writer->text, "%s%*s%s%s", **line == '#' ? "" : writer->margin,
                           **line == '#' ? 0 : 2 * indent, "", *line, writer->rewriter->newline);
}

/* For code that uses the preamble's macros. */
static const char *renamed(const Sweep *sweep, const char *code) {
  return arena_keep(sweep->arena, preamble_renamed(sweep->source, code), g_free);
}

#define PUT_RENAMED(writer, indent, ...)                                                           \
  put(writer, indent, "%s", renamed((writer)->sweep, TEXT((writer)->sweep, __VA_ARGS__)))

static const char *take_text(Writer *writer) {
  const char *text = TEXT(writer->sweep, "%s", writer->text->str);
  g_string_truncate(writer->text, 0);
  return text;
}

static const char *source_slice(const Sweep *sweep, guint start, guint end) {
  return TEXT(sweep, "%.*s", (int)(end - start), sweep->source->text + start);
}

static const char *margin_of(const Sweep *sweep, const Node *node) {
  const char *text = sweep->source->text;
  guint start = node->start;
  while (start > 0 && text[start - 1] != '\n')
    start--;
  return source_slice(sweep, start, start + strspn(text + start, " \t"));
}

/* What follows continues the source's line at `offset`. */
static void resume(Writer *writer, guint offset, int indent) {
  put(writer, 0, "#line %u", source_position(writer->sweep->source, offset).presumed_line);
  g_string_append_printf(writer->text, "%s%*s", writer->margin, 2 * indent, "");
}

static const char *new_name(const Writer *writer, const char *base) {
  return fresh_name(writer->sweep->source, writer->rewriter->taken, base);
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
  return TEXT(sweep, "LW_COUNT(%s, %s, %s, %" G_GINT64_FORMAT ")", ends[header->step < 0],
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

/* An iteration's own counters, and its own copies of the temporaries that are declared outside. */
static void put_privates(Writer *writer, int indent, bool is_inspector) {
  Sweep *sweep = writer->sweep;
  const Header *inner = sweep->headers[1].loop ? &sweep->headers[1] : NULL;
  const char *row = inner ? TEXT(sweep, "%s / %s", writer->index, writer->columns) : writer->index;
  put(writer, indent, "LW_OWN %s = %s;", sweep_declarator(sweep, sweep->headers[0].counter),
      counter_value(sweep, &sweep->headers[0], writer->first, row));
  if (inner)
    put(writer, indent, "LW_OWN %s = %s;", sweep_declarator(sweep, inner->counter),
        counter_value(sweep, inner, writer->inner_first,
                      TEXT(sweep, "%s %% %s", writer->index, writer->columns)));
  Outsiders outsiders = {sweep, arena_list(sweep->arena)};
  node_find(sweep->body, note_outsider, &outsiders);
  for_each (Variable, variable, outsiders.variables)
    if (!is_inspector || g_hash_table_contains(sweep->needed, variable))
      put(writer, indent, "LW_OWN __typeof__(%s) %s = 0;", variable->name, variable->name);
}

static void put_inspector(Writer *writer) {
  const Sweep *sweep = writer->sweep;
  put(writer, 2, "for (long %s; (%s = lw_levels_next(&%s)) >= 0;) {", writer->index, writer->index,
      sweep->levels);
  put_privates(writer, 3, true);
  put(writer, 3, "{");
  put(writer, 4, "%s", sweep->slice);
  put(writer, 3, "}");
  put(writer, 2, "}");
  put(writer, 1, "%s:", sweep->abandon);
  put(writer, 2, "if (!lw_levels_are_ready(&%s))\n  break;", sweep->levels);
}

static bool may_fail(const Node *node, const void *data G_GNUC_UNUSED) {
  return node->kind == NODE_CALL && !call_is_pure(NULL, node, false);
}

static bool add_frame(const Node *node, const void *bytes) {
  if (node->kind == NODE_DECLARATION && node->variable->type->kind >= TYPE_ARRAY)
    *(long *)bytes += MAX(node->variable->type->bytes, 0);
  return false;
}

static void put_executor(Writer *writer) {
  const Sweep *sweep = writer->sweep;
  const char *levels = sweep->levels, *index = writer->index;
  const char *level = new_name(writer, "level"), *share = new_name(writer, "share");
  const char *threads = new_name(writer, "threads"), *thread = new_name(writer, "thread");
  put(writer, 0, "#ifdef LOOPWRIGHT_ON_ENTRY");
  put(writer, 2, "LOOPWRIGHT_ON_ENTRY(%u);\n#endif",
      source_locate(sweep->source, sweep->loop).line);
  put(writer, 2, "const int %s = lw_levels_threads(&%s);", threads, levels);
  PUT_RENAMED(writer, 2, "LW_BEFORE_TEAM(%s, 1);", writer->region);
  put(writer, 0, "#pragma omp parallel");
  put(writer, 2, "{");
  PUT_RENAMED(writer, 3, "LW_JOIN(%s, %s);", thread, writer->region);
  put(writer, 3, "for (long %s = 0; %s < lw_levels_count(&%s); %s++) {", level, level, levels,
      level);
  put(writer, 0, "#pragma omp for");
  put(writer, 4, "for (int %s = 0; %s < %s; %s++)", share, share, threads, share);
  put(writer, 5, "LW_EACH_ITERATION(%s, %s, %s, %s) {", levels, level, share, index);
  put_privates(writer, 6, false);
  put(writer, 6, "do");
  resume(writer, sweep->body->start, 7);
  g_string_append(writer->text, source_slice(sweep, sweep->body->start,
                                             source_statement_end(sweep->source, sweep->body)));
  g_string_append(writer->text, writer->rewriter->newline);
  put(writer, 6, "while (0);");
  if (node_find(sweep->body, may_fail, NULL))
    PUT_RENAMED(writer, 6, "LW_NOTE_ERRNO(%s, 1, %s);", thread, index);
  put(writer, 5, "}");
  put(writer, 3, "}");
  PUT_RENAMED(writer, 3, "LW_LEAVE(%s, %s);", thread, writer->region);
  put(writer, 2, "}");
  PUT_RENAMED(writer, 2, "LW_AFTER_TEAM(%s);", writer->region);
}

static void put_attempt(Writer *writer, const char *is_valid) {
  const Sweep *sweep = writer->sweep;
  const Header *outer = &sweep->headers[0], *inner = &sweep->headers[1];
  const char *levels = sweep->levels, *counter = outer->counter->name, *columns = "1";
  const char *rows = new_name(writer, "rows");
  put(writer, 1, "const %s %s = %s;", outer->counter->type->spelling, writer->first, counter);
  PUT_RENAMED(writer, 1, "LW_ENTER(%s);", writer->region);
  put(writer, 1, "const unsigned long %s = %s ? %s : 0;", rows, is_valid,
      count_text(sweep, outer, writer->first));
  if (inner->loop) {
    columns = writer->columns;
    put(writer, 1, "const %s %s = %s ? %s : 0;", inner->counter->type->spelling,
        writer->inner_first, rows, operand(sweep, inner->start));
    put(writer, 1, "const unsigned long %s = %s ? %s : 0;", columns, rows,
        count_text(sweep, inner, writer->inner_first));
  }
  put(writer, 1, "lw_levels_begin(&%s, %s, %s);", levels, rows, columns);
  put(writer, 1, "for (; lw_levels_are_pending(&%s); lw_levels_advance(&%s)) {", levels, levels);
  put_inspector(writer);
  put_executor(writer);
  put(writer, 1, "}");
  PUT_RENAMED(writer, 1, "LW_EXIT(%s);", writer->region);
  put(writer, 1, "%s = %s;", counter,
      counter_value(sweep, outer, writer->first, TEXT(sweep, "lw_levels_rows_done(&%s)", levels)));
}

static const char *join(const Sweep *sweep, const char *text, const GPtrArray *more,
                        const char *joint) {
  for_each (const char, item, more)
    text = TEXT(sweep, "%s%s(%s)", text, *text ? joint : "", item);
  return text;
}

/* Declares the levels round `scope`. Returns the name of the test that -D has changed nothing. */
static const char *wrap_scope(Writer *writer, const Node *scope, const Pins *pins) {
  Sweep *sweep = writer->sweep;
  const char *is_valid =
      pins->constant->len || pins->spelling->len ? new_name(writer, "as_built") : NULL;
  const char *clashes = new_name(writer, "clashes"), *repeats = "1";
  Header header;
  if (scope != sweep->loop && header_read(scope, &header))
    repeats = TEXT(sweep, "(double)%s",
                   count_text(sweep, &header,
                              TEXT(sweep, "(%s)%s", header.counter->type->spelling,
                                   operand(sweep, header.start))));
  writer->margin = margin_of(sweep, scope);
  g_string_append_printf(writer->text, GENERATED_BEGIN ": levels found at run time */ {%s",
                         writer->rewriter->newline);
  put(writer, 0, "#if %s", writer->available);
  if (is_valid)
    PUT_RENAMED(
        writer, 0, "const _Bool %s = %s;", is_valid,
        join(sweep, join(sweep, "", pins->spelling, "\n    && "), pins->constant, "\n    && "));
  put(writer, 0, "static const unsigned %s[] = {", clashes);
  for_each (SweptArray, array, sweep->arrays)
    put(writer, 2, "0x%x, /* %u: %s */", array_clashes(sweep, array_index), array_index,
        array->name);
  put(writer, 0, "};\nLW_DECLARE_LEVELS(%s, %s, %s);\n#endif", sweep->levels, clashes,
      is_valid && scope != sweep->loop ? TEXT(sweep, "%s ? %s : 1", is_valid, repeats) : repeats);
  resume(writer, scope->start, 0);
  insert_round(writer->rewriter->insertions, scope->start,
               source_statement_end(sweep->source, scope), take_text(writer), " } " GENERATED_END);
  return is_valid;
}

static void test_overwrite(Writer *writer, const Node *call) {
  Sweep *sweep = writer->sweep;
  guint32 indexes = 0;
  for_each (SweptArray, array, sweep->arrays)
    indexes |= (guint32)array->is_index << array_index;
  writer->margin = margin_of(sweep, call);
  g_string_append(writer->text, writer->rewriter->newline);
  put(writer, 0, "#if %s\nlw_levels_overwrite(&%s, 0x%x, %s, %s);\n#endif", writer->available,
      sweep->levels, indexes, source_slice(sweep, call->children[0]->start, call->children[0]->end),
      source_slice(sweep, call->children[2]->start, call->children[2]->end));
  resume(writer, call->start, 0);
  insert_round(writer->rewriter->insertions, call->start, call->end, take_text(writer), "");
}

/* `for (START; ...` becomes `{ START; attempt; for (; ...`. */
static void wrap_loop(Writer *writer, const char *is_valid) {
  Sweep *sweep = writer->sweep;
  const Node *loop = sweep->loop, *init = loop->children[LOOP_INIT];
  guint end = source_statement_end(sweep->source, loop);
  guint init_end = init->end - (sweep->source->text[init->end - 1] == ';');
  const char *newline = writer->rewriter->newline;
  writer->margin = margin_of(sweep, loop);
  g_string_append_printf(writer->text, "{%s%s  %s;%s", newline, writer->margin,
                         source_slice(sweep, init->start, init_end), newline);
  put(writer, 0, "#if %s", writer->available);
  put_attempt(writer, is_valid);
  put(writer, 0, "#endif");
  resume(writer, init_end, 1);
  g_string_append(writer->text, "for (");
  const char *before = take_text(writer);
  g_string_append(writer->text, newline);
  put(writer, 1, "#if %s\nlw_levels_end(&%s);\n#endif", writer->available, sweep->levels);
  resume(writer, end, 0);
  g_string_append_c(writer->text, '}');
  insert_round(writer->rewriter->insertions, loop->start, end, before, take_text(writer));
  insertions_omit(writer->rewriter->insertions, loop->start, init_end);
}

static const char *rewrite_sweep(Rewriter *rewriter, Sweep *sweep) {
  GPtrArray *overwrites = arena_list(sweep->arena);
  const Node *scope = sweep_time_loop(sweep, overwrites);
  Pins pins = pins_new(sweep->arena);
  const char *problem = source_pin(sweep->source, scope, scope, &pins);
  if (problem)
    return TEXT(sweep, "left as written: %s", problem);
  Arithmetic arithmetic = arithmetic_needs(sweep->arena, sweep->source, scope,
                                           node_rounding(sweep->body), (Rewriting){0});
  if (arithmetic.pin)
    g_ptr_array_add(pins.preprocessor, (char *)arithmetic.pin);
  g_autoptr(GString) text = g_string_new(NULL);
  Writer writer = {.rewriter = rewriter,
                   .sweep = sweep,
                   .text = text,
                   .available = renamed(sweep, join(sweep, AVAILABLE " && defined LW_LEVELS",
                                                    pins.preprocessor, " && "))};
  writer.region = new_name(&writer, "region");
  writer.inner_first = new_name(&writer, "first_column");
  writer.first = new_name(&writer, "first");
  writer.columns = new_name(&writer, "columns");
  writer.index = new_name(&writer, "index");
  const char *is_valid = wrap_scope(&writer, scope, &pins);
  for_each (Node, call, overwrites)
    test_overwrite(&writer, call);
  long frame = 0;
  node_find(sweep->body, add_frame, &frame);
  wrap_loop(&writer,
            renamed(sweep, TEXT(sweep, "%s && %s && LW_MAY_START(%ld)", is_valid ? is_valid : "1",
                                arithmetic.test ? arithmetic.test : "1", frame)));
  rewriter->result->regions_threaded = ++rewriter->result->regions_changed;
  return scope == sweep->loop
             ? "levels found at run time, on each execution"
             : TEXT(sweep, "levels found at run time, and reused across the loop on line %u",
                    source_locate(sweep->source, scope).line);
}

/* Whether `loop` is a sweep and was rewritten. */
static bool try_loop(Rewriter *rewriter, const Node *loop) {
  Arena *arena = rewriter->arena;
  const Source *source = rewriter->source;
  Sweep sweep = {.arena = arena,
                 .source = source,
                 .arrays = arena_list(arena),
                 .unknown = arena_table(arena),
                 .needed = arena_table(arena),
                 .named = arena_table(arena),
                 .loads = arena_list(arena)};
  if (source_span_meets(source, SPAN_GENERATED, loop, false) || !sweep_read(&sweep, loop))
    return false;
  sweep_find_unknown(&sweep);
  if (!sweep_is_indirect(&sweep) || sweep_only_repeats(&sweep))
    return false;
  g_ptr_array_set_size(sweep.arrays, (int)sweep.written_count);
  sweep.levels = fresh_name(source, rewriter->taken, "levels");
  sweep.abandon = fresh_name(source, rewriter->taken, "inspected");
  if (rewriter->taken_name)
    sweep_refuse(
        &sweep, loop,
        TEXT(&sweep, "the file uses the name %s, as the inspector does", rewriter->taken_name));
  if (!sweep.refusal)
    sweep_slice(&sweep);
  int changed = rewriter->result->regions_changed;
  const char *outcome = sweep.refusal ? TEXT(&sweep, "left as written: %s", sweep.refusal)
                                      : rewrite_sweep(rewriter, &sweep);
  g_string_append_printf(rewriter->result->summary, "%s:%u: %s\n", source->path,
                         source_locate(source, loop).line, outcome);
  return rewriter->result->regions_changed > changed;
}

static void visit(Rewriter *rewriter, const Node *node) {
  if (!node || !node_is_statement(node) ||
      source_pragma_before(rewriter->source, node) >= PRAGMA_THREADS ||
      (node->kind == NODE_LOOP && try_loop(rewriter, node)))
    return;
  for (int i = 0; i < node->child_count; i++)
    visit(rewriter, node->children[i]);
}

static void add_runtime(Rewriter *rewriter) {
  const Source *source = rewriter->source;
  int end = preamble_offset(source);
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, GENERATED_BEGIN ": the inspector */\n%s" GENERATED_END "\n#line %u\n",
                  embedded_text("runtime/inspector.h"), source_position(source, end).presumed_line);
  g_string_replace(text, "\n", rewriter->newline, 0);
  insert_round(rewriter->insertions, end, source->length,
               arena_printf(rewriter->arena, "%s", text->str), "");
}

static bool has_runtime(const Source *source) {
  return source_uses_name(source, "lw_levels_begin");
}

static const char *find_taken_name(const Source *source) {
  g_auto(GStrv) words = g_regex_split_simple("\\W+", embedded_text("runtime/inspector.h"), 0, 0);
  for (char **word = words; *word && !has_runtime(source); word++)
    if (g_ascii_strncasecmp(*word, "lw_", 3) == 0 && source_uses_name(source, *word))
      return intern(*word);
  return NULL;
}

Optimized *inspect_file(const char *path, const OptimizeOptions *options, GError **error) {
  if (options->scripts || options->records_script || options->dump_after) {
    fail(error, ERROR_USAGE, "--strategy inspect has no steps to apply, record or list");
    return NULL;
  }
  g_autoptr(Source) source = source_read(path, options->compiler_flags, error);
  if (!source || !source_check_functions(source, options->functions, error))
    return NULL;
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(GArray) insertions = insertions_new();
  Optimized *result = g_new(Optimized, 1);
  *result = (Optimized){.text = g_string_new(NULL),
                        .summary = g_string_new(NULL),
                        .script = g_string_new(NULL),
                        .listing = g_string_new(NULL),
                        .inputs = source_inputs(source)};
  Rewriter rewriter = {arena,
                       source,
                       arena_table(arena),
                       insertions,
                       result,
                       source_line_ending(source),
                       find_taken_name(source)};
  for_each (Function, function, source->functions)
    if (!options->functions ||
        g_strv_contains((const char *const *)options->functions, function->name))
      visit(&rewriter, function->body);
  if (result->regions_changed && !has_runtime(source))
    add_runtime(&rewriter);
  if (result->summary->len == 0)
    g_string_printf(result->summary,
                    "%s: no counted loop writes an array that it subscripts from a table\n", path);
  g_autoptr(GString) text = g_string_new_len(source->text, (gssize)source->length);
  insertions_apply(insertions, text, result->text);
  if (result->regions_changed) {
    g_autofree char *code = g_strdup(result->text->str);
    preamble_insert(source, code, "", result->text);
  }
  return result;
}
