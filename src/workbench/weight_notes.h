/* Why a fusion score has not had its way. */
#pragma once

#include "workbench/history.h"

/* [{"statements": [LABEL, LABEL], "text"}], for the region's scores that its loops do not follow.
 */
json_t *weight_notes_json(const History *history, const Station *station, int region);
