/* Finds the range of the integers in a table, some of whose cells the loop as written may never
   load. Paragraphs are chosen as those of region_macros.h are. */

/* The hull knows the conditions on a subscript, but its ends may lie between two cells. */
LW_OUTLINE struct lw_range lw_cells_within(struct lw_range lw_cells, long lw_stride,
                                           struct lw_range lw_hull) {
  if (!LW_IS_BOUNDED(lw_cells))
    return lw_cells;
  const long lw_skipped = LW_MAX(lw_hull.lw_least - lw_cells.lw_least, 0) / lw_stride;
  return lw_between(lw_cells.lw_least + lw_skipped * lw_stride,
                    LW_MIN(lw_cells.lw_most, lw_hull.lw_most));
}

struct lw_table {
  long lw_start, lw_stride, lw_bytes, lw_length;
  struct lw_range lw_values;
};
/* Takes them all as signed: one that is not then lies outside its type, which is as good. */
LW_UNCHECKED struct lw_range lw_scan_part(const struct lw_table *lw_self, long lw_i, long lw_end) {
  struct lw_range lw_found = {LW_HUGE, -LW_HUGE};
  for (; lw_self->lw_stride == 4 && lw_self->lw_bytes == 4 && lw_i + 1024 <= lw_end; lw_i += 1024) {
    const int __attribute__((__may_alias__)) *const lw_all = (const int *)lw_self->lw_start + lw_i;
    int lw_low = *lw_all, lw_high = *lw_all;
    for (int lw_j = 0; lw_j < 1024; lw_j++) {
      const int lw_one = lw_all[lw_j];
      lw_low = LW_MIN(lw_low, lw_one);
      lw_high = LW_MAX(lw_high, lw_one);
    }
    lw_found.lw_least = LW_MIN(lw_found.lw_least, lw_low);
    lw_found.lw_most = LW_MAX(lw_found.lw_most, lw_high);
  }
  for (; lw_i < lw_end; lw_i++) {
    const unsigned long lw_at = lw_self->lw_start + lw_i * lw_self->lw_stride;
    const long lw_value = lw_self->lw_bytes == 4   ? LW_CELL(int, lw_at)
                          : lw_self->lw_bytes == 8 ? LW_CELL(long, lw_at)
                          : lw_self->lw_bytes == 2 ? LW_CELL(short, lw_at)
                                                   : LW_CELL(signed char, lw_at);
    lw_found.lw_least = LW_MIN(lw_found.lw_least, lw_value);
    lw_found.lw_most = LW_MAX(lw_found.lw_most, lw_value);
  }
  return lw_found;
}
/* Its length is 0 if a scan would cost more than the job. */
LW_INLINE struct lw_table lw_table_at(const struct lw_job *lw_task, struct lw_range lw_cells,
                                      long lw_stride, long lw_bytes) {
  const long lw_last = (lw_cells.lw_most - lw_cells.lw_least) / lw_stride;
  const _Bool lw_is_fit = LW_IS_BOUNDED(lw_cells) && lw_last <= lw_task->lw_cost &&
                          !((lw_cells.lw_least | (lw_last ? lw_stride : 0)) & (lw_bytes - 1));
  return (struct lw_table){
      lw_cells.lw_least, lw_stride, lw_bytes, lw_is_fit ? lw_last + 1 : 0, {LW_HUGE, -LW_HUGE}};
}
/* `all` is the range of their type. */
LW_OUTLINE struct lw_range lw_scan(const struct lw_job *lw_task, struct lw_range lw_cells,
                                   long lw_stride, long lw_bytes, struct lw_range lw_all) {
  const struct lw_table lw_self = lw_table_at(lw_task, lw_cells, lw_stride, lw_bytes);
  if (!lw_self.lw_length)
    return lw_all;
  for (long lw_page = lw_cells.lw_least & -4096; lw_page <= lw_cells.lw_most; lw_page += 4096)
    if (!lw_is_readable((unsigned long)LW_MAX(lw_page, lw_cells.lw_least)))
      return lw_all;
  return lw_wrapped(lw_scan_part(&lw_self, 0, lw_self.lw_length), lw_all);
}

/* A long table is scanned by the team, which catches a fault rather than ask about each page. */
#define LW_SCAN_TOGETHER(...)                                                                      \
  __extension__({                                                                                  \
    static struct lw_habits lw_scanning;                                                           \
    lw_scan_together(&lw_scanning, __VA_ARGS__);                                                   \
  })
enum { lw_cells_at_once = 8192, lw_few_pages = 32 };
LW_OUTLINE int lw_scan_work(void *lw_shared, struct lw_chunk *lw_one) {
  const struct lw_table *const lw_self = lw_shared;
  *(struct lw_range *)lw_one->lw_result =
      lw_scan_part(lw_self, lw_one->lw_first * lw_cells_at_once,
                   LW_MIN(lw_one->lw_end * lw_cells_at_once, lw_self->lw_length));
  return lw_went_well;
}
LW_OUTLINE int lw_scan_commit(void *lw_shared, struct lw_chunk *lw_one) {
  struct lw_range *const lw_whole = &((struct lw_table *)lw_shared)->lw_values;
  const struct lw_range *const lw_part = lw_one->lw_result;
  lw_whole->lw_least = LW_MIN(lw_whole->lw_least, lw_part->lw_least);
  lw_whole->lw_most = LW_MAX(lw_whole->lw_most, lw_part->lw_most);
  return lw_went_well;
}
LW_OUTLINE struct lw_range lw_scan_together(struct lw_habits *lw_own, const struct lw_job *lw_task,
                                            struct lw_range lw_cells, long lw_stride, long lw_bytes,
                                            struct lw_range lw_all) {
  struct lw_table lw_self = lw_table_at(lw_task, lw_cells, lw_stride, lw_bytes);
  if (lw_self.lw_length * lw_stride <= lw_few_pages * 4096L)
    return lw_scan(lw_task, lw_cells, lw_stride, lw_bytes, lw_all);
  struct lw_job lw_scanning = {.lw_shared = &lw_self,
                               .lw_count = (lw_self.lw_length - 1) / lw_cells_at_once + 1,
                               .lw_grain = 1,
                               .lw_work = lw_scan_work,
                               .lw_commit = lw_scan_commit,
                               .lw_result_bytes = sizeof(struct lw_range),
                               .lw_threads = lw_task->lw_threads,
                               .lw_habits = lw_own,
                               .lw_longest = LW_MANY,
                               .lw_speculates = 1};
  return lw_run_in_order(&lw_scanning) == lw_scanning.lw_count
             ? lw_wrapped(lw_self.lw_values, lw_all)
             : lw_all;
}
