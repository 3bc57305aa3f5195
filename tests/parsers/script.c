/* Scripts, as far as the C that they produce. */
#include "target.h"

#include "driver/optimize.h"
#include "transform/script.h"

/* isl's parser loses a token on some syntax errors. isl_ctx_free reports any leak of ours. */
const char *__lsan_default_suppressions(void) { // NOLINT(bugprone-reserved-identifier,misc-*)
  return "leak:libisl";
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static Source *source;
  if (!source)
    source = source_read("examples/steps.c", NULL, NULL);
  g_assert(source);
  g_autoptr(GError) error = NULL;
  g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
  g_autoptr(Script) script = script_parse("input", text, &error);
  g_autoptr(GPtrArray) scripts = g_ptr_array_new();
  g_ptr_array_add(scripts, script);
  /* Tactics act on every region; a few small functions keep each run short. */
  OptimizeOptions options = {.scripts = scripts,
                             .functions = (char *[]){"product", "sweep", "pair", "staged", NULL}};
  g_autoptr(Optimized) optimized = script ? optimize_source(source, &options, &error) : NULL;
  g_assert(!optimized != !error);
  return 0;
}
