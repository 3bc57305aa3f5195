/* What imports.c, which chooses functions, shares with copies.c, which writes them. */
#pragma once

#include "project/imports.h"

typedef struct {
  const Outline *outline;
  const Entity *entity;
} Holder;

typedef struct {
  Arena *arena;
  const Outline *home;
  Siblings *siblings;
  GHashTable *home_words;   /* all its identifiers */
  GHashTable *live_words;   /* those in code that may be compiled */
  guint position;           /* the token before which text is being inserted */
  const char *next_pragma;  /* of visibility, after that token; or NULL */
  int open_pragmas;         /* those before it that push, less those that pop */
  GString *text;            /* up to that token */
  GHashTable *names, *tags; /* interned -> Holder: what copies have added under its own name */
  GHashTable *spellings;    /* Entity or base Declaration -> its new name */
  GHashTable *settled;      /* Declaration: written, or the same as one in scope */
  GHashTable *records;      /* the interned key of each struct so far -> the Outline that has it */
  GPtrArray *variables;     /* Entity: the static ones that copies share with their files */
  GPtrArray *needs;         /* see `imports_need` */
  GHashTable *tried;        /* the names of external functions */
  GHashTable *copies;       /* such a name -> that of its copy */
  GHashTable *added;        /* the Entity of a function -> its Import */
  GHashTable *targets;      /* Import: those that a pointer may lead to */
  guint64 copied_arities;   /* of the calls through pointers in the copies */
  guint64 arities;          /* of the calls through pointers whose targets have been sought */
  GString *ending;          /* what follows the file's own text */
  GPtrArray *imports;       /* Import */
  guint serial;
} Importer;

/* Appends the slice and a copy of its function, unless a name in it means something else here. */
void copy_slice(Importer *importer, const Sibling *sibling, const Slice *slice);

/* Adds the structs that these tokens define to `records`. */
void importer_note_records(Importer *importer, const Outline *outline, guint from, guint to);

/* A name like `base` that neither file has. */
const char *importer_name(Importer *importer, const Outline *other, const char *base);
