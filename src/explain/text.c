/* The explanation for people. */
#include "explain/explain.h"
#include "support/page.h"

static const char caret_style[] = "1;35";
static const char *const kind_styles[] = {"1;32", "1;36", "1;31", "1;33"};

static void put_heading(Page *page, const Source *source, const Node *node) {
  Location location = source_locate(source, node);
  page_put(page, STYLE_BOLD, "%s:%u:%u: ", location.path, location.line, location.column);
}

/* The mention's line with a caret; or only the caret, if the line was shown last. */
static void put_mention(Page *page, const Source *source, const Mention *mention,
                        const Mention *above) {
  Location location = source_locate(source, &mention->node);
  g_autofree char *excerpt = source_excerpt(&mention->node);
  g_autofree char *earlier = above ? source_excerpt(&above->node) : NULL;
  char *caret = strchr(excerpt, '\n');
  bool is_shown = earlier && source_locate(source, &above->node).line == location.line &&
                  !strncmp(earlier, excerpt, (gsize)(caret - excerpt) + 1);
  *caret++ = '\0';
  if (!g_str_equal(location.path, source->path))
    page_put(page, STYLE_FAINT, "  in %s:\n", location.path);
  if (!is_shown) {
    page_put(page, STYLE_FAINT, "%7u |", location.line);
    page_put(page, NULL, "%s\n", excerpt + 1);
  }
  page_put(page, STYLE_FAINT, "%7s |", "");
  page_put(page, caret_style, "%s%s%s", caret + 1, *mention->role ? " " : "", mention->role);
  page_put(page, NULL, "\n");
}

static void put_distance(Page *page, const Distance *distance) {
  bool has_least = distance->least != G_MININT64, has_greatest = distance->greatest != G_MAXINT64;
  if (distance->least == distance->greatest)
    page_put(page, NULL, "%ld", distance->least);
  else if (has_least && has_greatest)
    page_put(page, NULL, "%ld to %ld", distance->least, distance->greatest);
  else if (has_least || has_greatest)
    page_put(page, NULL, "%ld or %s", has_least ? distance->least : distance->greatest,
             has_least ? "more" : "less");
  else
    page_put(page, NULL, "any");
  if (distance->loop)
    page_put(page, NULL, " in %s", distance->loop);
}

static void put_carried(Page *page, const Source *source, const Carried *carried) {
  if (carried->is_reduction) {
    Mention update = carried->source;
    update.role = "updated";
    put_mention(page, source, &update, NULL);
    return;
  }
  put_mention(page, source, &carried->source, NULL);
  put_mention(page, source, &carried->sink, &carried->source);
  if (carried->depends_on_data)
    return;
  page_put(page, STYLE_FAINT, "  distance: ");
  for (int d = 0; d < carried->distance_count; d++) {
    page_put(page, NULL, "%s", d ? ", " : "");
    put_distance(page, &carried->distances[d]);
  }
  page_put(page, NULL, "\n");
}

/* Accesses that move alike share a line. */
static void put_strides(Page *page, const GPtrArray *strides) {
  g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
  for_each (AccessStride, first, strides) {
    if (!g_hash_table_add(told, (char *)first->stride))
      continue;
    page_put(page, STYLE_FAINT, "  stride %s: ", first->stride);
    for_each (AccessStride, stride, strides)
      if (g_str_equal(stride->stride, first->stride))
        page_put(page, NULL, "%s%s", stride == first ? "" : ", ", stride->access);
    page_put(page, NULL, "\n");
  }
}

static void put_sentences(Page *page, const char *label, const GPtrArray *sentences) {
  for_each (char, sentence, sentences) {
    page_put(page, STYLE_FAINT, "  %s: ", label);
    page_put(page, NULL, "%s\n", sentence);
  }
}

static void put_verdict(Page *page, const Source *source, const Verdict *verdict) {
  put_heading(page, source, verdict->loop);
  page_put(page, kind_styles[verdict->kind], "%s", loop_kind_name(verdict->kind));
  page_put(page, NULL, "%s%s: %s\n", verdict->iterator ? " in " : "",
           verdict->iterator ? verdict->iterator : "", verdict->reason);
  if (verdict->obstacle)
    put_mention(page, source, verdict->obstacle, NULL);
  if (verdict->carried->len)
    put_carried(page, source, verdict->carried->pdata[0]);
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
  page_put(page, STYLE_BOLD, "%d loop%s", total, total == 1 ? "" : "s");
  const char *joint = ": ";
  for (LoopKind kind = LOOP_PARALLEL; kind <= LOOP_UNKNOWN; kind++)
    if (counts[kind]) {
      page_put(page, NULL, "%s%d %s", joint, counts[kind], loop_kind_name(kind));
      joint = ", ";
    }
  page_put(page, NULL, "\n");
}

GString *explanation_text(const Explanation *explanation, bool in_colour) {
  Page page = {g_string_new(NULL), in_colour};
  for_each (FunctionReport, report, explanation->functions) {
    page_put(&page, STYLE_BOLD, "In %s%s:", report->function->name,
             report->regions ? ", as `loopwright cc` sees it" : "");
    page_put(&page, NULL, "\n");
    for_each (Verdict, verdict, report->verdicts) {
      put_verdict(&page, report->source, verdict);
      page_put_diff(&page,
                    field_text(g_hash_table_lookup(explanation->remedies, verdict), "edit", ""), 4);
    }
    for_each (Region, region, report->regions ? report->regions : explanation->regions)
      if (node_is_within(region->first, report->function->body)) {
        put_heading(&page, report->source, region->first);
        page_put(&page, STYLE_BOLD, "region");
        page_put(&page, NULL, ": %s\n", region->outcome);
      }
    page_put(&page, NULL, "\n");
  }
  put_totals(&page, explanation);
  return page.text;
}
