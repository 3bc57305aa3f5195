/* What an object tells other files of its functions, and what it may ask of a link. */
#include "launcher/launch.h"
#include "support/intern.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

enum { WITNESSES = 8 }; /* as in runtime/imports.inc */

static Aliases *exports_of(const Launch *launch, const Unit *unit) {
  g_autoptr(Slicer) slicer = unit->outline ? slicer_new(unit->outline, launch->line) : NULL;
  return slicer ? slicer_exports(slicer) : aliases_new();
}

char *unit_keeper(const Launch *launch, const Unit *unit) {
  if (!unit->outline || !unit->preprocessed->traits.is_clang)
    return NULL;
  g_autoptr(GPtrArray) aliases = exports_of(launch, unit);
  g_autoptr(Object) object = object_read(unit->output);
  g_autoptr(GString) addresses = g_string_new(NULL);
  for_each (Alias, alias, aliases)
    if (object && *alias->target && !strchr(alias->target, '.') &&
        object_has_parts(object, alias->target))
      g_string_append_printf(addresses, "&%s, ", alias->target);
  return addresses->len ? g_strdup_printf("\n__attribute__((__used__)) static const volatile void "
                                          "*const lw_kept_whole[] = {%s};\n",
                                          addresses->str)
                        : NULL;
}

void unit_export(const Launch *launch, const Unit *unit) {
  g_autoptr(GPtrArray) aliases = exports_of(launch, unit);
  pairs_withhold(unit->pairs, aliases);
  g_autoptr(Object) object = aliases->len ? object_read(unit->output) : NULL;
  if (!object)
    return;
  object_add_aliases(object, aliases, unit->preprocessed->traits.is_clang);
  object_write(object, unit->output, NULL);
}

/* The file that was copied from may not be in the link, and then nor is what it refers to. */
GString *unit_weak_pragmas(const Unit *unit, const Object *bare) {
  GString *text = g_string_new(NULL);
  for_each (const char, name, unit_text(unit)->imports_need)
    if (bare && !object_has_global(bare, name))
      g_string_append_printf(text, "#pragma weak %s\n", name);
  return text;
}

static bool library_has(const char *library, const char *name) {
  void *handle = dlopen(library, RTLD_LAZY);
  bool has = handle && dlsym(handle, name);
  if (handle)
    dlclose(handle);
  return has;
}

static bool needs_math_library(const char *name) {
  return g_str_has_prefix(name, "_ZGV") ||
         (library_has(LIBM_SO, name) && !library_has(LIBC_SO, name));
}

/* The real function may lie in a shared library, which has -lm when the program does not. A weak
   reference then stays null, as it may in a static link, and a witness tells the guards so. */
bool unit_weaken(const Unit *unit, const Object *bare, GError **error) {
  g_autoptr(Object) object = object_read(unit->output);
  if (!object || !bare)
    return fail(error, ERROR_INPUT, "its object file is not 64-bit ELF");
  g_autoptr(GPtrArray) before = object_needs(bare), now = object_needs(object);
  bool has_math = false;
  for_each (const char, name, before)
    has_math |= needs_math_library(name);
  g_autoptr(GPtrArray) witnessed = words_new();
  for_each (const char, name, now) {
    if (g_ptr_array_find_with_equal_func(before, name, g_str_equal, NULL))
      continue;
    const Entity *own = g_hash_table_lookup(unit->outline->names, intern(name));
    bool is_users = own && !entity_is_standard(own) && !library_has(LIBM_SO, name);
    bool is_math = !has_math && needs_math_library(name);
    if (is_users || is_math)
      object_weaken(object, name);
    if (is_math)
      words_add(witnessed, name);
  }
  if (witnessed->len > WITNESSES)
    return fail(error, ERROR_INPUT, "they call too many functions of the math library");
  for (guint i = 0; i < WITNESSES; i++) {
    g_autofree char *witness = g_strdup_printf("lw.witness.%u", i);
    object_redirect(object, witness, i < witnessed->len ? witnessed->pdata[i] : "abort");
  }
  return object_write(object, unit->output, error);
}
