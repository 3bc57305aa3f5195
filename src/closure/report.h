/* What the commands print about a relation: one JSON object, which also has a text form. */
#pragma once

#include "closure/closure.h"
#include "closure/count.h"

#include <jansson.h>

/* Holds "version" and "relation". */
json_t *report_new(isl_union_map *relation);

/* Adds `text` as "closure", with "exact", "accuracy" and "method". */
void report_add_result(json_t *report, const char *text, const Closure *closure);
void report_add_closure(json_t *report, const Closure *closure);

/* Adds "sources", "isolated", "partition", "forest" and "schedule"; null for what is not found. */
void report_add_slices(json_t *report, isl_union_set *instances, isl_union_map *dependences,
                       const ClosureOptions *options);
void report_add_counts(json_t *report, const Counts *counts);
/* Says why the relation itself may hold too much, and so marks the results as over. */
void report_add_doubt(json_t *report, const char *doubt);

/* Ends with a newline. Free with g_free. */
char *report_format(json_t *report, bool as_json);
