/* The one verifier. Every Plan passes it before code is made from it. */
#pragma once

#include "transform/plan.h"

typedef enum {
  FAULT_NONE,
  FAULT_REVERSED, /* a sink would run before its source */
  FAULT_CARRIED,  /* a threaded, vector or kernel loop carries a dependence */
  FAULT_SHAPE,    /* instances are lost or repeated, or a kernel is not one */
  FAULT_BUDGET,
} FaultKind;

typedef struct {
  FaultKind kind;
  const Dependence *dependence;
  const PlanLoop *loop; /* NULL when it is the order of the text that is wrong */
  isl_set *pairs;       /* [[source] -> [sink]]: those at fault */
} Fault;

void fault_clear(Fault *fault);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fault, fault_clear)

/* `fault` may be NULL. */
bool plan_verify(const Plan *plan, Fault *fault);

/* Checks the buffers that plan_with_storage lays out. */
bool plan_verify_storage(const Plan *plan);

/* Checks only the dependences within one loop, after a change that is confined to it. */
bool plan_verify_nest(const Plan *plan, Nest nest, Fault *fault);

/* Whether the loop carries the dependence: some pair is in two of its iterations, and in the same
   iteration of each loop outside. */
bool nest_carries(const Plan *plan, Nest nest, const Dependence *dependence);
