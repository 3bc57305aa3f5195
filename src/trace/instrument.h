/* Puts probes into a nest and into every function that it may call. */
#pragma once

#include "trace/expansion.h"
#include "trace/nest.h"
#include "trace/recorder.h"

typedef struct {
  Arena *arena;
  GArray *sites;           /* Site; number 0 is none */
  GHashTable *unseen;      /* the number of a SITE_UNSEEN -> Unseen */
  GPtrArray *texts;        /* GString for each unit; NULL where nothing is to change */
  GPtrArray *accumulators; /* for each loop, the numbers of the arrays that it only updates */
} Instrumented;

typedef struct {
  const char *name;
  Origin origin;
} Unseen;

/* `units` are Expansions, the first with the nest; one without a `source` is left alone. The names
   of arrays are added to `trace`. Reads that seem to meet no write are only watched, except at the
   sites in `aliased`, a set of numbers; if that is NULL, none is. */
Instrumented *instrument(const GPtrArray *units, const Nest *nest, Trace *trace,
                         GHashTable *aliased, GError **error);
void instrumented_free(Instrumented *instrumented);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Instrumented, instrumented_free)
