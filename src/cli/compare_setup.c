/* The options that say how runs are compared and timed. */
#include "cli/compare_setup.h"

#include "cli/arguments.h"

#include <math.h>

GArray *compare_setup_entries(CompareSetup *setup, const GOptionEntry *own) {
  setup->runs = G_MININT;
  const GOptionEntry shared[] = {
      {"output", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (gpointer)&setup->files,
       "Compare this file too, which the program writes (repeatable)", "FILE"},
      {"tolerance", 0, 0, G_OPTION_ARG_FILENAME, (gpointer)&setup->tolerance,
       "Let numbers differ by this fraction, or this amount", "REL[,ABS]"},
      {"runs", 0, 0, G_OPTION_ARG_INT, &setup->runs,
       "Run each version N times (until the speed-up is clear)", "N"},
      G_OPTION_ENTRY_NULL};
  return entries_joined(own, shared);
}

static bool read_tolerance(const char *text, CompareRules *rules) {
  char *end;
  rules->relative = g_ascii_strtod(text, &end);
  if (end > text && *end == ',')
    rules->absolute = g_ascii_strtod(text = end + 1, &end);
  return end > text && !*end && rules->relative >= 0 && rules->relative < 1 &&
         rules->absolute >= 0 && isfinite(rules->absolute);
}

bool compare_setup_read(CompareSetup *setup, CompareRules *rules, GError **error) {
  if (setup->runs != G_MININT && setup->runs < 1)
    return fail(error, ERROR_USAGE, "--runs must be positive");
  setup->runs = MAX(setup->runs, 0);
  rules->files = setup->files;
  return !setup->tolerance || read_tolerance(setup->tolerance, rules) ||
         fail(error, ERROR_USAGE,
              "--tolerance is a fraction below 1, as in 1e-9, or that and an amount, as in "
              "1e-9,1e-14");
}

bool compare_setup_ignore(const char *pattern, CompareRules *rules, GError **error) {
  g_autoptr(GError) cause = NULL;
  return !pattern || (rules->ignored = g_regex_new(pattern, G_REGEX_RAW, 0, &cause)) ||
         fail(error, ERROR_USAGE, "--ignore: %s", cause->message);
}

void compare_setup_clear(CompareSetup *setup) {
  g_strfreev(setup->files);
  g_free(setup->tolerance);
}
