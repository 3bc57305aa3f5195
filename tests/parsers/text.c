/* The readers of C text that do without libclang: of the preprocessor's output, of a file's
   outline and slices, of its functions, and of its loops. */
#include "target.h"

#include "profile/scan.h"
#include "project/skim.h"
#include "project/slice.h"
#include "trace/expansion.h"

static void read_outline(const char *text) {
  g_autoptr(GHashTable) macros = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr(GString) settings = g_string_new(NULL);
  g_autoptr(GPtrArray) flags = words_new();
  g_autoptr(Preprocessed) preprocessed = preprocessed_with_text(
      &(Preprocessed){.macros = macros, .settings = settings, .final_flags = flags},
      g_string_append(g_string_append(g_string_new("# 1 \"input.c\"\n"), text), "\n"));
  g_autoptr(Outline) outline = outline_new(preprocessed);
  if (!outline)
    return;
  g_autoptr(CompilerLine) line = compiler_line_parse(NULL, NULL);
  g_autoptr(Slicer) slicer = slicer_new(outline, line);
  g_ptr_array_unref(slicer_exports(slicer));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
  g_autoptr(Arena) arena = arena_new();
  Skim skim = skim_text(arena, text->str);
  skim_values(&skim, arena_table(arena));
  g_array_unref(scan_loops(text));
  expansion_free(expansion_new(text->str));
  read_outline(text->str);
  return 0;
}
