#include "compiler/standard.h"

#include <glib.h>

bool flags_predate_c99(char *const *flags) {
  const char *last = "";
  for (; flags && *flags; flags++)
    if (g_regex_match_simple("^--?(ansi$|std=)", *flags, G_REGEX_RAW, 0))
      last = *flags;
  return g_regex_match_simple("(ansi|89|90|199409)$", last, G_REGEX_RAW, 0);
}
