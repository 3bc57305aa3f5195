/* Stands in for libFuzzer: runs a parser's target on each file of a folder. */
#include "parsers/target.h"

#include <glib.h>

int main(int count, char **words) {
  g_assert(count == 2);
  g_autoptr(GDir) folder = g_dir_open(words[1], 0, NULL);
  int replayed = 0;
  for (const char *name; folder && (name = g_dir_read_name(folder)); replayed++) {
    g_autofree char *path = g_build_filename(words[1], name, NULL), *data = NULL;
    gsize size;
    g_printerr("%s\n", path);
    if (!g_file_get_contents(path, &data, &size, NULL))
      return 1;
    LLVMFuzzerTestOneInput((const uint8_t *)data, size);
  }
  return replayed == 0;
}
