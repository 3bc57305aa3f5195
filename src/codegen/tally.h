/* What a region of `cc` counts while its program is profiled: its entries, how each ended, and the
   trips of its loops as written. runtime/region_tally.h does the counting. */
#pragma once

#include "frontend/source.h"
#include "support/writer.h"

#define TALLY_SECTION "loopwright_tallies"
#define PROFILING "LOOPWRIGHT_PROFILE=1" /* in the environment */

/* All but the first are tests that sent the entry to the user's loops. */
typedef enum {
  ENDING_NEW_LOOPS,
  ENDING_TOO_SMALL,
  ENDING_SLOWER,
  ENDING_OVERLAP,
  ENDING_RANGE,
  ENDING_ROUNDING,
  ENDING_BUILD,
  ENDING_MEMORY,
  ENDING_OFF,
  ENDING_NO_THREADS,
  ENDING_CHECK, /* of a loop that speculates */
  ENDING_COUNT,
} Ending;

/* A tally is an array of 64-bit words. After its head come two for each loop, in the order of the
   text: its iterations in the entries that were measured, and its most trips. Both stay 0 if its
   trips cannot be known beforehand. */
enum { TALLY_KEY, TALLY_LOOPS, TALLY_ENTRIES, TALLY_MEASURED, TALLY_ENDINGS, TALLY_HEAD = 16 };
G_STATIC_ASSERT(TALLY_ENDINGS + ENDING_COUNT <= TALLY_HEAD);

/* Tells the region that starts here from others in its program. It is never 0. */
guint64 tally_key(const Source *source, const Node *first);

/* Opens the frame of a region, if the source is preprocessed. */
void write_tally_opening(Writer *writer, const Source *source, const Node *first, const Node *last);

/* What follows the new loops, in preprocessed text. */
#define TALLY_CLOSING "LW_COUNT(0);"

/* A condition that holds when `test` does, and notes `ending` when it does not. */
const char *tally_test(Arena *arena, const Source *source, Ending ending, const char *test);
