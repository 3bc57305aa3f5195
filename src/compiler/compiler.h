/* The user's C compiler, and what it would do under given flags. */
#pragma once

#include "compiler/line.h"

typedef struct {
  bool is_clang;
  int clang_major; /* 0 for other compilers */
  bool openmp;
  bool may_fuse; /* it may round a * b + c once, so results can depend on the shape of a loop */
} CompilerTraits;

/* Asks the compiler. `compiler` is its name and any words that must follow, as in `ccache gcc`. */
bool compiler_probe(char *const *compiler, const CompilerLine *line, CompilerTraits *traits,
                    GError **error);
