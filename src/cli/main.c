/* The entry point: picks the subcommand and turns its error into the exit status. */
#include "cli/command.h"
#include "frontend/version.h"
#include "support/spelling.h"

#include <errno.h>
#include <isl/version.h>
#include <signal.h>
#include <stdio.h>

// clang-format off
static const Command *const commands[] = {
    &opt_command,
    &slices_command,
    &closure_command,
    &check_command,
    &steps_command,
    &tactics_command,
    &explain_command,
    &profile_command,
    &trace_command,
    &view_command,
    &cc_command,
    &ooc_command,
};
// clang-format on

static void print_help(FILE *stream) {
  fputs("Loopwright makes the loops of a C program faster and keeps their results.\n\n"
        "Usage: loopwright COMMAND [ARGUMENT...]\n\n",
        stream);
  for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
    fprintf(stream, "  %-8s %s\n             loopwright %s %s\n", commands[i]->name,
            commands[i]->purpose, commands[i]->name, commands[i]->example);
  fputs("\nEverything after -- goes to the C compiler.\n"
        "`loopwright COMMAND --help` lists a command's options; --version names the libraries.\n",
        stream);
}

static void print_version(void) {
  g_autofree char *libclang = libclang_version();
  g_autofree char *isl = g_strchomp(g_strdup(isl_version()));
  printf("loopwright %s\nlibclang: %s\nisl: %s\n", LOOPWRIGHT_VERSION, libclang, isl);
}

static const Command *command_find(const char *name, GError **error) {
  const char *names[G_N_ELEMENTS(commands) + 3] = {"--help", "--version"};
  for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
    if (g_str_equal(name, commands[i]->name))
      return commands[i];
    names[i + 2] = commands[i]->name;
  }
  const char *nearest = spelling_nearest(name, names);
  if (g_str_has_suffix(name, ".c"))
    fail(error, ERROR_USAGE, "a command must come first; did you mean 'opt %s'?", name);
  else if (nearest)
    fail(error, ERROR_USAGE, "unknown command '%s'; did you mean '%s'?", name, nearest);
  else
    fail(error, ERROR_USAGE, "unknown command '%s'; see 'loopwright --help'", name);
  return NULL;
}

static bool dispatch(char **words, GError **error) {
  bool wants_help = g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, words[0]);
  if (wants_help && !words[1]) {
    print_help(stdout);
    return true;
  }
  if (g_str_equal(words[0], "--version")) {
    print_version();
    return true;
  }
  const Command *command = command_find(words[wants_help], error);
  return command &&
         command->run(command, wants_help ? (char *[]){"--help", NULL} : words + 1, error);
}

/* A write past the limit on file sizes then fails like any other. Children do not inherit this. */
static void survive_signal(int number G_GNUC_UNUSED) {}

/* The locale stays "C": numbers in generated code need their points, and paths are bytes. */
int main(int argc, char **argv) {
  if (argc < 2) {
    print_help(stderr);
    return ERROR_USAGE;
  }
  if (signal(SIGXFSZ, survive_signal) == SIG_IGN)
    signal(SIGXFSZ, SIG_IGN);
  g_autoptr(GError) error = NULL;
  bool done = dispatch(argv + 1, &error);
  if (done && (fflush(stdout) != 0 || ferror(stdout)))
    done = fail(&error, ERROR_INPUT, "cannot write standard output: %s", g_strerror(errno));
  if (done)
    return 0;
  if (!error)
    return ERROR_INPUT;
  bool ours = error->domain == LOOPWRIGHT_ERROR;
  if (*error->message)
    fprintf(stderr, "%s%s\n", ours ? "" : "loopwright: ", g_strchomp(error->message));
  return ours ? error->code : ERROR_INPUT;
}
