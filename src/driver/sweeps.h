/* The sweeps of a function that get an inspector. They are chosen before any region is, as their
   code reaches out to the loops round them. */
#pragma once

#include "driver/script.h"
#include "driver/sharer.h"
#include "inspector/inspector.h"

typedef struct {
  const Inspection *inspection; /* it has a refusal only under --strategy inspect */
  int stake;
} ChosenSweep;

typedef struct {
  Arena *arena;
  const Source *source;
  Steering *steering;
  Sharer *sharer;
  GHashTable *names;
  GPtrArray *chosen; /* ChosenSweep, in the order of the text */
} Sweeps;

Sweeps sweeps_new(Arena *arena, const Source *source, Steering *steering, Sharer *sharer);

/* Forgets those of the last function. `is_open` says whether a statement may be changed at all. */
void sweeps_choose(Sweeps *sweeps, const Function *function, NodeTest *is_open, const void *data);

const ChosenSweep *sweeps_find(const Sweeps *sweeps, const Node *loop);

/* Whether a statement holds any of their code, and so must stay in its place. */
bool sweeps_reach_into(const Sweeps *sweeps, const Node *statement);

char *sweep_outcome(const Source *source, const Inspection *inspection);
