/* The tactics that rest on transitive closure: slices and free schedules. */
#pragma once

#include "closure/body.h"
#include "tactics/strategy.h"

/* Treats the nests that have no threads yet; one that gives nothing is searched for smaller ones.
   STRATEGY_AUTO takes slices or steps only where they should beat the loops as they are.
   With a `tile` size, the free schedule is one of tiles. The result is verified. NULL, with a
   static `reason`, if nothing is found. Sets its own budgets. */
Plan *plan_by_strategy(const Plan *start, Strategy strategy, int tile, const char **reason);

/* What the files of the strategies share. */
typedef struct {
  bool must_pay;
  int tile;
  ClosureOptions closure;
  const char *reason; /* the first that was given */
} SearchState;

bool search_fail(SearchState *state, const char *reason);
void search_start_budget(const SearchState *state, const Body *body);

/* Each sets its own budgets, and returns whether it has changed the Plan. */
bool slice_by_lattice(SearchState *state, Body *body, bool needs_many);
bool slice_by_closure(SearchState *state, Body *body);
bool slice_by_following(SearchState *state, Body *body);
bool schedule_freely(SearchState *state, Body *body);
