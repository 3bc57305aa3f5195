/* Lines of C, each laid out as it is written. */
#include "support/writer.h"

Writer writer_new(GString *text, const char *margin, const char *ending) {
  return (Writer){.text = text, .margin = margin, .ending = ending};
}

static void text_free(GString *text) { g_string_free(text, TRUE); }

Writer writer_aside(Arena *arena, const Writer *outer, int deeper) {
  Writer aside = *outer;
  aside.text = arena_keep(arena, g_string_new(NULL), (GDestroyNotify)text_free);
  aside.indent += deeper;
  return aside;
}

void writer_insert(Writer *writer, const Writer *aside) {
  g_string_append_len(writer->text, aside->text->str, (gssize)aside->text->len);
}

static void start_line(Writer *writer) {
  if (writer->origin)
    writer_directive(writer, "#line %s", writer->origin);
  g_string_append(writer->text, writer->margin);
}

void writer_line(Writer *writer, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  start_line(writer);
  g_string_append_printf(writer->text, "%*s", 2 * writer->indent, "");
  g_string_append_vprintf(writer->text, pattern, arguments);
  g_string_append(writer->text, writer->ending);
  va_end(arguments);
}

void writer_directive(Writer *writer, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  g_string_append_vprintf(writer->text, pattern, arguments);
  g_string_append(writer->text, writer->ending);
  va_end(arguments);
}

void writer_open(Writer *writer, const char *head) {
  writer_line(writer, "%s%s{", head, *head ? " " : "");
  writer->indent++;
}

void writer_close(Writer *writer, const char *tail) {
  writer->indent--;
  writer_line(writer, "}%s%s", *tail ? " " : "", tail);
}

const char *writer_break(Arena *arena, const Writer *writer) {
  Writer next = writer_aside(arena, writer, 0);
  g_string_append(next.text, writer->ending);
  start_line(&next);
  return next.text->str;
}
