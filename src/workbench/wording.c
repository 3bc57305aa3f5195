/* Finds the labels in a command, moves them with their loops, and tells which region they are in.
 */
#include "workbench/wording.h"

#include "transform/labels.h"
#include "workbench/history_v1.h"
#include "workbench/matching.h"
#include "workbench/shared_loops.h"

/* "@12b" in "@12b.tile", or "S14"; or "share @12", as that needs no model of the loop. */
static const GRegex *label_pattern(void) {
  static GRegex *pattern;
  if (!pattern)
    pattern = g_regex_new("(?:\\b" SHARE " @|@|\\bS)(\\d{1,9})[a-z]*\\b", G_REGEX_RAW, 0, NULL);
  return pattern;
}

/* 0 if it has no label. */
static unsigned first_line_named(const char *step) {
  g_autoptr(GMatchInfo) match = NULL;
  g_autofree char *digits =
      g_regex_match(label_pattern(), step, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
  return digits ? strtoul(digits, NULL, 10) : 0;
}

static int region_of_line(const Document *document, unsigned line, int likely) {
  return document_region_holds(document, likely, line) ? likely
                                                       : document_region_at(document, line);
}

Wording wording_new(const Document *document, int region, const char *command) {
  GString *home = g_string_new(NULL);
  if (region != ALL_REGIONS && (step_shares(command) || !document->written->len)) {
    g_string_append(home, command);
  } else if (region != ALL_REGIONS) {
    int named = region_of_line(document, first_line_named(command), region);
    region = named < 0 ? region : named;
    const Scop *scop = ((Plan *)document->written->pdata[region])->scop;
    for_each (Loop, loop, scop->loops)
      g_string_append_printf(home, "%s ", source_loop_label(scop, loop));
  }
  return (Wording){g_strdup(command), g_string_free(home, FALSE), region,
                   json_incref(document->census)};
}

void wording_clear(Wording *wording) {
  g_free(wording->command);
  g_free(wording->home);
  json_decref(wording->text);
}

static char *why_not_modelled(const Document *document, unsigned line) {
  if (document_region_at(document, line) >= 0)
    return g_strdup_printf(
        "line %u is part of a statement whose control flow depends on data, which "
        "is modelled only as a whole",
        line);
  const char *reason = document_reason_at(document, line);
  return reason ? g_strdup_printf("line %u is %s", line, reason)
                : g_strdup_printf("line %u is in no nest that is modelled", line);
}

/* Whether loops start on this line, and the model has none of them as a loop. */
static bool has_only_hidden_loops(const Document *document, unsigned line) {
  bool has_loop = false;
  const json_t *site;
  size_t index;
  json_array_foreach(json_object_get(document->census, "sites"), index, site) {
    if (field_number(site, "line", 0) != line || !json_is_true(json_object_get(site, "is_loop")))
      continue;
    const char *label = json_string_value(json_array_get(json_object_get(site, "labels"), 0));
    if (label && *label == '@')
      return false;
    has_loop = true;
  }
  return has_loop;
}

char *step_obstacle(const Document *document, const char *step) {
  unsigned first = first_line_named(step);
  int region = document_region_at(document, first);
  g_autoptr(GMatchInfo) match = NULL;
  g_regex_match(label_pattern(), step, 0, &match);
  for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
    g_autofree char *label = g_match_info_fetch(match, 0);
    unsigned line = first_line_named(label);
    bool is_outside = document_region_at(document, line) < 0;
    if ((is_outside && document_reason_at(document, line)) ||
        ((is_outside || *label == '@') && has_only_hidden_loops(document, line)))
      return why_not_modelled(document, line);
    if (!is_outside && region >= 0 && !document_region_holds(document, region, line) &&
        !document_region_holds(document, document_region_at(document, line), first))
      return g_strdup_printf("lines %u and %u are in different regions, and a step changes one",
                             first, line);
  }
  return NULL;
}

typedef struct {
  const Document *document;
  const json_t *translation;
  char *problem; /* with the first label that has no translation */
} Rewording;

static gboolean translate_label(const GMatchInfo *match, GString *result, void *data) {
  Rewording *rewording = data;
  g_autofree char *label = g_match_info_fetch(match, 0);
  long line = field_number(rewording->translation, label, 0);
  const char *now = field_text(rewording->translation, label, NULL);
  if (now)
    g_string_append(result, now);
  else if (!rewording->problem)
    rewording->problem = line ? why_not_modelled(rewording->document, line)
                              : g_strdup_printf("the %s that was `%s` is not found in the source",
                                                *label == 'S' ? "statement" : "loop", label);
  return FALSE;
}

static char *translate(Rewording *rewording, const char *text) {
  return g_regex_replace_eval(label_pattern(), text, -1, 0, 0, translate_label, rewording, NULL);
}

static const json_t *translation_of(const json_t *text, const Document *document,
                                    GHashTable *translations) {
  if (!g_hash_table_contains(translations, text))
    g_hash_table_insert(translations, json_incref((json_t *)text),
                        text_is_v1(text) ? text_v1_match(text, document)
                                         : census_match(text, document->census));
  return g_hash_table_lookup(translations, text);
}

char *wording_update(Wording *wording, const Document *document, GHashTable *translations) {
  if (wording->region == ALL_REGIONS || wording->text == document->census)
    return NULL;
  Rewording rewording = {document, translation_of(wording->text, document, translations), NULL};
  g_auto(Wording) now = {translate(&rewording, wording->command), NULL, wording->region,
                         json_incref(document->census)};
  if (rewording.problem)
    return rewording.problem;
  now.home = translate(&rewording, wording->home);
  if (!first_line_named(now.home))
    return rewording.problem ? rewording.problem : g_strdup("its loops are not found");
  g_free(rewording.problem);
  Wording old = *wording;
  *wording = now;
  now = old;
  return NULL;
}

bool text_is_akin(const json_t *text, const Document *document) {
  return text_is_v1(text) ? text_v1_is_akin(text, document)
                          : census_is_akin(text, document->census);
}

bool wording_sends(const Wording *wording, const Document *document, const char *step, int region) {
  if (wording->region == ALL_REGIONS || step_shares(step))
    return true;
  int named = region_of_line(document, first_line_named(step), wording->region);
  if (named >= 0)
    return named == region;
  for (const char *label = wording->home; (label = strchr(label, '@')); label++)
    if (region_of_line(document, strtoul(label + 1, NULL, 10), wording->region) == region)
      return true;
  return false;
}
