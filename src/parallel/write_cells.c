/* Prints expressions. A cell may lie in a copy, and under speculation its address is noted. */
#include "frontend/print.h"
#include "parallel/writer.h"

enum { LARGEST_RECORD = 256 };

const char *group_kind(const Group *group) {
  switch (group->treatment) {
  case TREAT_OWNED:
    return "lw_copied";
  case TREAT_SCRATCH:
    return "lw_scratch";
  case TREAT_BINS:
    return "lw_bins";
  default:
    return "lw_only_noted";
  }
}

static const char *bounds_check(LoopWriter *writer, const Object *object) {
  if (writer->bounds)
    return formatted(writer, "LW_BAIL_UNLESS(%s)", writer->bounds);
  const char *holds = "0";
  for_each (Local, member, object->members)
    if (member->in_memory)
      holds = formatted(writer, "%s || LW_HOLDS(&%s, sizeof %s)", holds, local_name(writer, member),
                        local_name(writer, member));
  for_each (Stmt, stmt, writer->body->statements)
    if (stmt->kind == STMT_ALLOCATE &&
        g_ptr_array_find(object->members, node_local(stmt->target), NULL))
      holds = formatted(writer, "%s || LW_IS_ALLOCATED(%d)", holds,
                        allocation_number(writer->body, stmt));
  return formatted(writer, "LW_BAIL_UNLESS(%s)", holds + (holds[1] ? strlen("0 || ") : 0));
}

static bool is_noted_again_and_again(const Sharing *sharing, const Touch *touch) {
  const Stmt *loop = touch->footprint->reference.stmt;
  while (loop && loop->kind != STMT_LOOP)
    loop = loop->parent;
  const LoopFacts *facts =
      loop && !touch->claim ? evaluation_loop(sharing->evaluation, loop) : NULL;
  return facts && !(touch->footprint->address->loops & facts->bit);
}

static const char *note_text(LoopWriter *writer, const Touch *touch) {
  const Group *group = touch->group;
  if (group->treatment == TREAT_PRIVATE)
    return bounds_check(writer, group->object);
  if (group->is_late)
    return formatted(writer, "LW_SEE_LATE(%d)", group->number);
  if (group->treatment == TREAT_BINS && !touch->claim)
    return formatted(writer, "LW_SEE_BIN(%d)", group->number);
  const char *note =
      formatted(writer, group_is_scattered(group) ? "LW_SEE_ROW(%d)" : "LW_SEE(%d)", group->number);
  if (!group_is_scattered(group) && !group_is_copied(group) &&
      is_noted_again_and_again(writer->sharing, touch))
    note = formatted(writer, "%s LW_KEEP_SCALAR(%d)", note, group->number);
  if (writer->watched && g_ptr_array_find(writer->watched, group, NULL))
    note =
        formatted(writer, "%s LW_NOTE(lw_watch%d[lw_lane], lw_low, lw_high);", note, group->number);
  return group_is_copied(group)
             ? formatted(writer, "%s LW_OPEN(%d, %s)", note, group->number, group_kind(group))
             : note;
}

/* A copy is committed in aligned cells, which those of a packed type may not be. */
const char *noting_text(LoopWriter *writer, const Touch *touch) {
  const Group *group = touch->group;
  return group_is_copied(group) && group_store_width(group) > 1
             ? formatted(writer, "LW_BAIL_UNLESS(lw_low %% %ld == 0) %s", group_store_width(group),
                         note_text(writer, touch))
             : note_text(writer, touch);
}

bool touch_is_marked(const LoopWriter *writer, const Touch *touch) {
  return touch && writer->sharing->mode == MODE_SPECULATIVE &&
         touch->group->treatment == TREAT_SCRATCH;
}

static bool is_noted_here(const LoopWriter *writer, const Touch *touch) {
  const Placement *placement = placement_of(writer->sharing, writer->stmt);
  if (!touch->is_noted || writer->part == PART_COMMIT)
    return touch->is_noted && touch->group->is_late;
  if (writer->part == PART_WORK)
    return !touch->claim;
  return touch->group->treatment == TREAT_PRIVATE || !placement->is_in_work || placement->is_queued;
}

