/* The NAME=VALUE words of the command line, and the sizes that the files' headers imply. */
#include "outofcore/problem.h"
#include "support/intern.h"
#include "transform/formula.h"

const char *declared_name(const Problem *problem, const Variable *variable) {
  const Source *source = problem->source;
  const char *at = source->text + MIN(variable->offset, source->length);
  return variable->owner && g_str_has_prefix(at, variable->name) ? at : NULL;
}

char **declared_lengths(const Problem *problem, const Variable *variable) {
  const char *name =
      variable->storage == STORAGE_PARAMETER ? declared_name(problem, variable) : NULL;
  g_autoptr(GRegex) pattern =
      g_regex_new("\\s*(?:\\)(?=\\s*\\[)|\\[\\s*+(?:(?:static|const|restrict|__restrict|__restrict_"
                  "_)\\b\\s*+)*+([^][]*)\\])",
                  G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
  GPtrArray *lengths = g_ptr_array_new_null_terminated(1, NULL, TRUE);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(pattern, name ? name + strlen(variable->name) : "", 0, &match);
       g_match_info_matches(match); g_match_info_next(match, NULL))
    g_ptr_array_add(lengths, g_match_info_expand_references(match, "\\1", NULL));
  return (char **)g_ptr_array_free(lengths, FALSE);
}

/* Whether `length` reads `n`, `n + 2` or `n - 1`. */
static bool is_size_plus(const char *length, const Variable *size, long *added) {
  g_auto(GStrv) parts = g_regex_split_simple("^([^\\s+-]+)\\s*(?:([+-])\\s*([1-9]\\d{0,8}))?\\s*$",
                                             length, G_REGEX_RAW, 0);
  guint count = g_strv_length(parts);
  *added = count > 3 ? strtol(parts[3], NULL, 10) * (*parts[2] == '-' ? -1 : 1) : 0;
  return count > 1 && g_str_equal(parts[1], size->name);
}

/* Whether a function of the Scop's parameters, which it takes, is one of them plus a constant. */
static bool is_parameter_plus(const Scop *scop, isl_pw_aff *taken, const Variable *size,
                              long *added) {
  g_autoptr(isl_pw_aff) function = taken;
  for (int p = 0; function && p < isl_set_dim(scop->context, isl_dim_param); p++) {
    if (!g_str_equal(parameter_label(scop, p), size->name))
      continue;
    isl_pw_aff *parameter =
        isl_pw_aff_param_on_domain_id(isl_pw_aff_domain(isl_pw_aff_copy(function)),
                                      isl_set_get_dim_id(scop->context, isl_dim_param, p));
    g_autoptr(isl_pw_aff) rest =
        isl_pw_aff_coalesce(isl_pw_aff_sub(isl_pw_aff_copy(function), parameter));
    return affine_is_constant(rest, added);
  }
  return false;
}

/* The `m` of `a[i * m + j]`, for the dimension of `j`; or NULL. */
static isl_pw_aff *row_length(const Array *model, guint d) {
  const Dimension *inner = model->dimensions->pdata[d],
                  *outer = d ? model->dimensions->pdata[d - 1] : NULL;
  if (!outer || outer->step != inner->step || outer->multiple != inner->multiple ||
      outer->stride.count != inner->stride.count + 1)
    return NULL;
  int i = 0;
  while (i < inner->stride.count && inner->stride.factors[i] == outer->stride.factors[i])
    i++;
  return isl_pw_aff_copy(outer->stride.factors[i]->value);
}

/* The greatest subscript, as a function of the parameters; or NULL. */
static isl_pw_aff *last_subscript(const Scop *scop, const Array *model, guint d) {
  g_autoptr(isl_set) cells = NULL;
  for_each (Access, access, model->accesses) {
    if (!access->index)
      return NULL;
    isl_set *touched = isl_map_range(isl_map_copy(access->relation));
    cells = cells ? isl_set_union(cells, touched) : touched;
  }
  return isl_set_dim_max(
      isl_set_intersect_params(g_steal_pointer(&cells), isl_set_copy(scop->context)),
      model->private_depth + (int)d);
}

/* Whether dimension d is `size + added` long. Loops that stop short of `size` tell nothing. */
static bool extent_is_size(const Problem *problem, const DiskArray *array, guint d,
                           const Variable *size, long *added) {
  g_auto(GStrv) declared = declared_lengths(problem, array->variable);
  guint step = ((const Dimension *)array->model->dimensions->pdata[d])->step;
  isl_pw_aff *row = row_length(array->model, d);
  if (row)
    return is_parameter_plus(problem->scop, row, size, added);
  if ((int)array->model->dimensions->len == array->model->shape->step_count &&
      step < g_strv_length(declared) && *declared[step])
    return is_size_plus(declared[step], size, added);
  return is_parameter_plus(problem->scop, last_subscript(problem->scop, array->model, d), size,
                           added) &&
         ++*added == 0;
}

/* What one file says of a size. */
typedef struct {
  const DiskArray *array;
  Layout layout;
  long value;
} Implied;

static bool fail_conflict(const Variable *size, const Implied *first, const Implied *second,
                          GError **error) {
  char one[NPY_TEXT_SIZE], other[NPY_TEXT_SIZE];
  return fail(
      error, ERROR_INPUT,
      "the files disagree on `%s`: %s has shape %s, which makes it %ld, and %s has shape %s, "
      "which makes it %ld",
      size->name, first->array->path, layout_shape_text(&first->layout, one), first->value,
      second->array->path, layout_shape_text(&second->layout, other), second->value);
}

