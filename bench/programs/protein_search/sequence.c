#include "sequence.h"
#include <stdio.h>
#include <stdlib.h>

void *emalloc(size_t bytes) {
  void *p = malloc(bytes);
  if (p == NULL) {
    fprintf(stderr, "cannot allocate %zu bytes\n", bytes);
    exit(EXIT_FAILURE);
  }
  return p;
}

unsigned draw(unsigned below) {
  static unsigned x = 2463534242u;
  x ^= x << 13;
  x ^= x >> 17;
  x ^= x << 5;
  return x % below;
}

struct sequence random_protein(int length) {
  struct sequence s = {length, emalloc(length)};
  for (int i = 0; i < length; i++)
    s.residues[i] = draw(ALPHABET);
  return s;
}

/* Copies the query over the host, with substitutions and deletions. */
void plant_homologue(struct sequence *host, const struct sequence *query) {
  int from = 0;
  for (int to = host->length / 4; to < host->length && from < query->length; to++) {
    if (draw(100) < 60)
      host->residues[to] = query->residues[from];
    from += draw(100) < 3 ? 3 : 1;
  }
}
