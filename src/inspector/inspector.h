/* Finds at run time which iterations of a sweep may run together. A sweep is a counted loop, or
   two, that writes an array and subscripts it from a table. */
#pragma once

#include "codegen/patch.h"

/* The most that inspecting may cost, in percent of the time that the sweep's repeats should take.
   It is lost if the levels then prove too thin. */
enum { STAKE_WHEN_ASKED = 40, STAKE_BY_DEFAULT = 5 };

typedef struct {
  const Node *loop;
  const Node *scope;     /* the loop across which its levels are kept; it may be `loop` */
  GPtrArray *overwrites; /* the calls in the scope before which the tables are tested */
  bool is_recurrence;    /* it computes from elements, found through a table, of an array that it
                            writes */
  const char *refusal;   /* why it cannot be inspected; or NULL */
  struct Sweep *sweep;
} Inspection;

/* NULL if the loop is no sweep. `taken` holds the names that the file's inspections have used. */
Inspection *inspection_new(Arena *arena, const Source *source, const Node *loop, GHashTable *taken);

/* For one without a refusal. */
Patch *inspection_patch(const Inspection *inspection, int stake);
