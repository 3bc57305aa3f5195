/* The assembly of runtime/prebuilt.inc goes into a COMDAT group, of which a link keeps one. Its
   names end in a hash, so objects of different versions of Loopwright each keep their own. */
#include "launcher/prebuilt.h"

#include "support/embedded.h"
#include "support/intern.h"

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
#define OUR_NAME "(?:lw|loopwright|GOMP|omp)_[\\w.]+"

static const char *const SECTIONS[][2] = {
    {".text", "\"axG\",@progbits"}, {".rodata", "\"aG\",@progbits"},
    {".data", "\"awG\",@progbits"}, {".bss", "\"awG\",@nobits"},
    {".tbss", "\"awTG\",@nobits"},  {".init_array", "\"awG\",@init_array"}};

static const char *assembly(void) { return embedded_text("prebuilt.s"); }

static GRegex *regex_new(const char *pattern) {
  return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_OPTIMIZE, 0, NULL);
}

/* What the pattern's group matches, wherever it does. */
static GPtrArray *names_matching(const char *pattern) {
  g_autoptr(GRegex) regex = regex_new(pattern);
  g_autoptr(GMatchInfo) match = NULL;
  GPtrArray *names = words_new();
  for (g_regex_match(regex, assembly(), 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL))
    g_ptr_array_add(names, g_match_info_fetch(match, 1));
  return names;
}

static char *any_matching(const char *pattern) {
  g_autoptr(GPtrArray) names = names_matching(pattern);
  return g_strjoinv("|", words_view(names));
}

bool prebuilt_suits(const CompilerLine *line, const Outline *outline) {
  if (!*assembly() || !outline || outline->preprocessed->traits.is_clang ||
      compiler_line_find(line, "^-(?!" HARMLESS_FLAGS ")([fm]|pg?$)") ||
      strstr(outline->preprocessed->settings->str, "LOOPWRIGHT_MIN_WORK") ||
      preprocessed_matches(outline->preprocessed, "\\b(lw|LW)_"))
    return false;
  g_autoptr(GPtrArray) called = names_matching("\t(\\w+)@PLT");
  for_each (const char, name, called) {
    const Entity *own = g_hash_table_lookup(outline->names, intern(name));
    if (own && own->is_static) /* the assembler would take it for the library's */
      return false;
  }
  return true;
}

static void replace(GString *text, const char *pattern, const char *replacement) {
  g_autoptr(GRegex) regex = regex_new(pattern);
  g_autofree char *changed =
      g_regex_replace(regex, text->str, (gssize)text->len, 0, replacement, 0, NULL);
  g_string_assign(text, changed);
}

static void group_sections(Arena *arena, GString *code, const char *tag) {
  for (gsize i = 0; i < G_N_ELEMENTS(SECTIONS); i++)
    replace(code, arena_printf(arena, "^\t(\\.section\t)?\\%s\\b.*", SECTIONS[i][0]),
            arena_printf(arena, ".section %s,%s,loopwright.%s,comdat", SECTIONS[i][0],
                         SECTIONS[i][1], tag));
}

/* The weak variables keep their names, for the files that compile their own run-time. */
static GString *grouped_assembly(Arena *arena, const char *tag) {
  const char *end = strstr(assembly(), "\t.section\t.note");
  GString *code = g_string_new_len(assembly(), end - assembly());
  g_autofree char *weak = any_matching("^\t\\.weak\t(\\w+)");
  g_autofree char *stand_ins = any_matching("^\t\\.globl\t((?:GOMP|omp)_\\w+)");
  replace(code,
          arena_printf(arena, "^(\t?\\.(file|pushsection|popsection)|#|(%s): jmp).*\n", stand_ins),
          "");
  replace(code, arena_printf(arena, "(?<![\\w.\"])(?!(?:%s)\\b)" OUR_NAME "|\\.L\\w+", weak),
          arena_printf(arena, "\\0.%s", tag));
  g_string_replace(code, "\t.globl\t", "\t.weak\t", 0);
  replace(code, "^(((?:GOMP|omp)_\\w+)\\.\\w+):", ".weak \\1\n.hidden \\1\n.weakref \\2, \\1\n\\0");
  group_sections(arena, code, tag);
  return code;
}

void prebuilt_add(GString *text) {
  g_autoptr(Arena) arena = arena_new();
  g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_MD5, assembly(), -1);
  const char *tag = arena_printf(arena, PREBUILT_MARK "%.8s", hash);
  g_autofree char *functions = any_matching("^\t\\.type\t(lw_\\w+), @function");
  g_autofree char *variables = any_matching("^\t\\.type\t(lw_\\w+), @object");
  replace(text,
          arena_printf(arena,
                       "^(?:__attribute__\\(\\(\\w+\\)\\) )?LW_(?:OUTLINE|UNCHECKED) "
                       "([^(\n]*\\b(%s)\\([^{;]*)(\\{(?:[^{}]++|(?3))*\\})",
                       functions),
          arena_printf(arena, "extern \\1__asm__(\"\\2.%s\");", tag));
  replace(text, arena_printf(arena, "^(?!extern)\\w[\\w *]*[ *](%s)(\\[.*\\])?;", variables), "");
  g_autoptr(GString) code = grouped_assembly(arena, tag);
  g_autofree char *quoted = g_strescape(code->str, "\t");
  g_string_prepend(
      text, arena_printf(arena, "__asm__(\".pushsection .text\\n%s.popsection\");\n", quoted));
}
