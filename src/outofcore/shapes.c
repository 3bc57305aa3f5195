/* An array's shape comes from its declaration and the strides of its subscripts. What those leave
   open comes from its file, or else from the cells that the loops touch. */
#include "outofcore/problem.h"

static const Dimension *dimension_of(const DiskArray *array, int d) {
  return array->model->dimensions->pdata[d];
}

static bool starts_step(const DiskArray *array, int d) {
  return d == 0 || dimension_of(array, d - 1)->step != dimension_of(array, d)->step;
}

static long stride_of(const Problem *problem, const DiskArray *array, int d) {
  const Dimension *dimension = dimension_of(array, d);
  return monomial_value(problem, &dimension->stride) * dimension->multiple;
}

static const Node *first_use(const DiskArray *array) {
  return ((Access *)array->model->accesses->pdata[0])->node;
}

/* Leaves 0 where nothing is declared. */
static bool set_declared_shape(const Problem *problem, DiskArray *array, GError **error) {
  const long *extents = g_hash_table_lookup(problem->extents, array);
  for (int d = 0; d < array->layout.rank; d++) {
    long stride = stride_of(problem, array, d);
    long span = starts_step(array, d) ? extents[dimension_of(array, d)->step]
                                      : stride_of(problem, array, d - 1);
    if (stride <= 0 || span < 0 || span % stride)
      return problem_refuse(problem, first_use(array), error,
                            "with these arguments the subscripts of `%s` do not form whole rows",
                            array->variable->name);
    array->layout.shape[d] = span / stride;
  }
  return true;
}

/* One more than the greatest subscript; 0 if that depends on data. */
static long extent_reached(const DiskArray *array, int d) {
  long extent = 0;
  for_each (Reference, reference, array->references) {
    g_autoptr(isl_set) cells = isl_map_range(isl_map_copy(reference->cells));
    long last;
    if (!value_to_long(isl_set_dim_max_val(g_steal_pointer(&cells), d), &last))
      return 0;
    extent = MAX(extent, last + 1);
  }
  return extent;
}

/* An output whose first cells are never touched has a border, as a stencil's has. It takes its
   length from an input that is longer by just such a border. */
static long extent_with_border(const Problem *problem, const DiskArray *array, int d,
                               long reached) {
  long border = reached;
  for_each (Reference, reference, array->references) {
    g_autoptr(isl_set) cells = isl_map_range(isl_map_copy(reference->cells));
    border = MIN(border, values_along(cells, d).low);
  }
  for_each (DiskArray, other, problem->arrays)
    if (border > 0 && other->has_input && other->layout.rank == array->layout.rank &&
        other->layout.shape[d] == reached + border)
      return reached + border;
  return reached;
}

static long extent_in_file(const Layout *layout, const NpyFile *file, int d) {
  if (file->layout.rank == layout->rank)
    return file->layout.shape[d];
  Layout row = *layout;
  row.shape[0] = 1;
  long bytes = file->is_raw ? file->data_bytes : layout_bytes(&file->layout);
  return d == 0 && layout_bytes(&row) ? bytes / layout_bytes(&row) : 0;
}

static bool complete_shape(const Problem *problem, DiskArray *array, const NpyFile *file,
                           GError **error) {
  for (int d = array->layout.rank - 1; d >= 0; d--) {
    long *extent = &array->layout.shape[d];
    if (*extent)
      continue;
    long reached = extent_reached(array, d);
    *extent = file      ? MAX(reached, extent_in_file(&array->layout, file, d))
              : reached ? extent_with_border(problem, array, d, reached)
                        : 0;
    if (!*extent)
      return problem_refuse(problem, first_use(array), error,
                            "the shape of `%s` is not known: declare it, or add %s=FILE.npy",
                            array->variable->name, array->variable->name);
  }
  enum { LARGEST_SHIFT = 56 };
  return layout_bytes(&array->layout) < 1L << LARGEST_SHIFT ||
         fail(error, ERROR_INPUT, "`%s` is larger than the limit of 2^%d bytes",
              array->variable->name, LARGEST_SHIFT);
}

/* A flat pointer may see the numbers of a file in C order as an array of another rank. */
static bool check_file(const Problem *problem, DiskArray *array, NpyFile *file, GError **error) {
  const Layout *found = &file->layout;
  bool is_flat = !type_is_indexable(array->variable->type->element);
  bool is_reshaped = !file->is_raw && found->rank != array->layout.rank && !found->is_fortran &&
                     (is_flat || found->rank == 1) &&
                     layout_bytes(found) == layout_bytes(&array->layout);
  if (is_reshaped) {
    array->stored.rank = found->rank;
    memcpy(array->stored.shape, found->shape, sizeof found->shape);
  }
  array->stored.is_fortran = array->layout.is_fortran = found->is_fortran;
  if (npy_matches(file, &array->stored, array->variable->name))
    return true;
  g_autofree char *conflicts = size_conflicts_text(problem, array, found);
  return fail(error, ERROR_INPUT, "%s %s%s", array->path, file->cause, conflicts);
}

/* An access that data may prevent is taken to stay inside, as C demands; but a flat one may
   rightly run on into the next row. */
static bool confine(const Problem *problem, Reference *reference, GError **error) {
  const DiskArray *array = reference->array;
  for (int d = 0; d < array->layout.rank; d++) {
    isl_map *inside = isl_map_lower_bound_si(isl_map_copy(reference->cells), isl_dim_out, d, 0);
    inside = isl_map_upper_bound_val(inside, isl_dim_out, d,
                                     isl_val_int_from_si(problem->ctx, array->layout.shape[d] - 1));
    arena_own(problem->arena, isl_map, inside);
    char shape[NPY_TEXT_SIZE];
    if ((reference->access->is_certain || (!starts_step(array, d) && reference->subscripts[d])) &&
        !proven(isl_map_is_subset(reference->cells, inside)))
      return problem_refuse(problem, reference->access->node, error,
                            "with these arguments subscript %d leaves `%s`, whose shape is %s",
                            d + 1, array->variable->name, layout_shape_text(&array->layout, shape));
    reference->cells = inside;
  }
  return true;
}

Layout layout_of_elements(const Type *element) {
  const char *kind = element->kind == TYPE_FLOATING ? "f"
                     : element->kind == TYPE_BOOL   ? "b"
                     : element->is_signed           ? "i"
                                                    : "u";
  return (Layout){.kind = *kind, .element_bytes = element->bytes};
}

bool array_find_shape(Problem *problem, DiskArray *array, GError **error) {
  array->layout = layout_of_elements(array->model->shape->type);
  array->layout.rank = (int)array->model->dimensions->len;
  NpyFile file;
  bool is_here = array->path && (!problem->request->may_lack_files ||
                                 g_file_test(array->path, G_FILE_TEST_EXISTS));
  if (array->path && !is_here)
    g_string_append_printf(problem->notes,
                           "loopwright: %s is not here, so the plan takes it to be in C order\n",
                           array->path);
  if (is_here && !npy_read(array->path, &file))
    return fail(error, ERROR_INPUT, "%s %s", array->path, file.cause);
  if (!set_declared_shape(problem, array, error) ||
      !complete_shape(problem, array, is_here ? &file : NULL, error))
    return false;
  array->stored = array->layout;
  if (!array->layout.rank)
    array->layout.shape[array->layout.rank++] = 1;
  if (is_here && !check_file(problem, array, &file, error))
    return false;
  for_each (Reference, reference, array->references)
    if (!confine(problem, reference, error))
      return false;
  return true;
}
