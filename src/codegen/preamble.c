/* Writes what goes at the top of a file. */
#include "codegen/preamble.h"

#include "codegen/linking.h"
#include "codegen/paragraphs.h"
#include "codegen/prebuilt.h"

#define PLATFORM                                                                                   \
  "defined __GNUC__ && defined __STDC_VERSION__ && __STDC_VERSION__ >= 199901L && "                \
  "__STDC_HOSTED__ && defined __linux__ && (defined __x86_64__ || defined __aarch64__) && "        \
  "__SIZEOF_LONG__ == 8 && !defined __ANDROID__"

/* A -D for one of these would change the preamble, and the types that regions were planned for. */
static const char *const KEYWORDS[] = {"char",     "short", "int",    "long", "float", "double",
                                       "unsigned", "const", "static", "for",  "if",    NULL};

guint preamble_offset(const Source *source) {
  g_autoptr(GRegex) comments =
      g_regex_new("^(\\xEF\\xBB\\xBF)?(\\s*(/\\*(?! loopwright:)(?s:.*?)\\*/[ "
                  "\\t\\r]*|//.*[^\\\\\\r\\n]\\r?)\\n)*+",
                  G_REGEX_RAW | G_REGEX_ANCHORED | G_REGEX_NEWLINE_LF, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  int end = 0;
  if (g_regex_match(comments, source->text, 0, &match))
    g_match_info_fetch_pos(match, 0, NULL, &end);
  return (guint)end;
}

static void write_condition(Writer *writer, const Source *source) {
  g_autoptr(GString) keywords = g_string_new(NULL);
  for (const char *const *keyword = KEYWORDS; *keyword; keyword++)
    if (!source_macro_shadows(source, *keyword))
      g_string_append_printf(keywords, "!defined %s && ", *keyword);
  writer_directive(writer, "#if %s" PLATFORM, keywords->str);
}

static void write_runtime(Writer *writer, const Source *source, Preamble form,
                          GHashTable *symbols) {
  g_autofree char *digits = runtime_numbering(source);
  g_autoptr(GString) text = runtime_opening(),
                     needed = runtime_text(symbols, digits, !source->is_preprocessed);
  if (form.is_prebuilt)
    prebuilt_declare(needed);
  g_string_append_printf(text, "LW_QUIET\n%s", needed->str);
  g_string_replace(text, "\n", writer->ending, 0);
  g_string_append(writer->text, text->str);
}

void preamble_append(GString *text, const Source *source, Preamble form, GHashTable *symbols,
                     const char *declarations) {
  g_autoptr(Arena) arena = arena_new();
  const Writer file = writer_new(text, "", source_line_ending(source));
  Writer lines = writer_aside(arena, &file, 0), ours = writer_aside(arena, &file, 0);
  write_condition(&ours, source);
  write_runtime(&ours, source, form, symbols);
  g_string_append(ours.text, declarations);
  writer_directive(&ours, "#pragma GCC diagnostic pop");
  writer_directive(&ours, "#endif");

  g_autoptr(GPtrArray) macros = macros_in_the_way(source, ours.text->str);
  writer_directive(&lines, source->is_preprocessed ? "#line 1 \"<loopwright>\"" : PREAMBLE_BEGIN);
  if (form.condition)
    writer_directive(&lines, "#if %s", form.condition);
  write_pushes(&lines, macros);
  writer_insert(&lines, &ours);
  write_pops(&lines, macros);
  if (form.condition)
    writer_directive(&lines, "#endif");
  if (!source->is_preprocessed) {
    writer_directive(&lines, PREAMBLE_END);
    writer_directive(&lines, "#line %u",
                     source_position(source, preamble_offset(source)).presumed_line);
  }
  link_lines(source, &lines, text, NULL);
}
