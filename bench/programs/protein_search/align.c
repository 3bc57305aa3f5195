/* Local alignment with affine gaps (Gotoh), in linear space. */
#include "sequence.h"
#include <stdlib.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))

struct alignment smith_waterman(const struct sequence *query, const struct sequence *subject,
                                const struct scoring *scoring) {
  struct alignment best = {0, 0, 0};
  int *H = emalloc((query->length + 1) * sizeof(int));
  int *E = emalloc((query->length + 1) * sizeof(int));

  for (int j = 0; j <= query->length; j++)
    H[j] = E[j] = 0;
  for (int i = 1; i <= subject->length; i++) {
    const int *row = scoring->substitution[subject->residues[i - 1]];
    int diagonal = 0, F = 0;
    for (int j = 1; j <= query->length; j++) {
      E[j] = MAX(E[j] - scoring->gap_extend, H[j] - scoring->gap_open);
      F = MAX(F - scoring->gap_extend, H[j - 1] - scoring->gap_open);
      int h = MAX(diagonal + row[query->residues[j - 1]], 0);
      h = MAX(h, MAX(E[j], F));
      diagonal = H[j];
      H[j] = h;
      if (h > best.score) {
        best.score = h;
        best.query_end = j;
        best.subject_end = i;
      }
    }
  }
  free(H);
  free(E);
  return best;
}
