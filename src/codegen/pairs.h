/* Which functions must stay as written, lest gcc 12 fuse the pairs in or near them otherwise. */
#pragma once

#include "frontend/source.h"

#define REFUSAL_FOR_PAIRS "new loops could change how gcc 12 fuses complex products near it"

/* False only if no inlining could give it any. */
bool source_may_have_pairs(const Source *source);

/* Sets `is_spared` in the function, and in those that it reaches through callees that pass the
   test. With no test, all do. */
typedef bool CalleeTest(const Function *callee, const void *data);
void function_spare(Function *function, CalleeTest *passes, const void *data);

/* Whether it is spared. Where builds cannot be compared, all functions of a file are if its text
   seems to have pairs, unless trials with gcc 12 fuse none. */
bool function_is_near_pairs(const Source *source, const Function *function);

/* For the text that `opt` is about to give: the condition for #if that keeps its new loops from
   gcc 12. NULL if trials with that compiler fuse no pair in it or in the source. */
const char *condition_for_pairs(const Source *source, const GString *optimized);
