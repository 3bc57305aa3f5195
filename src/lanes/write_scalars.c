/* Lets the work's own printer write for one lane, by standing in for the values that vary. */
#include "lanes/writer.h"

typedef struct {
  const Node *value;
  const char *text;
} Copy;

void begin_scalar(LaneWriter *writer, Aside *aside, View view) {
  Writer *lines = &writer->loop->lines;
  *aside =
      (Aside){writer->view, *lines, writer->vectors, writer->copies, writer->places, writer->whole};
  writer->view = view;
  writer->vectors = &aside->lines;
  writer->copies = arena_list(writer->arena);
  writer->places = NULL;
  writer->whole = NULL;
  *lines = writer_aside(writer->arena, lines, 1);
}

const char *end_scalar(LaneWriter *writer, Aside *aside) {
  const char *text = writer->loop->lines.text->str;
  writer->loop->lines = aside->lines;
  writer->view = aside->view;
  writer->vectors = aside->vectors;
  writer->copies = aside->copies;
  writer->places = aside->places;
  writer->whole = aside->whole;
  return text;
}

void write_for_each_lane(LaneWriter *writer, const char *lines) {
  if (!*lines)
    return;
  emit_open(writer, "%s",
            writer->mask ? formatted(writer, "LW_EACH_LANE(%s)", active_bits(writer))
                         : "LW_EVERY_LANE");
  g_string_append(writer->loop->lines.text, lines);
  emit_close(writer);
}

static const char *text_in_view(LaneWriter *writer, const Node *node, View view) {
  View outer = writer->view;
  writer->view = view;
  const char *text = rvalue_text(writer->loop, node);
  writer->view = outer;
  return text;
}

const char *first_text(LaneWriter *writer, const Node *node) {
  return text_in_view(writer, node, VIEW_FIRST);
}

const char *cell_in_lane(LaneWriter *writer, const Node *cell, View view) {
  View outer = writer->view;
  writer->view = view;
  const char *text = bare_text(writer->loop, cell);
  writer->view = outer;
  return text;
}

const char *lane_step_text(LaneWriter *writer, const Node *node) {
  Shape shape = node_shape(writer->lanes, node);
  if (shape.has_step)
    return formatted(writer, "%ld", shape.step);
  return formatted(writer, "(long)((unsigned long)(%s) - (unsigned long)(%s))",
                   text_in_view(writer, node, VIEW_SECOND), first_text(writer, node));
}

static void swap_lines(LaneWriter *writer) {
  Writer lines = writer->loop->lines;
  writer->loop->lines = *writer->vectors;
  *writer->vectors = lines;
}

static const char *as_its_type(LaneWriter *writer, const Type *type, const char *text) {
  return type->kind == TYPE_POINTER ? formatted(writer, "((%s)%s)", type->spelling, text) : text;
}

static const char *new_copy(LaneWriter *writer, const Node *node, View view) {
  const Local *local = node_scalar(node);
  const char *name = temporary_name(writer, local ? local->variable.name : "term");
  if (node_is_uniform(writer->lanes, node)) {
    writer_line(&writer->declarations, "%s = 0;", declarator(writer->loop, node->type, name));
    emit(writer, "%s = %s;", name, first_text(writer, node));
    return name;
  }
  const char *value = lanes_text(writer, node), *type = vector_type(node->type);
  if (view == VIEW_LATE) {
    writer_line(&writer->declarations, "%s %s;", type, name);
    emit(writer, "%s = %s;", name, value);
  } else if (view == VIEW_FILLED && writer->mask) {
    emit(writer, "LW_SPILL(%s, %s, LW_FILLED(%s, %s));", type, name, writer->mask, value);
  } else {
    emit(writer, "LW_SPILL(%s, %s, %s);", type, name, value);
  }
  return as_its_type(writer, node->type, formatted(writer, "%s[lw_lane]", name));
}

/* Computes the value here and now, for the scalar text to read. */
static const char *copy_of(LaneWriter *writer, const Node *node) {
  for_each (Copy, copy, writer->copies)
    if (node_equal(copy->value, node) && type_equal(copy->value->type, node->type))
      return copy->text;
  View view = writer->view;
  Copy *copy = arena_make(writer->arena, Copy);
  swap_lines(writer);
  writer->view = VIEW_FIRST;
  *copy = (Copy){node, new_copy(writer, node, view)};
  writer->view = view;
  swap_lines(writer);
  g_ptr_array_add(writer->copies, copy);
  return copy->text;
}

