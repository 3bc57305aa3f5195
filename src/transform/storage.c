/* Lays out the temporaries. Each is declared inside the deepest loop whose iterations share none of
   its cells, and holds just the box of cells that one such iteration uses. */
#include "transform/storage.h"
#include "transform/parts.h"
#include "transform/verify.h"

enum { LARGEST_ON_STACK = 32, LARGEST_FIXED_SIDE = 4096 };

int plan_storage_depth(const Plan *plan, const Array *array) {
  for (guint i = plan->storage_requests->len; i-- > 0;) {
    const StorageRequest *request = &g_array_index(plan->storage_requests, StorageRequest, i);
    Nest nest;
    if (request->array != array)
      continue;
    if (request->is_expanded)
      return array->is_temporary ? 0 : -1;
    return request->loop && plan_find_loop(plan, request->loop, &nest) ? nest.level + 1
                                                                       : MAX_LEVELS;
  }
  return array->is_temporary ? MAX_LEVELS : -1;
}

Nest array_users(const Plan *plan, const Array *array) {
  Nest users = {0};
  for_each (Piece, piece, plan->pieces)
    for_each (Access, access, piece->statement->accesses)
      if (access->array == array) {
        users.first = users.end ? users.first : piece_index;
        users.end = piece_index + 1;
        users.level = pieces_common_depth(plan_piece(plan, users.first), piece);
      }
  return users;
}

isl_map *cells_by_iteration(const Plan *plan, const Array *array, int level) {
  isl_map *all = NULL;
  for_each (Piece, piece, plan->pieces)
    for_each (Access, access, piece->statement->accesses) {
      if (access->array != array)
        continue;
      isl_map *cells = isl_map_preimage_domain_pw_multi_aff(isl_map_copy(access->relation),
                                                            piece_instance(piece));
      cells = isl_map_intersect_domain(cells, piece_points(piece));
      cells = isl_map_project_out(cells, isl_dim_in, level, piece->depth - level);
      all = all ? isl_map_union(all, cells) : cells;
    }
  return isl_map_coalesce(isl_map_intersect_params(all, isl_set_copy(plan->scop->context)));
}

bool array_is_private(const Plan *plan, const Array *array, int level) {
  if (level > array_users(plan, array).level)
    return false;
  g_autoptr(isl_map) cells = cells_by_iteration(plan, array, level);
  return proven(isl_map_is_injective(cells));
}

bool plan_contract_scratch(Plan *plan) {
  GArray *requests = plan->storage_requests;
  guint before = requests->len;
  for_each (Array, array, plan->scop->arrays) {
    bool is_requested = false;
    for (guint i = 0; i < before; i++)
      is_requested |= g_array_index(requests, StorageRequest, i).array == array;
    if (array->is_scratch && !is_requested && array_is_private(plan, array, 1))
      g_array_append_val(requests, ((StorageRequest){array, NULL, false}));
  }
  return requests->len > before;
}

/* `line` is [counters] -> [one coordinate]. */
static bool find_fixed_side(Plan *plan, isl_map *line, BufferSide *side) {
  g_autoptr(isl_fixed_box) box = isl_map_get_range_simple_fixed_box_hull(line);
  if (!proven(isl_fixed_box_is_valid(box)))
    return false;
  g_autoptr(isl_multi_val) size = isl_fixed_box_get_size(box);
  g_autoptr(isl_multi_aff) offset = isl_fixed_box_get_offset(box);
  long length;
  if (!value_to_long(isl_multi_val_get_at(size, 0), &length) || length > LARGEST_FIXED_SIDE)
    return false;
  side->start =
      arena_own(plan->arena, isl_pw_aff, isl_pw_aff_from_aff(isl_multi_aff_get_at(offset, 0)));
  side->length =
      arena_own(plan->arena, isl_pw_aff,
                isl_pw_aff_val_on_domain(isl_set_universe(isl_set_get_space(plan->scop->context)),
                                         isl_val_int_from_si(plan->scop->ctx, MAX(length, 1))));
  return true;
}

static void find_varying_side(Plan *plan, isl_map *line, BufferSide *side) {
  isl_set *context = plan->scop->context;
  g_autoptr(isl_set) values = isl_map_range(isl_map_copy(line));
  isl_pw_aff *low = set_extreme(values, 0, false, context, 0);
  isl_pw_aff *span =
      isl_pw_aff_sub(set_extreme(values, 0, true, context, -1), isl_pw_aff_copy(low));
  side->length = arena_own(
      plan->arena, isl_pw_aff,
      isl_pw_aff_coalesce(isl_pw_aff_add_constant_val(span, isl_val_one(plan->scop->ctx))));
  side->start = arena_own(plan->arena, isl_pw_aff,
                          isl_pw_aff_insert_domain(low, isl_space_domain(isl_map_get_space(line))));
}

