/* Copies of a Plan share their isl objects, which never change, so addresses tell a question. */
#include "workbench/carriers.h"

/* The memo starts afresh when it has so many more answers than the region has dependences. */
enum { SPARE_ANSWERS = 300, ANSWERS_PER_DEPENDENCE = 4 };

/* Compared byte by byte. Unused values are NULL. */
typedef struct {
  const Dependence *dependence;
  isl_set *domains[2];
  isl_aff *values[2][MAX_LEVELS];
} Question;

/* Holding references keeps the addresses from being used again. */
static void question_free(void *data) {
  Question *question = data;
  for (int side = 0; side < 2; side++) {
    isl_set_free(question->domains[side]);
    for (int level = 0; level < MAX_LEVELS; level++)
      isl_aff_free(question->values[side][level]);
  }
  g_free(question);
}

static guint question_hash(const void *data) {
  const Question *question = data;
  guint hash = g_direct_hash(question->dependence);
  for (int side = 0; side < 2; side++)
    for (int level = 0; level < MAX_LEVELS && question->values[side][level]; level++)
      hash = 31 * hash + g_direct_hash(question->values[side][level]);
  return hash;
}

static gboolean questions_are_equal(const void *a, const void *b) {
  return memcmp(a, b, sizeof(Question)) == 0;
}

CarrierMemo *carrier_memo_new(void) {
  return g_hash_table_new_full(question_hash, questions_are_equal, question_free, g_free);
}

static Question *question_new(const Dependence *dependence, const Piece *source,
                              const Piece *sink) {
  Question *question = g_new0(Question, 1);
  question->dependence = dependence;
  for (int side = 0; side < 2; side++) {
    const Piece *piece = side ? sink : source;
    question->domains[side] = isl_set_copy(piece->domain);
    for (int level = pieces_common_depth(source, sink); level-- > 0;)
      question->values[side][level] = isl_aff_copy(piece->values[level]);
  }
  return question;
}

static Carriers follow(const Dependence *dependence, const Piece *source, const Piece *sink) {
  Carriers carriers = {.deepest = -1};
  int common = pieces_common_depth(source, sink);
  g_autoptr(isl_set) pairs = pairs_between(dependence, source, sink);
  for (int level = 0; !proven(isl_set_is_empty(pairs)); level++) {
    if ((carriers.is_in_body = level == common))
      break;
    g_autoptr(isl_aff) gap = pairs_distance(pairs, source->values[level], sink->values[level]);
    g_autoptr(isl_set) apart = isl_set_intersect(
        isl_set_copy(pairs), isl_pw_aff_non_zero_set(isl_pw_aff_from_aff(isl_aff_copy(gap))));
    if (!proven(isl_set_is_empty(apart))) {
      carriers = (Carriers){carriers.levels | 1U << level, level, 1, false};
      value_to_long(isl_set_min_val(apart, gap), &carriers.least);
    }
    pairs = isl_set_intersect(pairs, isl_pw_aff_zero_set(isl_pw_aff_from_aff(isl_aff_copy(gap))));
  }
  return carriers;
}

Carriers carriers_find(CarrierMemo *memo, const Dependence *dependence, const Piece *source,
                       const Piece *sink) {
  Question *question = question_new(dependence, source, sink);
  const Carriers *known = g_hash_table_lookup(memo, question);
  Carriers carriers = known ? *known : follow(dependence, source, sink);
  if (known || budget_spent(isl_set_get_ctx(source->domain)))
    question_free(question);
  else
    g_hash_table_insert(memo, question, g_memdup2(&carriers, sizeof carriers));
  return carriers;
}

void carrier_memo_trim(CarrierMemo *memo, const Scop *scop) {
  if (g_hash_table_size(memo) > SPARE_ANSWERS + ANSWERS_PER_DEPENDENCE * scop->dependences->len)
    g_hash_table_remove_all(memo);
}
