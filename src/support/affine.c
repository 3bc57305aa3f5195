/* Small operations on affine functions and sets, and their C text. */
#include "support/affine.h"
#include <stdlib.h>

long greatest_common_divisor(long a, long b) {
  return b ? greatest_common_divisor(b, a % b) : ABS(a);
}

bool value_to_long(isl_val *value, long *result) {
  bool fits = proven(isl_val_is_int(value)) && isl_val_cmp_si(value, G_MAXINT64 / 2) < 0 &&
              isl_val_cmp_si(value, G_MININT64 / 2) > 0;
  if (fits)
    *result = isl_val_get_num_si(value);
  isl_val_free(value);
  return fits;
}

static isl_stat take_piece(isl_set *domain, isl_aff *piece, void *result) {
  isl_set_free(domain);
  *(isl_aff **)result = piece;
  return isl_stat_ok;
}

isl_aff *affine_single_piece(isl_pw_aff *function) {
  isl_aff *piece = NULL;
  if (isl_pw_aff_n_piece(function) == 1)
    isl_pw_aff_foreach_piece(function, take_piece, (void *)&piece);
  return piece;
}

bool affine_is_constant(isl_pw_aff *function, long *value) {
  g_autoptr(isl_aff) piece = affine_single_piece(function);
  return piece && proven(isl_aff_is_cst(piece)) &&
         value_to_long(isl_aff_get_constant_val(piece), value);
}

isl_pw_aff *set_extreme(isl_set *set, int dimension, bool greatest, isl_set *context,
                        long otherwise) {
  isl_set *line = isl_set_intersect_params(isl_set_copy(set), isl_set_copy(context));
  int count = isl_set_dim(line, isl_dim_set);
  line = isl_set_project_out(line, isl_dim_set, dimension + 1, count - dimension - 1);
  line = isl_set_project_out(line, isl_dim_set, 0, dimension);
  line = isl_set_coalesce(isl_set_remove_divs(line));
  if (!proven(greatest ? isl_set_dim_has_upper_bound(line, isl_dim_set, 0)
                       : isl_set_dim_has_lower_bound(line, isl_dim_set, 0))) {
    isl_set_free(line);
    return NULL;
  }
  isl_pw_aff *extreme = greatest ? isl_set_dim_max(line, 0) : isl_set_dim_min(line, 0);
  isl_set *rest =
      isl_set_subtract(isl_set_copy(context), isl_pw_aff_domain(isl_pw_aff_copy(extreme)));
  isl_val *filler = isl_val_int_from_si(isl_set_get_ctx(set), otherwise);
  extreme = isl_pw_aff_union_add(extreme, isl_pw_aff_val_on_domain(rest, filler));
  return isl_pw_aff_coalesce(isl_pw_aff_gist(isl_pw_aff_coalesce(extreme), isl_set_copy(context)));
}

typedef enum {
  LEVEL_CHOICE,
  LEVEL_OR,
  LEVEL_AND,
  LEVEL_TEST,
  LEVEL_SUM,
  LEVEL_PRODUCT,
  LEVEL_ATOM
} Level;

static void print(GString *text, isl_ast_expr *expression, Level context);

static void print_argument(GString *text, isl_ast_expr *operation, int index, Level context) {
  g_autoptr(isl_ast_expr) argument = isl_ast_expr_op_get_arg(operation, index);
  print(text, argument, context);
}

static void print_macro(GString *text, const char *name, isl_ast_expr *operation, int first,
                        int end) {
  if (end - first == 1) {
    print_argument(text, operation, first, LEVEL_CHOICE);
    return;
  }
  int middle = (first + end) / 2;
  g_string_append_printf(text, "%s(", name);
  print_macro(text, name, operation, first, middle);
  g_string_append(text, ", ");
  print_macro(text, name, operation, middle, end);
  g_string_append_c(text, ')');
}

typedef struct {
  const char *spelling;
  Level level;
} Operation;

