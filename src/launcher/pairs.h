/* Keeps the bits of the pairs that gcc 12 fuses (see model/rounding.h), by comparing what it makes
   of a source with and without new loops. Each function does nothing for a NULL Pairs. */
#pragma once

#include "compiler/object.h"
#include "compiler/preprocessed.h"
#include "frontend/source.h"

typedef struct Pairs Pairs;

typedef enum { BUILD_BARE, BUILD_OURS } Build;

typedef enum {
  PAIRS_KEPT,
  PAIRS_NEED_FLAGS,       /* compile the same text again */
  PAIRS_NEED_FEWER_LOOPS, /* optimize the source again */
  PAIRS_LOST,
} PairsVerdict;

/* Why no loop may change, if the code is made only at the link, where nothing can be compared; or
   NULL. */
const char *fusing_at_link(const CompilerTraits *traits, const CompilerLine *line);

/* NULL if the compiler has no such fault, or it cannot matter. */
Pairs *pairs_new(const Preprocessed *preprocessed, const CompilerLine *line,
                 const Scratch *scratch);
void pairs_free(Pairs *pairs);

/* Adds to a call that makes code. */
void pairs_add_flags(const Pairs *pairs, Build build, GPtrArray *arguments);

/* Whether its text seems to have pairs, and the bare build has yet to be studied. */
bool pairs_are_likely(const Pairs *pairs, const Source *source);

/* Tells a source that is about to be optimized what has been learnt. */
void pairs_mark(Pairs *pairs, Source *source);

/* Whether the source may have pairs, and has not been compiled bare. */
bool pairs_lack_bare(const Pairs *pairs);

/* These follow the bare build, and then each of ours. */
PairsVerdict pairs_study_bare(Pairs *pairs);
PairsVerdict pairs_compare(Pairs *pairs);

/* Keeps other files from relying on their copies of functions whose own code is fused. */
void pairs_withhold(Pairs *pairs, Aliases *exports);
