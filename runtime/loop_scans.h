/* Finds the range of the integers in a table, some of whose cells the loop as written may never
   load. Paragraphs are chosen as those of region_macros.h are. */

/* The hull knows the conditions on a subscript, but its ends may lie between two cells. */
LW_OUTLINE struct lw_range lw_cells_within(struct lw_range lw_cells, long lw_stride,
                                           struct lw_range lw_hull) {
  if (lw_cells.lw_least <= -LW_HUGE)
    return lw_cells;
  const long lw_skipped = LW_MAX(lw_hull.lw_least - lw_cells.lw_least, 0) / lw_stride;
  return lw_between(lw_cells.lw_least + lw_skipped * lw_stride,
                    LW_MIN(lw_cells.lw_most, lw_hull.lw_most));
}

/* The range of a short array in each struct, from that of each of its cells. */
#define LW_SCAN_EACH(count, bytes, ...)                                                            \
  __extension__({                                                                                  \
    struct lw_range lw_in_any = {LW_HUGE, -LW_HUGE};                                               \
    for (long lw_offset = 0; lw_offset < (count) * (bytes); lw_offset += bytes)                    \
      lw_in_any = lw_either(lw_in_any, __VA_ARGS__);                                               \
    lw_in_any;                                                                                     \
  })

/* Stretches of a constant length are vectorized at -O2 too. */
#define LW_SCAN_STRETCHES(type)                                                                    \
  for (; lw_self->lw_stride == sizeof(type) && lw_self->lw_bytes == sizeof(type) &&                \
         lw_i + 1024 <= lw_end;                                                                    \
       lw_i += 1024) {                                                                             \
    const type __attribute__((__may_alias__)) *const lw_all =                                      \
        (const type *)lw_self->lw_start + lw_i;                                                    \
    type lw_low = *lw_all, lw_high = *lw_all;                                                      \
    for (int lw_j = 0; lw_j < 1024; lw_j++) {                                                      \
      const type lw_one = lw_all[lw_j];                                                            \
      lw_low = LW_MIN(lw_low, lw_one);                                                             \
      lw_high = LW_MAX(lw_high, lw_one);                                                           \
    }                                                                                              \
    lw_found.lw_least = LW_MIN(lw_found.lw_least, lw_low);                                         \
    lw_found.lw_most = LW_MAX(lw_found.lw_most, lw_high);                                          \
  }
/* Takes them all as signed: one that is not then lies outside its type, which is as good. */
LW_UNCHECKED struct lw_range lw_scan_part(const struct lw_table *lw_self, long lw_i, long lw_end) {
  struct lw_range lw_found = {LW_HUGE, -LW_HUGE};
  LW_SCAN_STRETCHES(int)
  LW_SCAN_STRETCHES(long)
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
/* Widens `found` by these cells; without bounds if one of them cannot be read. */
LW_OUTLINE struct lw_range lw_scan_safely(const struct lw_table *lw_self, long lw_i, long lw_end,
                                          struct lw_range lw_found) {
  const long lw_first = lw_self->lw_start + lw_i * lw_self->lw_stride;
  const long lw_last = lw_self->lw_start + (lw_end - 1) * lw_self->lw_stride;
  for (long lw_page = lw_first & -4096; lw_i < lw_end && lw_page <= lw_last; lw_page += 4096)
    if (!lw_is_readable((unsigned long)LW_MAX(lw_page, lw_first)))
      return lw_between(-LW_HUGE, LW_HUGE);
  const struct lw_range lw_part = lw_scan_part(lw_self, lw_i, lw_end);
  return (struct lw_range){LW_MIN(lw_found.lw_least, lw_part.lw_least),
                           LW_MAX(lw_found.lw_most, lw_part.lw_most)};
}
/* `all` is the range of their type. The starts and the ends of rows are one table but for its rims,
   so the job keeps what was found between those. */
LW_OUTLINE struct lw_range lw_scan(struct lw_job *lw_task, struct lw_range lw_cells, long lw_stride,
                                   long lw_bytes, struct lw_range lw_all) {
  enum { lw_rim = 2, lw_short = 256 };
  const struct lw_table lw_self = lw_table_at(lw_task, lw_cells, lw_stride, lw_bytes);
  struct lw_table *const lw_core = &lw_task->lw_scanned;
  if (!lw_self.lw_length)
    return lw_all;
  if (lw_self.lw_length < lw_short)
    return lw_wrapped(lw_scan_safely(&lw_self, 0, lw_self.lw_length, lw_self.lw_values), lw_all);
  long lw_first = (lw_core->lw_start - lw_self.lw_start) / lw_stride;
  if (lw_core->lw_stride != lw_stride || lw_core->lw_bytes != lw_bytes || lw_first < 0 ||
      lw_core->lw_start != lw_self.lw_start + lw_first * lw_stride ||
      lw_first + lw_core->lw_length > lw_self.lw_length) {
    lw_first = lw_rim;
    *lw_core = lw_self;
    lw_core->lw_start += lw_rim * lw_stride;
    lw_core->lw_length -= 2L * lw_rim;
    lw_core->lw_values = lw_scan_safely(lw_core, 0, lw_core->lw_length, lw_self.lw_values);
  }
  const struct lw_range lw_found = lw_scan_safely(&lw_self, 0, lw_first, lw_core->lw_values);
  return lw_wrapped(
      lw_scan_safely(&lw_self, lw_first + lw_core->lw_length, lw_self.lw_length, lw_found), lw_all);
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
LW_OUTLINE struct lw_range lw_scan_together(struct lw_habits *lw_own, struct lw_job *lw_task,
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
