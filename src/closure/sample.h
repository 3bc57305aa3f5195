/* A case of a relation that is small enough to draw. */
#pragma once

#include "closure/count.h"

typedef struct {
  isl_set *values;          /* of the parameters */
  isl_union_set *instances; /* at those values; NULL if no case was found */
  isl_union_map *dependences;
  bool is_given;   /* the values are the user's */
  bool is_cropped; /* only the first few values of each coordinate are kept */
} Sample;

/* Takes the user's `assignments` if they make a small case. `result` may bring more parameters. */
Sample sample_find(isl_union_set *instances, isl_union_map *dependences, isl_union_map *result,
                   char *const *assignments);
void sample_clear(Sample *sample);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sample, sample_clear)

/* These take their second argument, and keep what lies among the sample's instances. */
isl_union_set *sample_set(const Sample *sample, isl_union_set *set);
isl_union_map *sample_map(const Sample *sample, isl_union_map *map);

/* "n = 12, m = 3"; "" if no parameter has a value. */
char *values_text(isl_set *values);
