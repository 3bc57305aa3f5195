/* C text for affine functions and sets. */
#include "support/affine_text.h"
#include <string.h>

char *as_operand(char *text) {
  int depth = 0;
  bool is_compound = text[0] == '-';
  for (const char *c = text; *c; c++) {
    depth += (*c == '(' || *c == '[') - (*c == ')' || *c == ']');
    is_compound |= depth == 0 && *c == ' ';
  }
  if (!is_compound)
    return text;
  g_autofree char *bare = text;
  return g_strdup_printf("(%s)", bare);
}

static char *quotient_text(isl_aff *fraction, Notation notation) {
  long denominator = 1;
  value_to_long(isl_aff_get_denominator_val(fraction), &denominator);
  g_autoptr(isl_aff) numerator = affine_times(isl_aff_copy(fraction), denominator);
  g_autofree char *text = affine_text(numerator, notation);
  return g_strdup_printf("%s(%s, %ld)", notation.floor, text, denominator);
}

static void append_term(GString *text, long coefficient, const char *name) {
  g_string_append(text, coefficient < 0 ? (text->len ? " - " : "-") : text->len ? " + " : "");
  if (!name || ABS(coefficient) != 1)
    g_string_append_printf(text, name ? "%ld * " : "%ld", ABS(coefficient));
  g_string_append(text, name ? name : "");
}

/* Appends the terms whose coefficients have this sign, each times `factor`. */
static void append_terms(GString *text, isl_aff *function, Notation notation, int sign,
                         int factor) {
  static const enum isl_dim_type types[] = {isl_dim_in, isl_dim_param, isl_dim_div};
  for (size_t t = 0; t < G_N_ELEMENTS(types); t++)
    for (int i = 0; i < isl_aff_dim(function, types[t]); i++) {
      long coefficient = 0;
      value_to_long(isl_aff_get_coefficient_val(function, types[t], i), &coefficient);
      bool is_negated = coefficient && types[t] == isl_dim_in && notation.names[i][0] == '-';
      coefficient = is_negated ? -coefficient : coefficient;
      if (coefficient * sign <= 0)
        continue;
      g_autoptr(isl_aff) fraction = types[t] == isl_dim_div ? isl_aff_get_div(function, i) : NULL;
      g_autofree char *quotient = fraction ? quotient_text(fraction, notation) : NULL;
      append_term(text, coefficient * factor,
                  types[t] == isl_dim_div  ? quotient
                  : types[t] == isl_dim_in ? notation.names[i] + is_negated
                                           : isl_aff_get_dim_name(function, isl_dim_param, i));
    }
}

static long constant_of(isl_aff *function) {
  long constant = 0;
  value_to_long(isl_aff_get_constant_val(function), &constant);
  return constant;
}

char *affine_text(isl_aff *function, Notation notation) {
  g_autoptr(isl_val) denominator = isl_aff_get_denominator_val(function);
  if (isl_val_is_one(denominator) == isl_bool_false)
    return quotient_text(function, notation);
  GString *text = g_string_new(NULL);
  long constant = constant_of(function);
  append_terms(text, function, notation, 1, 1);
  if (!text->len && constant > 0) {
    append_term(text, constant, NULL);
    constant = 0;
  }
  append_terms(text, function, notation, -1, 1);
  if (constant || !text->len)
    append_term(text, constant, NULL);
  return g_string_free(text, FALSE);
}

typedef struct {
  GString *text;
  Notation notation;
  int count; /* of the constraints so far, or of the pieces to come */
} Printer;

