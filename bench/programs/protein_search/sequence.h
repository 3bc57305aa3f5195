#ifndef SEQUENCE_H
#define SEQUENCE_H

#include <stddef.h>

#define ALPHABET 20

struct sequence {
  int length;
  unsigned char *residues; /* codes below ALPHABET */
};

struct scoring {
  int substitution[ALPHABET][ALPHABET];
  int gap_open, gap_extend;
};

struct alignment {
  int score, query_end, subject_end;
};

void *emalloc(size_t bytes);
struct sequence random_protein(int length);
void plant_homologue(struct sequence *host, const struct sequence *query);
unsigned draw(unsigned below);

struct alignment smith_waterman(const struct sequence *query, const struct sequence *subject,
                                const struct scoring *scoring);

#endif
