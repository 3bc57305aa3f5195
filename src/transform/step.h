/* Hand steps. Each is a line of the script language (docs/scripts.md) that makes a new, verified
   Plan from an old one, or is refused. The old Plan is never changed, so undo is keeping it. */
#pragma once

#include "transform/labels.h"
#include "transform/verify.h"

typedef enum {
  REFUSAL_NONE,
  REFUSAL_SYNTAX,     /* an unknown step, loop or statement, or a malformed argument */
  REFUSAL_SHAPE,      /* the loops are not of a form that the step applies to */
  REFUSAL_DEPENDENCE, /* it would change the results */
  REFUSAL_BUDGET,
} RefusalKind;

/* Two instances that touch one cell, and that the step would swap or run at the same time. */
typedef struct {
  const Dependence *dependence;
  long source[MAX_DEPTH], sink[MAX_DEPTH];
  isl_set *sizes; /* the parameter values at which this happens: one point */
  bool is_race;   /* they would be in different iterations of a parallel loop */
} Conflict;

typedef struct {
  RefusalKind kind;
  char *message;
  gsize offset, length; /* the part of the step's text that it is about */
  /* The rest is for REFUSAL_DEPENDENCE. */
  Conflict conflict;
  Plan *attempt; /* the order that was refused; never make code from it */
} Refusal;

void refusal_clear(Refusal *refusal);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Refusal, refusal_clear)

/* Applies one step, such as "tile @12 64 64". Returns NULL if it is refused; `refusal` may be NULL,
   which spares the search for a conflict. Starts and ends an isl budget of its own. */
Plan *step_apply(const Plan *plan, const char *step, Refusal *refusal);

/* Shifts or skews, as "STEP; STEP", after which a refused step is accepted; or NULL. */
char *step_remedy(const Plan *plan, const char *step);

/* Located lines on a refusal for a dependence: the two accesses, and what would help. */
char *refusal_notes(const Plan *plan, const char *step, const Refusal *refusal);

/* Steps on this loop that are legal now, with typical sizes. The array owns the texts. */
GPtrArray *steps_legal(const Plan *plan, const char *label);

typedef struct Edit Edit;

typedef struct {
  const char *name;
  const char *arguments; /* as in a usage line */
  const char *purpose;
  bool (*edit)(Edit *edit);
} StepKind;

/* Ends with a NULL name. */
extern const StepKind step_kinds[];

const char *dependence_kind_name(DependenceKind kind);
