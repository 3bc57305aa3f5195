/* The explanation for people. */
#include "explain/explain.h"

typedef struct {
  GString *text;
  const Source *source;
  bool in_colour;
} Page;

static const char bold[] = "1", faint[] = "2", caret_style[] = "1;35";
static const char *const kind_styles[] = {"1;32", "1;36", "1;31", "1;33"};

/* Control characters in the user's text would be commands to the terminal. */
static void put(Page *page, const char *style, const char *format, ...) G_GNUC_PRINTF(3, 4);
static void put(Page *page, const char *style, const char *format, ...) {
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

static void put_heading(Page *page, const Node *node) {
  Location location = source_locate(page->source, node);
  put(page, bold, "%s:%u:%u: ", location.path, location.line, location.column);
}

/* The mention's line with a caret; or only the caret, if the line was shown last. */
static void put_mention(Page *page, const Mention *mention, const Mention *above) {
  Location location = source_locate(page->source, &mention->node);
  g_autofree char *excerpt = source_excerpt(&mention->node);
  g_autofree char *earlier = above ? source_excerpt(&above->node) : NULL;
  char *caret = strchr(excerpt, '\n');
  bool is_shown = earlier && source_locate(page->source, &above->node).line == location.line &&
                  !strncmp(earlier, excerpt, (gsize)(caret - excerpt) + 1);
  *caret++ = '\0';
  if (mention->node.file != page->source->file)
    put(page, faint, "  in %s:\n", location.path);
  if (!is_shown) {
    put(page, faint, "%7u |", location.line);
    put(page, NULL, "%s\n", excerpt + 1);
  }
  put(page, faint, "%7s |", "");
  put(page, caret_style, "%s%s%s", caret + 1, *mention->role ? " " : "", mention->role);
  put(page, NULL, "\n");
}

static void put_distance(Page *page, const Distance *distance) {
  bool has_least = distance->least != G_MININT64, has_greatest = distance->greatest != G_MAXINT64;
  if (distance->least == distance->greatest)
    put(page, NULL, "%ld", distance->least);
  else if (has_least && has_greatest)
    put(page, NULL, "%ld to %ld", distance->least, distance->greatest);
  else if (has_least || has_greatest)
    put(page, NULL, "%ld or %s", has_least ? distance->least : distance->greatest,
        has_least ? "more" : "less");
  else
    put(page, NULL, "any");
  if (distance->loop)
    put(page, NULL, " in %s", distance->loop);
}

static void put_carried(Page *page, const Carried *carried) {
  if (carried->is_reduction) {
    Mention update = carried->source;
    update.role = "updated";
    put_mention(page, &update, NULL);
    return;
  }
  put_mention(page, &carried->source, NULL);
  put_mention(page, &carried->sink, &carried->source);
  if (carried->depends_on_data)
    return;
  put(page, faint, "  distance: ");
  for (int d = 0; d < carried->distance_count; d++) {
    put(page, NULL, "%s", d ? ", " : "");
    put_distance(page, &carried->distances[d]);
  }
  put(page, NULL, "\n");
}

/* Accesses that move alike share a line. */
static void put_strides(Page *page, const GPtrArray *strides) {
  g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
  for_each (AccessStride, first, strides) {
    if (!g_hash_table_add(told, (char *)first->stride))
      continue;
    put(page, faint, "  stride %s: ", first->stride);
    for_each (AccessStride, stride, strides)
      if (g_str_equal(stride->stride, first->stride))
        put(page, NULL, "%s%s", stride == first ? "" : ", ", stride->access);
    put(page, NULL, "\n");
  }
}

static void put_sentences(Page *page, const char *label, const GPtrArray *sentences) {
  for_each (char, sentence, sentences) {
    put(page, faint, "  %s: ", label);
    put(page, NULL, "%s\n", sentence);
  }
}

static void put_verdict(Page *page, const Verdict *verdict) {
  put_heading(page, verdict->loop);
  put(page, kind_styles[verdict->kind], "%s", loop_kind_name(verdict->kind));
  put(page, NULL, "%s%s: %s\n", verdict->iterator ? " in " : "",
      verdict->iterator ? verdict->iterator : "", verdict->reason);
  if (verdict->obstacle)
    put_mention(page, verdict->obstacle, NULL);
  if (verdict->carried->len)
    put_carried(page, verdict->carried->pdata[0]);
  put_strides(page, verdict->strides);
  put_sentences(page, "assuming", verdict->assumptions);
  put_sentences(page, "advice", verdict->advice);
}

static void put_totals(Page *page, const Explanation *explanation) {
  int counts[LOOP_UNKNOWN + 1] = {0}, total = 0;
  for_each (FunctionReport, report, explanation->functions)
    for_each (Verdict, verdict, report->verdicts) {
      counts[verdict->kind]++;
      total++;
    }
  put(page, bold, "%d loop%s", total, total == 1 ? "" : "s");
  const char *joint = ": ";
  for (LoopKind kind = LOOP_PARALLEL; kind <= LOOP_UNKNOWN; kind++)
    if (counts[kind]) {
      put(page, NULL, "%s%d %s", joint, counts[kind], loop_kind_name(kind));
      joint = ", ";
    }
  put(page, NULL, "\n");
}

GString *explanation_text(const Explanation *explanation, bool in_colour) {
  Page page = {g_string_new(NULL), explanation->source, in_colour};
  for_each (FunctionReport, report, explanation->functions) {
    put(&page, bold, "In %s:", report->function->name);
    put(&page, NULL, "\n");
    for_each (Verdict, verdict, report->verdicts)
      put_verdict(&page, verdict);
    for_each (Region, region, explanation->regions)
      if (node_is_within(region->first, report->function->body)) {
        put_heading(&page, region->first);
        put(&page, bold, "region");
        put(&page, NULL, ": %s\n", region->outcome);
      }
    put(&page, NULL, "\n");
  }
  put_totals(&page, explanation);
  return page.text;
}
