/* Guesses which other source of the project defines a function. A wrong guess costs only speed. */
#pragma once

#include "project/slice.h"

typedef struct {
  const char *path;
  Preprocessed *preprocessed;
  Outline *outline;
  Slicer *slicer;
} Sibling;

/* How one source is compiled. */
typedef struct {
  char *const *compiler;
  const CompilerLine *line; /* its other sources are looked at first */
  const char *source;
  const char *database; /* compile_commands.json or its folder; NULL to look for one */
  const Scratch *scratch;
} Invocation;

typedef struct Siblings Siblings;

Siblings *siblings_new(const Invocation *invocation);
void siblings_free(Siblings *siblings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Siblings, siblings_free)

/* Appends the paths of the files that were preprocessed, and of the headers that they include. */
void siblings_add_inputs(const Siblings *siblings, GPtrArray *paths);

/* One that defines a function of this name for other files; or NULL. `header` declares it. */
const Sibling *siblings_defining(Siblings *siblings, const char *name, const char *header);

typedef struct {
  const char *name;
  const Sibling *sibling; /* NULL if its file cannot be read */
} Definition;

/* Definition: the functions with so many parameters whose addresses seem to be taken, in the files
   near the source and this header of it. None if there are many. */
GArray *siblings_addressed(Siblings *siblings, int parameters, const char *header);
