/* Builds the generated program, and says how to start it. */
#include "../../runtime/ooc/checkpoint.h"
#include "measure/program.h"
#include "outofcore/code.h"
#include "support/files.h"

#include <errno.h>
#include <glib/gstdio.h>

static const char *command_from(const char *variable, const char *otherwise) {
  const char *command = g_getenv(variable);
  return command && *command ? command : otherwise;
}

static bool add_mpirun(GPtrArray *words, int ranks, GError **error) {
  const char *command = command_from("MPIRUN", "mpirun");
  g_auto(GStrv) parts = NULL;
  if (!g_shell_parse_argv(command, NULL, &parts, NULL))
    return fail(error, ERROR_USAGE, "cannot read $MPIRUN, '%s', as a command", command);
  g_autofree char *found = g_find_program_in_path(parts[0]);
  if (!found)
    return fail(error, ERROR_INPUT,
                "--ranks needs MPI, and there is no %s; on Debian, install libopenmpi-dev",
                parts[0]);
  words_add_all(words, parts);
  words_add(words, "-n");
  g_ptr_array_add(words, g_strdup_printf("%d", ranks));
  return true;
}

static GString *build(const JobPlan *job, const GString *text, GError **error) {
  const Request *request = job->problem->request;
  bool uses_mpi = job->platform.uses_mpi;
  g_autoptr(GPtrArray) flags = flags_for_program(request->compiler_words);
  WORDS_ADD(flags, "-pthread", uses_mpi ? "-DOOC_MPI" : "-DOOC_SERIAL");
  const char *compiler = uses_mpi ? command_from("MPICC", "mpicc") : request->compiler;
  g_autoptr(Program) program = program_new(request->path, compiler, words_view(flags), error);
  if (!program || !program_build(program, "out-of-core", text, error))
    return NULL;
  g_autofree char *path = scratch_path(program->scratch, "out-of-core");
  return file_read(path, error);
}

static char *result_path(const char *folder, const DiskArray *array) {
  return g_strdup_printf("%s/%s.npy", folder, array->name);
}

static bool check_inputs_survive(const Problem *problem, const char *folder, const char *program,
                                 GError **error) {
  for_each (DiskArray, input, problem->arrays)
    for_each (DiskArray, array, problem->arrays) {
      g_autofree char *result = result_path(folder, array);
      if (input->path &&
          (file_same(input->path, program) || (array->is_result && file_same(input->path, result))))
        return fail(error, ERROR_INPUT,
                    "%s is an input, and would be replaced; choose another --out", input->path);
    }
  return true;
}

/* It would pass for a result of this run. */
static bool check_no_old_result(const Problem *problem, const char *folder, GError **error) {
  for_each (DiskArray, array, problem->arrays) {
    g_autofree char *result = result_path(folder, array);
    if (array->is_left_as_given && g_file_test(result, G_FILE_TEST_EXISTS) &&
        !(array->path && file_same(array->path, result)))
      return fail(error, ERROR_INPUT, "%s is of another run; remove it, or choose another --out",
                  result);
  }
  return true;
}

/* Another version may plan the same job otherwise, so the program that can resume it is kept. */
static bool check_unfinished_run(const char *folder, const char *fingerprint, GError **error) {
  g_autofree char *path = g_build_filename(folder, WORK_FOLDER, CHECKPOINT_NAME, NULL);
  g_autofree char *program = g_build_filename(folder, WORK_FOLDER, PROGRAM_NAME, NULL);
  g_autoptr(GString) text = file_read(path, NULL);
  Checkpoint checkpoint;
  return !text || !checkpoint_parse(&checkpoint, text->str) ||
         g_str_equal(checkpoint.fingerprint, fingerprint) ||
         !g_file_test(program, G_FILE_TEST_EXISTS) ||
         fail(error, ERROR_INPUT,
              "%s holds an unfinished run, and the plan has changed since (the code, an argument, "
              "an option or Loopwright's version).\nRun %s to finish it as it began; --restart "
              "discards it",
              folder, program);
}

GPtrArray *program_install(const JobPlan *job, const GString *text, const char *fingerprint,
                           const RunOptions *options, GError **error) {
  const char *folder = options->folder;
  g_autoptr(GPtrArray) words = words_new();
  if (job->platform.uses_mpi && !add_mpirun(words, job->platform.ranks, error))
    return NULL;
  g_autofree char *current = g_get_current_dir();
  g_autofree char *work =
      g_build_filename(g_path_is_absolute(folder) ? "/" : current, folder, WORK_FOLDER, NULL);
  g_autofree char *path = g_build_filename(work, PROGRAM_NAME, NULL);
  if (!check_inputs_survive(job->problem, folder, path, error) ||
      !check_no_old_result(job->problem, folder, error) ||
      (!options->restarts && !check_unfinished_run(folder, fingerprint, error)))
    return NULL;
  g_autoptr(GString) executable = build(job, text, error);
  if (!executable)
    return NULL;
  cleanup_defer_signals(true); /* until the program can take them, and remove itself */
  if (g_mkdir_with_parents(work, 0777) != 0) {
    fail(error, ERROR_INPUT, "cannot create %s: %s", folder, g_strerror(errno));
    return NULL;
  }
  if (!g_file_set_contents_full(path, executable->str, (gssize)executable->len,
                                G_FILE_SET_CONTENTS_CONSISTENT, 0777, error))
    return NULL;
  words_add(words, path);
  return g_steal_pointer(&words);
}
