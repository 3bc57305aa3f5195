/* Links runtime/sampler.c into the program, and turns the addresses that it notes into loops. */
#include "profile/loop_costs.h"

#include "profile/symbols.h"
#include "support/files.h"
#include "support/intern.h"

enum { SIMULATED_SECONDS = 20, MOST_ROUNDS = 20 };
static const double sampled_seconds = 0.8;

struct LoopCosts {
  Experiment *experiment;
  const GString *code;
  const Scratch *scratch;
  bool has_counters;
  const char *counters;
  bool is_partial;
  json_t *found;
};

static bool compile_sampler(const LoopCosts *costs, const char *output, char *const *flags,
                            GError **error) {
  return program_compile_runtime(costs->experiment->program, costs->scratch, "sampler.c", output,
                                 flags, error);
}

static bool probe_counters(const LoopCosts *costs) {
  g_autofree char *probe = scratch_path(costs->scratch, "probe");
  char *flags[] = {"-DWITH_PAPI", "-DAS_PROBE", "-lpapi", NULL};
  g_autoptr(ProcessResult) result =
      compile_sampler(costs, "probe", flags, NULL)
          ? process_run_checked("the probe", (char *[]){probe, NULL}, NULL, NULL)
          : NULL;
  return result;
}

static bool rebuild(LoopCosts *costs, const char *added_flag, GError **error) {
  WORDS_ADD(costs->experiment->program->added_words, added_flag);
  return experiment_build(costs->experiment, "profiled", costs->code, error);
}

LoopCosts *loop_costs_new(Experiment *experiment, const GString *code, GError **error) {
  g_autoptr(LoopCosts) costs = g_new(LoopCosts, 1);
  *costs = (LoopCosts){experiment, code, experiment->program->scratch, .found = json_object()};
  bool counts = costs->has_counters = probe_counters(costs);
  GPtrArray *words = experiment->program->added_words;
  g_ptr_array_add(words, scratch_path(costs->scratch, "sampler.o"));
  WORDS_ADD(words, "-gdwarf-4", "-no-pie", "-w");
  return compile_sampler(costs, "sampler.o", (char *[]){"-c", counts ? "-DWITH_PAPI" : NULL, NULL},
                         error) &&
                 rebuild(costs, counts ? "-lpapi" : NULL, error)
             ? g_steal_pointer(&costs)
             : NULL;
}

void loop_costs_free(LoopCosts *costs) {
  json_decref(costs->found);
  g_free(costs);
}

bool loop_costs_has_counters(const LoopCosts *costs) { return costs->has_counters; }

static json_t *entry_of(json_t *object, long number) {
  g_autofree char *key = g_strdup_printf("%ld", number);
  if (!json_object_get(object, key))
    json_object_set_new(object, key, json_object());
  return json_object_get(object, key);
}

static void add_cost(LoopCosts *costs, long line, const char *event, double amount) {
  json_t *loop = entry_of(entry_of(costs->found, (line - 1) / LOOPS_PER_REGION),
                          (line - 1) % LOOPS_PER_REGION);
  json_object_set_new(loop, event,
                      json_real(json_number_value(json_object_get(loop, event)) + amount));
}

/* `wrapper` is the command that runs it, or NULL. */
static ProcessResult *run_profiled(const LoopCosts *costs, char *const *wrapper,
                                   const char *setting, GError **error) {
  const RunSettings *settings = costs->experiment->settings;
  g_autofree char *samples = scratch_path(costs->scratch, "samples");
  g_autofree char *destination = g_strconcat("LOOPWRIGHT_SAMPLES=", samples, NULL);
  char *environment[] = {"OMP_NUM_THREADS=1", destination, (char *)setting, NULL};
  const ProcessOptions options = {environment, .input_path = settings->input,
                                  .timeout = settings->timeout};
  g_autoptr(GPtrArray) words = words_new();
  words_add_all(words, wrapper);
  g_ptr_array_add(words, scratch_path(costs->scratch, "profiled"));
  experiment_add_arguments(costs->experiment, words);
  (void)remove(samples);
  return process_run(words_view(words), &options, error);
}

/* The innermost, or 0. */
static long attributed_line(const GArray *lines) {
  for (guint i = 0; i < lines->len; i++) {
    const CodeLine *line = &g_array_index(lines, CodeLine, i);
    if (line->line && g_str_has_suffix(line->file, "/" ATTRIBUTED_FILE))
      return line->line;
  }
  return 0;
}