/* Leaves `found->array` NULL if no file tells. A file that cannot be read is refused later. */
static bool infer_size(const Problem *problem, const Variable *size, Implied *found,
                       GError **error) {
  for_each (DiskArray, array, problem->arrays) {
    NpyFile file;
    if (!array->path || !npy_read(array->path, &file) ||
        file.layout.rank != (int)array->model->dimensions->len)
      continue;
    for (int d = 0; d < file.layout.rank; d++) {
      long added = 0;
      if (!extent_is_size(problem, array, d, size, &added))
        continue;
      Implied implied = {array, file.layout, file.layout.shape[d] - added};
      if (found->array && found->value != implied.value)
        return fail_conflict(size, found, &implied, error);
      *found = found->array ? *found : implied;
    }
  }
  return true;
}

char *size_conflicts_text(const Problem *problem, const DiskArray *array, const Layout *found) {
  GString *text = g_string_new(NULL);
  for_each (Variable, size, problem->function->parameters)
    for (int d = 0; found->rank == (int)array->model->dimensions->len && d < found->rank; d++) {
      const char *given = g_hash_table_lookup(problem->given, size->name);
      long added = 0;
      if (given && extent_is_size(problem, array, d, size, &added) &&
          g_ascii_strtoll(given, NULL, 10) != found->shape[d] - added)
        g_string_append_printf(text, "\n%s=%s conflicts with the file, which makes it %ld",
                               size->name, given, found->shape[d] - added);
    }
  return g_string_free(text, FALSE);
}

static bool check_files_are_readable(const Problem *problem, GError **error) {
  for_each (DiskArray, array, problem->arrays) {
    NpyFile file;
    if (array->path && !problem->request->may_lack_files && !npy_read(array->path, &file))
      return fail(error, ERROR_INPUT, "%s %s", array->path, file.cause);
  }
  return true;
}

/* A size that is given may be less than a pointer's file has room for: shapes.c judges it. */
static bool complete_argument(Problem *problem, const Variable *variable, GError **error) {
  if (g_hash_table_contains(problem->given, variable->name))
    return true;
  Implied implied = {0};
  if (!check_files_are_readable(problem, error) ||
      (variable->type->kind == TYPE_INTEGER && (!variable->owner || !variable->is_assigned) &&
       !infer_size(problem, variable, &implied, error)))
    return false;
  if (!implied.array)
    return fail(error, ERROR_INPUT, "the argument `%s` is missing: add %s=VALUE", variable->name,
                variable->name);
  g_hash_table_insert(problem->given, (char *)variable->name,
                      (char *)arena_printf(problem->arena, "%ld", implied.value));
  g_string_append_printf(problem->notes, "loopwright: %s=%ld, from the shape of %s\n",
                         variable->name, implied.value, implied.array->path);
  return true;
}

static bool accept_binding(Problem *problem, const char *word, const GPtrArray *known,
                           GError **error) {
  const char *equals = strchr(word, '=');
  if (!equals || equals == word || !equals[1])
    return fail(error, ERROR_USAGE, "'%s' is not of the form NAME=VALUE", word);
  g_autofree char *name = g_strndup(word, equals - word);
  const char *const *choices = (const char *const *)known->pdata;
  if (!g_strv_contains(choices, name)) {
    g_autofree char *list = g_strjoinv(", ", (char **)choices);
    return fail(error, ERROR_INPUT, "`%s` has no argument `%s`; it takes %s",
                problem->function->name, name, known->len ? list : "none");
  }
  return g_hash_table_insert(problem->given, (char *)intern(name), (char *)equals + 1) ||
         fail(error, ERROR_USAGE, "`%s` is given twice", name);
}

/* A global scalar that may change is an argument too: the program's `main` does not run. */
bool problem_read_arguments(Problem *problem, GError **error) {
  g_autoptr(GPtrArray) variables = g_ptr_array_copy(problem->function->parameters, NULL, NULL);
  g_ptr_array_set_free_func(variables, NULL);
  for_each (Array, array, problem->scop->arrays) {
    Variable *variable = array->shape->root->variable;
    if (variable && !variable->owner && !g_ptr_array_find(variables, variable, NULL) &&
        (is_callers_array(variable) || !element_of(variable->type)->is_const))
      g_ptr_array_add(variables, variable);
  }
  g_autoptr(GPtrArray) known = g_ptr_array_new_null_terminated(1, NULL, TRUE);
  for_each (Variable, variable, variables)
    g_ptr_array_add(known, (char *)variable->name);
  for (char **word = problem->request->bindings; *word; word++)
    if (!accept_binding(problem, *word, known, error))
      return false;
  for_each (Variable, variable, variables) {
    const char *value = g_hash_table_lookup(problem->given, variable->name);
    DiskArray *array = problem_array(problem, variable);
    if (array && is_callers_array(variable) && value && !g_str_equal(value, "zeros")) {
      array->path = value;
      array->has_input = true;
    }
  }
  for_each (Variable, variable, variables)
    if (type_is_arithmetic(variable->type) && !complete_argument(problem, variable, error))
      return false;
  return true;
}
