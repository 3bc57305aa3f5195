/* The loops and statements of one text of a file, described so that they can be found in another.
   Steps name them by line; a census says what stood on that line. */
#pragma once

#include "trace/report.h"
#include "transform/plan.h"

/* {"sites": [...]}, in the order of the text. Each site has its "function", its "line", the index
   of the "loop" round it or -1, whether it "is_loop", its "code" without comments or layout (of a
   loop, the header), and the "labels" that `written`, the Plans as written, give it. */
json_t *census_take(const Source *source, const GPtrArray *written);
