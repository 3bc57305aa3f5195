/* A station's C, with #line directives that name the loop which each line is in. A profile of its
   lines is then a profile of the loop tree. */
#pragma once

#include "workbench/history.h"

/* The file that the directives name. The line is 1 + region * LOOPS_PER_REGION + loop, and a
   region's loops are numbered in the order of the text. */
#define ATTRIBUTED_FILE "loopwright-loop"
enum { LOOPS_PER_REGION = 1 << 14 };

GString *attributed_code(const History *history, const Station *station);
