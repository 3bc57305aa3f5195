/* A C file with its macros and its own headers expanded, so that every access has text of its own.
   System headers stay as #include lines: libclang cannot read gcc's expansion of them. */
#pragma once

#include "frontend/source.h"
#include "measure/program.h"

typedef struct {
  const char *file; /* interned */
  int line;
} Origin;

typedef struct {
  GString *text;
  GArray *origins;    /* Origin, for each line of the text */
  guint mark;         /* the offset of `#pragma loopwright trace`, else of `#pragma scop`; or 0 */
  GArray *assertions; /* guint: the offset of each `#pragma loopwright independent` */
  guint code_hash;    /* of all but the directives */
  const char *file;   /* as the origins name it */
  Source *source;     /* the text parsed; left to the caller to set, and freed with the rest */
  Program *program;   /* likewise, for a file of the project: it has flags of its own */
} Expansion;

/* `output` is what `cc -E -dD -dI` printed. */
Expansion *expansion_new(const char *output);
void expansion_free(Expansion *expansion);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Expansion, expansion_free)

Origin expansion_origin(const Expansion *expansion, const Node *node);
bool expansion_asserts_independence(const Expansion *expansion, const Node *loop);
