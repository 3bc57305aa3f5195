/* Runs isl's parser, which tells the place of an error only by printing it. */
#include "closure/notation.h"

#include <errno.h>
#include <isl/obj.h>
#include <isl/stream.h>
#include <stdio.h>
#include <unistd.h>

enum { PARSE_OPERATIONS = 5000000, NESTING_LIMIT = 100 };

static bool fail_at(GError **error, const char *origin, const char *text, gsize offset,
                    const char *message) {
  unsigned line = 1, column = 1;
  for (gsize i = 0; i < offset; i++) {
    line += text[i] == '\n';
    column = text[i] == '\n' ? 1 : column + 1;
  }
  g_autofree char *excerpt = diagnostic_excerpt(text, strlen(text), offset, 1);
  g_set_error(error, LOOPWRIGHT_ERROR, ERROR_INPUT, "%s:%u:%u: %s\n%s", origin, line, column,
              message, excerpt);
  return false;
}

/* What isl's parser would report badly or not survive. */
static bool check_characters(const char *origin, const char *text, GError **error) {
  int depth = 0;
  for (const char *c = text; *c; c++) {
    if (*c == '#') {
      c += strcspn(c, "\n") - 1;
      continue;
    }
    depth += (*c == '(' || *c == '[') - (*c == ')' || *c == ']');
    if (depth > NESTING_LIMIT)
      return fail_at(error, origin, text, (gsize)(c - text), "brackets nest more than 100 deep");
    if (!g_ascii_isprint(*c) && !g_ascii_isspace(*c))
      return fail_at(error, origin, text, (gsize)(c - text),
                     "isl's notation is ASCII: write ->, <=, >=, and, or");
  }
  return true;
}

/* Where and why isl's parser stopped. */
typedef struct {
  gsize offset;
  char message[1024]; /* empty if it did not say */
} Complaint;

/* `printed` holds "syntax error (LINE, COLUMN): MESSAGE" if isl knows the place. */
static void read_complaint(Complaint *complaint, const char *text, const char *printed) {
  g_autoptr(GRegex) pattern =
      g_regex_new("syntax error \\((\\d+), (\\d+)\\): (.*)", G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(pattern, printed, 0, &match))
    return;
  g_auto(GStrv) parts = g_match_info_fetch_all(match);
  const char *start = text;
  for (guint64 line = g_ascii_strtoull(parts[1], NULL, 10); line > 1 && strchr(start, '\n'); line--)
    start = strchr(start, '\n') + 1;
  gsize column = MAX(g_ascii_strtoull(parts[2], NULL, 10), 1);
  complaint->offset = (gsize)(start - text) + MIN(column - 1, strcspn(start, "\n"));
  g_strlcpy(complaint->message,
            !text[complaint->offset]        ? "the text ends too soon"
            : strstr(parts[3], "isl_token") ? "expected something else here"
                                            : parts[3],
            sizeof complaint->message);
}

static void fail_expecting(GError **error, const char *origin, const char *text,
                           const char *expected) {
  fail_at(error, origin, text, strspn(text, " \t\r\n"), expected);
}

static struct isl_obj parse(isl_ctx *ctx, const char *text) {
  isl_stream *stream = isl_stream_new_str(ctx, text);
  struct isl_obj object = isl_stream_read_obj(stream);
  struct isl_token *extra = object.v ? isl_stream_next_token(stream) : NULL;
  if (extra) {
    isl_stream_error(stream, extra, "unexpected text after the closing brace");
    isl_token_free(extra);
    object.type->free(object.v);
    object.v = NULL;
  }
  isl_stream_free(stream);
  return object;
}

static struct isl_obj parse_quietly(isl_ctx *ctx, const char *text, Complaint *complaint) {
  struct isl_obj object = {isl_obj_none, NULL};
  *complaint = (Complaint){.offset = strspn(text, " \t\r\n")};
  FILE *log = tmpfile();
  if (!log) {
    g_snprintf(complaint->message, sizeof complaint->message, "cannot make a temporary file: %s",
               g_strerror(errno));
    return object;
  }
  int saved = dup(STDERR_FILENO), on_error = isl_options_get_on_error(ctx);
  dup2(fileno(log), STDERR_FILENO);
  isl_options_set_on_error(ctx, ISL_ON_ERROR_WARN);
  budget_start(ctx, PARSE_OPERATIONS);
  object = parse(ctx, text);
  bool too_large = isl_ctx_last_error(ctx) == isl_error_quota;
  budget_excuse(ctx);
  budget_end(ctx);
  isl_options_set_on_error(ctx, on_error);
  if (saved >= 0) {
    dup2(saved, STDERR_FILENO);
    close(saved);
  }
  char printed[1024] = "";
  bool has_log = pread(fileno(log), printed, sizeof printed - 1, 0) > 0;
  fclose(log);
  if (object.v && (too_large || has_log)) {
    object.type->free(object.v);
    object.v = NULL;
  }
  if (too_large)
    g_strlcpy(complaint->message, "too complex to read", sizeof complaint->message);
  else if (!object.v)
    read_complaint(complaint, text, printed);
  return object;
}

