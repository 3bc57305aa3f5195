/* A C file as the user's compiler sees it: the output of its own preprocessor. */
#pragma once

#include "compiler/compiler.h"
#include "support/cleanup.h"

/* In `plain`, these stand for gcc's _Atomic, whose built-ins clang has for other types only. */
#define ATOMIC_QUALIFIER "_Shared"
#define ATOMIC_TYPE "_Common"

/* A line marker with this name enters declarations of the C library. */
#define STANDARD_PATH "<standard>"

/* A function of another file, of which the text holds a static copy. The strings are interned. A
   function of this file that a pointer may lead to counts as its own copy, with no guard. */
typedef struct {
  const char *name; /* NULL if only a pointer leads to it */
  const char *copy;
  const char *guard;      /* C for whether the program's function is the one that was copied */
  const char *guard_name; /* of the function that it calls */
  const char *address;    /* if a pointer may lead to it: C for it as a `void *` */
} Import;

/* From `offset` up to the next Passage, the text comes from one file. */
typedef struct {
  guint offset;
  unsigned text_line; /* of `offset`, in the preprocessed text */
  const char *path;   /* interned */
  unsigned line;      /* of `offset`, in that file */
  bool is_standard;   /* see headers.h */
} Passage;

typedef struct Preprocessed {
  GString *output;         /* as the preprocessor gave it */
  GString *text;           /* with its line markers */
  GString *plain;          /* the same length, with blanks for what a parser need not read */
  GArray *passages;        /* Passage */
  GHashTable *macros;      /* name -> value, of those that the compiler defines itself */
  GString *settings;       /* the definitions of the LOOPWRIGHT_ macros */
  GPtrArray *final_flags;  /* of the compiler proper, with those that a wrapper has added */
  GPtrArray *imports;      /* Import */
  GPtrArray *imports_need; /* the names of the user's functions and variables that they refer to */
  GArray *imported; /* guint: where each stretch of other files' text starts, and where it ends */
  CompilerTraits traits;
  bool has_openmp_pragmas; /* that the compiler obeys: those that it would ignore are blanked */
} Preprocessed;

/* Matches the flags that change what C means, and show in no macro. */
#define SILENT_FLAGS                                                                               \
  "^-f(wrapv|no-strict-(overflow|aliasing)|no-builtin|single-precision-constant)$"

/* Fails, with the reason, if compiling the result might differ from compiling `source`. It may
   write the line's dependency files, so the user's own call must follow it. */
Preprocessed *preprocessed_new(char *const *compiler, const CompilerLine *line, const char *source,
                               const Scratch *scratch, GError **error);
/* Takes `text`, which is that of `original` with more C in it. */
Preprocessed *preprocessed_with_text(const Preprocessed *original, GString *text);
void preprocessed_free(Preprocessed *preprocessed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Preprocessed, preprocessed_free)

const Passage *preprocessed_passage(const Preprocessed *preprocessed, guint offset);

/* Appends the paths of the user's files that it was made from, unless they are there. */
void preprocessed_add_inputs(const Preprocessed *preprocessed, GPtrArray *paths);

bool preprocessed_is_imported(const Preprocessed *preprocessed, guint offset);

/* Appends a line marker that gives the next line the place of `offset`. */
void preprocessed_append_marker(const Preprocessed *preprocessed, guint offset, GString *text);

/* Whether the user's own part of the text matches a regular expression. */
bool preprocessed_matches(const Preprocessed *preprocessed, const char *pattern);

/* Writes `text`, which is the preprocessed text with directives and macros of ours in it, as a file
   to compile under `-x cpp-output`. It is named as `source` is, and so are the compiler's outputs.
 */
char *preprocessed_write(const Preprocessed *preprocessed, const GString *text,
                         char *const *compiler, const CompilerLine *line, const char *source,
                         const Scratch *scratch, GError **error);
