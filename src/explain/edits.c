/* Applies edits, and writes them as whole lines. */
#include "explain/edits.h"

static int compare_edits(const void *a, const void *b) {
  const TextEdit *first = *(TextEdit *const *)a, *second = *(TextEdit *const *)b;
  if (first->start != second->start)
    return first->start < second->start ? -1 : 1;
  if (first->start == first->end || second->start == second->end) /* insertions first */
    return (first->end > first->start) - (second->end > second->start);
  return (first->end < second->end) - (first->end > second->end);
}

void edits_settle(GPtrArray *edits) {
  g_ptr_array_sort(edits, compare_edits);
  for (guint i = 1; i < edits->len;)
    if (((TextEdit *)edits->pdata[i])->start < ((TextEdit *)edits->pdata[i - 1])->end)
      g_ptr_array_remove_index(edits, i);
    else
      i++;
}

/* The bytes from `start` up to `end`, with the edits that lie among them. */
static GString *edited_span(const Source *source, const GPtrArray *edits, guint start, guint end) {
  GString *text = g_string_new(NULL);
  guint done = start;
  for_each (TextEdit, edit, edits)
    if (edit->start >= start && edit->end <= end) {
      g_string_append(g_string_append_len(text, source->text + done, edit->start - done),
                      edit->text);
      done = edit->end;
    }
  return g_string_append_len(text, source->text + done, end - done);
}

GString *edits_applied(const Source *source, const GPtrArray *edits) {
  return edited_span(source, edits, 0, (guint)source->length);
}

static unsigned count_lines(const char *text, gsize length) {
  unsigned count = 0;
  for (gsize i = 0; i < length; i++)
    count += text[i] == '\n';
  return count;
}

unsigned edits_moved_line(const Source *source, const GPtrArray *edits, guint offset) {
  g_autoptr(GString) before = edited_span(source, edits, 0, offset);
  return 1 + count_lines(before->str, before->len);
}

static guint line_start(const Source *source, guint offset) {
  while (offset > 0 && source->text[offset - 1] != '\n')
    offset--;
  return offset;
}

static guint line_end(const Source *source, guint offset) {
  offset += strcspn(source->text + offset, "\n");
  return offset + (source->text[offset] == '\n');
}

typedef struct {
  guint start, end;
} Lines;

/* Lines: the runs of whole lines that the edits change. One that only gains lines is empty. */
static GArray *changed_lines(const Source *source, const GPtrArray *edits) {
  GArray *runs = g_array_new(FALSE, FALSE, sizeof(Lines));
  for_each (TextEdit, edit, edits) {
    bool is_whole = line_start(source, edit->start) == edit->start &&
                    line_start(source, edit->end) == edit->end &&
                    (!*edit->text || g_str_has_suffix(edit->text, "\n"));
    Lines run = {line_start(source, edit->start),
                 is_whole ? edit->end : line_end(source, edit->end)};
    Lines *last = runs->len ? &g_array_index(runs, Lines, runs->len - 1) : NULL;
    if (last && run.start <= last->end)
      last->end = MAX(last->end, run.end);
    else
      g_array_append_val(runs, run);
  }
  return runs;
}

json_t *edits_json(const Source *source, const GPtrArray *edits) {
  g_autoptr(GArray) runs = changed_lines(source, edits);
  json_t *changes = json_array();
  for (guint i = 0; i < runs->len; i++) {
    Lines run = g_array_index(runs, Lines, i);
    json_array_append_new(
        changes, json_pack("{si si so}", "line", 1 + count_lines(source->text, run.start), "count",
                           count_lines(source->text + run.start, run.end - run.start), "text",
                           json_from_owned_text(g_string_free(
                               edited_span(source, edits, run.start, run.end), FALSE))));
  }
  return changes;
}

/* Returns how many lines there were. */
static unsigned append_marked(GString *hunk, char mark, const char *text, gsize length) {
  unsigned count = 0;
  for (gsize at = 0, size; at < length; at += size + 1, count++) {
    size = MIN(strcspn(text + at, "\n"), length - at);
    g_string_append_printf(hunk, "%c%.*s\n%s", mark, (int)size, text + at,
                           at + size == length ? "\\ No newline at end of file\n" : "");
  }
  return count;
}

/* Each hunk has one line of context on either side. */
char *edits_diff(const Source *source, const GPtrArray *edits, const char *path) {
  g_autoptr(GArray) runs = changed_lines(source, edits);
  GString *diff = g_string_new(NULL);
  const char *text = source->text, *tab = strchr(path, ' ') ? "\t" : "";
  g_string_printf(diff, "--- %s%s\n+++ %s%s\n", path, tab, path, tab);
  for (guint i = 0, gained = 0; i < runs->len;) {
    const Lines *run = &g_array_index(runs, Lines, i);
    guint start = line_start(source, run->start - (run->start > 0)), done = start;
    unsigned kept = 0, removed = 0, added = 0, line = 1 + count_lines(text, start);
    g_autoptr(GString) hunk = g_string_new(NULL);
    do {
      g_autoptr(GString) now = edited_span(source, edits, run->start, run->end);
      kept += append_marked(hunk, ' ', text + done, run->start - done);
      removed += append_marked(hunk, '-', text + run->start, run->end - run->start);
      added += append_marked(hunk, '+', now->str, now->len);
      done = run++->end;
    } while (++i < runs->len && run->start <= line_end(source, line_end(source, done)));
    kept += append_marked(hunk, ' ', text + done, line_end(source, done) - done);
    g_string_append_printf(diff, "@@ -%u,%u +%u,%u @@\n%s", line, kept + removed, line + gained,
                           kept + added, hunk->str);
    gained += added - removed;
  }
  return g_string_free(diff, FALSE);
}
