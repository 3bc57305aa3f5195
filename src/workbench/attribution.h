/* A station's C, with #line directives that name the loop which each line is in. A profile of its
   lines is then a profile of the loop tree. */
#pragma once

#include "profile/loop_costs.h"
#include "workbench/history.h"

GString *attributed_code(const History *history, const Station *station);
