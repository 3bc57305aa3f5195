/* Relations in isl's notation, as far as the picture of their slices. */
#include "target.h"

#include "closure/notation.h"
#include "closure/opening.h"

/* isl's parser loses a token on some syntax errors. */
const char *__lsan_default_suppressions(void) { // NOLINT(bugprone-reserved-identifier,misc-*)
  return "leak:libisl";
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autofree char *text = g_strndup((const char *)data, size);
  g_autoptr(isl_ctx) ctx = budget_context_new();
  g_autoptr(GError) error = NULL;
  g_autoptr(isl_union_map) relation = notation_read_relation(ctx, "input", text, &error);
  g_assert(!relation != !error);
  if (!relation)
    return 0;
  g_autoptr(isl_union_set) instances = relation_ends(relation);
  g_free(slices_opening(instances, relation, NULL, NULL, false));
  return 0;
}
