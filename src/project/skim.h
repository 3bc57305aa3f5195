/* A rough reading of a C file as it stands, without its headers and macros. */
#pragma once

#include "support/arena.h"

#include <stdbool.h>

typedef struct {
  const char *name; /* interned */
  int parameters;
  bool is_static;
} Sighting;

typedef struct {
  GPtrArray *functions; /* Sighting: each `NAME (...) {` outside any parentheses */
  GHashTable *exported; /* interned: the names of those that are not static */
  const char *text;
} Skim;

/* Its parts belong to `arena`, as `text` must. */
Skim skim_text(Arena *arena, const char *text);

/* Adds the interned identifiers that are given as values: after `return` or one of `=,({?:&`,
   and before no `(`. */
void skim_values(const Skim *skim, GHashTable *values);
