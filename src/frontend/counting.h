/* What the head of a loop such as `for (i = 1; i < n; i += 2)` says about its trips. It is a guide
   for reports: the body may still change the counter, or leave. */
#pragma once

#include "frontend/tree.h"

typedef struct {
  const Variable *counter;
  const Node *start, *bound;
  long step;         /* not 0; negative when it counts down */
  bool is_inclusive; /* the counter takes the bound's value too */
} Counting;

bool loop_counting(const Node *loop, Counting *counting);

/* The trips of a loop that counts from `start` to `bound`. */
double counting_trips(const Counting *counting, double start, double bound);

/* Its trips, if it counts between constants so few times that a compiler may unroll it whole, and
   compute the calls on its counter itself; else 0. */
enum { MOST_UNROLLED = 64 };
long loop_unrolled_trips(const Node *loop, Counting *counting, gint64 *start);
