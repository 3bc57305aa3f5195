/* isl does the parsing. Each name is first replaced by a plain one, since C's names may be isl's
   keywords. */
#include "transform/formula.h"
#include "support/intern.h"
#include "transform/parts.h"

enum { MAX_FORMULA_BYTES = 4000 };

#define NAME_PATTERN "[A-Za-z_$\\x80-\\xff][\\w$'\\x80-\\xff]*"

/* A primed name stands for the second thing of that name. */
static void add_name(GPtrArray *names, const char *name) {
  g_autoptr(GString) distinct = g_string_new(name);
  while (g_ptr_array_find_with_equal_func(names, distinct->str, g_str_equal, NULL))
    g_string_append_c(distinct, '\'');
  g_ptr_array_add(names, (char *)intern(distinct->str));
}

const char *parameter_label(const Scop *scop, int position) {
  const char *name = isl_set_get_dim_name(scop->context, isl_dim_param, position);
  for_each (Preliminary, line, scop->prologue)
    if (g_strcmp0(line->name, name) == 0)
      return line->label;
  return name;
}

/* The parameters, as the user spells them where that is a name; then the iterators. */
static GPtrArray *term_names(const Scop *scop, const Statement *statement) {
  GPtrArray *names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
  for (int p = 0; p < isl_set_dim(scop->context, isl_dim_param); p++) {
    const char *label = parameter_label(scop, p);
    add_name(names, g_regex_match_simple("^" NAME_PATTERN "$", label, G_REGEX_RAW, 0)
                        ? label
                        : isl_set_get_dim_name(scop->context, isl_dim_param, p));
  }
  for (int d = 0; d < statement->depth; d++)
    add_name(names, statement->loops[d]->name);
  return names;
}

static bool is_sum_of_next_two(const Piece *piece, int level) {
  if (!piece->loops[level]->is_wavefront || level + 2 >= piece->depth)
    return false;
  g_autoptr(isl_aff) sum =
      isl_aff_add(isl_aff_copy(piece->values[level + 1]), isl_aff_copy(piece->values[level + 2]));
  return values_are_equal(sum, piece->values[level]);
}

static char *formula_text(const Scop *scop, const Piece *piece, int level) {
  if (is_sum_of_next_two(piece, level))
    return g_strdup_printf("%s + %s", loop_label(piece->loops[level + 1]),
                           loop_label(piece->loops[level + 2]));
  g_autoptr(GPtrArray) names = term_names(scop, piece->statement);
  g_autoptr(isl_aff) value =
      isl_aff_align_params(isl_aff_copy(piece->values[level]), isl_set_get_space(scop->context));
  int count = isl_aff_dim(value, isl_dim_param);
  for (int p = 0; p < count; p++)
    value = isl_aff_set_dim_name(value, isl_dim_param, p, names->pdata[p]);
  return affine_text(value, AS_FORMULA((Names)names->pdata + count));
}

char *formula_of_loop(const Plan *plan, Nest nest) {
  const Piece *deepest = plan_piece(plan, nest.first);
  for (guint p = nest.first; p < nest.end; p++)
    if (plan_piece(plan, p)->statement->depth > deepest->statement->depth)
      deepest = plan_piece(plan, p);
  return formula_text(plan->scop, deepest, nest.level);
}

char *formula_of_exceptions(const Plan *plan, guint index) {
  const Piece *piece = plan_piece(plan, index);
  GString *text = g_string_new(NULL);
  for (int level = 0; level < piece->depth; level++) {
    g_autofree char *shared = formula_of_loop(plan, plan_nest(plan, index, level));
    g_autofree char *own = formula_text(plan->scop, piece, level);
    if (!g_str_equal(shared, own))
      g_string_append_printf(text, "%s%s = %s", text->len ? ", " : "",
                             loop_label(piece->loops[level]), own);
  }
  return g_string_free(text, FALSE);
}

char *formula_of_domain(const Scop *scop, const Piece *piece) {
  if (piece->domain == piece->statement->domain)
    return NULL;
  g_autoptr(GPtrArray) names = term_names(scop, piece->statement);
  g_autoptr(isl_set) part = isl_set_gist(isl_set_compute_divs(isl_set_copy(piece->domain)),
                                         isl_set_copy(piece->statement->domain));
  part = isl_set_align_params(part, isl_set_get_space(scop->context));
  int count = isl_set_dim(part, isl_dim_param);
  for (int p = 0; p < count; p++)
    part = isl_set_set_dim_name(part, isl_dim_param, p, names->pdata[p]);
  return proven(isl_set_plain_is_universe(part))
             ? NULL
             : condition_text(part, AS_FORMULA((Names)names->pdata + count));
}

typedef struct {
  GPtrArray *names; /* the parameters, the iterators, then the counters */
  char *problem;
} Terms;

