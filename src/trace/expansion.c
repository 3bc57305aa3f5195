/* Reads the preprocessor's output back into a C file that both compilers accept. */
#include "trace/expansion.h"

#include "support/intern.h"

#include <string.h>

typedef struct {
  Expansion *expansion;
  Origin at;
  int system_depth;    /* how many system headers are open */
  const char *include; /* the last #include, until it is known what kind of file it opens */
  GString *undefined;  /* #undef lines, to follow the system header */
  bool has_trace_pragma;
} Scan;

static void put_line(Scan *scan, const char *line) {
  g_string_append_c(g_string_append(scan->expansion->text, line), '\n');
  g_array_append_val(scan->expansion->origins, scan->at);
}

static void flush_undefined(Scan *scan) {
  g_auto(GStrv) lines = g_strsplit(scan->undefined->str, "\n", 0);
  for (char **line = lines; *line && **line; line++)
    put_line(scan, *line);
  g_string_truncate(scan->undefined, 0);
}

/* `# 12 "file" 1 3`, where 1 opens a file, 2 returns to one, and 3 marks a system header. */
static void read_marker(Scan *scan, const char *line) {
  const char *open = strchr(line, '"'), *close = strrchr(line, '"');
  if (open == close)
    return;
  g_autofree char *quoted = g_strndup(open + 1, close - open - 1), *file = g_strcompress(quoted);
  bool opens = strchr(close, '1'), is_system = strchr(close, '3') && file[0] != '<';
  if (opens && is_system && scan->system_depth == 0) {
    g_autofree char *by_path = g_strdup_printf("#include \"%s\"", file);
    put_line(scan, scan->include ? scan->include : by_path);
  }
  if (opens && (is_system || scan->system_depth > 0))
    scan->system_depth++;
  else if (strchr(close, '2') && scan->system_depth > 0)
    scan->system_depth--;
  if (scan->system_depth == 0)
    flush_undefined(scan);
  if (opens)
    scan->include = NULL;
  scan->at = (Origin){intern(file), (int)g_ascii_strtoll(line + 1, NULL, 10)};
  if (!scan->expansion->file)
    scan->expansion->file = scan->at.file;
}

static bool is_name_part(char c) { return g_ascii_isalnum(c) || c == '_'; }

/* Only a macro that names itself survives its expansion. It must not be expanded twice. */
static void read_definition(Scan *scan, const char *line) {
  const char *start = line + strlen("#define "), *rest = start + strcspn(start, " (");
  g_autofree char *name = g_strndup(start, rest - start);
  gsize length = strlen(name);
  if (g_str_equal(scan->at.file, "<built-in>") || length == 0)
    return;
  for (const char *found = rest; (found = strstr(found, name)); found += length)
    if (!is_name_part(found[-1]) && !is_name_part(found[length]) && strlen(rest) > length + 1)
      g_string_append_printf(scan->undefined, "#undef %s\n", name);
  if (scan->system_depth > 0)
    return;
  put_line(scan, line);
  flush_undefined(scan);
}

static bool matches(const char *pattern, const char *line) {
  return g_regex_match_simple(pattern, line, G_REGEX_RAW, 0);
}

/* Pragmas about loops and threads go: the trace is of the loops as written, run in order. */
static void read_pragma(Scan *scan, const char *line) {
  bool is_trace = matches("pragma\\s+loopwright\\s+trace\\b", line);
  if (is_trace ? !scan->has_trace_pragma
               : !scan->expansion->mark && matches("pragma\\s+scop\\b", line))
    scan->expansion->mark = scan->expansion->text->len;
  scan->has_trace_pragma |= is_trace;
  guint offset = scan->expansion->text->len;
  if (matches("pragma\\s+loopwright\\s+independent\\b", line))
    g_array_append_val(scan->expansion->assertions, offset);
  if (matches("pragma\\s+(pack|weak|redefine_extname|GCC\\s+(target|p\\w+_options))\\b", line))
    put_line(scan, line);
}

static void read_user_line(Scan *scan, const char *line) {
  const char *start = line + strspn(line, " \t");
  if (g_str_has_prefix(start, "#include")) {
    scan->include = line;
  } else if (g_str_has_prefix(start, "#pragma")) {
    read_pragma(scan, line);
  } else if (*start) {
    put_line(scan, line);
    if (*start != '#')
      scan->expansion->code_hash = scan->expansion->code_hash * 31 + g_str_hash(line);
  }
}

Expansion *expansion_new(const char *output) {
  Expansion *expansion = g_new0(Expansion, 1);
  expansion->text = g_string_new(NULL);
  expansion->origins = g_array_new(FALSE, FALSE, sizeof(Origin));
  expansion->assertions = g_array_new(FALSE, FALSE, sizeof(guint));
  g_autoptr(GString) undefined = g_string_new(NULL);
  Scan scan = {.expansion = expansion, .at = {"", 1}, .undefined = undefined};
  put_line(&scan, "");
  g_autofree char *lines = g_strdup(output);
  for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
    if (g_str_has_prefix(line, "# ") && g_ascii_isdigit(line[2])) {
      read_marker(&scan, line);
      continue;
    }
    if (g_str_has_prefix(line, "#define "))
      read_definition(&scan, line);
    else if (scan.system_depth == 0)
      read_user_line(&scan, line);
    scan.at.line++;
  }
  return expansion;
}

void expansion_free(Expansion *expansion) {
  if (!expansion)
    return;
  g_string_free(expansion->text, TRUE);
  g_array_unref(expansion->origins);
  g_array_unref(expansion->assertions);
  program_free(expansion->program);
  g_clear_pointer(&expansion->source, source_free);
  g_free(expansion);
}

Origin expansion_origin(const Expansion *expansion, const Node *node) {
  unsigned line = source_position(expansion->source, node->start).line;
  return g_array_index(expansion->origins, Origin, CLAMP(line, 1, expansion->origins->len) - 1);
}

bool expansion_asserts_independence(const Expansion *expansion, const Node *loop) {
  for (guint i = 0; i < expansion->assertions->len; i++) {
    guint offset = g_array_index(expansion->assertions, guint, i);
    if (offset + strspn(expansion->text->str + offset, " \t\r\n") == loop->start)
      return true;
  }
  return false;
}
