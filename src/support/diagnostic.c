/* Errors and located messages. */
#include "support/diagnostic.h"

G_DEFINE_QUARK(loopwright_error, loopwright_error)

enum { EXCERPT_REACH = 120 };

bool fail(GError **error, ErrorCode code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_set_error(error, LOOPWRIGHT_ERROR, (int)code, "loopwright: %s", message);
  return false;
}

static bool ends_line(char c) { return c == '\n' || c == '\r'; }

/* Control characters would be commands to the terminal. */
static char *printable(const char *text, gsize length) {
  char *valid = g_utf8_make_valid(text, (gssize)length);
  for (char *c = valid; *c; c++)
    if (g_ascii_iscntrl(*c) && *c != '\t')
      *c = ' ';
  return valid;
}

char *diagnostic_excerpt(const char *text, gsize text_length, gsize offset, gsize length) {
  offset = MIN(offset, text_length);
  gsize start = offset, end = offset;
  while (start > 0 && offset - start < EXCERPT_REACH && !ends_line(text[start - 1]))
    start--;
  while (end < text_length && end - offset < EXCERPT_REACH && !ends_line(text[end]))
    end++;
  g_autofree char *line = printable(text + start, end - start);
  g_autofree char *before = printable(text + start, offset - start);
  g_autofree char *marked = printable(text + offset, MIN(length, end - offset));

  GString *excerpt = g_string_new(NULL);
  g_string_append_printf(excerpt, "  %s\n  ", line);
  for (const char *c = before; *c; c = g_utf8_next_char(c))
    if (!g_unichar_iszerowidth(g_utf8_get_char(c)))
      g_string_append_c(excerpt, *c == '\t' ? '\t' : ' ');
  g_string_append_c(excerpt, '^');
  for (glong i = 1; i < g_utf8_strlen(marked, -1); i++)
    g_string_append_c(excerpt, '~');
  return g_string_free(excerpt, FALSE);
}

const char *message_body(const char *message) {
  const char *name = "loopwright: ";
  return message + (g_str_has_prefix(message, name) ? strlen(name) : 0);
}
