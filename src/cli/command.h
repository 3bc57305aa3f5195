/* What a subcommand is. Each is defined in the file of its name and listed in main.c. */
#pragma once

#include "support/diagnostic.h"

typedef struct Command Command;
struct Command {
  const char *name;
  const char *usage;   /* what follows the name */
  const char *purpose; /* one line */
  const char *example; /* what follows the name */
  /* `words` follow the name. main prints the error; its code is the exit status. */
  bool (*run)(const Command *command, char **words, GError **error);
};

extern const Command closure_command;
extern const Command slices_command;
extern const Command opt_command;
extern const Command check_command;
extern const Command steps_command;
extern const Command tactics_command;
extern const Command cc_command;
extern const Command explain_command;
extern const Command profile_command;
extern const Command trace_command;
extern const Command view_command;
extern const Command ooc_command;
