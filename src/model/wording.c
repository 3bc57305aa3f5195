/* The parts of a Scop in a C programmer's words. */
#include "model/wording.h"
#include "frontend/print.h"
#include "model/rounding.h"

void add_distinct(GPtrArray *texts, const char *text) {
  if (!g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
    g_ptr_array_add(texts, (char *)text);
}

const char *names_text(Arena *arena, const GPtrArray *names) {
  g_autoptr(GString) text = g_string_new(NULL);
  for_each (char, name, names) {
    const char *joint = name_index + 1 == names->len ? " and " : ", ";
    g_string_append_printf(text, "%s`%s`", name_index ? joint : "", name);
  }
  return arena_printf(arena, "%s", text->str);
}

const char *independence_text(Arena *arena, const GPtrArray *privates) {
  return arena_printf(arena, "no iteration touches what another one writes%s%s",
                      privates->len ? ", once each has its own " : "", names_text(arena, privates));
}

const char *obstacle_text(Arena *arena, const Source *source, const Node *first, const Node *at,
                          const char *reason) {
  Location place = source_locate(source, at);
  g_autofree char *name = g_path_get_basename(place.path);
  if (!g_str_equal(place.path, source_locate(source, first).path))
    return arena_printf(arena, "%s (line %u of %s)", reason, place.line, name);
  return at == first
             ? arena_printf(arena, "%s", reason)
             : arena_printf(arena, "%s (line %u)", reason, source_position(source, at->start).line);
}

Mention mention_of(Arena *arena, const Node *node, const char *role) {
  Node place = {.kind = NODE_EMPTY, .file = node->file, .start = node->start, .end = node->end};
  const char *text =
      node_is_statement(node) ? NULL : arena_keep(arena, expression_text(node, NULL, NULL), g_free);
  return (Mention){place, text, role};
}

Mention access_mention(Arena *arena, const Access *access) {
  Mention mention = mention_of(arena, access->node, access->is_write ? "written" : "read");
  if (access->node->kind == NODE_CALL)
    mention.text = arena_printf(arena, "%s%s", access->array->name,
                                access->array->dimensions->len ? "[...]" : "");
  return mention;
}

static const char *update_name(Update update) {
  static const char *const names[] = {"",           "sum",         "product", "bitwise and",
                                      "bitwise or", "bitwise xor", "minimum", "maximum"};
  return names[MIN(update, UPDATE_MAX)];
}

static const char *later_text(Arena *arena, const Distance *distance) {
  const char *loop = distance->loop ? arena_printf(arena, " of %s", distance->loop) : "";
  if (distance->least != distance->greatest)
    return arena_printf(arena, "in a later iteration%s", loop);
  return distance->least == 1
             ? arena_printf(arena, "one iteration%s later", loop)
             : arena_printf(arena, "%ld iterations%s later", distance->least, loop);
}

const char *carried_reason(Arena *arena, const Carried *carried, const Dependence *dependence) {
  static const char *const fates[] = {[DEPENDENCE_FLOW] = "read",
                                      [DEPENDENCE_ANTI] = "overwritten",
                                      [DEPENDENCE_OUTPUT] = "written again"};
  const Mention *source = &carried->source, *sink = &carried->sink;
  if (carried->is_reduction)
    return arena_printf(arena, "the iterations share nothing but a %s in `%s`",
                        update_name(dependence->source->update), source->text);
  const char *alias =
      g_str_equal(source->text, sink->text) ? "" : arena_printf(arena, " as `%s`", sink->text);
  return arena_printf(arena, "`%s`, %s here, %s %s %s%s%s", source->text, source->role,
                      carried->depends_on_data ? "may be" : "is", fates[carried->kind],
                      later_text(arena, &carried->distances[0]), alias,
                      carried->depends_on_data ? "; which element it is cannot be known beforehand"
                                               : "");
}

static gboolean append_label(const GMatchInfo *match, GString *result, void *data) {
  const Scop *scop = data;
  g_autofree char *word = g_match_info_fetch(match, 0);
  const char *label = word;
  for_each (Preliminary, line, scop->prologue)
    if (line->name && g_str_equal(line->name, word))
      label = line->label;
  /* One definition may be spelled with earlier ones. */
  g_autofree char *plain = g_str_equal(label, word)
                               ? g_strdup(word)
                               : g_regex_replace_eval(g_match_info_get_regex(match), label, -1, 0,
                                                      0, append_label, data, NULL);
  g_string_append_printf(result, strchr(plain, ' ') ? "(%s)" : "%s", plain);
  return FALSE;
}

/* Takes `text`, and puts the user's spelling in place of the prologue's names. */
static const char *in_user_terms(Arena *arena, const Scop *scop, char *text) {
  g_autoptr(GRegex) name = g_regex_new("[A-Za-z_]\\w*", G_REGEX_RAW, 0, NULL);
  char *result = g_regex_replace_eval(name, text, -1, 0, 0, append_label, (void *)scop, NULL);
  g_free(text);
  return arena_keep(arena, result, g_free);
}

typedef struct {
  int dimension;
  long slope;
  bool is_set, varies;
} Slope;

static isl_stat note_slope(isl_set *domain, isl_aff *piece, void *data) {
  Slope *found = data;
  long slope = affine_coefficient(piece, found->dimension);
  g_autoptr(isl_aff) rest = isl_aff_set_coefficient_si(piece, isl_dim_in, found->dimension, 0);
  found->varies |= (found->is_set && slope != found->slope) ||
                   proven(isl_aff_involves_dims(rest, isl_dim_in, found->dimension, 1));
  found->slope = slope;
  found->is_set = true;
  isl_set_free(domain);
  return isl_stat_ok;
}

/* What a step of this subscript passes over. */
static const char *unit_text(Arena *arena, const Place *place, int step, bool is_one) {
  int inside = 0;
  for (int s = step + 1; s < place->step_count; s++)
    inside += !place->steps[s].member;
  if (step + 1 == place->step_count)
    return "";
  const char *unit = inside == 0 ? "struct" : inside == 1 ? "row" : "plane";
  return arena_printf(arena, " %s%s", unit, is_one ? "" : "s");
}

const char *stride_text(Arena *arena, const Scop *scop, const Access *access, const Loop *loop) {
  g_autoptr(GString) text = g_string_new(NULL);
  const Place *place = access->place;
  for (int s = 0; s < place->step_count; s++) {
    const Polynomial *index = place->steps[s].index;
    if (!index && !place->steps[s].member)
      return "unknown";
    for (int t = 0; index && t < index->count; t++) {
      const Monomial *monomial = &index->terms[t].monomial;
      Slope found = {.dimension = loop->depth};
      isl_pw_aff_foreach_piece(index->terms[t].coefficient, note_slope, &found);
      if (found.varies)
        return "uneven";
      long slope = found.slope * loop->direction;
      if (!slope)
        continue;
      g_string_append(text, !text->len ? (slope < 0 ? "-" : "") : slope < 0 ? " - " : " + ");
      if (ABS(slope) != 1 || !monomial->count)
        g_string_append_printf(text, "%ld%s", ABS(slope), monomial->count ? " * " : "");
      if (monomial->count)
        g_string_append(text, in_user_terms(arena, scop, monomial_text(scop, monomial)));
      g_string_append(text, unit_text(arena, place, s, ABS(slope) == 1 && !monomial->count));
    }
  }
  return text->len ? arena_printf(arena, "%s", text->str) : "0";
}

static void describe_overlaps(Arena *arena, const Scop *scop, GPtrArray *sentences) {
  g_autoptr(GHashTable) told = g_hash_table_new(NULL, NULL);
  for_each (OverlapTest, test, scop->overlap_tests) {
    const Span *span = test->first->is_written ? test->first : test->second;
    if (test->first == test->second)
      add_distinct(sentences, arena_printf(arena, "the rows of `%s` do not overlap", span->label));
    if (!g_hash_table_add(told, (void *)span))
      continue;
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for_each (OverlapTest, pair, scop->overlap_tests) {
      const Span *written = pair->first->is_written ? pair->first : pair->second;
      const Span *other = written == pair->first ? pair->second : pair->first;
      if (written == span && !g_str_equal(other->label, span->label))
        add_distinct(others, other->label);
    }
    if (others->len)
      add_distinct(sentences, arena_printf(arena, "`%s` is apart from %s", span->label,
                                           names_text(arena, others)));
  }
}

void describe_assumptions(Arena *arena, const Scop *scop, GPtrArray *sentences) {
  describe_overlaps(arena, scop, sentences);
  g_autoptr(GPtrArray) rowed = g_ptr_array_new();
  for_each (Array, array, scop->arrays)
    if (array->is_written && array->dimensions->len > 1 && array->accesses->len)
      add_distinct(rowed, arena_printf(arena, "%s", array->shape->root->label));
  if (rowed->len)
    add_distinct(sentences, arena_printf(arena, "subscripts of %s stay in their rows",
                                         names_text(arena, rowed)));
  if (scop->source->dialect.contraction == CONTRACTION_UNASKED && scop_rounding(scop).may_fuse)
    add_distinct(sentences, "the compiler fuses no a * b + c, as under -ffp-contract=off");
  g_autoptr(isl_set) anything = isl_set_universe(isl_set_get_space(scop->context));
  if (!proven(isl_set_is_subset(anything, scop->context)))
    add_distinct(sentences,
                 in_user_terms(arena, scop, parameter_condition_text(scop->context, anything)));
}
