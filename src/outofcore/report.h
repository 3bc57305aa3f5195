/* A job's plan for people and programs to read. */
#pragma once

#include "outofcore/tiling.h"

#include <jansson.h>

json_t *job_json(const JobPlan *job);

/* From the JSON, so that the two cannot differ. */
GString *plan_text(const json_t *plan);

/* The tiles of each stage on two dimensions of its main array, as SVG. */
GString *job_picture(const JobPlan *job);
