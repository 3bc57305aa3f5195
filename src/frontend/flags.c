/* Picks from a compiler's flags those that change how a file is read. */
#include "frontend/reader.h"

static const char *const with_value[] = {"-I",        "-D",        "-U",      "-include",
                                         "-imacros",  "-isystem",  "-iquote", "-idirafter",
                                         "--sysroot", "-isysroot", NULL};

static const char *const alone[] = {"-ansi",
                                    "-nostdinc",
                                    "-m32",
                                    "-m64",
                                    "-pthread",
                                    "-trigraphs",
                                    "-funsigned-char",
                                    "-fsigned-char",
                                    "-fshort-enums",
                                    "-fshort-wchar",
                                    "-fms-extensions",
                                    "-ffreestanding",
                                    "-ffast-math",
                                    "-fno-fast-math",
                                    "-march=native",
                                    NULL};

static bool starts_with_any(const char *flag, const char *const *prefixes) {
  for (; *prefixes; prefixes++)
    if (g_str_has_prefix(flag, *prefixes))
      return true;
  return false;
}

static void note_dialect(const char *flag, Dialect *dialect) {
  if (g_str_equal(flag, "-ffast-math") || g_str_equal(flag, "-Ofast"))
    dialect->fast_math = true;
  else if (g_str_equal(flag, "-fno-fast-math"))
    dialect->fast_math = false;
  else if (g_str_equal(flag, "-fwrapv") || g_str_equal(flag, "-fno-strict-overflow"))
    dialect->signed_overflow_wraps = true;
  else if (g_str_equal(flag, "-fno-strict-aliasing"))
    dialect->strict_aliasing = false;
  else if (g_str_equal(flag, "-frounding-math") || g_str_equal(flag, "-fsingle-precision-constant"))
    dialect->uses_floating_environment = true;
}

GPtrArray *flags_for_parsing(char **compiler_flags, Dialect *dialect) {
  GPtrArray *kept = g_ptr_array_new();
  g_ptr_array_add(kept, "-xc");
  /* This also lets through what only newer compilers refuse, such as implicit declarations. */
  g_ptr_array_add(kept, "-Wno-everything");
  dialect->strict_aliasing = true;
  for (char **flag = compiler_flags; flag && *flag; flag++) {
    note_dialect(*flag, dialect);
    if (g_strv_contains(with_value, *flag) && flag[1]) {
      g_ptr_array_add(kept, *flag++);
      g_ptr_array_add(kept, *flag);
    } else if (g_str_equal(*flag, "-fopenmp") || g_str_has_prefix(*flag, "-fopenmp=")) {
      /* The flag itself would hide the loops under each directive. */
      g_ptr_array_add(kept, "-D_OPENMP=201511");
    } else if (starts_with_any(*flag, with_value) || g_strv_contains(alone, *flag) ||
               g_str_has_prefix(*flag, "-std=") || g_str_has_prefix(*flag, "-march=x86-64") ||
               g_str_has_prefix(*flag, "-Wp,-D") || g_str_has_prefix(*flag, "-Wp,-U")) {
      g_ptr_array_add(kept, *flag);
    }
  }
  return kept;
}
