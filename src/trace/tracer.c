/* Builds a program with probes in one nest, runs it, and returns the iteration graph. */
#include "trace/tracer.h"

#include "model/verdict.h"
#include "support/files.h"
#include "support/json.h"
#include "trace/build.h"
#include "trace/instrument.h"
#include "trace/listener.h"

/* After so many wrong guesses at what the nest only reads, every read is recorded. */
enum { MAX_ATTEMPTS = 2, MAX_LINES_LISTED = 20, MAX_OUTPUT_SHOWN = 2000 };

/* A run whose executions are all traced is not to end at the limit on iterations. */
#define WINDOW_OF_ALL "1..100000000"

typedef struct {
  const TraceOptions *options;
  const Program *program;
  const GPtrArray *units;
  const Nest *nest;
  GHashTable *aliased;
  int attempts;
} Tracer;

typedef struct {
  const Expansion *unit;
  const TraceOptions *options;
  GArray *lines, *asserted; /* of the loops passed over */
} Wanted;

static bool is_wanted(const Node *loop, const void *data) {
  const Wanted *wanted = data;
  const TraceOptions *options = wanted->options;
  Origin origin = expansion_origin(wanted->unit, loop);
  if (!options->line && wanted->unit->mark)
    return loop->start >= wanted->unit->mark;
  if (options->loop_file ? !file_same(origin.file, options->loop_file)
                         : origin.file != wanted->unit->file)
    return false;
  g_array_append_val(wanted->lines, origin.line);
  if (expansion_asserts_independence(wanted->unit, loop))
    g_array_append_val(wanted->asserted, origin.line);
  return origin.line == options->line;
}

/* Settles the line and the execution where they were left open. */
static Nest *find_nest(const Expansion *unit, TraceOptions *options, GError **error) {
  g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(int));
  g_autoptr(GArray) asserted = g_array_new(FALSE, FALSE, sizeof(int));
  const Function *function;
  const Node *root = source_find_loop(unit->source, is_wanted,
                                      &(Wanted){unit, options, lines, asserted}, &function);
  if (!root && !options->line && asserted->len == 1) {
    options->line = g_array_index(asserted, int, 0);
    return find_nest(unit, options, error);
  }
  if (root) {
    if (options->execution == EXECUTION_DEFAULT)
      options->execution =
          expansion_asserts_independence(unit, root) && !options->window && !options->stops_program
              ? EXECUTION_ALL
              : 1;
    Nest *nest = nest_new(function, root, options->depth, options->execution == EXECUTION_ALL);
    for_each (NestLoop, loop, nest->loops)
      g_array_index(nest->shape, TraceLoop, loop_index).line =
          expansion_origin(unit, loop->node ? loop->node : root).line;
    return nest;
  }
  g_autoptr(GString) others = g_string_new(NULL);
  const GArray *listed = !options->line && asserted->len ? asserted : lines;
  g_string_append(others, !listed->len         ? ""
                          : listed == asserted ? "; `independent` loops start on lines "
                                               : "; loops start on lines ");
  for (guint i = 0; i < MIN(listed->len, MAX_LINES_LISTED); i++)
    g_string_append_printf(others, "%s%d", i ? ", " : "", g_array_index(listed, int, i));
  g_string_append(others, listed->len > MAX_LINES_LISTED ? ", ..." : "");
  if (options->line)
    fail(error, ERROR_INPUT, "%s:%d: no loop starts on this line%s", options->file, options->line,
         others->str);
  else if (unit->mark)
    fail(error, ERROR_INPUT, "%s: no loop follows the pragma", options->file);
  else
    fail(error, ERROR_USAGE,
         "name the nest with --loop LINE, or put `#pragma loopwright trace` before it%s",
         others->str);
  return NULL;
}

static bool is_proven(const GPtrArray *verdicts, const Node *loop) {
  for_each (Verdict, verdict, verdicts)
    if (verdict->loop == loop)
      return verdict->kind <= LOOP_REDUCTION;
  return false;
}