static gboolean rename_term(const GMatchInfo *match, GString *result, void *data) {
  Terms *terms = data;
  g_autofree char *word = g_match_info_fetch(match, 0);
  guint position;
  if (g_str_has_suffix(word, "(") || g_str_equal(word, "==")) {
    g_string_append(result, word[0] == '=' ? "=" : word);
  } else if (g_ptr_array_find_with_equal_func(terms->names, word, g_str_equal, &position)) {
    g_string_append_printf(result, " x%u ", position);
  } else if (g_str_equal(word, "and") || g_str_equal(word, "or")) {
    g_string_append(result, word);
  } else {
    g_autofree char *known = g_strjoinv(", ", (char **)terms->names->pdata);
    terms->problem = g_strdup_printf("`%s` has no value here; a formula may use %s", word,
                                     *known ? known : "only numbers");
  }
  return terms->problem != NULL;
}

static void append_tuple(GString *text, guint first, guint end) {
  g_string_append_c(text, '[');
  for (guint i = first; i < end; i++)
    g_string_append_printf(text, "%sx%u", i > first ? ", " : "", i);
  g_string_append_c(text, ']');
}

/* isl's text for the formula, on [parameters, iterators, counters]. */
static char *isl_text(const Scop *scop, const Piece *piece, int first, const char *text,
                      bool is_condition, char **problem) {
  if (strlen(text) > MAX_FORMULA_BYTES || strpbrk(text, "{}[]:;#\\\"")) {
    *problem = g_strdup_printf("a formula has names, numbers, operators and parentheses, "
                               "and at most %d bytes",
                               MAX_FORMULA_BYTES);
    return NULL;
  }
  g_autoptr(GPtrArray) names = term_names(scop, piece->statement);
  Terms terms = {names, NULL};
  for (int level = first; level < piece->depth; level++)
    g_ptr_array_add(names, (char *)loop_label(piece->loops[level]));
  g_autoptr(GRegex) word = g_regex_new("==|\\b(floord?|ceild?|min|max) *\\(|@[\\w.]+|" NAME_PATTERN,
                                       G_REGEX_RAW, 0, NULL);
  g_autofree char *plain = g_regex_replace_eval(word, text, -1, 0, 0, rename_term, &terms, NULL);
  if ((*problem = terms.problem))
    return NULL;
  GString *whole = g_string_new("{ ");
  append_tuple(whole, 0, names->len);
  g_string_append_printf(whole, is_condition ? " : %s }" : " -> [(%s)] }", plain);
  return g_string_free(whole, FALSE);
}

/* [instance] -> [parameters, iterators, counters] */
static isl_multi_aff *terms_of(const Piece *piece, int first) {
  g_autoptr(isl_local_space) space =
      isl_local_space_from_space(isl_set_get_space(piece->statement->domain));
  isl_multi_aff *terms =
      isl_multi_aff_zero(isl_space_from_domain(isl_set_get_space(piece->statement->domain)));
  const enum isl_dim_type types[] = {isl_dim_param, isl_dim_set};
  for (size_t t = 0; t < G_N_ELEMENTS(types); t++)
    for (int i = 0; i < isl_set_dim(piece->domain, types[t]); i++)
      terms = isl_multi_aff_flat_range_product(
          terms,
          isl_multi_aff_from_aff(isl_aff_var_on_domain(isl_local_space_copy(space), types[t], i)));
  for (int level = first; level < piece->depth; level++)
    terms = isl_multi_aff_flat_range_product(
        terms, isl_multi_aff_from_aff(isl_aff_copy(piece->values[level])));
  return terms;
}

isl_aff *formula_read_value(const Scop *scop, const Piece *piece, int first, const char *text,
                            char **problem) {
  g_autofree char *plain = isl_text(scop, piece, first, text, false, problem);
  if (!plain)
    return NULL;
  g_autoptr(isl_aff) value = isl_aff_read_from_str(isl_set_get_ctx(piece->domain), plain);
  g_autoptr(isl_val) denominator = isl_aff_get_denominator_val(value);
  if (proven(isl_val_is_one(denominator)))
    return isl_aff_pullback_multi_aff(
        isl_aff_align_params(g_steal_pointer(&value), isl_set_get_space(scop->context)),
        terms_of(piece, first));
  budget_excuse(scop->ctx);
  *problem = g_strdup("this is not an affine integer, such as `2 * i + n - 1` or `floord(i, 4)`");
  return NULL;
}

isl_set *formula_read_condition(const Scop *scop, const Piece *piece, int first, const char *text,
                                char **problem) {
  g_autofree char *plain = isl_text(scop, piece, first, text, true, problem);
  if (!plain)
    return NULL;
  isl_set *condition = isl_set_read_from_str(isl_set_get_ctx(piece->domain), plain);
  if (condition)
    return isl_set_preimage_multi_aff(condition, terms_of(piece, first));
  budget_excuse(scop->ctx);
  *problem = g_strdup("this is not an affine condition, such as `2 * i < n && j % 2 == 0`");
  return NULL;
}
