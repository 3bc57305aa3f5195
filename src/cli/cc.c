/* loopwright cc: stands in front of a compiler in an existing build. */
#include "cli/arguments.h"
#include "launcher/launcher.h"
#include "profile/saved.h"
#include "support/isl.h"
#include "support/words.h"

static bool cc_run(const Command *command, char **words, GError **error) {
  gboolean verbose = FALSE, quiet = FALSE, one_thread = FALSE;
  g_autofree char *saved = NULL;
  const GOptionEntry entries[] = {
      {"verbose", 'v', 0, G_OPTION_ARG_NONE, &verbose, "Say what was done to each region", NULL},
      {"quiet", 'q', 0, G_OPTION_ARG_NONE, &quiet, "Add nothing to the compiler's messages", NULL},
      {"one-thread", 0, 0, G_OPTION_ARG_NONE, &one_thread, "Let no new loop start threads", NULL},
      {"profile", 0, 0, G_OPTION_ARG_FILENAME, (gpointer)&saved,
       "Optimize only the loops that are hot in this saved profile", "FILE"},
      G_OPTION_ENTRY_NULL};
  g_autoptr(Arguments) arguments = arguments_parse(
      command, words, entries, TAKES_OPTIMIZE | TAKES_COMMAND | TAKES_SCRIPT_FILES, error);
  g_autoptr(json_t) profile = arguments && saved ? profile_load(saved, error) : NULL;
  if (!arguments || (saved && !profile))
    return false;
  g_autoptr(GPtrArray) call = words_new();
  words_add(call, arguments->file);
  words_add_all(call, arguments->words);
  Verbosity verbosity = verbose ? VERBOSITY_SUMMARIES : quiet ? VERBOSITY_QUIET : VERBOSITY_NOTES;
  g_autoptr(GPtrArray) own = words_new();
  for (guint i = 0; i + call->len < g_strv_length(words); i++)
    words_add(own, words[i]);
  int status = 0;
  numbers_recycle();
  if (!launcher_run(words_view(call), &arguments->options,
                    (LaunchOptions){verbosity, one_thread, words_view(own), profile}, &status,
                    error))
    return false;
  if (status != 0) /* the compiler has said why */
    g_set_error_literal(error, LOOPWRIGHT_ERROR, status, "");
  return status == 0;
}

const Command cc_command = {
    .name = "cc",
    .usage = "[OPTION...] COMPILER ARGUMENT...",
    .purpose = "Optimize each C file that a compiler is given, as in make CC=\"loopwright cc gcc\"",
    .example = "gcc -O3 -c prog.c",
    .run = cc_run,
};
