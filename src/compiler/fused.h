/* Where gcc's vectorizer has fused pairs (see model/rounding.h), by gcc's own listing of the code.
 */
#pragma once

#include "support/words.h"

#include <stdbool.h>

typedef struct {
  const char *symbol;
  const char *function; /* of the source: it is that, or a clone or a part of it */
  bool is_fused, has_vectors;
  GString *behaviour; /* its fused code, and its uses of symbols that have one; or NULL */
} Compiled;

typedef GPtrArray Listing; /* Compiled */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, g_ptr_array_unref)

/* The flag that has a call of gcc write its listing. */
char *listing_flag(const char *path);
Listing *listing_read(const char *path); /* NULL if there is none */

const Compiled *listing_find(const Listing *listing, const char *symbol);

/* Whether the two would fuse the same products. NULL stands for code that was not emitted. */
bool compiled_fuse_alike(const Compiled *a, const Compiled *b);

/* Adds the flags that keep the vectorizer from a symbol, and leave its other options alone. */
void compiled_forbid_vectors(const Compiled *compiled, GPtrArray *flags);
