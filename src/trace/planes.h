/* Families of parallel planes c . x = d through the iteration space. */
#pragma once

#include "trace/matrix.h"

/* An example of each way in which an edge can meet the planes; no label where there is none. */
typedef struct {
  Arrow backward, within, forward;
} Crossings;

Crossings trace_crossings(const Trace *trace, const gint64 *normal);

/* "partition" if no edge leaves a plane, "wavefront" if all do and the same way, or "neither". */
const char *crossings_verdict(const Crossings *crossings);

/* How many of the planes hold an iteration. */
guint32 trace_plane_count(const Trace *trace, const gint64 *normal);

/* From the distance matrix: the partition into the most planes, of which there must be two; and the
   wavefront with the fewest, which must be fewer than the iterations. False if there is none. */
bool trace_find_partition(const Trace *trace, const GArray *distances, Vector *normal);
bool trace_find_wavefront(const Trace *trace, const GArray *distances, Vector *normal);

/* A unimodular T whose first column is `normal`, less any common factor. Within a plane, the points
   x T keep their order. NULL if its entries are too large. */
GArray *plane_complete(const gint64 *normal, int width);
