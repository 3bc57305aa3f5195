/* The steps of the user's scripts, each with the lines of the source that it names. */
#pragma once

#include "driver/optimize.h"
#include "frontend/source.h"
#include "transform/script.h"

typedef enum {
  ORDER_STEP,    /* or a tactic */
  ORDER_REGION,  /* `region FIRST LAST`: fixes a region's extent */
  ORDER_SHARE,   /* `share @LINE`: threads a loop of any shape */
  ORDER_INSPECT, /* `inspect [LOOP] [STAKE%]` */
  ORDER_CHOICES, /* --loop: asks for the legal steps */
} OrderKind;

typedef struct {
  OrderKind kind;
  const Script *script;
  const ScriptStep *step;
  GArray *lines; /* unsigned; the first says which region it is for. Empty for all regions */
  gsize name_offset, name_length; /* of that first name, in the step */
  Position ends[2]; /* of a region: where its first and last statements start; column 0 for any */
  Position scope;   /* the start of the region stated last before it, if that has a column */
  int stake;
  bool is_taken;
  const char *obstacle; /* why the statements round its line were left as written */
} Order;

/* Order. NULL on an unknown step or name. */
GPtrArray *orders_read(Arena *arena, const Source *source, const OptimizeOptions *options,
                       GError **error);

/* Reports on these bytes of the step. */
bool order_fail(const Order *order, gsize offset, gsize length, const char *message,
                const char *notes, GError **error);

/* Says why no region took the step. */
bool order_fail_untaken(const Order *order, const Source *source, GError **error);

bool source_has_loop_at(const Node *node, const Source *source, unsigned line);