/* The deepest level at which some access moves along the dimension. */
static int moving_level(const Plan *plan, const Array *array, int dimension) {
  int deepest = -1;
  for_each (Piece, piece, plan->pieces)
    for_each (Access, access, piece->statement->accesses) {
      if (access->array != array)
        continue;
      g_autoptr(isl_pw_aff) coordinate = isl_pw_aff_pullback_pw_multi_aff(
          isl_multi_pw_aff_get_at(access->index, dimension), piece_instance(piece));
      for (int level = deepest + 1; level < piece->depth; level++)
        if (!piece->loops[level]->is_unrolled &&
            proven(isl_pw_aff_involves_dims(coordinate, isl_dim_in, level, 1)))
          deepest = level;
    }
  return deepest;
}

static void lay_out(Plan *plan, Buffer *buffer) {
  g_autoptr(isl_map) cells = cells_by_iteration(plan, buffer->array, buffer->level);
  int count = isl_map_dim(cells, isl_dim_out), levels[MAX_SIDES];
  long total = 1;
  buffer->side_count = 0;
  for (int d = 0; d < MIN(count, MAX_SIDES); d++) {
    g_autoptr(isl_map) line = isl_map_project_out(
        isl_map_project_out(isl_map_copy(cells), isl_dim_out, d + 1, count - d - 1), isl_dim_out, 0,
        d);
    BufferSide side = {.dimension = d};
    long length = G_MAXINT;
    if (proven(isl_map_is_single_valued(line)))
      continue;
    if (find_fixed_side(plan, line, &side))
      affine_is_constant(side.length, &length);
    else
      find_varying_side(plan, line, &side);
    total = MIN(total * length, G_MAXINT);
    int level = moving_level(plan, buffer->array, d), at = buffer->side_count++;
    for (; at > 0 && levels[at - 1] > level; at--) {
      buffer->sides[at] = buffer->sides[at - 1];
      levels[at] = levels[at - 1];
    }
    buffer->sides[at] = side;
    levels[at] = level;
  }
  buffer->home = total <= LARGEST_ON_STACK ? HOME_STACK : HOME_SHARED;
}

static Buffer *buffer_new(Plan *plan, const Array *array, Nest users) {
  const Piece *piece = plan_piece(plan, users.first);
  int level = MIN(users.level, plan_storage_depth(plan, array));
  for (int outer = level - 1; outer >= 0; outer--)
    level = piece->loops[outer]->is_kernel ? outer : level;
  while (level > 0 && !array_is_private(plan, array, level))
    level--;
  Buffer *buffer = arena_make(plan->arena, Buffer);
  *buffer = (Buffer){.array = array, .first = piece, .level = level, .copies = 1};
  lay_out(plan, buffer);
  /* Lanes cannot each have scratch memory, so they share some with room for them all. */
  for (int outer = level - 1; outer >= 0 && buffer->home != HOME_STACK; outer--)
    buffer->level = piece->loops[outer]->is_vector ? outer : buffer->level;
  if (buffer->level != level)
    lay_out(plan, buffer);
  for (int outer = 0; outer < buffer->level; outer++) {
    const PlanLoop *loop = piece->loops[outer];
    buffer->copies *= MAX(loop->jam, 1);
    if (buffer->home == HOME_SHARED && (loop->is_threaded || loop->is_followed))
      buffer->home = HOME_THREAD;
  }
  return buffer;
}

Plan *plan_with_storage(const Plan *order) {
  g_autoptr(Plan) plan = plan_copy(order);
  plan->buffers = arena_list(plan->arena);
  for_each (Array, array, plan->scop->arrays) {
    Nest users = array_users(plan, array);
    if (users.end && plan_storage_depth(plan, array) >= 0)
      g_ptr_array_add(plan->buffers, buffer_new(plan, array, users));
  }
  return plan_verify_storage(plan) ? g_steal_pointer(&plan) : NULL;
}

const Buffer *plan_buffer(const Plan *plan, const Array *array) {
  for_each (Buffer, buffer, plan->buffers)
    if (buffer->array == array)
      return buffer;
  return NULL;
}
