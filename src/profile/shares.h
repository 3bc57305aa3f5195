/* Divides the time of recordings among loops and lines. */
#pragma once

#include "profile/catalog.h"
#include "profile/sampler.h"

/* Times are those of the clock: threads that work at once share a moment. */
typedef struct {
  const SourceLoop *loop;
  double seconds;        /* with the loops inside it, and its calls */
  double own_seconds;    /* in no other ranked loop */
  double thread_seconds; /* `seconds`, times the threads that were busy */
  bool is_ranked;        /* or else it counts as part of the loop round it */
  GHashTable *inner; /* the ranked LoopTime next inside it, or in its calls -> double: seconds */
} LoopTime;

typedef struct {
  Arena *arena;
  Catalog *catalog;
  GHashTable
      *paths;       /* GBytes: the SourceLoops that a thread was in, innermost first -> its times */
  GPtrArray *times; /* LoopTime, by the index of its loop; filled by shares_rank */
  GHashTable *lines;  /* path -> line -> double: seconds, with calls */
  GHashTable *shared; /* a shared SourceLoop -> double: its seconds other than as written */
  GHashTable *bare;   /* a module -> double: the seconds in it with no line anywhere on the stack */
  double seconds, thread_seconds, loopless_seconds;
  long sample_count;
} Shares;

/* `catalog` must outlive it. */
Shares *shares_new(Catalog *catalog);
void shares_free(Shares *shares);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shares, shares_free)

void shares_add(Shares *shares, const Recording *recording);

/* Sums the times. Returns the ranked LoopTimes, longest first, with every changed region. */
GPtrArray *shares_rank(Shares *shares);

/* The seconds so far in each loop of the catalog: an array of double. */
GArray *shares_seconds(const Shares *shares);
