/* Lays out the temporaries. Each is declared inside the deepest loop whose iterations share none of
   its cells, and holds just the box of cells that one such iteration uses. Pieces that share no
   cell, as after a loop is split, get buffers of their own. */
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

static bool uses(const Piece *piece, const Array *array) {
  for_each (Access, access, piece->statement->accesses)
    if (access->array == array)
      return true;
  return false;
}

static Nest users_between(const Plan *plan, const Array *array, guint first, guint end) {
  Nest users = {0};
  for (guint p = first; p < end; p++)
    if (uses(plan_piece(plan, p), array)) {
      users.first = users.end ? users.first : p;
      users.end = p + 1;
      users.level = pieces_common_depth(plan_piece(plan, users.first), plan_piece(plan, p));
    }
  return users;
}

Nest array_users(const Plan *plan, const Array *array) {
  return users_between(plan, array, 0, plan->pieces->len);
}

static isl_set *cells_of(const Plan *plan, const Array *array, guint first, guint end) {
  isl_set *all = NULL;
  for (guint p = first; p < end; p++)
    for_each (Access, access, plan_piece(plan, p)->statement->accesses)
      if (access->array == array) {
        isl_set *cells = isl_set_apply(isl_set_copy(plan_piece(plan, p)->domain),
                                       isl_map_copy(access->relation));
        all = all ? isl_set_union(all, cells) : cells;
      }
  return all;
}

bool passes_cells_on(const Plan *plan, const Array *array, Nest users) {
  if (!users_between(plan, array, users.end, plan->pieces->len).end)
    return false;
  g_autoptr(isl_set) ours = cells_of(plan, array, users.first, users.end);
  g_autoptr(isl_set) theirs = cells_of(plan, array, users.end, plan->pieces->len);
  return !proven(isl_set_is_disjoint(ours, theirs));
}

isl_map *cells_by_iteration(const Plan *plan, const Array *array, Nest users, int level) {
  isl_map *all = NULL;
  for (guint p = users.first; p < users.end; p++) {
    const Piece *piece = plan_piece(plan, p);
    for_each (Access, access, piece->statement->accesses) {
      if (access->array != array)
        continue;
      isl_map *cells = isl_map_preimage_domain_pw_multi_aff(isl_map_copy(access->relation),
                                                            piece_instance(piece));
      cells = isl_map_intersect_domain(cells, piece_points(piece));
      cells = isl_map_project_out(cells, isl_dim_in, level, piece->depth - level);
      all = all ? isl_map_union(all, cells) : cells;
    }
  }
  return isl_map_coalesce(isl_map_intersect_params(all, isl_set_copy(plan->scop->context)));
}

bool array_is_private(const Plan *plan, const Array *array, Nest users, int level) {
  if (level > users.level)
    return false;
  g_autoptr(isl_map) cells = cells_by_iteration(plan, array, users, level);
  return proven(isl_map_is_injective(cells));
}

bool plan_contract_scratch(Plan *plan) {
  GArray *requests = plan->storage_requests;
  guint before = requests->len;
  for_each (Array, array, plan->scop->arrays) {
    bool is_requested = false;
    for (guint i = 0; i < before; i++)
      is_requested |= g_array_index(requests, StorageRequest, i).array == array;
    if (array->is_scratch && !is_requested &&
        array_is_private(plan, array, array_users(plan, array), 1))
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
static int moving_level(const Plan *plan, const Buffer *buffer, int dimension) {
  int deepest = -1;
  for_each (Piece, piece, plan->pieces)
    for_each (Access, access, piece->statement->accesses) {
      if (plan_buffer(plan, access->array, piece_index) != buffer || piece->statement->is_copy_back)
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
  g_autoptr(isl_map) cells = cells_by_iteration(plan, buffer->array, buffer->users, buffer->level);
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
    int level = moving_level(plan, buffer, d), at = buffer->side_count++;
    for (; at > 0 && levels[at - 1] > level; at--) {
      buffer->sides[at] = buffer->sides[at - 1];
      levels[at] = levels[at - 1];
    }
    buffer->sides[at] = side;
    levels[at] = level;
  }
  buffer->home = total <= LARGEST_ON_STACK ? HOME_STACK : HOME_SHARED;
}

static void add_buffer(Plan *plan, const Array *array, Nest users) {
  const Piece *piece = plan_piece(plan, users.first);
  int level = MIN(users.level, plan_storage_depth(plan, array));
  for (int outer = level - 1; outer >= 0; outer--)
    level = piece->loops[outer]->is_kernel ? outer : level;
  while (level > 0 && !array_is_private(plan, array, users, level))
    level--;
  Buffer *buffer = arena_make(plan->arena, Buffer);
  *buffer = (Buffer){.array = array, .users = users, .level = level, .copies = 1};
  g_ptr_array_add(plan->buffers, buffer);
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
}

static void add_buffers(Plan *plan, const Array *array) {
  guint first = 0;
  for_each (Piece, piece, plan->pieces) {
    if (!uses(piece, array))
      continue;
    Nest users = users_between(plan, array, first, piece_index + 1);
    Nest next = users_between(plan, array, users.end, plan->pieces->len);
    bool leaves_loop =
        !next.end || pieces_common_depth(piece, plan_piece(plan, next.first)) < users.level;
    if (leaves_loop && !passes_cells_on(plan, array, users)) {
      add_buffer(plan, array, users);
      first = users.end;
    }
  }
}

Plan *plan_with_storage(const Plan *order) {
  g_autoptr(Plan) plan = plan_copy(order);
  plan->buffers = arena_list(plan->arena);
  for_each (Array, array, plan->scop->arrays)
    if (plan_storage_depth(plan, array) >= 0)
      add_buffers(plan, array);
  return plan_verify_storage(plan) ? g_steal_pointer(&plan) : NULL;
}

const Buffer *plan_buffer(const Plan *plan, const Array *array, guint piece) {
  for_each (Buffer, buffer, plan->buffers)
    if (buffer->array == array && buffer->users.first <= piece && piece < buffer->users.end)
      return buffer;
  return NULL;
}