/* The first line says what a sample is worth, and each later one has an address. */
static bool sample(LoopCosts *costs, const char *event, int rounds, GError **error) {
  g_autofree char *setting = g_strconcat("LOOPWRIGHT_EVENT=", event, NULL);
  g_autoptr(ProcessResult) run = run_profiled(costs, NULL, setting, error);
  g_autofree char *samples = scratch_path(costs->scratch, "samples");
  g_autoptr(GString) noted = run ? file_read(samples, NULL) : NULL;
  if (!noted)
    return run && fail(error, ERROR_INPUT, "the profiled program left no samples of %s", event);
  g_autofree char *executable = scratch_path(costs->scratch, "profiled");
  g_autoptr(Symbols) symbols = symbols_new();
  char *rest;
  double weight = g_ascii_strtod(noted->str, &rest);
  Frame frame = {.module = intern(executable)};
  while ((frame.address = g_ascii_strtoull(rest, &rest, 16))) {
    long line = attributed_line(symbols_lines(symbols, frame));
    if (line)
      add_cost(costs, line, event, weight / rounds);
  }
  return true;
}

/* The kernel's clock ticks only some hundred times a second, so a short program runs repeatedly. */
bool loop_costs_sample_time(LoopCosts *costs, double seconds, GError **error) {
  int rounds = (int)CLAMP(sampled_seconds / seconds, 1, MOST_ROUNDS);
  for (int round = 0; round < rounds; round++)
    if (!sample(costs, "time", rounds, error))
      return false;
  return true;
}

bool loop_costs_count_events(LoopCosts *costs, GError **error) {
  costs->counters = "hardware";
  return sample(costs, "cycles", 1, error) && sample(costs, "instructions", 1, error) &&
         sample(costs, "accesses", 1, error) && sample(costs, "misses", 1, error);
}

/* Cachegrind's lines are "LINE Ir I1mr ILmr Dr D1mr DLmr Dw D1mw DLmw", under "fl=FILE". */
static void read_simulation(LoopCosts *costs, const char *text) {
  enum { LINE, READS = 4, READ_MISSES, WRITES = 7, WRITE_MISSES, COLUMNS };
  g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
  bool is_ours = false;
  for (char **line = lines; *line; line++) {
    if (g_str_has_prefix(*line, "fl="))
      is_ours = g_str_has_suffix(*line, ATTRIBUTED_FILE);
    if (!is_ours || !g_ascii_isdigit(**line) || **line == '0')
      continue;
    double counts[COLUMNS];
    char *rest = *line;
    for (int column = 0; column < COLUMNS; column++)
      counts[column] = g_ascii_strtod(rest, &rest);
    add_cost(costs, (long)counts[LINE], "accesses", counts[READS] + counts[WRITES]);
    add_cost(costs, (long)counts[LINE], "misses", counts[READ_MISSES] + counts[WRITE_MISSES]);
  }
}

bool loop_costs_simulate_caches(LoopCosts *costs, GError **error) {
  g_autofree char *valgrind = g_find_program_in_path("valgrind");
  if (!valgrind)
    return fail(error, ERROR_INPUT, "miss rates need PAPI with hardware counters, or Valgrind");
#ifdef __x86_64__
  if (!rebuild(costs, "-mno-avx512f", error))
    return false; /* Valgrind does not know AVX-512 */
#endif
  g_autofree char *path = scratch_path(costs->scratch, "simulation");
  g_autofree char *output = g_strconcat("--cachegrind-out-file=", path, NULL);
  g_autofree char *limit = g_strdup_printf("LOOPWRIGHT_STOP_AFTER=%d", SIMULATED_SECONDS);
  char *wrapper[] = {valgrind, "--tool=cachegrind", "--cache-sim=yes", output, NULL};
  g_autoptr(ProcessResult) run = run_profiled(costs, wrapper, limit, error);
  g_autoptr(GString) counts = run ? file_read(path, NULL) : NULL;
  if (!counts)
    return run && fail(error, ERROR_INPUT, "Valgrind could not run the program");
  read_simulation(costs, counts->str);
  costs->counters = "simulated";
  costs->is_partial = run->signal != 0;
  return true;
}

json_t *loop_costs_json(const LoopCosts *costs) {
  return json_pack("{sO ss? sb}", "costs", costs->found, "counters", costs->counters, "is_partial",
                   costs->is_partial);
}
