/* What a compiler would do under given flags. */
#pragma once

#include <stdbool.h>

/* Where a compiler rounds a * b + c once instead of twice. */
typedef enum { FUSES_NOWHERE, FUSES_IN_EXPRESSIONS, FUSES_ANYWHERE } Fusing;

typedef struct {
  bool is_clang;
  int clang_major; /* 0 for other compilers */
  bool openmp;
  bool has_fma; /* the target has the instruction */
  bool
      has_pairs_fault; /* its vectorizer fuses complex products under any flags, as gcc 12's does */
  bool fuses_pairs;    /* and the target lets it */
  bool reassociates;   /* the flags let it reorder floating-point sums */
  Fusing fusing;       /* set only by compiler_probe */
} CompilerTraits;