/* After `<` or `>`, isl's column is one too far. */
static gsize word_start(const char *text, gsize offset) {
  while (offset > 0 && (g_ascii_isalnum(text[offset - 1]) || text[offset - 1] == '_'))
    offset--;
  return offset;
}

static char *name_at(const char *text, gsize offset) {
  const char *name = text + word_start(text, offset);
  gsize length = strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
  return length && !g_ascii_isdigit(*name) ? g_strndup(name, length) : NULL;
}

/* The text's start, if declaring the names that the parser stops at is all that it lacks. */
static char *start_with_parameters(isl_ctx *ctx, const char *text, Complaint complaint) {
  enum { MOST_ADDED = 8 };
  g_autoptr(GString) mended = g_string_new(text + strspn(text, " \t\r\n"));
  complaint.offset -= MIN(complaint.offset, strspn(text, " \t\r\n"));
  for (int added = 0; added < MOST_ADDED; added++) {
    g_autofree char *name = name_at(mended->str, complaint.offset);
    if (*mended->str == '{')
      g_string_prepend(mended, "[] -> ");
    gsize end = strcspn(mended->str, "]");
    if (!name || *mended->str != '[')
      return NULL;
    g_string_insert(g_string_insert(mended, (gssize)end, name), (gssize)end, end > 1 ? ", " : "");
    struct isl_obj object = parse_quietly(ctx, mended->str, &complaint);
    if (object.v) {
      object.type->free(object.v);
      return g_strndup(mended->str, strcspn(mended->str, "{") + 1);
    }
  }
  return NULL;
}

static struct isl_obj read_object(isl_ctx *ctx, const char *origin, const char *text,
                                  const char *expected, GError **error) {
  if (!check_characters(origin, text, error))
    return (struct isl_obj){isl_obj_none, NULL};
  Complaint complaint;
  struct isl_obj object = parse_quietly(ctx, text, &complaint);
  if (object.v)
    return object;
  g_autofree char *start = start_with_parameters(ctx, text, complaint),
                  *name = name_at(text, complaint.offset);
  g_autofree char *advice =
      start ? g_strdup_printf("`%s` is not declared; if it is a size, start with `%s`", name, start)
            : NULL;
  fail_at(error, origin, text, start ? word_start(text, complaint.offset) : complaint.offset,
          advice               ? advice
          : *complaint.message ? complaint.message
                               : expected);
  return object;
}

static isl_bool has_tuple(isl_set *set, void *unused G_GNUC_UNUSED) {
  return isl_bool_not(isl_set_is_params(set));
}

/* Takes `object`. NULL if it is not a set of instances. */
static isl_union_set *as_set(struct isl_obj object) {
  if (object.type != isl_obj_set && object.type != isl_obj_union_set) {
    object.type->free(object.v);
    return NULL;
  }
  isl_union_set *set = object.type == isl_obj_set ? isl_union_set_from_set(object.v) : object.v;
  return proven(isl_union_set_every_set(set, has_tuple, NULL)) ? set : isl_union_set_free(set);
}

isl_union_map *notation_read_relation(isl_ctx *ctx, const char *origin, const char *text,
                                      GError **error) {
  const char *expected = "expected a relation, such as { [i] -> [i + 1] }";
  struct isl_obj object = read_object(ctx, origin, text, expected, error);
  if (!object.v)
    return NULL;
  if (object.type == isl_obj_union_map)
    return object.v;
  if (object.type == isl_obj_map)
    return isl_union_map_from_map(object.v);
  g_autoptr(isl_union_set) set = as_set(object);
  if (set && isl_union_set_n_set(set) == 0) /* how isl reads "{ }" */
    return isl_union_map_empty(isl_union_set_get_space(set));
  fail_expecting(error, origin, text, expected);
  return NULL;
}

isl_union_set *notation_read_set(isl_ctx *ctx, const char *origin, const char *text,
                                 GError **error) {
  const char *expected = "expected a set, such as { [i] : 0 <= i < 3 }";
  struct isl_obj object = read_object(ctx, origin, text, expected, error);
  if (!object.v)
    return NULL;
  isl_union_set *set = as_set(object);
  if (!set)
    fail_expecting(error, origin, text, expected);
  return set;
}
