/* "Did you mean": the name nearest to a mistyped one. */
#include "support/spelling.h"

#include <glib.h>
#include <stdbool.h>

enum { LONGEST_NAME = 64 };

/* Insertions, deletions, replacements and swaps of neighbours. */
static gsize edit_distance(const char *a, const char *b) {
  gsize rows = MIN(strlen(a), LONGEST_NAME), columns = MIN(strlen(b), LONGEST_NAME);
  gsize cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
  for (gsize i = 0; i <= LONGEST_NAME; i++)
    cost[i][0] = cost[0][i] = i;
  for (gsize i = 1; i <= rows; i++)
    for (gsize j = 1; j <= columns; j++) {
      gsize best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
      best = MIN(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        best = MIN(best, cost[i - 2][j - 2] + 1);
      cost[i][j] = best;
    }
  return cost[rows][columns];
}

const char *spelling_nearest(const char *typed, const char *const *names) {
  gsize letters = strlen(typed + strspn(typed, "-"));
  const char *nearest = NULL;
  gsize least = MAX(letters / 3, 1) + 1;
  for (; *names; names++) {
    bool shortened = letters >= 3 && g_str_has_prefix(*names, typed);
    bool lengthened = strlen(*names) >= 3 && g_str_has_prefix(typed, *names);
    gsize distance = shortened || lengthened ? 1 : edit_distance(typed, *names);
    if (distance < least) {
      least = distance;
      nearest = *names;
    }
  }
  return nearest;
}
