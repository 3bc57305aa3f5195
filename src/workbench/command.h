/* Applies the steps of a command to one Plan, and words their refusals for the page. */
#pragma once

#include "trace/report.h"
#include "transform/script.h"
#include "transform/trail.h"

/* In these, `refusal` may be NULL. It gets {"message", "notes"} and, for a dependence, "remedy" and
   "statements". */

bool refuse_plainly(json_t **refusal, const char *format, ...) G_GNUC_PRINTF(2, 3);
Script *command_parse(const char *command, json_t **refusal);

/* One step, tactic or `tile-size`. */
bool command_take_step(Trail *trail, const char *step, json_t **refusal);

bool command_take(Trail *trail, const char *command, json_t **refusal);

/* The Plan that a command would give, or NULL. */
Plan *command_preview(const Plan *plan, const char *command, json_t **refusal);
