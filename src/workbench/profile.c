/* Links runtime/sampler.c into the program, and turns the addresses that it notes into loops. */
#include "workbench/profile.h"

#include "support/files.h"
#include "workbench/attribution.h"

enum { SIMULATED_SECONDS = 20, MOST_ROUNDS = 20 };
static const double sampled_seconds = 0.8;

struct Profiler {
  Experiment *experiment;
  const GString *code;
  const Scratch *scratch;
  bool has_counters;
  const char *counters;
  bool is_partial;
  json_t *costs;
};

static bool compile_sampler(const Profiler *profiler, const char *output, char *const *flags,
                            GError **error) {
  return program_compile_runtime(profiler->experiment->program, profiler->scratch, "sampler.c",
                                 output, flags, error);
}

static bool probe_counters(const Profiler *profiler) {
  g_autofree char *probe = scratch_path(profiler->scratch, "probe");
  char *flags[] = {"-DWITH_PAPI", "-DAS_PROBE", "-lpapi", NULL};
  g_autoptr(ProcessResult) result =
      compile_sampler(profiler, "probe", flags, NULL)
          ? process_run_checked("the probe", (char *[]){probe, NULL}, NULL, NULL)
          : NULL;
  return result;
}

static bool rebuild(Profiler *profiler, const char *added_flag, GError **error) {
  WORDS_ADD(profiler->experiment->program->added_words, added_flag);
  return experiment_build(profiler->experiment, "profiled", profiler->code, error);
}

Profiler *profiler_new(Experiment *experiment, const GString *code, GError **error) {
  g_autoptr(Profiler) profiler = g_new(Profiler, 1);
  *profiler = (Profiler){experiment, code, experiment->program->scratch, .costs = json_object()};
  bool counts = profiler->has_counters = probe_counters(profiler);
  GPtrArray *words = experiment->program->added_words;
  g_ptr_array_add(words, scratch_path(profiler->scratch, "sampler.o"));
  WORDS_ADD(words, "-gdwarf-4", "-no-pie", "-w");
  return compile_sampler(profiler, "sampler.o",
                         (char *[]){"-c", counts ? "-DWITH_PAPI" : NULL, NULL}, error) &&
                 rebuild(profiler, counts ? "-lpapi" : NULL, error)
             ? g_steal_pointer(&profiler)
             : NULL;
}

void profiler_free(Profiler *profiler) {
  json_decref(profiler->costs);
  g_free(profiler);
}

bool profiler_has_counters(const Profiler *profiler) { return profiler->has_counters; }

static json_t *entry_of(json_t *object, long number) {
  g_autofree char *key = g_strdup_printf("%ld", number);
  if (!json_object_get(object, key))
    json_object_set_new(object, key, json_object());
  return json_object_get(object, key);
}

static void add_cost(Profiler *profiler, long line, const char *event, double amount) {
  json_t *loop = entry_of(entry_of(profiler->costs, (line - 1) / LOOPS_PER_REGION),
                          (line - 1) % LOOPS_PER_REGION);
  json_object_set_new(loop, event,
                      json_real(json_number_value(json_object_get(loop, event)) + amount));
}

/* `wrapper` is the command that runs it, or NULL. */
static ProcessResult *run_profiled(const Profiler *profiler, char *const *wrapper,
                                   const char *setting, GError **error) {
  const RunSettings *settings = profiler->experiment->settings;
  g_autofree char *samples = scratch_path(profiler->scratch, "samples");
  g_autofree char *destination = g_strconcat("LOOPWRIGHT_SAMPLES=", samples, NULL);
  char *environment[] = {"OMP_NUM_THREADS=1", destination, (char *)setting, NULL};
  const ProcessOptions options = {environment, .input_path = settings->input,
                                  .timeout = settings->timeout};
  g_autoptr(GPtrArray) words = words_new();
  words_add_all(words, wrapper);
  g_ptr_array_add(words, scratch_path(profiler->scratch, "profiled"));
  experiment_add_arguments(profiler->experiment, words);
  (void)remove(samples);
  return process_run(words_view(words), &options, error);
}

/* Each sample is a line with an address; addr2line repeats it, and then names its inlined frames.
 */
