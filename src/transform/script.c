/* A script's text, cut into steps. */
#include "transform/script.h"
#include "support/files.h"

#include <string.h>

void script_free(Script *script) { arena_free(script->arena); }

bool script_fail(const Script *script, gsize offset, gsize length, const char *message,
                 const char *notes, GError **error) {
  const char *text = script->text;
  unsigned line = 1, column = 1;
  for (gsize i = 0; i < offset; i++) {
    bool ends_line = text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
    line += ends_line;
    column = ends_line ? 1 : column + 1;
  }
  g_autofree char *excerpt = diagnostic_excerpt(text, strlen(text), offset, length);
  g_set_error(error, LOOPWRIGHT_ERROR, ERROR_INPUT, "%s:%u:%u: %s\n%s\n%s", script->name, line,
              column, message, excerpt, notes);
  return false;
}

static bool check_version(const Script *script, const ScriptStep *step, GError **error) {
  const char *number = step->text + strlen(SCRIPT_FORMAT);
  return g_ascii_string_to_signed(number + strspn(number, " \t"), 10, 1, SCRIPT_VERSION, NULL,
                                  NULL) ||
         script_fail(script, step->offset, strlen(step->text),
                     arena_printf(script->arena, "this loopwright reads only `%s %d`",
                                  SCRIPT_FORMAT, SCRIPT_VERSION),
                     "", error);
}

static bool add_step(Script *script, const char *plain, gsize start, gsize end, GError **error) {
  while (start < end && g_ascii_isspace(plain[start]))
    start++;
  if (start == end)
    return true;
  ScriptStep *step = arena_make(script->arena, ScriptStep);
  *step = (ScriptStep){
      arena_keep(script->arena, g_strchomp(g_strndup(plain + start, end - start)), g_free), start};
  if (g_str_has_prefix(step->text, SCRIPT_FORMAT))
    return check_version(script, step, error);
  g_ptr_array_add(script->steps, step);
  return script->steps->len <= MAX_SCRIPT_STEPS ||
         fail(error, ERROR_INPUT, "%s: a script may have at most %d steps", script->name,
              MAX_SCRIPT_STEPS);
}

/* Comments and no-break spaces become spaces, and every offset stays as it was. */
static char *plain_text(const char *text) {
  char *plain = g_strdup(text);
  for (char *c = plain; *c; c++)
    if (*c == '#' || g_str_has_prefix(c, "\xC2\xA0"))
      memset(c, ' ', *c == '#' ? strcspn(c, "\r\n") : 2);
  return plain;
}

static bool cut_into_steps(Script *script, GError **error) {
  g_autofree char *plain = plain_text(script->text);
  for (gsize start = 0, end = 0;; start = ++end) {
    while (plain[end += strcspn(plain + end, ";\r\n{")] == '{') {
      gsize open = end++;
      for (int depth = 1; depth; end++) {
        if (!plain[end])
          return script_fail(script, open, 1, "this `{` is never closed", "", error);
        depth += (plain[end] == '{') - (plain[end] == '}');
      }
    }
    if (!add_step(script, plain, start, end, error))
      return false;
    if (!plain[end])
      return true;
  }
}

Script *script_parse(const char *name, const GString *text, GError **error) {
  if (text->len > MAX_SCRIPT_BYTES || strlen(text->str) < text->len) {
    fail(error, ERROR_INPUT, "%s: a script is UTF-8 text of at most %d bytes", name,
         MAX_SCRIPT_BYTES);
    return NULL;
  }
  Arena *arena = arena_new();
  g_autoptr(Script) script = arena_make(arena, Script);
  *script = (Script){arena, arena_printf(arena, "%s", name),
                     arena_printf(arena, "%s", text->str + byte_order_mark_length(text)),
                     arena_list(arena)};
  return cut_into_steps(script, error) ? g_steal_pointer(&script) : NULL;
}

char *script_source(const Script *script) {
  g_autoptr(GRegex) comment =
      g_regex_new("^" SCRIPT_SOURCE "\\h*(\\V*\\S)", G_REGEX_MULTILINE, 0, NULL);
  g_autofree char *text = g_utf8_make_valid(script->text, -1);
  g_autoptr(GMatchInfo) match = NULL;
  return g_regex_match(comment, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}
