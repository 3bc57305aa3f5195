/* Saved profiles, as far as their text and the flags of their units. */
#include "target.h"

#include "input_file.h"
#include "profile/report.h"
#include "profile/saved.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *path = input_file(data, size);
  g_autoptr(GError) error = NULL;
  g_autoptr(json_t) profile = path ? profile_load(path, &error) : NULL;
  g_assert(!path || !profile != !error);
  if (!profile)
    return 0;
  g_string_free(profile_text(profile, 10, false), TRUE);
  const json_t *unit = profile_unit_of(profile, profile_hottest_loop(profile));
  g_autoptr(GPtrArray) flags = words_new();
  unit_add_flags(unit, flags);
  g_assert(unit_source(unit));
  return 0;
}