static char *substitute(const Node *node, void *data);

const char *bare_text(LoopWriter *writer, const Node *cell) {
  const Node *outer = writer->bare;
  writer->bare = cell;
  char *text = expression_text(cell, substitute, writer);
  writer->bare = outer;
  return arena_keep(writer->arena, text, g_free);
}

static const char *bytes_text(LoopWriter *writer, const Touch *touch) {
  const Reference *reference = &touch->footprint->reference;
  return reference->size ? rvalue_text(writer, reference->size)
                         : formatted(writer, "%ld", reference->cell->type->bytes);
}

/* The notes for the members of one struct in a tree or list are then alike, and so made once. */
static bool is_noted_whole(const Touch *touch) {
  return touch->group->treatment == TREAT_READ && group_is_scattered(touch->group) &&
         !touch->footprint->reference.size;
}

/* NULL if the cell is reached as it stands. So many `cells` follow one another from there. */
static const char *redirected(LoopWriter *writer, const Node *cell, bool is_write,
                              const char *cells) {
  const Sharing *sharing = writer->sharing;
  const Touch *touch = writer->stmt ? touch_of(sharing, writer->stmt, cell, is_write) : NULL;
  if (!touch)
    return NULL;
  const Group *group = touch->group;
  bool is_shifted = group_is_shifted(sharing, group);
  const char *shift = is_shifted ? formatted(writer, "lw_shifts[%d]", group->number) : "0";
  const char *steps = is_noted_here(writer, touch) ? noting_text(writer, touch) : "";
  if (touch_is_marked(writer, touch) && !is_write)
    steps = formatted(writer, "%s%sLW_NEED_MARKS(%d)", steps, *steps ? " " : "", group->number);
  const Node *record;
  long offset;
  if (*steps && !*cells && is_noted_whole(touch) && cell_offset(cell, &record, &offset) &&
      record != cell && record->type->bytes >= offset + cell->type->bytes &&
      record->type->bytes <= LARGEST_RECORD)
    return formatted(writer, "LW_VIA_RECORD(%s, %ld, %ld, %s)", bare_text(writer, cell), offset,
                     record->type->bytes, steps);
  if (*steps)
    return formatted(writer, "LW_VIA(%s, %s%s%s, %s, %s)", bare_text(writer, cell),
                     bytes_text(writer, touch), *cells ? " * " : "", cells, shift, steps);
  return is_shifted ? formatted(writer, "LW_AT(%s, %s)", bare_text(writer, cell), shift) : NULL;
}

static Field *field_for(const LoopWriter *writer, const Node *node) {
  const Stmt *stmt = writer->part == PART_COMMIT ? writer->stmt : NULL;
  while (stmt && !stmt_starts_tail(writer->sharing, stmt))
    stmt = stmt->parent;
  return stmt ? g_hash_table_lookup(placement_of(writer->sharing, stmt)->captured, node) : NULL;
}

const char *bail_outcome(const LoopWriter *writer) {
  return writer->part == PART_COMMIT ? "LW_UNDO(lw_bailed)" : "lw_bailed";
}

static char *substitute(const Node *node, void *data) {
  LoopWriter *writer = data;
  const char *in_lane =
      writer->stand_in && node != writer->bare ? writer->stand_in(writer->lane_writer, node) : NULL;
  if (in_lane)
    return g_strdup(in_lane);
  Field *field = node == writer->bare ? NULL : field_for(writer, node);
  if (field)
    return g_strconcat("lw_event->", field_name(writer, field), NULL);
  if (call_may_tie(node, NULL) && writer->part != PART_ENTRY)
    return g_strdup(formatted(writer, "LW_UNTIED(%s, %s, %s, %s)", node->function->name,
                              rvalue_text(writer, node->children[0]),
                              rvalue_text(writer, node->children[1]), bail_outcome(writer)));
  if (node_local(node) && (node_scalar(node) || node == writer->bare))
    return g_strdup(local_name(writer, node_local(node)));
  if (node->kind == NODE_ADDRESS)
    return g_strconcat("&", bare_text(writer, node->children[0]), NULL);
  const char *text =
      node != writer->bare && node_is_memory(node) ? redirected(writer, node, false, "") : NULL;
  return g_strdup(!text && node_local(node) ? local_name(writer, node_local(node)) : text);
}