static const char *lane_number(LaneWriter *writer) {
  if (writer->view != VIEW_FILLED || !writer->mask)
    return writer->view == VIEW_SECOND ? "1" : "lw_lane";
  if (!writer->places) {
    writer->places = temporary_name(writer, "places");
    writer_line(writer->vectors, "LW_SPILL(lw_i32, %s, LW_FILLED(%s, lw_lanes));", writer->places,
                writer->mask);
  }
  return formatted(writer, "%s[lw_lane]", writer->places);
}

static const char *linear_text(LaneWriter *writer, const Local *local) {
  const Type *type = local->variable.type;
  Shape shape = lane_local(writer->lanes, local)->shape;
  const char *first = lanes_name(writer, local);
  if (writer->view == VIEW_FIRST)
    return first;
  const char *distance = lane_number(writer);
  if (!shape.has_step || shape.step != 1)
    distance = formatted(
        writer, "%s%s * %s",
        type->kind == TYPE_INTEGER && !type->is_signed && type->bytes == 8 ? "(unsigned long)" : "",
        distance,
        shape.has_step ? formatted(writer, "%ldL", shape.step) : lane_step_name(writer, local));
  return type->kind == TYPE_POINTER
             ? formatted(writer, "((%s)((unsigned long)%s + %s))", type->spelling, first, distance)
             : formatted(writer, "(%s + %s)", first, distance);
}

/* Whether scalar code does this step of an address for nothing. */
static bool is_addressing(const Node *node) {
  if (node->kind == NODE_CAST)
    return node->type->bytes == 8 && node->type->kind != TYPE_FLOATING &&
           node->children[0]->type->kind != TYPE_FLOATING;
  return node->kind == NODE_ADDRESS ||
         (node->kind == NODE_BINARY && node->type->kind == TYPE_POINTER);
}

/* A gather may as well load each lane's pointer from its table as from a copy. */
static bool is_row_at_hand(const LaneWriter *writer, const Node *node) {
  const Lanes *lanes = writer->lanes;
  if (writer->view != VIEW_FILLED || writer->mask || !node_is_memory(node) ||
      node->type->kind != TYPE_POINTER || cell_shape(lanes, node).form != FORM_LINEAR)
    return false;
  const Touch *touch = touch_of(lanes->sharing, writer->loop->stmt, node, false);
  return touch && touch->group->treatment == TREAT_READ && (!touch->is_noted || touch->claim);
}

static const char *late_text(LaneWriter *writer, const Node *node) {
  const Lanes *lanes = writer->lanes;
  const LaneLocal *own = node_scalar(node) ? lane_local(lanes, node_local(node)) : NULL;
  if (own)
    return own->is_set && !own->is_ordered ? copy_of(writer, node) : NULL;
  if (writer->loop->stmt == writer->late && g_ptr_array_find(writer->terms, node, NULL) &&
      !node_is_steady(lanes->sharing, node))
    return copy_of(writer, node);
  return node_is_memory(node) && type_is_scalar(node->type) && cell_owner(lanes, node)
             ? as_its_type(writer, node->type,
                           formatted(writer, "%s[lw_lane]", own_cells(writer, node)))
             : NULL;
}

static const char *call_in_turn(LaneWriter *writer, const Node *call) {
  const char *lane = call == writer->whole
                         ? "lw_lane"
                         : formatted(writer, "LW_LAST_LANE(%s)", active_bits(writer));
  return formatted(writer, "LW_IN_TURN(%s, %s)", lane, bare_text(writer->loop, call));
}

const char *lane_stand_in(void *lane_writer, const Node *node) {
  LaneWriter *writer = lane_writer;
  if (writer->view == VIEW_LATE)
    return late_text(writer, node);
  if (node == writer->replaced)
    return writer->replacement;
  if (!type_has_lanes(node->type) || (writer->bin && node_find(node, node_is_like, writer->bin)))
    return NULL;
  Form form = node_shape(writer->lanes, node).form;
  if (form == FORM_UNIFORM || node == writer->whole)
    return writer->keeps_turns && node_sets_errno(node, NULL) ? call_in_turn(writer, node) : NULL;
  writer->has_varied = true;
  if (form == FORM_LINEAR)
    return node_scalar(node) ? linear_text(writer, node_local(node)) : NULL;
  return (writer->view != VIEW_LANE && is_addressing(node)) || is_row_at_hand(writer, node)
             ? NULL
             : copy_of(writer, node);
}
