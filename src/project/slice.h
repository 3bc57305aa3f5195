/* All the declarations that give a function its meaning, and the symbols that stand for it.

   An object file built through `cc` gives each function a second, hidden name that holds a hash of
   its slice and flags. Code that relies on the function's text refers to that name weakly, and
   tests that it has the function's address. So it notices an edit, other flags and a replacement
   alike. The static variables of a slice get hidden names too, through which a copy reaches them.
 */
#pragma once

#include "compiler/object.h"
#include "project/outline.h"

typedef struct {
  const Entity *function;
  GPtrArray *declarations; /* in the order of the text */
  GPtrArray *statics;      /* Entity: the variables that must be shared, not copied */
  GPtrArray *externals;    /* Entity: the functions and variables that the linker supplies */
  char *symbol;
} Slice;

typedef struct Slicer Slicer;

/* `line` has the flags under which the functions are, or are taken to be, compiled. */
Slicer *slicer_new(const Outline *outline, const CompilerLine *line);
void slicer_free(Slicer *slicer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Slicer, slicer_free)

/* NULL if the function is too large, or a copy of it might do something else. The Slicer owns it.
 */
const Slice *slice_of(Slicer *slicer, const Entity *function);

char *slice_static_symbol(const Slice *slice, guint index);

/* Whether other files get their own copy of it, and not the linker's. */
static inline bool entity_is_private(const Entity *entity) {
  return entity->is_static ||
         (entity->is_inline && entity->definition && !entity->definition->is_standard);
}

/* Where the part of a declaration ends that the slices of other functions hold. */
guint declaration_extent(const Outline *outline, const Declaration *declaration);

/* Entity: what the tokens of a declaration name, up to `extent`. */
GPtrArray *declaration_uses(const Outline *outline, const Declaration *declaration, guint extent);

/* The hidden names of the file's object. */
Aliases *slicer_exports(Slicer *slicer);
