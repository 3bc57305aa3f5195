/* Builds a program with probes in one nest, runs it, and returns the iteration graph. */
#include "trace/tracer.h"

#include "support/files.h"
#include "trace/build.h"
#include "trace/instrument.h"
#include "trace/listener.h"

/* After so many wrong guesses at what the nest only reads, every read is recorded. */
enum { MAX_GUESSES = 2, MAX_LINES_LISTED = 20, MAX_OUTPUT_SHOWN = 2000 };

typedef struct {
  const TraceOptions *options;
  const Program *program;
  const GPtrArray *units;
  const Nest *nest;
  GHashTable *distrusted;
  int guesses;
} Tracer;

typedef struct {
  const Expansion *unit;
  int line;
  GArray *lines; /* of the loops passed over */
} Wanted;

static bool is_wanted(const Node *loop, const void *data) {
  const Wanted *wanted = data;
  Origin origin = expansion_origin(wanted->unit, loop);
  if (!wanted->line && wanted->unit->mark)
    return loop->start >= wanted->unit->mark;
  if (origin.file == wanted->unit->file)
    g_array_append_val(wanted->lines, origin.line);
  return origin.file == wanted->unit->file && origin.line == wanted->line;
}

static Nest *find_nest(const Expansion *unit, const TraceOptions *options, GError **error) {
  g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(int));
  const Function *function;
  const Node *root =
      source_find_loop(unit->source, is_wanted, &(Wanted){unit, options->line, lines}, &function);
  if (root) {
    Nest *nest = nest_new(function, root, options->depth);
    for_each (NestLoop, loop, nest->loops)
      g_array_index(nest->shape, TraceLoop, loop_index).line =
          expansion_origin(unit, loop->node).line;
    return nest;
  }
  g_autoptr(GString) others = g_string_new(NULL);
  for (guint i = 0; i < MIN(lines->len, MAX_LINES_LISTED); i++)
    g_string_append_printf(others, "%s%d", i ? ", " : "; loops start on lines ",
                           g_array_index(lines, int, i));
  g_string_append(others, lines->len > MAX_LINES_LISTED ? ", ..." : "");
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

static json_t *name_json(const char *name) {
  g_autofree char *valid = g_utf8_make_valid(name, -1);
  return json_string(valid);
}

static void describe(const Tracer *tracer, const Instrumented *probes, const Hearing *hearing,
                     Trace *trace) {
  json_t *unseen = json_array();
  for (guint i = 0; i < probes->sites->len; i++) {
    const Unseen *call = g_hash_table_lookup(probes->unseen, GUINT_TO_POINTER(i));
    if (g_array_index(probes->sites, Site, i).was_reached)
      json_array_append_new(unseen,
                            json_pack("{s:s,s:o,s:i}", "name", call->name, "file",
                                      name_json(call->origin.file), "line", call->origin.line));
  }
  const TraceOptions *options = tracer->options;
  Origin origin = expansion_origin(tracer->units->pdata[0], tracer->nest->root);
  json_object_update_new(
      trace->about,
      json_pack("{s:o,s:i,s:I,s:o?,s:s?,s:i,s:b,s:o}", "file", name_json(origin.file), "line",
                origin.line, "execution", (json_int_t)options->execution, "executions",
                options->stops_program ? NULL : json_integer((json_int_t)hearing->executions),
                "window", options->window, "status", hearing->process->status, "complete",
                json_array_size(unseen) == 0, "unseen", unseen));
}

static bool check_ending(const Tracer *tracer, const Hearing *hearing, GError **error) {
  const ProcessResult *process = hearing->process;
  const TraceOptions *options = tracer->options;
  if (hearing->is_finished && !process->signal && !process->timed_out)
    return true;
  const GString *said = process->err;
  const char *last_words = said->str + said->len - MIN(said->len, MAX_OUTPUT_SHOWN);
  int line = g_array_index(tracer->nest->shape, TraceLoop, 0).line;
  bool has_begun = hearing->executions >= (guint64)options->execution;
  g_autofree char *ending = process_result_describe(process);
  if (process->timed_out)
    return fail(error, ERROR_INPUT, "the program timed out after %g s, %s the nest on line %d; %s",
                options->timeout,
                hearing->is_finished ? "past"
                : has_begun          ? "in"
                                     : "before",
                line,
                hearing->is_finished ? "--stop ends it there"
                : has_begun          ? "raise --timeout SECONDS, or give --window and --stop"
                                     : "raise --timeout SECONDS");
  if (process->signal || has_begun)
    return fail(error, ERROR_INPUT, "the program %s %s the nest on line %d%s\n%s", ending,
                hearing->is_finished ? "after"
                : has_begun          ? "in"
                                     : "before",
                line, hearing->is_finished ? "; --stop ends it before that" : "", last_words);
  if (hearing->executions == 0)
    return fail(error, ERROR_INPUT, "the program never reached the loop on line %d; it %s\n%s",
                line, ending, last_words);
  return fail(error, ERROR_INPUT,
              "there is no execution %" G_GINT64_FORMAT ": the program reached the loop on line %d "
              "only %" G_GUINT64_FORMAT " time%s",
              options->execution, line, hearing->executions, hearing->executions == 1 ? "" : "s");
}

static Trace *record_once(Tracer *tracer, bool *misguessed, GError **error) {
  const TraceOptions *options = tracer->options;
  g_autoptr(Trace) trace = trace_new(tracer->nest->shape);
  g_autoptr(Window) window = window_parse(trace, options->window, error);
  GHashTable *distrusted = tracer->guesses++ < MAX_GUESSES ? tracer->distrusted : NULL;
  g_autoptr(Instrumented) probes =
      window ? instrument(tracer->units, tracer->nest, trace, distrusted, error) : NULL;
  if (!probes || !build_traced(tracer->program, probes->texts, error))
    return NULL;
  g_autoptr(Recorder) recorder = recorder_new(trace, probes->sites, window, options->memory);
  Hearing hearing = {0};
  if (!listen_to_program(tracer->program, options, recorder, probes->sites, tracer->distrusted,
                         &hearing, error))
    return NULL;
  g_autoptr(ProcessResult) process G_GNUC_UNUSED = hearing.process;
  *misguessed = hearing.misguessed;
  if (hearing.misguessed || !check_ending(tracer, &hearing, error) ||
      !recorder_finish(recorder, error))
    return NULL;
  describe(tracer, probes, &hearing, trace);
  return g_steal_pointer(&trace);
}

Trace *trace_program(const TraceOptions *options, guint *code_hash, GError **error) {
  g_autoptr(GString) readable = file_read(options->file, error);
  g_autoptr(GPtrArray) words = words_new();
  WORDS_ADD(words, "-O2");
  words_add_all(words, options->compiler_words);
  g_autoptr(Program) program =
      readable ? program_new(options->file, options->compiler, words_view(words), error) : NULL;
  g_autoptr(GPtrArray) units = program ? build_expand(program, error) : NULL;
  g_autoptr(Nest) nest = units ? find_nest(units->pdata[0], options, error) : NULL;
  if (!nest)
    return NULL;
  for (guint i = 0; code_hash && i < units->len; i++)
    *code_hash = (i ? *code_hash : 0) + ((const Expansion *)units->pdata[i])->code_hash;
  g_autoptr(GHashTable) distrusted = g_hash_table_new(NULL, NULL);
  Tracer tracer = {options, program, units, nest, distrusted, 0};
  for (;;) {
    bool misguessed = false;
    Trace *trace = record_once(&tracer, &misguessed, error);
    if (!misguessed)
      return trace;
  }
}
