/* Prints the loads and stores of vectors. An inactive lane touches no memory. */
#include "lanes/writer.h"

static const char *cell_type(const Type *type) {
  if (type->kind == TYPE_FLOATING)
    return type->bytes == 4 ? "float" : "double";
  return integer_type(type->bytes, type->kind == TYPE_INTEGER && type->is_signed)->spelling;
}

static const char *widened(LaneWriter *writer, const Type *type, const char *cells) {
  return formatted(writer, type->bytes == 1 ? "LW_WIDENED(%s, %s)" : "LW_TO(%s, %s)",
                   vector_type(type), cells);
}

static const Touch *touch_here(const LaneWriter *writer, const Node *cell, bool is_write) {
  return touch_of(writer->lanes->sharing, writer->loop->stmt, cell, is_write);
}

/* Whether speculation must see each lane's access by itself. */
static bool is_noted_apart(const LaneWriter *writer, const Node *cell, bool is_write) {
  const Touch *touch = touch_here(writer, cell, is_write);
  bool is_watched = g_ptr_array_find(writer->lanes->watched, touch->group, NULL);
  return touch_is_marked(writer->loop, touch) ||
         (touch->is_noted && !touch->claim && (writer->mask || is_watched));
}

const char *address_vector(LaneWriter *writer, const Node *cell, const char *type) {
  Node *const *child = cell->children;
  if (cell_shape(writer->lanes, cell).form == FORM_UNIFORM)
    return formatted(writer, "LW_ALL(%s, (unsigned long)&%s)", type, bare_text(writer->loop, cell));
  if (cell->kind == NODE_MEMBER)
    return formatted(writer, "(%s + %ld)", address_vector(writer, child[0], type),
                     (long)cell->value);
  const char *start =
      child[0]->type->kind == TYPE_ARRAY ? address_vector(writer, child[0], type)
      : node_is_uniform(writer->lanes, child[0])
          ? formatted(writer, "LW_ALL(%s, (unsigned long)(%s))", type, first_text(writer, child[0]))
          : formatted(writer, "LW_TO(%s, %s)", type, lanes_text(writer, child[0]));
  return cell->kind == NODE_DEREFERENCE
             ? start
             : formatted(writer, "(%s + LW_TO(%s, %s) * %ld)", start, type,
                         lanes_text(writer, child[1]), cell->type->bytes);
}

static const char *room_text(LaneWriter *writer, int room) {
  return formatted(writer, "LW_BLOCK(lw_values->lw_rooms[%d])", room);
}

const char *own_room(LaneWriter *writer, const Local *owner) {
  guint index = 0;
  g_ptr_array_find(writer->lanes->owned, owner, &index);
  return room_text(writer, writer->lanes->first_room + (int)index);
}

static const char *own_start(LaneWriter *writer, const Local *owner) {
  return owner->in_memory ? formatted(writer, "&%s", local_name(writer->loop, owner))
                          : derived_name(writer->loop, owner, "_start");
}

static const char *own_copies(LaneWriter *writer, const Local *owner) {
  return derived_name(writer->loop, owner, "_copies");
}

/* A chunk that is not sound may compute any subscript. */
static const char *own_limit(LaneWriter *writer, const Node *cell) {
  return writer->lanes->sharing->mode == MODE_SPECULATIVE
             ? own_bytes(writer, cell_owner(writer->lanes, cell))
             : "-1UL";
}

const char *own_cells(LaneWriter *writer, const Node *cell) {
  const Local *owner = cell_owner(writer->lanes, cell);
  return formatted(writer, "LW_OWN(%s, %s, LW_OFFSET(%s, %s), -1UL)", cell_type(cell->type),
                   own_copies(writer, owner), bare_text(writer->loop, cell),
                   own_start(writer, owner));
}

const char *own_bytes(LaneWriter *writer, const Local *owner) {
  const Quantity *size =
      g_hash_table_lookup(writer->lanes->sharing->evaluation->sizes, allocation_of(owner));
  return owner->in_memory ? formatted(writer, "%ld", owner->variable.type->bytes)
                          : quantity_text(writer->loop, size);
}

