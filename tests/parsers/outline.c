/* Any text as a preprocessed file, and as one to skim: `cc` reads both before a compiler checks
 * them. */
#include "target.h"

#include "project/skim.h"
#include "project/slice.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
  g_autoptr(Arena) arena = arena_new();
  Skim skim = skim_text(arena, text);
  skim_values(&skim, arena_table(arena));

  g_autoptr(GHashTable) macros = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr(GString) settings = g_string_new(NULL);
  g_autoptr(GPtrArray) flags = words_new();
  g_autoptr(Preprocessed) preprocessed = preprocessed_with_text(
      &(Preprocessed){.macros = macros, .settings = settings, .final_flags = flags},
      g_string_new(text));
  g_autoptr(Outline) outline = outline_new(preprocessed);
  g_autoptr(CompilerLine) line = compiler_line_parse(NULL, NULL);
  g_autoptr(Slicer) slicer = outline ? slicer_new(outline, line) : NULL;
  g_autoptr(GPtrArray) exports = slicer ? slicer_exports(slicer) : NULL;
  return 0;
}