static bool sample(Profiler *profiler, const char *event, int rounds, GError **error) {
  g_autofree char *setting = g_strconcat("LOOPWRIGHT_EVENT=", event, NULL);
  g_autoptr(ProcessResult) run = run_profiled(profiler, NULL, setting, error);
  g_autofree char *samples = scratch_path(profiler->scratch, "samples");
  g_autoptr(GString) noted = run ? file_read(samples, NULL) : NULL;
  if (!noted)
    return run && fail(error, ERROR_INPUT, "the profiled program left no samples of %s", event);
  g_autofree char *executable = scratch_path(profiler->scratch, "profiled");
  g_autoptr(ProcessResult) places = process_run_checked(
      "addr2line",
      (char *[]){"addr2line", "--addresses", "--inlines", "-s", "-e", executable, NULL},
      &(ProcessOptions){.input_path = samples}, error);
  if (!places)
    return false;
  double weight = g_ascii_strtod(noted->str, NULL); /* the first line says what a sample is worth */
  g_auto(GStrv) lines = g_strsplit(places->out->str, "\n", 0);
  bool is_placed = true;
  for (char **line = lines + (lines[0] != NULL); *line; line++)
    if (g_str_has_prefix(*line, "0x")) {
      is_placed = false;
    } else if (!is_placed && g_str_has_prefix(*line, ATTRIBUTED_FILE ":")) {
      long number = strtol(*line + strlen(ATTRIBUTED_FILE ":"), NULL, 10);
      if ((is_placed = number > 0))
        add_cost(profiler, number, event, weight / rounds);
    }
  return true;
}

/* The kernel's clock ticks only some hundred times a second, so a short program runs repeatedly. */
bool profiler_sample_time(Profiler *profiler, double seconds, GError **error) {
  int rounds = (int)CLAMP(sampled_seconds / seconds, 1, MOST_ROUNDS);
  for (int round = 0; round < rounds; round++)
    if (!sample(profiler, "time", rounds, error))
      return false;
  return true;
}

bool profiler_count_events(Profiler *profiler, GError **error) {
  profiler->counters = "hardware";
  return sample(profiler, "cycles", 1, error) && sample(profiler, "instructions", 1, error) &&
         sample(profiler, "accesses", 1, error) && sample(profiler, "misses", 1, error);
}

/* Cachegrind's lines are "LINE Ir I1mr ILmr Dr D1mr DLmr Dw D1mw DLmw", under "fl=FILE". */
static void read_simulation(Profiler *profiler, const char *text) {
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
    add_cost(profiler, (long)counts[LINE], "accesses", counts[READS] + counts[WRITES]);
    add_cost(profiler, (long)counts[LINE], "misses", counts[READ_MISSES] + counts[WRITE_MISSES]);
  }
}

bool profiler_simulate_caches(Profiler *profiler, GError **error) {
  g_autofree char *valgrind = g_find_program_in_path("valgrind");
  if (!valgrind)
    return fail(error, ERROR_INPUT, "miss rates need PAPI with hardware counters, or Valgrind");
#ifdef __x86_64__
  if (!rebuild(profiler, "-mno-avx512f", error))
    return false; /* Valgrind does not know AVX-512 */
#endif
  g_autofree char *path = scratch_path(profiler->scratch, "simulation");
  g_autofree char *output = g_strconcat("--cachegrind-out-file=", path, NULL);
  g_autofree char *limit = g_strdup_printf("LOOPWRIGHT_STOP_AFTER=%d", SIMULATED_SECONDS);
  char *wrapper[] = {valgrind, "--tool=cachegrind", "--cache-sim=yes", output, NULL};
  g_autoptr(ProcessResult) run = run_profiled(profiler, wrapper, limit, error);
  g_autoptr(GString) counts = run ? file_read(path, NULL) : NULL;
  if (!counts)
    return run && fail(error, ERROR_INPUT, "Valgrind could not run the program");
  read_simulation(profiler, counts->str);
  profiler->counters = "simulated";
  profiler->is_partial = run->signal != 0;
  return true;
}

json_t *profiler_json(const Profiler *profiler) {
  return json_pack("{sO ss? sb}", "costs", profiler->costs, "counters", profiler->counters,
                   "is_partial", profiler->is_partial);
}
