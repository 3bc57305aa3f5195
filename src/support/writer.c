/* Lines of C, and their indentation. */
#include "support/writer.h"

void writer_line(Writer *writer, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  g_string_append_printf(writer->text, "%*s", 2 * writer->indent, "");
  g_string_append_vprintf(writer->text, pattern, arguments);
  g_string_append_c(writer->text, '\n');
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
