/* The weights that a script has set, summed over lists of pieces. */
#include "tactics/weights.h"

int fusion_score(const Plan *plan, const GPtrArray *first, const GPtrArray *second) {
  int score = 0;
  for_each (Piece, a, first)
    for_each (Piece, b, second)
      score += plan_weight(plan, WEIGHT_FUSION, a->statement, b->statement);
  return score;
}

int heaviest_weight(const Plan *plan, WeightKind kind, const GPtrArray *pieces) {
  int heaviest = 0;
  for_each (Piece, piece, pieces)
    heaviest = MAX(heaviest, plan_weight(plan, kind, piece->statement, NULL));
  return heaviest;
}
