/* Which libclang is loaded. */
#include "frontend/version.h"

#include <clang-c/Index.h>
#include <glib.h>

char *libclang_version(void) {
  CXString version = clang_getClangVersion();
  char *text = g_strdup(clang_getCString(version));
  clang_disposeString(version);
  return text;
}
