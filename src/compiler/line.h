/* A gcc or clang command line, sorted by what each argument is for. */
#pragma once

#include "support/diagnostic.h"
#include "support/words.h"

/* Matches the start of flags that a call of our own must not repeat. */
#define WRITES_FILES                                                                               \
  "-(-?save-(temps|stats)|-serialize-diag|aux-info|fdump-|fopt-info|ftime-trace|fproc-stat)"

typedef enum {
  ROLE_FLAG = 1 << 0,       /* says how to compile: -I, -D, -O2, -std=, and all we do not know */
  ROLE_SOURCE = 1 << 1,     /* a C file */
  ROLE_INPUT = 1 << 2,      /* any other file */
  ROLE_OUTPUT = 1 << 3,     /* -o */
  ROLE_STAGE = 1 << 4,      /* where to stop: -c, -S, -E, -M, -fsyntax-only */
  ROLE_DEPENDENCY = 1 << 5, /* -MD and its companions */
  ROLE_LINK = 1 << 6,       /* -l, -L, -Wl, */
  ROLE_LANGUAGE = 1 << 7,   /* -x */
  ROLE_ANY = (1 << 8) - 1,
} Role;

typedef struct {
  Role role;
  char *word;
  char *operand; /* the next word, where the option takes it */
} CompilerArgument;

typedef struct {
  GArray *arguments; /* of CompilerArgument, with response files expanded */
  bool has_response_file;
} CompilerLine;

/* `words` follow the compiler's name; NULL is an empty line. A relative response file is looked
   for in `directory`, or NULL for the current one. */
CompilerLine *compiler_line_parse(char *const *words, const char *directory);
void compiler_line_free(CompilerLine *line);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CompilerLine, compiler_line_free)

static inline CompilerArgument *compiler_line_at(const CompilerLine *line, guint index) {
  return &g_array_index(line->arguments, CompilerArgument, index);
}

/* Appends to `words` the arguments that have one of `roles`. */
void compiler_line_select(const CompilerLine *line, unsigned roles, GPtrArray *words);

/* Whether an argument is exactly `word`. */
bool compiler_line_has(const CompilerLine *line, const char *word);

bool compiler_line_has_role(const CompilerLine *line, unsigned roles);

/* The last argument that matches a regular expression, or NULL. */
const char *compiler_line_find(const CompilerLine *line, const char *pattern);

/* Appends the arguments of ROLE_FLAG that match a regular expression. */
void compiler_line_select_flags(const CompilerLine *line, const char *pattern, GPtrArray *words);

/* Appends the flags that choose the target, the dialect and the arithmetic. None of them writes a
   file or defines a macro of the user's. */
void compiler_line_select_target(const CompilerLine *line, GPtrArray *words);

/* The value of the last `option`, joined to it or not, or NULL. */
const char *compiler_line_value(const CompilerLine *line, const char *option);

/* The file that -o or --output names, or NULL. */
const char *compiler_line_output(const CompilerLine *line);

/* The value of `argument` if it is `option`, or NULL. */
const char *compiler_argument_value(const CompilerArgument *argument, const char *option);
void compiler_argument_append(const CompilerArgument *argument, GPtrArray *words);

/* The name that a compiler gives to what it makes of `source`: "dir/a.c" and "o" give "a.o". */
char *compiler_output_name(const char *source, const char *suffix);

/* The text of an @FILE that holds `words`. */
GString *response_file_join(char *const *words);
