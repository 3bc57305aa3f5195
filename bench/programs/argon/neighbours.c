/* Verlet lists, built from linked cells. */
#include "memory.h"
#include "system.h"

static int cell_of(double x, double box, int cells) {
  int c = (int)(x / box * cells);
  return c < cells ? c : cells - 1;
}

void build_neighbours(System *s) {
  const double range = CUTOFF + SKIN;
  int nc = (int)(s->box / range);
  if (nc < 3) {
    fprintf(stderr, "the box is too small for the cutoff\n");
    exit(EXIT_FAILURE);
  }
  int *head = checked_calloc(nc * nc * nc, sizeof(int));
  int *next = checked_calloc(s->atoms->n, sizeof(int));
  for (int c = 0; c < nc * nc * nc; c++)
    head[c] = -1;
  for (int i = 0; i < s->atoms->n; i++) {
    int c = 0;
    for (int m = 0; m < 3; m++)
      c = c * nc + cell_of(s->atoms->r[i][m], s->box, nc);
    next[i] = head[c];
    head[c] = i;
  }

#pragma omp parallel for schedule(dynamic, 64)
  for (int i = 0; i < s->atoms->n; i++) {
    int home[3], found = 0;
    for (int m = 0; m < 3; m++)
      home[m] = cell_of(s->atoms->r[i][m], s->box, nc);
    for (int dx = -1; dx <= 1; dx++)
      for (int dy = -1; dy <= 1; dy++)
        for (int dz = -1; dz <= 1; dz++) {
          int cx = (home[0] + dx + nc) % nc;
          int cy = (home[1] + dy + nc) % nc;
          int cz = (home[2] + dz + nc) % nc;
          for (int j = head[(cx * nc + cy) * nc + cz]; j > i; j = next[j]) {
            double r2 = 0.0;
            for (int m = 0; m < 3; m++) {
              double d = minimum_image(s->atoms->r[i][m] - s->atoms->r[j][m], s->box);
              r2 += d * d;
            }
            if (r2 >= range * range)
              continue;
            if (found == MAX_NEIGHBOURS) {
              fprintf(stderr, "atom %d has too many neighbours\n", i);
              exit(EXIT_FAILURE);
            }
            s->neighbours->list[i * MAX_NEIGHBOURS + found++] = j;
          }
        }
    s->neighbours->count[i] = found;
  }
  free(head);
  free(next);
}
