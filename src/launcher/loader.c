/* Threads for a build without -fopenmp. runtime/openmp_loader.inc is what goes into its objects. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for strverscmp */
#include "launcher/loader.h"

#include "launcher/prebuilt.h"
#include "support/embedded.h"
#include "support/files.h"

#include <gnu/libc-version.h>

#define LOADER "runtime/openmp_loader.inc"

/* The loader's jumps are in assembly, which link-time optimization would part from their callers.
   Before glibc 2.34, threads and dlopen need flags of their own. */
static bool suits_line(const CompilerLine *line) {
  return !compiler_line_find(line, "^-(flto.*|static(-pie)?|masm=intel|mcmodel=large)$") &&
         strverscmp(gnu_get_libc_version(), "2.34") >= 0;
}

/* A program without OpenMP may define the library's functions for itself. */
bool loader_suits(const CompilerLine *line, const Preprocessed *preprocessed) {
  GHashTable *macros = preprocessed->macros;
  return suits_line(line) && g_hash_table_contains(macros, "__x86_64__") &&
         g_hash_table_contains(macros, "__OPTIMIZE__") && !preprocessed->has_openmp_pragmas &&
         !preprocessed_matches(
             preprocessed, "\\b(omp_(get_(thread_num|num_threads|max_threads)|in_parallel|set_\\w+"
                           ")\\b|GOMP_|__kmpc_|loopwright_)");
}

void loader_add(Preprocessed *preprocessed, GString *text, bool is_prebuilt) {
  g_string_append(preprocessed->settings, "#define _OPENMP 201511\n");
  if (is_prebuilt)
    prebuilt_add(text);
  else
    g_string_prepend(text, embedded_text(LOADER));
  g_string_prepend(text, "#line 1 \"<loopwright>\"\n");
}

void loader_add_flags(const CompilerTraits *traits, GPtrArray *flags) {
  if (traits->is_clang) /* its driver would link the library */
    words_add(flags, "-Xclang");
  words_add(flags, "-fopenmp");
}

bool loader_check_output(const char *path, GError **error) {
  g_autoptr(GString) code = file_read(path, NULL);
  g_autoptr(GRegex) call = g_regex_new("\\b(GOMP_|__kmpc_)\\w+", G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  if (code)
    g_regex_match_full(call, code->str, (gssize)code->len, 0, 0, &match, NULL);
  for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
    g_autofree char *name = g_match_info_fetch(match, 0);
    g_autofree char *entry = g_strdup_printf("each(%s)", name);
    if (!strstr(embedded_text(LOADER), entry))
      return fail(error, ERROR_INPUT, "this compiler's threads need %s; add -fopenmp", name);
  }
  return true;
}
