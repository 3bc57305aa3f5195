/* Edits the symbol table of an ELF object file, and leaves its code as the compiler made it. */
#pragma once

#include "support/diagnostic.h"

typedef struct {
  char *symbol;
  char *target;   /* one that ends in a dot stands for that name with any number after it */
  bool must_vary; /* it is left out if the compiler has found the target to be constant */
} Alias;

typedef GPtrArray Aliases;

Aliases *aliases_new(void);
/* Takes the strings. */
void aliases_add(Aliases *aliases, char *symbol, char *target, bool must_vary);

typedef struct Object Object;

/* NULL for anything but a relocatable file with 64-bit code for this machine's byte order. */
Object *object_read(const char *path);
bool object_write(Object *object, const char *path, GError **error);
void object_free(Object *object);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Object, object_free)

/* Adds a weak, hidden symbol for each alias whose target is defined, once and not weakly. An
   alias and those after it whose symbols start with its own are added all or none.
   clang may shrink a static variable to a flag under the same name, so it `distrusts_bytes`. */
void object_add_aliases(Object *object, const Aliases *aliases, bool distrusts_bytes);

/* Whether clang has made a variable of each part of this one. */
bool object_has_parts(const Object *object, const char *name);

/* Whether it defines this name for the linker, or refers to it. */
bool object_has_global(const Object *object, const char *name);

/* The names that it needs from the linker, and may not go without. The object owns the strings. */
GPtrArray *object_needs(const Object *object);

/* Lets a link succeed without one of those names. */
void object_weaken(Object *object, const char *name);

/* Turns the reference to `name`, if there is one, into a reference to `other`. */
void object_redirect(Object *object, const char *name, const char *other);
