/* The user's own OpenMP directives. */
#pragma once

#include "frontend/source.h"

typedef struct {
  bool is_parallel, is_for, is_simd; /* none, for any other construct */
  int collapse;                      /* how many loops it binds; 0 for a bare `parallel` */
  bool has_other_clause;             /* than those below and those that only advise */
  bool restricts_names;              /* by `default`: new code in it might not compile */
  /* Variable: those that the statement names */
  GPtrArray *privates, *first_privates, *last_privates, *reductions;
  GPtrArray *reducers; /* for each reduction, its operator */
} OpenmpConstruct;

/* What the one directive before a statement says. Its lists belong to `arena`. */
OpenmpConstruct source_openmp_before(const Source *source, const Node *statement, Arena *arena);