const char *own_bounds(LaneWriter *writer, const Node *cell) {
  const Local *owner = cell_owner(writer->lanes, cell);
  return owner ? formatted(writer, "LW_HOLDS(%s, %s)", own_start(writer, owner),
                           own_bytes(writer, owner))
               : NULL;
}

/* The arguments that say where the lanes' copies of a cell lie. */
static const char *own_place(LaneWriter *writer, const Node *cell) {
  const Local *owner = cell_owner(writer->lanes, cell);
  const char *start = own_start(writer, owner);
  const char *offset =
      cell_is_contiguous(writer->lanes, cell)
          ? formatted(writer, "LW_OFFSET(%s, %s)", bare_text(writer->loop, cell), start)
          : formatted(writer, "%s - (unsigned)(unsigned long)%s",
                      address_vector(writer, cell, "lw_u32"), start);
  return formatted(writer, "%s, %s, %s, %s", cell_type(cell->type), own_copies(writer, owner),
                   offset, own_limit(writer, cell));
}

static const char *own_load(LaneWriter *writer, const Node *cell) {
  const char *place = own_place(writer, cell);
  return cell_is_contiguous(writer->lanes, cell)
             ? formatted(writer, "LW_CELLS(%s, *LW_OWN(%s))", cell_type(cell->type), place)
             : formatted(writer, "LW_LOAD_OWN(%s, %s)", place, active_mask(writer));
}

static const char *row_load(LaneWriter *writer, const Node *cell, const char *first) {
  return writer->mask ? formatted(writer, "LW_LOAD_SOME(%s, %s, %s)", cell_type(cell->type),
                                  writer->mask, first)
                      : formatted(writer, "LW_CELLS(%s, %s)", cell_type(cell->type), first);
}

/* Whether its cells fill at most a register, and lie where the loop as written has them. */
static bool is_plain_load(const LaneWriter *writer, const Node *cell) {
  const Lanes *lanes = writer->lanes;
  return cell_suits_vectors(lanes, cell) &&
         !group_is_shifted(lanes->sharing, touch_here(writer, cell, false)->group);
}

/* NULL unless one vector of places leads to the cells. */
static const char *look_up(LaneWriter *writer, const Node *cell) {
  const Lanes *lanes = writer->lanes;
  long bytes = cell->type->bytes;
  if (!is_plain_load(writer, cell))
    return NULL;
  const Node *root = node_root(cell), *index = cell->kind == NODE_INDEX ? cell->children[1] : NULL;
  const char *places;
  if (index && node_is_uniform(lanes, cell->children[0]) &&
      g_str_equal(vector_type(index->type), "lw_i32")) {
    const char *start = first_text(writer, cell->children[0]);
    places = formatted(writer, "%s, %s, %ld", start, lanes_text(writer, index), bytes);
  } else if (root && root->type->bytes > 0 && root->type->bytes <= G_MAXINT32) {
    const char *start = bare_text(writer->loop, root);
    places = formatted(writer, "&%s, (lw_i32)(%s - (unsigned)(unsigned long)&%s), 1", start,
                       address_vector(writer, cell, "lw_u32"), start);
  } else if (lanes->lane_bytes == 8) {
    places = formatted(writer, "0, %s, 1", address_vector(writer, cell, "lw_u64"));
  } else {
    return NULL;
  }
  return formatted(writer, "LW_LOOK_UP(%s, %s, %s)", vector_type(cell->type), active_mask(writer),
                   places);
}

/* NULL unless the cells lie at even steps, where the loop as written has them. */
static const char *strided_load(LaneWriter *writer, const Node *cell) {
  const Lanes *lanes = writer->lanes;
  Shape shape = cell_shape(lanes, cell);
  int stride = cell_short_stride(lanes, writer->loop->stmt, cell);
  if (!shape.has_step || ABS(shape.step) > G_MAXINT32 / MOST_LANES ||
      !is_plain_load(writer, cell) || !(stride || writer->mask))
    return NULL;
  const char *type = vector_type(cell->type), *first = bare_text(writer->loop, cell);
  const char *load = writer->mask
                         ? formatted(writer, "LW_LOOK_UP(%s, %s, &%s, lw_lanes * %ld, 1)", type,
                                     writer->mask, first, shape.step)
                         : formatted(writer, "LW_GATHER(%s, LW_CELL_AFTER(%s, %s, lw_lane * %ld))",
                                     type, cell_type(cell->type), first, shape.step);
  return stride ? formatted(writer, "LW_LOAD_EVERY(%d, %s, %s, %s, %s)", stride, type,
                            active_mask(writer), first, load)
                : load;
}

