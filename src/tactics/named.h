/* Tactics as script steps. A tactic chooses steps by itself, takes those that are legal, and leaves
   them on the trail. It is never refused for a dependence: at worst it does nothing. */
#pragma once

#include "tactics/pipeline.h"
#include "transform/trail.h"

typedef struct {
  const char *name;
  const char *const *words; /* the options given */
  int number;               /* 0 if none is */
  Tactics defaults;
  /* Told of each tactic when it is done, those within `auto` too. May be NULL. */
  void (*observe)(const char *tactic, const Plan *plan, void *observer);
  void *observer;
} TacticCall;

typedef void TacticRun(Trail *trail, const TacticCall *call);

typedef struct {
  const char *name;
  const char *options; /* as in a usage line: words, and a number if one is in capitals */
  const char *purpose;
  TacticRun *run;
} NamedTactic;

/* Ends with a NULL name. */
extern const NamedTactic named_tactics[];

/* The tactic that the step starts with, or NULL. */
const NamedTactic *tactic_find(const char *step);

/* Takes any step of a script, a tactic or not. `call` gives the defaults and the observer. */
bool trail_take(Trail *trail, const char *step, TacticCall call, Refusal *refusal);

TacticRun tactic_pluto, tactic_feautrier;
TacticRun tactic_fusion;
TacticRun tactic_slices, tactic_free;
TacticRun tactic_tiling, tactic_stride_order, tactic_threads, tactic_vectors;

/* Threads and vectors for one outermost loop. */
void nest_add_threads(Trail *trail, Nest nest);
void nest_add_vectors(Trail *trail, Nest nest);

/* Takes the step, after shifts or skews if it needs them. */
bool trail_try_with_remedy(Trail *trail, const char *step);
