/* A C file in, its optimized text out. */
#include "driver/optimize.h"

#include "support/files.h"

Optimized *optimize_file(const char *path, const OptimizeOptions *options G_GNUC_UNUSED,
                         GError **error) {
  GString *text = file_read(path, error);
  if (!text)
    return NULL;
  Optimized *optimized = g_new0(Optimized, 1);
  optimized->text = text;
  optimized->summary = g_string_new(NULL);
  return optimized;
}

void optimized_free(Optimized *optimized) {
  if (!optimized)
    return;
  g_string_free(optimized->text, TRUE);
  g_string_free(optimized->summary, TRUE);
  g_free(optimized);
}
