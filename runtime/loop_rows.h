/* Tests that the rows behind tables of pointers lie apart. Paragraphs are chosen as those of
   region_macros.h are. */

/* The cells of the first table, and then the bytes that are reached from each pointer on the way.
 */
struct lw_rows {
  int lw_depth, lw_is_written;
  struct lw_range lw_levels[3];
};
struct lw_row_list {
  unsigned long (*lw_spans)[3], lw_page;
  long lw_count;
};
LW_UNCHECKED void lw_list_rows(struct lw_row_list *lw_list, const struct lw_rows *lw_table,
                               int lw_level, unsigned long lw_origin) {
  const struct lw_range lw_reach = lw_table->lw_levels[lw_level];
  if (lw_level == lw_table->lw_depth) {
    const unsigned long lw_kind = lw_table->lw_is_written;
    LW_ADD_SPAN(lw_list->lw_spans, lw_list->lw_count, lw_origin + lw_reach.lw_least,
                lw_origin + lw_reach.lw_most + 1, lw_kind)
    return;
  }
  for (long lw_at = lw_reach.lw_least; lw_at <= lw_reach.lw_most; lw_at += 8) {
    const unsigned long lw_cell = lw_origin + lw_at;
    if (((lw_cell + 7) | 4095) != lw_list->lw_page &&
        !(lw_is_readable(lw_cell) && lw_is_readable(lw_cell + 7)))
      continue; /* so the loop does not read it either */
    lw_list->lw_page = (lw_cell + 7) | 4095;
    if (LW_CELL(long, lw_cell))
      lw_list_rows(lw_list, lw_table, lw_level + 1, LW_CELL(long, lw_cell));
  }
}
/* Whether a row that is written meets any other, or a row meets an access that is not to one.
   `kinds` has a letter for each of those: r, w, or - for an access to rows. */
LW_OUTLINE _Bool lw_rows_clash(const struct lw_job *lw_task, const struct lw_rows *lw_tables,
                               int lw_table_count, const struct lw_access *lw_all,
                               const char *lw_kinds) {
  long lw_rows = 0;
  for (const struct lw_rows *lw_one = lw_tables; lw_one < lw_tables + lw_table_count; lw_one++) {
    long lw_own = 1;
    for (int lw_i = 0; lw_i <= lw_one->lw_depth; lw_i++) {
      const struct lw_range lw_reach = lw_one->lw_levels[lw_i];
      if (!LW_IS_BOUNDED(lw_reach) ||
          (lw_i < lw_one->lw_depth && (lw_reach.lw_least | lw_reach.lw_most) & 7))
        return 1;
      lw_own = lw_repeated(
          lw_own, lw_i < lw_one->lw_depth ? (lw_reach.lw_most - lw_reach.lw_least) / 8 + 1 : 1);
    }
    lw_rows += lw_own;
  }
  struct lw_row_list lw_list = {0};
  if (lw_rows > lw_task->lw_cost ||
      !(lw_list.lw_spans = lw_allocate((2 * lw_rows + 1) * sizeof *lw_list.lw_spans)))
    return 1;
  for (int lw_i = 0; lw_i < lw_table_count; lw_i++)
    lw_list_rows(&lw_list, lw_tables + lw_i, 0, 0);
  int lw_clash = 0;
  for (; *lw_kinds; lw_kinds++, lw_all++)
    for (long lw_i = 0; lw_i < lw_list.lw_count && *lw_kinds != '-'; lw_i++)
      lw_clash |= (*lw_kinds == 'w' || lw_list.lw_spans[lw_i][2]) &&
                  lw_all->lw_hull.lw_least < (long)lw_list.lw_spans[lw_i][1] &&
                  lw_all->lw_hull.lw_most >= (long)lw_list.lw_spans[lw_i][0];
  lw_clash |= lw_spans_clash(lw_list.lw_spans, lw_list.lw_count);
  lw_free(lw_list.lw_spans);
  return lw_clash;
}
