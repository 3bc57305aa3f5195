/* Prints the tests before a loop that does not speculate, and the tables of one that does. */
#include "codegen/tally.h"
#include "parallel/writer.h"

static const char *hull_text(LoopWriter *writer, const Footprint *footprint) {
  const char *address = range_text(writer, footprint->address);
  const char *hull =
      formatted(writer, "lw_plus(%s, lw_below(%s))", address, range_text(writer, footprint->size));
  return footprint_object_bytes(footprint)
             ? formatted(writer, "LW_WITHIN(%s, %s)", hull,
                         node_root(footprint->reference.cell)->variable->name)
             : hull;
}

static void write_access(LoopWriter *writer, const char *access, const Footprint *footprint) {
  AccessForm form = access_form(writer->sharing, footprint);
  const char *hull = hull_text(writer, footprint), *count = formatted(writer, "%d", form.terms);
  g_autoptr(GString) parts = g_string_new(NULL);
  for (int i = 0; i < 2 * form.terms + 2; i++)
    g_string_append_printf(parts, ", %s", range_text(writer, form.parts[i]));
  for_each (Quantity, wrapped, form.wrapped)
    count = formatted(writer, "LW_FITS_%s(%s) * %s", wrapped->type->is_signed ? "INT" : "UNSIGNED",
                      range_text(writer, wrapped->a), count);
  put(writer, "LW_DESCRIBE(%s, %s, %s%s);", access, hull, count, parts->str);
}

static void write_cover(LoopWriter *writer, const Cover *cover) {
  const char *ends = "";
  write_access(writer, "lw_read", cover->footprint);
  for_each (Stretch, stretch, cover->stretches) {
    const char *start = range_text(writer, stretch->start);
    ends = formatted(writer, "%s, %s, %s", ends, start, range_text(writer, stretch->end));
  }
  put(writer, "if (!LW_LIES_IN(lw_read->lw_hull, %u%s)) return %d;", cover->stretches->len, ends,
      ENDING_OVERLAP);
}

static void write_scratch(LoopWriter *writer, const Group *group) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  const char *hull = NULL;
  for_each (Cover, cover, group->covers)
    write_cover(writer, cover);
  for_each (Touch, touch, group->touches) {
    const char *one = formatted(writer, "lw_all[%d].lw_hull", touch->access);
    if (g_hash_table_add(seen, GINT_TO_POINTER(touch->access + 1)))
      hull = hull ? formatted(writer, "lw_either(%s, %s)", hull, one) : one;
  }
  put(writer, "if (!lw_add_block(&lw_task, %s, lw_values->lw_offsets + %d)) return %d;", hull,
      allocation_number(writer->body, NULL) + group->number, ENDING_MEMORY);
}

const char *log_bytes_text(LoopWriter *writer, const Stmt *loop) {
  Sharing *sharing = writer->sharing;
  const char *all = NULL;
  for_each (Event, event, sharing->events) {
    const Stmt *first = event->statements->pdata[0];
    if (!stmt_holds(loop, first))
      continue;
    const char *bytes = formatted(writer, "sizeof(struct %s_event%d)", writer->name, event->number);
    for (const Stmt *stmt = first->parent; stmt != loop; stmt = stmt->parent)
      if (stmt->kind == STMT_LOOP)
        bytes = formatted(writer, "lw_repeated(%s.lw_most + 1, %s)",
                          range_text(writer, evaluation_loop(sharing->evaluation, stmt)->iteration),
                          bytes);
    all = all ? formatted(writer, "%s + %s", all, bytes) : bytes;
  }
  return all;
}

static bool is_tested(const Sharing *sharing, const RowTable *table) {
  for_each (Touch, touch, sharing->touches)
    if (touch->access >= 0 && g_ptr_array_find(table->footprints, touch->footprint, NULL))
      return true;
  return false;
}