static bool is_only_temporary(const GArray *sites, guint array) {
  for (guint i = 0; i < sites->len; i++) {
    const Site *site = &g_array_index(sites, Site, i);
    if (site->kind <= SITE_CREATE && site->subject == array)
      return false;
  }
  return true;
}

/* What the source says of each loop. An array that has two names may be more than updated. */
static json_t *source_facts(const Tracer *tracer, const Instrumented *probes,
                            const Recorder *recorder, const Trace *trace) {
  const Expansion *unit = tracer->units->pdata[0];
  g_autoptr(isl_ctx) ctx = budget_context_new();
  g_autoptr(GPtrArray) verdicts = verdicts_find(ctx, unit->source, tracer->nest->root);
  json_t *facts = json_array();
  for_each (NestLoop, loop, tracer->nest->loops) {
    const GPtrArray *arrays = probes->accumulators->pdata[loop_index];
    json_t *names = json_array(), *locals = json_array();
    for (guint i = 0; i < arrays->len; i++) {
      guint array = GPOINTER_TO_UINT(arrays->pdata[i]);
      if (!recorder_saw_alias(recorder, array))
        json_array_append_new(names, json_string(trace->arrays->pdata[array]));
      if (is_only_temporary(probes->sites, array))
        json_array_append_new(locals, json_string(trace->arrays->pdata[array]));
    }
    json_array_append_new(
        facts, json_pack("{s:o,s:o,s:b,s:b}", "accumulators", names, "local_accumulators", locals,
                         "proven", is_proven(verdicts, loop->node), "asserted",
                         loop->node && expansion_asserts_independence(unit, loop->node)));
  }
  return facts;
}

static void describe(const Tracer *tracer, const Instrumented *probes, const Outcome *outcome,
                     Trace *trace) {
  json_t *unseen = json_array();
  for (guint i = 0; i < probes->sites->len; i++) {
    const Unseen *call = g_hash_table_lookup(probes->unseen, GUINT_TO_POINTER(i));
    if (g_array_index(probes->sites, Site, i).was_reached)
      json_array_append_new(unseen, json_pack("{s:s,s:o,s:i}", "name", call->name, "file",
                                              json_from_text(call->origin.file), "line",
                                              call->origin.line));
  }
  const TraceOptions *options = tracer->options;
  Origin origin = expansion_origin(tracer->units->pdata[0], tracer->nest->root);
  bool is_all = options->execution == EXECUTION_ALL;
  const char *window =
      !options->window && outcome->state == RECORDER_PAST_WINDOW ? WINDOW_OF_ALL : options->window;
  json_object_update_new(
      trace->about,
      json_pack(
          "{s:o,s:i,s:o?,s:o?,s:I,s:s?,s:i,s:b,s:o}", "file", json_from_text(origin.file), "line",
          origin.line, "execution", is_all ? NULL : json_integer(options->execution), "executions",
          options->stops_program ? NULL : json_integer((json_int_t)outcome->executions),
          "executions_traced", (json_int_t)outcome->executions_traced, "window", window, "status",
          outcome->process->status, "complete", json_array_size(unseen) == 0, "unseen", unseen));
}

