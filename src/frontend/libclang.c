/* Loads libclang, and says which one it is. */
#include "frontend/libclang.h"
#include "frontend/version.h"
#include "support/diagnostic.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void *or_exit(void *found) {
  if (found)
    return found;
  fprintf(stderr, "loopwright: cannot use libclang: %s\n", dlerror());
  exit(ERROR_INPUT);
}

void *libclang_function(const char *name, void **known) {
  static void *library;
  if (g_once_init_enter(&library))
    g_once_init_leave(&library, or_exit(dlopen(LIBCLANG_SONAME, RTLD_LAZY)));
  void *function = or_exit(dlsym(library, name));
  __atomic_store_n(known, function, __ATOMIC_RELEASE);
  return function;
}

char *libclang_version(void) {
  CXString version = clang_getClangVersion();
  char *text = g_strdup(clang_getCString(version));
  clang_disposeString(version);
  return text;
}
