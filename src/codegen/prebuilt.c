/* The assembly of runtime/prebuilt.inc goes into a COMDAT group, of which a link keeps one. Its
   names end in a hash, so objects of different versions of Loopwright each keep their own. */
#include "codegen/prebuilt.h"

#include "support/arena.h"
#include "support/embedded.h"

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

bool prebuilt_exists(void) { return *assembly(); }

GPtrArray *prebuilt_calls(void) { return names_matching("\t(\\w+)@PLT"); }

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

static const char *version_tag(Arena *arena) {
  g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_MD5, assembly(), -1);
  return arena_printf(arena, PREBUILT_MARK "%.8s", hash);
}

void prebuilt_declare(GString *paragraphs) {
  g_autoptr(Arena) arena = arena_new();
  const char *tag = version_tag(arena);
  g_autofree char *functions = any_matching("^\t\\.type\t(lw_\\w+), @function");
  g_autofree char *variables = any_matching("^\t\\.type\t(lw_\\w+), @object");
  replace(paragraphs,
          arena_printf(arena,
                       "^(?:__attribute__\\(\\(\\w+\\)\\) )?LW_(?:OUTLINE|UNCHECKED) "
                       "([^(\n]*\\b(%s)\\([^{;]*)(\\{(?:[^{}]++|(?3))*\\})",
                       functions),
          arena_printf(arena, "extern \\1__asm__(\"\\2.%s\");", tag));
  replace(paragraphs, arena_printf(arena, "^(?!extern)\\w[\\w *]*[ *](%s)(\\[.*\\])?;", variables),
          "");
}

char *prebuilt_definitions(void) {
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(GString) code = grouped_assembly(arena, version_tag(arena));
  g_autofree char *quoted = g_strescape(code->str, "\t");
  return g_strdup_printf("__asm__(\".pushsection .text\\n%s.popsection\");\n", quoted);
}
