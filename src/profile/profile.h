/* Profiles a program: runs it, and gives the JSON that docs/profile.md describes. */
#pragma once

#include "measure/compare.h"
#include "support/json.h"

typedef struct {
  char *const *command;
  bool keeps_output_clean; /* the program's standard output goes to standard error */
  bool compares;           /* with runs under LOOPWRIGHT_OFF=1 */
  CompareRules rules;
  int runs; /* of each version; 0 for one, or for as many as a comparison needs */
} ProfileOptions;

/* A program that fails, or whose results differ, still has a profile. */
json_t *profile_take(const ProfileOptions *options, GError **error);