const char *rvalue_text(LoopWriter *writer, const Node *node) {
  const Node *outer = g_steal_pointer(&writer->bare);
  char *text = expression_text(node, substitute, writer);
  writer->bare = outer;
  return arena_keep(writer->arena, text, g_free);
}

const char *span_text(LoopWriter *writer, const Node *cell, bool is_write, const char *cells) {
  const char *text = node_is_memory(cell) ? redirected(writer, cell, is_write, cells) : NULL;
  return text ? text : bare_text(writer, cell);
}

const char *lvalue_text(LoopWriter *writer, const Node *cell, bool is_write) {
  return span_text(writer, cell, is_write, "");
}

/* A note checks only where its first cell lies. Compilers drop what the types settle. */
static const char *steps_check(LoopWriter *writer, const Touch *touch) {
  long width = group_is_copied(touch->group) ? group_store_width(touch->group) : 1;
  const char *check = "";
  for_each (LinearTerm, term, touch->terms)
    if (width > 1 && (term->factor->kind != QUANTITY_CONSTANT || term->factor->number % width))
      check = formatted(writer, "%sLW_BAIL_UNLESS((%s) %% %ld == 0) ", check,
                        quantity_text(writer, term->factor), width);
  return check;
}

static bool repeats_claim(LoopWriter *writer, guint index) {
  const Sharing *sharing = writer->sharing;
  const Touch *touch = sharing->touches->pdata[index];
  for (guint i = 0; i < index; i++) {
    const Touch *other = sharing->touches->pdata[i];
    if (other->claim == touch->claim && other->group == touch->group && other->low == touch->low &&
        other->high == touch->high && other->runs == touch->runs &&
        g_str_equal(steps_check(writer, other), steps_check(writer, touch)))
      return true;
  }
  return false;
}

void write_claim(LoopWriter *writer, const Stmt *loop, guint index) {
  const Touch *touch = writer->sharing->touches->pdata[index];
  const Footprint *footprint = touch->footprint;
  if (!loop->parent && touch->is_noted && touch->group->treatment == TREAT_FIXED) {
    const char *address = quantity_text(writer, footprint->address);
    put(writer, "LW_CLAIM(1, %s, %s + %ld, %s)", address, address, footprint->size->number,
        noting_text(writer, touch));
  } else if (touch->claim == loop && !repeats_claim(writer, index)) {
    put(writer, "LW_CLAIM(%s, %s, %s, %s%s)", quantity_text(writer, touch->runs),
        quantity_text(writer, touch->low), quantity_text(writer, touch->high),
        steps_check(writer, touch), noting_text(writer, touch));
  }
}

void write_claims(LoopWriter *writer, const Stmt *loop) {
  for (guint i = 0; i < writer->sharing->touches->len; i++)
    write_claim(writer, loop, i);
}

/* Notes, in the work, the cells that a statement of the tail will touch. */
void write_foreseen(LoopWriter *writer, const Stmt *stmt) {
  const Node *last = NULL;
  for_each (Touch, touch, placement_of(writer->sharing, stmt)->touches) {
    const Node *cell = touch->footprint->reference.cell;
    if (!touch->is_in_tail || !touch->is_noted || touch->claim || touch->group->is_late ||
        (last && node_equal(last, cell)))
      continue;
    put(writer, "(void)&LW_VIA(%s, %s, 0, %s);", bare_text(writer, cell), bytes_text(writer, touch),
        noting_text(writer, touch));
    last = cell;
  }
}
