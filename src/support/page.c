/* Text for a terminal, perhaps in colour. */
#include "support/page.h"

#include <unistd.h>

/* Control characters in the user's text would be commands to the terminal. */
void page_put(Page *page, const char *style, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  for (char *c = text; *c; c++)
    if (g_ascii_iscntrl(*c) && *c != '\n' && *c != '\t')
      *c = '?';
  if (style && page->in_colour)
    g_string_append_printf(page->text, "\033[%sm%s\033[0m", style, text);
  else
    g_string_append(page->text, text);
}

void page_put_diff(Page *page, const char *diff, int margin) {
  g_auto(GStrv) lines = g_strsplit(diff, "\n", 0);
  for (char **line = lines; line[0] && line[1]; line++) {
    const char *style = line < lines + 2 || **line == '@' ? STYLE_FAINT
                        : **line == '+'                   ? STYLE_GREEN
                        : **line == '-'                   ? STYLE_RED
                                                          : NULL;
    page_put(page, style, "%*s%.*s\n", margin, "", (int)strcspn(*line, "\r"), *line);
  }
}

bool output_wants_colour(void) {
  const char *refusal = g_getenv("NO_COLOR");
  return !(refusal && *refusal) && g_strcmp0(g_getenv("TERM"), "dumb") != 0 &&
         isatty(STDOUT_FILENO);
}
