/* Finds the regions of a file, each as large as can be modelled, and optimizes them. */
#pragma once

#include "codegen/region.h"
#include "driver/script.h"

#define LEFT_AS_WRITTEN "left as written: " /* starts the outcome of a region with no patch */

/* Tiles of three loops or more, which may gain more than threads round them would. */
typedef enum { TILES_NONE, TILES_PLAIN, TILES_FOR_KERNEL } DeepTiles;

typedef struct {
  const Node *first, *last; /* consecutive statements */
  Patch *patch;             /* NULL if it stays as written */
  char *outcome;            /* what was done, or why nothing */
  char *script;             /* its part of the recorded script, or NULL */
  int depth;                /* of its loops; 0 if no other Plan could make it faster */
  bool is_threaded;
  bool is_shared;   /* by the Sharer. It keeps the loop as written, which may hold other regions */
  bool is_fallback; /* it is one of those */
  DeepTiles tiles;
  bool fears_fusing; /* -ffp-contract=off would let it be optimized, or its new loops run */
} Region;

/* Regions in the order of the text; the array owns them. One that stays as written may hold others.
   `functions` names those to look in; NULL for all. */
GPtrArray *regions_optimize(isl_ctx *ctx, const Source *source, char *const *functions,
                            Tactics tactics, Steering *steering);

/* "file:line:column: outcome" */
char *region_summary(const Source *source, const Region *region);