static isl_stat append_constraint(isl_constraint *taken, void *data) {
  g_autoptr(isl_constraint) constraint = taken;
  Printer *printer = data;
  if (proven(isl_constraint_is_div_constraint(constraint)))
    return isl_stat_ok;
  g_autoptr(isl_aff) function = isl_constraint_get_aff(constraint);
  g_autoptr(GString) more = g_string_new(NULL), less = g_string_new(NULL);
  append_terms(more, function, printer->notation, 1, 1);
  append_terms(less, function, printer->notation, -1, -1);
  long constant = constant_of(function);
  bool is_equality = proven(isl_constraint_is_equality(constraint));
  bool is_strict = !is_equality && constant < 0 && more->len && less->len;
  constant += is_strict;
  bool is_upper_bound = less->len > 0;
  if (is_upper_bound ? constant || !more->len : true)
    append_term(is_upper_bound ? more : less, is_upper_bound ? constant : -constant, NULL);
  g_string_append_printf(printer->text, "%s%s %s %s", printer->count++ ? " && " : "",
                         is_upper_bound ? less->str
                         : more->len    ? more->str
                                        : "0",
                         is_equality       ? "=="
                         : !is_upper_bound ? ">="
                         : is_strict       ? "<"
                                           : "<=",
                         is_upper_bound ? more->str : less->str);
  return isl_stat_ok;
}

char *condition_text(isl_set *set, Notation notation) {
  g_autoptr(isl_set) explicit = isl_set_coalesce(isl_set_compute_divs(isl_set_copy(set)));
  g_autoptr(isl_basic_set_list) cases = isl_set_get_basic_set_list(explicit);
  int count = isl_basic_set_list_size(cases);
  GString *text = g_string_new(count > 1 ? "(" : count < 1 ? "0" : "");
  for (int i = 0; i < count; i++) {
    g_autoptr(isl_basic_set) piece = isl_basic_set_list_get_at(cases, i);
    g_autoptr(GString) all = g_string_new(NULL);
    Printer printer = {all, notation, 0};
    isl_basic_set_foreach_constraint(piece, append_constraint, &printer);
    bool is_bracketed = count > 1 && printer.count > 1;
    g_string_append_printf(text, is_bracketed ? "%s(%s)" : "%s%s", i ? " || " : "",
                           all->len ? all->str : "1");
  }
  return g_string_free(g_string_append(text, count > 1 ? ")" : ""), FALSE);
}

static isl_stat append_piece(isl_set *where, isl_aff *value, void *data) {
  Printer *printer = data;
  g_autofree char *test = --printer->count ? condition_text(where, printer->notation) : NULL;
  g_autofree char *text = affine_text(value, printer->notation);
  if (test)
    g_string_append_printf(printer->text, "%s ? %s : ", test, text);
  else
    g_string_append(printer->text, text);
  isl_set_free(where);
  isl_aff_free(value);
  return isl_stat_ok;
}

char *function_text(isl_pw_aff *function, Notation notation) {
  int count = isl_pw_aff_n_piece(function);
  Printer printer = {g_string_new(count > 1 ? "(" : count < 1 ? "0" : ""), notation, count};
  isl_pw_aff_foreach_piece(function, append_piece, &printer);
  return g_string_free(g_string_append(printer.text, count > 1 ? ")" : ""), FALSE);
}

static char *extreme_of_range(const char *macro, char **texts, guint count) {
  if (count <= 1)
    return g_strdup(count ? texts[0] : "0");
  g_autofree char *first = extreme_of_range(macro, texts, count / 2);
  g_autofree char *second = extreme_of_range(macro, texts + count / 2, count - count / 2);
  return g_strdup_printf("%s(%s, %s)", macro, first, second);
}

char *extreme_of_texts(const char *macro, GPtrArray *texts) {
  g_autoptr(GPtrArray) owned = texts;
  return extreme_of_range(macro, (char **)owned->pdata, owned->len);
}

char *parameter_function_text(isl_pw_aff *function, isl_set *context, bool is_operand) {
  g_autoptr(isl_pw_aff) simple = isl_pw_aff_copy(function);
  if (isl_pw_aff_n_piece(simple) > 1)
    simple = isl_pw_aff_gist_params(simple, isl_set_copy(context));
  char *text = function_text(simple, AS_CODE(NULL));
  return is_operand ? as_operand(text) : text;
}

char *parameter_condition_text(isl_set *condition, isl_set *context) {
  g_autoptr(isl_set) test =
      isl_set_gist(isl_set_compute_divs(isl_set_copy(condition)), isl_set_copy(context));
  return condition_text(test, AS_CODE(NULL));
}
