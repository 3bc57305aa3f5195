/* Threads for a build without -fopenmp. runtime/openmp_loader.inc is what goes into its objects. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for strverscmp */
#include "launcher/loader.h"

#include "codegen/prebuilt.h"
#include "support/embedded.h"
#include "support/files.h"
#include "support/intern.h"

#include <gnu/libc-version.h>

#define LOADER "runtime/openmp_loader.inc"

/* Any other may change how functions are called or structs laid out, or ask for instrumentation. */
#define HARMLESS_FLAGS                                                                             \
  "m(arch=|tune=|64$|cmodel=(small|medium)|prefer-vector|fpmath=|"                                 \
  "(no-)?(avx|s?sse[34]|fma|bmi|f16c|popcnt|aes|pclmul|omit-leaf))|msse2?$|"                       \
  "f(asynchronous-unwind-tables|exceptions|diagnostics-|message-length|max-errors|visibility|"     \
  "fp-contract|excess-precision|[a-z]+-prefix-map|cf-protection|stack-(clash|protector(-strong)?$" \
  ")|"                                                                                             \
  "(no-)?(pic|PIC|pie|PIE|plt|common|builtin|inline|tree-|unroll|[a-z-]*math|strict-|wrapv|"       \
  "omit-frame|(function|data)-sections|semantic-|(un)?signed-char|openmp-simd)|no-stack-"          \
  "protector)"

/* The loader's jumps are in assembly, which link-time optimization would part from their callers.
   The compiler's own threads would take them too. Before glibc 2.34, threads and dlopen need flags
   of their own. */
static bool suits_line(const CompilerLine *line) {
  return !compiler_line_find(line, "^-(flto.*|static(-pie)?|masm=intel|mcmodel=large|"
                                   "ftree-parallelize-loops=.*|mllvm)$") &&
         strverscmp(gnu_get_libc_version(), "2.34") >= 0;
}

/* A program without OpenMP may define the library's functions for itself. */
bool loader_suits(const CompilerLine *line, const Preprocessed *preprocessed) {
  GHashTable *macros = preprocessed->macros;
  return suits_line(line) && g_hash_table_contains(macros, "__x86_64__") &&
         g_hash_table_contains(macros, "__OPTIMIZE__") && !preprocessed->has_openmp_pragmas &&
         !preprocessed_matches(
             preprocessed, "\\b(omp_(get_(thread_num|num_threads|max_threads)|in_parallel|set_\\w+"
                           ")\\b|GOMP_|__kmpc_|loopwright_|(__)?omp(__)?\\s*::)");
}

bool prebuilt_suits(const CompilerLine *line, const Outline *outline) {
  if (!prebuilt_exists() || !outline || outline->preprocessed->traits.is_clang ||
      compiler_line_find(line, "^-(?!" HARMLESS_FLAGS ")([fm]|pg?$)") ||
      strstr(outline->preprocessed->settings->str, "LOOPWRIGHT_MIN_WORK") ||
      preprocessed_matches(outline->preprocessed, "\\b(lw|LW)_"))
    return false;
  g_autoptr(GPtrArray) called = prebuilt_calls();
  for_each (const char, name, called) {
    const Entity *own = g_hash_table_lookup(outline->names, intern(name));
    if (own && own->is_static) /* the assembler would take it for the library's */
      return false;
  }
  return true;
}

void loader_add(Preprocessed *preprocessed, GString *text, bool is_prebuilt) {
  g_string_append(preprocessed->settings, "#define _OPENMP 201511\n");
  g_autofree char *prebuilt = is_prebuilt ? prebuilt_definitions() : NULL;
  g_string_prepend(text, prebuilt ? prebuilt : embedded_text(LOADER));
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
