/* Which loops carry a dependence between two pieces. A step leaves most pieces as they were, so the
   answers are remembered. */
#pragma once

#include "transform/plan.h"

typedef struct {
  unsigned levels; /* a bit for each that carries it */
  int deepest;     /* the last of those, or -1 */
  long least;      /* the least distance there */
  bool is_in_body; /* some pair is in one iteration of all the loops that the pieces share */
} Carriers;

/* It holds isl objects, and must be freed before their context. */
typedef GHashTable CarrierMemo;
CarrierMemo *carrier_memo_new(void);

/* Before a picture of this region: bounds the memory. */
void carrier_memo_trim(CarrierMemo *memo, const Scop *scop);

Carriers carriers_find(CarrierMemo *memo, const Dependence *dependence, const Piece *source,
                       const Piece *sink);
