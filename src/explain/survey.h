/* The explanations of several files, each as its JSON, taken together. */
#pragma once

#include "support/json.h"

/* How many regions were "optimized", and for each of the "reasons" for leaving one as written, the
   most frequent first, its "count" and its "places". */
json_t *survey_json(const json_t *explanations);
GString *survey_text(const json_t *survey, bool in_colour);

/* A SARIF 2.1.0 log with a result for each region. */
json_t *survey_sarif(const json_t *explanations);