static Operation operation_of(enum isl_ast_expr_op_type type) {
  static const Operation operations[] = {
      [isl_ast_expr_op_and] = {"&&", LEVEL_AND},
      [isl_ast_expr_op_and_then] = {"&&", LEVEL_AND},
      [isl_ast_expr_op_or] = {"||", LEVEL_OR},
      [isl_ast_expr_op_or_else] = {"||", LEVEL_OR},
      [isl_ast_expr_op_max] = {"LW_MAX", LEVEL_ATOM},
      [isl_ast_expr_op_min] = {"LW_MIN", LEVEL_ATOM},
      [isl_ast_expr_op_minus] = {"-", LEVEL_PRODUCT},
      [isl_ast_expr_op_add] = {"+", LEVEL_SUM},
      [isl_ast_expr_op_sub] = {"-", LEVEL_SUM},
      [isl_ast_expr_op_mul] = {"*", LEVEL_PRODUCT},
      [isl_ast_expr_op_div] = {"/", LEVEL_PRODUCT},
      [isl_ast_expr_op_fdiv_q] = {"LW_FLOOR_DIV", LEVEL_ATOM},
      [isl_ast_expr_op_pdiv_q] = {"/", LEVEL_PRODUCT},
      [isl_ast_expr_op_pdiv_r] = {"%", LEVEL_PRODUCT},
      [isl_ast_expr_op_zdiv_r] = {"%", LEVEL_PRODUCT},
      [isl_ast_expr_op_cond] = {"?", LEVEL_CHOICE},
      [isl_ast_expr_op_select] = {"?", LEVEL_CHOICE},
      [isl_ast_expr_op_eq] = {"==", LEVEL_TEST},
      [isl_ast_expr_op_le] = {"<=", LEVEL_TEST},
      [isl_ast_expr_op_lt] = {"<", LEVEL_TEST},
      [isl_ast_expr_op_ge] = {">=", LEVEL_TEST},
      [isl_ast_expr_op_gt] = {">", LEVEL_TEST},
  };
  return operations[type];
}

static void print_operation(GString *text, isl_ast_expr *expression, Operation operation) {
  int count = isl_ast_expr_op_get_n_arg(expression);
  if (operation.level == LEVEL_ATOM) {
    print_macro(text, operation.spelling, expression, 0, count);
  } else if (count == 1) {
    g_string_append_c(text, '-');
    print_argument(text, expression, 0, LEVEL_ATOM);
  } else {
    bool is_logic = operation.level <= LEVEL_OR;
    print_argument(text, expression, 0, is_logic ? LEVEL_TEST : operation.level);
    for (int i = 1; i < count; i++) {
      g_string_append_printf(text, " %s ", i == 1 ? operation.spelling : ":");
      print_argument(text, expression, i, is_logic ? LEVEL_TEST : operation.level + 1);
    }
  }
}

static void print(GString *text, isl_ast_expr *expression, Level context) {
  enum isl_ast_expr_type type = isl_ast_expr_get_type(expression);
  if (type == isl_ast_expr_id) {
    g_autoptr(isl_id) id = isl_ast_expr_get_id(expression);
    g_string_append(text, isl_id_get_name(id));
  } else if (type == isl_ast_expr_int) {
    g_autoptr(isl_val) value = isl_ast_expr_get_val(expression);
    long number = isl_val_get_num_si(value);
    g_string_append_printf(text, number < 0 && context == LEVEL_ATOM ? "(%ld)" : "%ld", number);
  } else if (type == isl_ast_expr_op) {
    Operation operation = operation_of(isl_ast_expr_op_get_type(expression));
    g_string_append(text, operation.level < context ? "(" : "");
    print_operation(text, expression, operation);
    g_string_append(text, operation.level < context ? ")" : "");
  }
}

static char *text_at(isl_ast_expr *expression, Level context) {
  GString *text = g_string_new(NULL);
  print(text, expression, context);
  return g_string_free(text, FALSE);
}

char *ast_text(isl_ast_expr *expression) { return text_at(expression, LEVEL_CHOICE); }

char *ast_operand_text(isl_ast_expr *expression) { return text_at(expression, LEVEL_ATOM); }

char *parameter_function_text(isl_pw_aff *function, isl_set *context, bool as_operand) {
  isl_set *aligned = isl_set_align_params(isl_set_copy(context), isl_pw_aff_get_space(function));
  g_autoptr(isl_ast_build) build = isl_ast_build_from_context(aligned);
  isl_pw_aff *value =
      isl_pw_aff_align_params(isl_pw_aff_copy(function), isl_set_get_space(context));
  g_autoptr(isl_ast_expr) expression = build ? isl_ast_build_expr_from_pw_aff(build, value) : NULL;
  if (!build)
    isl_pw_aff_free(value);
  return text_at(expression, as_operand ? LEVEL_ATOM : LEVEL_CHOICE);
}

char *parameter_condition_text(isl_set *condition, isl_set *context) {
  isl_set *aligned = isl_set_align_params(isl_set_copy(context), isl_set_get_space(condition));
  g_autoptr(isl_ast_build) build = isl_ast_build_from_context(aligned);
  isl_set *test = isl_set_align_params(isl_set_copy(condition), isl_set_get_space(context));
  test = isl_set_coalesce(isl_set_gist(isl_set_compute_divs(test), isl_set_copy(context)));
  g_autoptr(isl_ast_expr) expression = build ? isl_ast_build_expr_from_set(build, test) : NULL;
  if (!build)
    isl_set_free(test);
  return text_at(expression, LEVEL_AND);
}
