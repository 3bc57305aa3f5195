/* The command-line grammar that the subcommands share: OPTIONS FILE [WORDS] [-- COMPILER FLAGS]. */
#pragma once

#include "cli/command.h"
#include "driver/optimize.h"

typedef enum {
  TAKES_SOURCE = 1 << 0,       /* the operand is a C file: -p DIR, and compiler flags after `--` */
  TAKES_OPTIMIZE = 1 << 1,     /* the options that fill OptimizeOptions */
  TAKES_WORDS = 1 << 2,        /* more operands may follow the first */
  TAKES_COMMAND = 1 << 3,      /* options end at the first operand; the rest are its `words` */
  TAKES_SCRIPT = 1 << 4,       /* --script and --apply */
  TAKES_STRATEGY = 1 << 5,     /* --strategy and --tile */
  TAKES_PROGRAM = 1 << 6,      /* with TAKES_COMMAND: `--` may stand before the first operand */
  TAKES_SCRIPT_FILES = 1 << 7, /* only --script */
  TAKES_PROJECT = 1 << 8,      /* with -p, the operand may be left out, and is then empty */
} Takes;

typedef struct {
  char *file;            /* the first operand */
  char **words;          /* the other operands */
  char *database;        /* -p, or NULL */
  char **extra_words;    /* what follows `--` */
  char **compiler_words; /* flags from -p, then all that follows `--`: for building */
  OptimizeOptions
      options; /* its compiler_flags lack other sources, libraries and -o: for parsing */
} Arguments;

/* `entries` are the command's own options, or NULL; `takes` is a set of Takes. Declare options that
   take text as G_OPTION_ARG_FILENAME: G_OPTION_ARG_STRING rejects bytes outside the locale.
   --help prints the help and exits. */
Arguments *arguments_parse(const Command *command, char **words, const GOptionEntry *entries,
                           unsigned takes, GError **error);

/* GOptionEntry: those of both lists, either of which may be NULL. */
GArray *entries_joined(const GOptionEntry *first, const GOptionEntry *second);

/* Fails if writing to `output`, which may be NULL, would overwrite an input. */
bool arguments_check_output(const Arguments *arguments, const char *output, GError **error);

void arguments_free(Arguments *arguments);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arguments, arguments_free)