static bool check_ending(const Tracer *tracer, const Outcome *outcome, GError **error) {
  const ProcessResult *process = outcome->process;
  const TraceOptions *options = tracer->options;
  if (outcome->is_finished && !process->signal && !process->timed_out)
    return true;
  const GString *said = process->err;
  const char *last_words = said->str + said->len - MIN(said->len, MAX_OUTPUT_SHOWN);
  int line = g_array_index(tracer->nest->shape, TraceLoop, 0).line;
  bool has_begun = outcome->executions >= (guint64)MAX(options->execution, 1);
  g_autofree char *ending = process_result_describe(process);
  if (process->timed_out)
    return fail(error, ERROR_INPUT, "the program timed out after %g s, %s the nest on line %d; %s",
                options->timeout,
                outcome->is_finished ? "past"
                : has_begun          ? "in"
                                     : "before",
                line,
                outcome->is_finished ? "--stop ends it there"
                : has_begun          ? "raise --timeout SECONDS, or give --window and --stop"
                                     : "raise --timeout SECONDS");
  if (process->signal || has_begun)
    return fail(error, ERROR_INPUT, "the program %s %s the nest on line %d%s\n%s", ending,
                outcome->is_finished ? "after"
                : has_begun          ? "in"
                                     : "before",
                line, outcome->is_finished ? "; --stop ends it before that" : "", last_words);
  if (outcome->executions == 0)
    return fail(error, ERROR_INPUT, "the program never reached the loop on line %d; it %s\n%s",
                line, ending, last_words);
  return fail(error, ERROR_INPUT,
              "there is no execution %" G_GINT64_FORMAT ": the program reached the loop on line %d "
              "only %" G_GUINT64_FORMAT " time%s",
              options->execution, line, outcome->executions, outcome->executions == 1 ? "" : "s");
}

static Trace *record_once(Tracer *tracer, bool *saw_alias, GError **error) {
  const TraceOptions *options = tracer->options;
  g_autoptr(Trace) trace = trace_new(tracer->nest->shape);
  g_autoptr(Window) window = window_parse(
      trace,
      options->window || options->execution != EXECUTION_ALL ? options->window : WINDOW_OF_ALL,
      error);
  GHashTable *aliased = tracer->attempts++ < MAX_ATTEMPTS ? tracer->aliased : NULL;
  g_autoptr(Instrumented) probes =
      window ? instrument(tracer->units, tracer->nest, trace, aliased, error) : NULL;
  if (!probes || !build_traced(tracer->program, tracer->units, probes->texts, error))
    return NULL;
  g_autoptr(Recorder) recorder =
      recorder_new(trace, probes->sites, window, options->memory, !options->drops_edges);
  Outcome outcome = {0};
  if (!listen_to_program(tracer->program, options, recorder, probes->sites, tracer->aliased,
                         &outcome, error))
    return NULL;
  g_autoptr(ProcessResult) process G_GNUC_UNUSED = outcome.process;
  *saw_alias = outcome.saw_alias;
  if (outcome.saw_alias || !check_ending(tracer, &outcome, error) ||
      !recorder_finish(recorder, error))
    return NULL;
  describe(tracer, probes, &outcome, trace);
  json_object_set_new(trace->about, "source", source_facts(tracer, probes, recorder, trace));
  return g_steal_pointer(&trace);
}

ProjectFile *project_file_new(const char *path, const GPtrArray *flags) {
  ProjectFile *file = g_new(ProjectFile, 1);
  *file = (ProjectFile){g_strdup(path), g_strdupv(words_view(flags))};
  return file;
}

void project_file_free(ProjectFile *file) {
  g_free(file->path);
  g_strfreev(file->flags);
  g_free(file);
}

Trace *trace_program(const TraceOptions *given, guint *code_hash, GError **error) {
  TraceOptions settled = *given, *options = &settled;
  g_autoptr(GString) readable = file_read(options->file, error);
  g_autoptr(GPtrArray) words = words_new();
  WORDS_ADD(words, "-O2");
  words_add_all(words, options->compiler_words);
  g_autoptr(Program) program =
      readable ? program_new(options->file, options->compiler, words_view(words), error) : NULL;
  g_autoptr(GPtrArray) units = program ? build_expand(program, options, error) : NULL;
  g_autoptr(Nest) nest = units ? find_nest(units->pdata[0], options, error) : NULL;
  if (!nest)
    return NULL;
  for (guint i = 0; code_hash && i < units->len; i++)
    *code_hash = (i ? *code_hash : 0) + ((const Expansion *)units->pdata[i])->code_hash;
  g_autoptr(GHashTable) aliased = g_hash_table_new(NULL, NULL);
  Tracer tracer = {options, program, units, nest, aliased, 0};
  for (;;) {
    bool saw_alias = false;
    Trace *trace = record_once(&tracer, &saw_alias, error);
    if (!saw_alias)
      return trace;
  }
}
