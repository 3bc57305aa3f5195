/* compile_commands.json, and the compilers' lines in it. */
#include "target.h"

#include "compiler/database.h"
#include "input_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *path = input_file(data, size);
  if (!path)
    return 0;
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) flags = words_new();
  g_ptr_array_unref(database_sources(path));
  bool is_listed = database_add_flags(path, "examples/heat.c", flags, &error);
  g_assert(is_listed != (error != NULL));
  return 0;
}