/* NULL if the loop has no rows that matter. */
static const char *rows_test(LoopWriter *writer) {
  const Sharing *sharing = writer->sharing;
  g_autoptr(GString) tables = g_string_new(NULL);
  int count = 0;
  for_each (RowTable, table, sharing->row_tables) {
    if (!is_tested(sharing, table))
      continue;
    g_string_append_printf(tables, "%s{%d, %d, {", count++ ? ", " : "", table->depth,
                           table->is_written);
    for (int level = 0; level <= table->depth; level++)
      g_string_append_printf(tables, "%s%s", range_text(writer, table->levels[level]),
                             level < table->depth ? ", " : "}}");
  }
  g_autofree char *kinds = g_strnfill(sharing->accesses->len, 'r');
  for_each (Touch, touch, sharing->touches)
    if (touch->access >= 0 &&
        (touch->footprint->real_address || touch->footprint->reference.is_write))
      kinds[touch->access] = touch->footprint->real_address ? '-' : 'w';
  return count ? formatted(
                     writer,
                     "lw_rows_clash(&lw_task, (const struct lw_rows[]){%s}, %d, lw_all, \"%s\")",
                     tables->str, count, kinds)
               : NULL;
}

static void write_pairs_test(LoopWriter *writer) {
  const Sharing *sharing = writer->sharing;
  const char *digits = formatted(writer, "%u", sharing->digits.parts->len);
  for_each (Quantity, zero, sharing->digits.zeros)
    digits =
        formatted(writer, "LW_IS_INSIDE(%s, LW_JUST(0)) * %s", range_text(writer, zero), digits);
  const char *rows = rows_test(writer);
  const char *ending =
      formatted(writer, "%s%d", sharing->may_trim ? "LW_TRY_WITHOUT_RIM, " : "", ENDING_OVERLAP);
  put(writer, "if (!lw_are_apart(lw_all, lw_task.lw_count, %s, %s_pairs, %u)) return %s;", digits,
      writer->name, sharing->pairs->len, ending);
  if (rows)
    put(writer, "if (%s) return %s;", rows, ending);
}

void write_tests(LoopWriter *writer) {
  Sharing *sharing = writer->sharing;
  if (sharing->accesses->len)
    put(writer, "struct lw_access lw_all[%u], lw_read[1];", sharing->accesses->len);
  for_each (Touch, touch, sharing->accesses)
    write_access(writer, formatted(writer, "lw_all + %u", touch_index), touch->footprint);
  if (sharing->pairs->len)
    write_pairs_test(writer);
  for_each (Group, group, sharing->noted)
    write_scratch(writer, group);
  for_each (Stmt, stmt, writer->body->statements)
    if (stmt->kind == STMT_ALLOCATE)
      put(writer,
          "if (!lw_add_block(&lw_task, lw_below(%s), lw_values->lw_offsets + %d)) return %d;",
          range_text(writer, g_hash_table_lookup(sharing->evaluation->sizes, stmt)),
          allocation_number(writer->body, stmt), ENDING_MEMORY);
  if (sharing->events->len)
    put(writer, "if (!(lw_task.lw_longest = LW_ROOM / (%s))) return %d;",
        log_bytes_text(writer, writer->body->loop), ENDING_MEMORY);
}

void write_tables(LoopWriter *writer) {
  const Sharing *sharing = writer->sharing;
  g_autoptr(GString) groups = g_string_new(NULL), pairs = g_string_new(NULL);
  for_each (Group, group, sharing->noted)
    g_string_append_printf(groups, ", {%s, %ld, %d}", group_kind(group), group_store_width(group),
                           group_is_scattered(group));
  if (sharing->mode == MODE_SPECULATIVE && groups->len)
    put(writer, "static const struct lw_group %s_groups[] = {%s};", writer->name, groups->str + 2);
  for (guint i = 0; i < sharing->pairs->len; i++) {
    const Pair *pair = &g_array_index(sharing->pairs, Pair, i);
    g_string_append_printf(pairs, ", {%d, %d, %d}", pair->first, pair->second, pair->how);
  }
  if (pairs->len)
    put(writer, "static const unsigned char %s_pairs[][3] = {%s};", writer->name, pairs->str + 2);
}