static const char *gather(LaneWriter *writer, const Node *cell) {
  const char *type = vector_type(cell->type);
  bool is_apart =
      is_noted_apart(writer, cell, false) ||
      (touch_here(writer, cell, false)->is_noted && !touch_here(writer, cell, false)->claim);
  const char *whole = is_apart ? NULL
                      : cell_shape(writer->lanes, cell).form == FORM_LINEAR
                          ? strided_load(writer, cell)
                          : look_up(writer, cell);
  if (whole)
    return whole;
  Aside aside;
  begin_scalar(writer, &aside, is_apart ? VIEW_ADDRESS : VIEW_FILLED);
  const char *one =
      formatted(writer, "%s%s", cell->type->kind == TYPE_POINTER ? "(unsigned long)" : "",
                lvalue_text(writer->loop, cell, false));
  const char *name = is_apart ? temporary_name(writer, "cells") : NULL;
  if (name)
    emit(writer, "%s[lw_lane] = %s;", name, one);
  const char *lines = end_scalar(writer, &aside);
  if (!name)
    return formatted(writer, "LW_GATHER(%s, %s)", type, one);
  emit(writer, "%s %s = {0};", type, name);
  write_for_each_lane(writer, lines);
  return name;
}

static const char *near_load(LaneWriter *writer, const Node *cell) {
  const Node *index = cell->children[1];
  const char *name = temporary_name(writer, "cells"), *places = temporary_name(writer, "index");
  const char *value = lanes_text(writer, index);
  emit(writer, "const %s %s = %s;", vector_type(index->type), places, value);
  emit(writer, "%s %s;", vector_type(cell->type), name);
  emit_open(writer, "if (LW_COUNTS_UP(%s, %s))", active_mask(writer), places);
  writer->replaced = index;
  writer->replacement = formatted(writer, "%s[0]", places);
  const char *first = lvalue_text(writer->loop, cell, false);
  writer->replaced = NULL;
  emit(writer, "%s = %s;", name, widened(writer, cell->type, row_load(writer, cell, first)));
  writer_close(&writer->loop->lines, "else {");
  writer->loop->lines.indent++;
  const char *gathered = gather(writer, cell);
  emit(writer, "%s = %s;", name, gathered);
  emit_close(writer);
  return name;
}

static const char *fresh_load(LaneWriter *writer, const Node *cell) {
  const Lanes *lanes = writer->lanes;
  const Touch *touch = touch_here(writer, cell, false);
  if (cell_owner(lanes, cell))
    return widened(writer, cell->type, own_load(writer, cell));
  if (cell_is_contiguous(lanes, cell) && writer->loop->stmt->parent == lanes->body->loop &&
      !node_references(lanes->body, cell->children[0])->len)
    emit(writer, "LW_PREFETCH(%s);", bare_text(writer->loop, cell));
  if (cell_is_contiguous(lanes, cell) && !is_noted_apart(writer, cell, false))
    return widened(writer, cell->type,
                   row_load(writer, cell, span_text(writer->loop, cell, false, "lw_width")));
  write_row_fetch(writer, cell, touch);
  bool is_near = cell_shape(lanes, cell).form == FORM_NEAR && cell->kind == NODE_INDEX &&
                 !touch_is_marked(writer->loop, touch) && !(touch->is_noted && !touch->claim);
  return is_near ? near_load(writer, cell) : gather(writer, cell);
}

static const char *steady_load(LaneWriter *writer, const Memo *memo) {
  int number = memo->number;
  emit_open(writer, "if (LW_IS_NEW(lw_known%d, %s))", number, active_bits(writer));
  const char *fresh = fresh_load(writer, memo->cell);
  emit(writer, "lw_kept%d = LW_BLEND(%s, %s, lw_kept%d);", number, active_mask(writer), fresh,
       number);
  emit_close(writer);
  return formatted(writer, "lw_kept%d", number);
}

