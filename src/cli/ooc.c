/* loopwright ooc: runs a function on arrays that stay on disk. */
#include "cli/arguments.h"
#include "outofcore/code.h"
#include "outofcore/report.h"
#include "support/cleanup.h"
#include "support/files.h"
#include "support/words.h"

enum { DEFAULT_CHECKPOINT_SECONDS = 30, MOST_RANKS = 1 << 20, NO_RANKS = G_MININT };
#define WORTHWHILE_SHARE 0.95

typedef struct {
  char *memory, *folder, *emit, *picture, *costs, *compiler;
  int ranks;
  double checkpoint_seconds;
  gboolean plans, as_json, restarts, measures;
} Options;

static void options_clear(Options *options) {
  g_free(options->memory);
  g_free(options->folder);
  g_free(options->emit);
  g_free(options->picture);
  g_free(options->costs);
  g_free(options->compiler);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static bool read_size(const char *text, long *bytes, GError **error) {
  static const char units[] = "KMGT";
  if (!text)
    return fail(error, ERROR_USAGE, "say how much memory to use, as in --memory 256M");
  if (!g_regex_match_simple("^[0-9]+(\\.[0-9]+)? ?([KMGT]i?)?B?$", text,
                            G_REGEX_CASELESS | G_REGEX_RAW, 0))
    return fail(error, ERROR_USAGE, "--memory %s: that is not a size such as 256M or 1.5G", text);
  char *end;
  double size = g_ascii_strtod(text, &end);
  end += *end == ' ';
  const char *unit = *end ? strchr(units, g_ascii_toupper(*end)) : NULL;
  *bytes = (long)MIN(size * (double)(unit ? 1L << 10 * (unit - units + 1) : 1), 1e18);
  return true;
}

static bool only_plans(const Options *options) {
  return !options->emit && (options->plans || options->as_json || options->picture);
}

static bool read_platform(const Options *options, const Arguments *arguments, Platform *platform,
                          GError **error) {
  *platform = (Platform){.costs = costs_default(),
                         .ranks = MAX(1, options->ranks),
                         .uses_mpi = options->ranks != NO_RANKS};
  char **functions = arguments->options.functions;
  if (functions && functions[1])
    return fail(error, ERROR_USAGE, "ooc runs one --function");
  if (platform->uses_mpi && (options->ranks < 1 || options->ranks > MOST_RANKS))
    return fail(error, ERROR_USAGE, "--ranks must be from 1 to %d", MOST_RANKS);
  if (!(options->checkpoint_seconds >= 0 && options->checkpoint_seconds <= G_MAXINT))
    return fail(error, ERROR_USAGE, "--checkpoint must be from 0 to %d seconds", G_MAXINT);
  if (options->folder ? !*options->folder : !only_plans(options) && !options->emit)
    return fail(error, ERROR_USAGE, "name a folder for the results with --out DIR");
  return read_size(options->memory, &platform->memory, error) &&
         (!options->costs || costs_read(&platform->costs, options->costs, error));
}

static bool write_output(const Arguments *arguments, const Problem *problem, const char *path,
                         const GString *text, GError **error) {
  for_each (DiskArray, array, problem->arrays)
    if (array->path && file_same(path, array->path))
      return fail(error, ERROR_INPUT, "%s is an input", path);
  return arguments_check_output(arguments, path, error) && file_write(path, text, error);
}

static bool show_plan(const Options *options, const Arguments *arguments, const JobPlan *job,
                      GError **error) {
  g_autoptr(GString) picture = options->picture ? job_picture(job) : NULL;
  if (picture && !write_output(arguments, job->problem, options->picture, picture, error))
    return false;
  if (!options->plans && !options->as_json)
    return true;
  json_auto_t *plan = job_json(job);
  g_autoptr(GString) text = options->as_json ? NULL : plan_text(plan);
  if (!text)
    json_dumpf(plan, stdout, JSON_INDENT(2));
  fputs(text ? text->str : "\n", stdout);
  return true;
}

/* If the loops as written fit badly or not at all, `problem` gives way to the expanded one. */
static const JobPlan *plan_best(Problem **problem, const Request *expanding,
                                const Platform *platform, GError **error) {
  const JobPlan *job = job_plan_new(*problem, platform, error);
  if (!(*problem)->can_expand || (job && !job_reads_too_much(job)))
    return job;
  g_autoptr(Problem) expanded = problem_new(expanding, NULL);
  const JobPlan *other = expanded ? job_plan_new(expanded, platform, NULL) : NULL;
  if (!other ||
      (job && estimate_seconds(&other->total) > WORTHWHILE_SHARE * estimate_seconds(&job->total)))
    return job;
  g_clear_error(error);
  problem_free(*problem);
  *problem = g_steal_pointer(&expanded);
  return other;
}

static void print_notes(const JobPlan *job) {
  fputs(job->problem->notes->str, stderr);
  for_each (DiskArray, array, job->problem->arrays)
    if (array->is_left_as_given)
      fprintf(stderr, "loopwright: with these arguments `%s` does not change, and gets no file\n",
              array->variable->name);
  double read = job->total.traffic.bytes_read, needed = job_needed_bytes(job);
  if (job_reads_too_much(job))
    fprintf(stderr,
            "loopwright: this plan reads %.1f MB for inputs of %.1f MB; more --memory would spare "
            "some of that\n",
            read / 1e6, needed / 1e6);
}

/* Sets `run` to the command that does the work, unless there is no more to do. */
static bool prepare(const Options *options, const Arguments *arguments, GPtrArray **run,
                    GError **error) {
  Platform platform;
  if (!read_platform(options, arguments, &platform, error))
    return false;
  char **functions = arguments->options.functions;
  const Request request = {.path = arguments->file,
                           .function = functions ? functions[0] : NULL,
                           .bindings = arguments->words,
                           .compiler_words = arguments->compiler_words,
                           .compiler = options->compiler,
                           .may_omit_arrays = only_plans(options),
                           .may_lack_files = options->emit};
  Request expanding = request;
  expanding.expands = true;
  g_autoptr(Problem) problem = problem_new(&request, error);
  const JobPlan *job = problem ? plan_best(&problem, &expanding, &platform, error) : NULL;
  if (!job)
    return false;
  print_notes(job);
  if (!show_plan(options, arguments, job, error))
    return false;
  if (only_plans(options))
    return true;
  const RunOptions how = {options->folder ? options->folder : "result", options->checkpoint_seconds,
                          arguments->options.reassociate, options->restarts};
  g_autofree char *fingerprint = NULL;
  g_autoptr(GString) text = job_program(job, &how, &fingerprint, error);
  if (!text || options->emit)
    return text && write_output(arguments, problem, options->emit, text, error);
  *run = program_install(job, text, fingerprint, &how, error);
  return *run;
}

/* We become the program, so that the planner's memory is given back and a signal reaches the run.
   Open MPI would otherwise pin each rank's threads to one core, and refuse more ranks than cores or
   a container's only user. */
static bool become(GPtrArray *run, const Options *options, GError **error) {
  static const char *const defaults[][2] = {{"OMPI_MCA_hwloc_base_binding_policy", "none"},
                                            {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                                            {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                                            {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"}};
  for (size_t i = 0; options->ranks != NO_RANKS && i < G_N_ELEMENTS(defaults); i++)
    g_setenv(defaults[i][0], defaults[i][1], FALSE);
  if (cleanup_signal_is_waiting()) /* the program alone is enough to tidy up */
    g_ptr_array_remove_range(run, 0, run->len - 1);
  else if (options->ranks != NO_RANKS)
    cleanup_defer_signals(false);
  if (options->restarts)
    words_add(run, "--restart");
  if (options->measures)
    words_add(run, "--measure");
  if (isatty(STDERR_FILENO))
    words_add(run, "--progress");
  execvp(run->pdata[0], words_view(run));
  return fail(error, ERROR_INPUT, "cannot run %s: %s", words_view(run)[0], g_strerror(errno));
}

static bool ooc_run(const Command *command, char **words, GError **error) {
  g_auto(Options) options = {.ranks = NO_RANKS, .checkpoint_seconds = DEFAULT_CHECKPOINT_SECONDS};
  const GOptionEntry entries[] = {
      {"memory", 0, 0, G_OPTION_ARG_FILENAME, &options.memory,
       "What each process may use for data, such as 256M", "SIZE"},
      {"out", 0, 0, G_OPTION_ARG_FILENAME, &options.folder,
       "The folder for results and working files", "DIR"},
      {"ranks", 0, 0, G_OPTION_ARG_INT, &options.ranks, "Run on P processes, with MPI", "P"},
      {"plan", 0, 0, G_OPTION_ARG_NONE, &options.plans, "Print the plan instead of running", NULL},
      {"json", 0, 0, G_OPTION_ARG_NONE, &options.as_json, "Print the plan as JSON", NULL},
      {"svg", 0, 0, G_OPTION_ARG_FILENAME, &options.picture, "Draw the plan's tiles", "FILE"},
      {"emit", 0, 0, G_OPTION_ARG_FILENAME, &options.emit,
       "Write a self-contained program instead of running", "PROGRAM.c"},
      {"measure", 0, 0, G_OPTION_ARG_NONE, &options.measures,
       "Print this machine's costs as JSON instead of running", NULL},
      {"costs", 0, 0, G_OPTION_ARG_FILENAME, &options.costs, "Plan with the costs in FILE", "FILE"},
      {"checkpoint", 0, 0, G_OPTION_ARG_DOUBLE, &options.checkpoint_seconds,
       "The time between checkpoints (30)", "SECONDS"},
      {"restart", 0, 0, G_OPTION_ARG_NONE, &options.restarts, "Discard an unfinished run", NULL},
      {"cc", 0, 0, G_OPTION_ARG_FILENAME, &options.compiler, "The C compiler ($CC, or else cc)",
       "COMMAND"},
      G_OPTION_ENTRY_NULL};
  g_autoptr(Arguments) arguments =
      arguments_parse(command, words, entries, TAKES_SOURCE | TAKES_OPTIMIZE | TAKES_WORDS, error);
  g_autoptr(GPtrArray) run = NULL;
  return arguments && prepare(&options, arguments, &run, error) &&
         (!run || become(run, &options, error));
}

const Command ooc_command = {
    .name = "ooc",
    .usage = "FILE --function F --memory SIZE --out DIR NAME=VALUE... [-- COMPILER FLAGS]",
    .purpose = "Run a function on arrays larger than memory, on one machine or many",
    .example = "large_grid.c --function relax --memory 256M --out result steps=50 a=grid.npy",
    .run = ooc_run,
};