/* One lane's address tells those of all. */
static const char *recalled_load(LaneWriter *writer, const Memo *memo) {
  Aside aside;
  begin_scalar(writer, &aside, VIEW_ADDRESS);
  const char *key = bare_text(writer->loop, memo->cell), *slot = temporary_name(writer, "slot");
  end_scalar(writer, &aside);
  emit_open(writer, "LW_UNLESS_RECALLED(%s, %s, lw_memo%d, %d, %ld, %s, %s)",
            vector_type(memo->cell->type), slot, memo->number, memo->slots, memo->cell->type->bytes,
            active_bits(writer), key);
  const char *fresh = fresh_load(writer, memo->cell);
  emit(writer, "*%s = %s;", slot, fresh);
  emit_close(writer);
  return named_value(writer, vector_type(memo->cell->type), "cells",
                     formatted(writer, "*%s", slot));
}

const char *load_vector(LaneWriter *writer, const Node *cell) {
  const Memo *memo = memo_of(writer->lanes, writer->loop->stmt, cell);
  return !memo              ? fresh_load(writer, cell)
         : memo->slots == 1 ? steady_load(writer, memo)
                            : recalled_load(writer, memo);
}

void declare_memos(LaneWriter *writer) {
  for_each (Memo, memo, writer->lanes->memos)
    if (memo->slots > 1)
      emit(writer, "struct lw_memo lw_memo%d = {%s, 0xffff};", memo->number,
           room_text(writer, memo->room));
}

void forget_memos(LaneWriter *writer, const Stmt *loop) {
  for_each (Memo, memo, writer->lanes->memos)
    if (memo->loop == loop && memo->slots > 1)
      emit(writer, "lw_new_era(&lw_memo%d, %d);", memo->number, memo->slots);
    else if (memo->loop == loop)
      emit(writer, "%s lw_kept%d = {0}; unsigned lw_known%d = 0;", vector_type(memo->cell->type),
           memo->number, memo->number);
}

static void write_scatter(LaneWriter *writer, const Stmt *stmt) {
  Aside aside;
  begin_scalar(writer, &aside, VIEW_ADDRESS);
  bool is_bin = touch_here(writer, stmt->target, true)->group->treatment == TREAT_BINS;
  writer->bin = is_bin ? stmt->target : NULL;
  write_store(writer->loop, stmt, is_bin);
  writer->bin = NULL;
  write_for_each_lane(writer, end_scalar(writer, &aside));
}

void write_lanes_store(LaneWriter *writer, const Stmt *stmt) {
  const Lanes *lanes = writer->lanes;
  const Node *cell = stmt->target;
  const Local *owner = cell_owner(lanes, cell);
  const char *type = cell_type(cell->type);
  if (stmt->kind == STMT_FILL) {
    emit(writer, "__builtin_memset(%s, %s, (%s) * lw_width);", own_copies(writer, owner),
         first_text(writer, stmt->value), own_bytes(writer, owner));
    return;
  }
  if (!owner && (!cell_is_contiguous(lanes, cell) || is_noted_apart(writer, cell, true))) {
    write_scatter(writer, stmt);
    return;
  }
  const char *value = formatted(writer, "LW_PACKED(%s, %s)", type, lanes_text(writer, stmt->value));
  if (owner) {
    const char *place = own_place(writer, cell);
    emit(writer, "LW_STORE_%s(%s, %s, %s);", cell_is_contiguous(lanes, cell) ? "OWN_ROW" : "OWN",
         place, active_mask(writer), value);
  } else if (writer->mask) {
    emit(writer, "LW_STORE_SOME(%s, %s, %s, %s);", type, writer->mask,
         span_text(writer->loop, cell, true, "lw_width"), value);
  } else {
    emit(writer, "LW_STORE_ALL(%s, %s, %s);", type, span_text(writer->loop, cell, true, "lw_width"),
         value);
  }
}
