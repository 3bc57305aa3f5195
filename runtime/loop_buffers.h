/* What lets a chunk run before it is known to be independent: it notes which bytes it touches, and
   writes only to copies. Paragraphs are chosen as those of region_macros.h are. */

/* The sizes of a chunk's log and queue, of a window, and of a thread's allocation. Only the pages
   in use cost memory. */
#define LW_ROOM (8L << 20)

enum { lw_only_noted, lw_copied, lw_scratch, lw_bins };
enum { lw_within = 1, lw_across = 2, lw_most_spans = 4096, lw_granule = 512 };
/* Accesses that are noted together. */
struct lw_group {
  unsigned char lw_kind, lw_width, lw_is_scattered;
};
struct lw_span {
  unsigned long lw_low, lw_high;
};
/* The bytes that a group has touched: their hull, and a list if rows of others may lie between. */
struct lw_set {
  struct lw_span lw_bounds, *lw_spans;
  long lw_length;
};
/* The copy of the bytes from `low` up to `high` lies `shift` further on. LW_ROOM beyond that is a
   twin that shows what has changed, or the marks that show what has been written. */
struct lw_window {
  unsigned long lw_low, lw_high, lw_shift, lw_memory;
};

#define LW_TWIN (LW_ROOM + 1088)

#define LW_NOTE(seen, start, end)                                                                  \
  (seen.lw_low = LW_MIN(seen.lw_low, start), seen.lw_high = LW_MAX(seen.lw_high, end))

#define LW_NOTHING_SEEN ((struct lw_span){~0UL, 0})

/* Between the allocations of a thread. */
#define LW_SPACING (LW_ROOM + 1344)

/* Puts a block after the last one, and as aligned as malloc's. */
#define LW_PILE_UP(block, bytes)                                                                   \
  block.lw_low = block.lw_high;                                                                    \
  block.lw_high += ((unsigned long)(bytes) | 15) + 1;                                              \
  LW_BAIL_UNLESS(block.lw_high <= LW_ROOM)

#define LW_WILL_SPECULATE(job, allocations, groups, group_count, pairs, pair_count)                \
  job.lw_speculates = 1;                                                                           \
  job.lw_block_bytes = allocations * LW_SPACING;                                                   \
  job.lw_groups = groups;                                                                          \
  job.lw_set_count = group_count;                                                                  \
  job.lw_pairs = pairs;                                                                            \
  job.lw_pair_count = pair_count

/* The state of one part of a chunk. What a group has seen is kept inverted, to start at 0. */
#define LW_SPECULATE(groups)                                                                       \
  struct lw_span lw_seen[groups] = {{0}}, lw_allowed[groups] = {{0}};                              \
  unsigned long lw_shifts[groups] = {0}, lw_unmarked = 0;                                          \
  const _Bool lw_is_listing = lw_chunk->lw_job->lw_habits->lw_is_precise;                          \
  long lw_fuel = lw_chunk->lw_fuel;                                                                \
  char *const lw_log_end = lw_log + LW_ROOM;                                                       \
  void *lw_next_old = lw_log_end

/* The steps that follow are taken on the bytes from lw_low up to lw_high. */
#define LW_VIA(cell, bytes, shift, ...)                                                            \
  (*__extension__({                                                                                \
    __auto_type const lw_reached = &cell;                                                          \
    const unsigned long lw_low = (unsigned long)lw_reached, lw_high = lw_low + (bytes);            \
    __VA_ARGS__(__typeof__(lw_reached))(lw_low + shift);                                           \
  }))

#define LW_VIA_RECORD(cell, offset, bytes, ...)                                                    \
  (*__extension__({                                                                                \
    __auto_type const lw_reached = &cell;                                                          \
    const unsigned long lw_low = (unsigned long)lw_reached - offset, lw_high = lw_low + bytes;     \
    __VA_ARGS__ lw_reached;                                                                        \
  }))

#define LW_CLAIM(runs, low, high, ...)                                                             \
  if (runs) {                                                                                      \
    const unsigned long lw_low = low, lw_high = high;                                              \
    LW_BAIL_UNLESS(lw_low <= lw_high) __VA_ARGS__                                                  \
  }

#define LW_BAIL_UNLESS(test)                                                                       \
  if (__builtin_expect(!(test), 0))                                                                \
    return lw_bailed;

/* Only the loop as written knows which of +0 and -0 its fmin or fmax returns. */
#define LW_UNTIED(extreme, a, b, outcome)                                                          \
  __extension__({                                                                                  \
    const __typeof__(extreme(0, 0)) lw_sides[] = {a, b};                                           \
    if (__builtin_expect(lw_sides[0] == lw_sides[1] &&                                             \
                             !__builtin_signbit(lw_sides[0]) != !__builtin_signbit(lw_sides[1]),   \
                         0))                                                                       \
      return outcome;                                                                              \
    extreme(lw_sides[0], lw_sides[1]);                                                             \
  })

#define LW_HOLDS(start, bytes)                                                                     \
  (lw_high - lw_low <= (bytes) && lw_low - (unsigned long)(start) <= (bytes) - (lw_high - lw_low))

#define LW_IS_ALLOCATED(number) LW_HOLDS(LW_BLOCK(number *LW_SPACING), LW_ROOM)

#define LW_SEE(group)                                                                              \
  lw_seen[group].lw_low = LW_MAX(lw_seen[group].lw_low, ~lw_low);                                  \
  lw_seen[group].lw_high = LW_MAX(lw_seen[group].lw_high, lw_high);

/* After the note of a cell that an inner loop keeps reading. gcc 12 may crash once it has put such
   notes in vectors. */
#define LW_KEEP_SCALAR(group) __asm__("" : "+r"(lw_seen[group].lw_high));

#define LW_HAND_IN(group)                                                                          \
  LW_NOTE(lw_chunk->lw_sets[group].lw_bounds, ~lw_seen[group].lw_low, lw_seen[group].lw_high)

#define LW_BURN_FOR(trips)                                                                         \
  if (__builtin_expect((lw_fuel -= (long)(trips)) < 0, 0))                                         \
  return lw_ran_dry

#define LW_BURN LW_BURN_FOR(1)

#define LW_TRY_TO_LOG(type, event)                                                                 \
  LW_LOG(type, event);                                                                             \
  if (__builtin_expect(lw_log > lw_log_end, 0))                                                    \
  return lw_overflowed

#define LW_BEGIN_QUEUE                                                                             \
  char *lw_queue = lw_chunk->lw_queue, *const lw_queue_end = lw_queue + LW_ROOM - 64

#define LW_ENQUEUE(value)                                                                          \
  if (__builtin_expect(lw_queue > lw_queue_end, 0))                                                \
    return lw_overflowed;                                                                          \
  __builtin_memcpy(lw_queue, &value, sizeof value);                                                \
  lw_queue += sizeof value

#define LW_DEQUEUE(like)                                                                           \
  __extension__({                                                                                  \
    __typeof__(like) lw_queued;                                                                    \
    __builtin_memcpy(&lw_queued, lw_queue, sizeof lw_queued);                                      \
    lw_queue += sizeof lw_queued;                                                                  \
    lw_queued;                                                                                     \
  })

/* Returns 0 if the list is full. After the spans comes a small hash table of their places. Rows are
   joined if malloc could have put nothing between them. */
__attribute__((__cold__)) LW_OUTLINE _Bool lw_list_span(struct lw_set *lw_self,
                                                        unsigned long lw_low,
                                                        unsigned long lw_high) {
  unsigned short *const lw_place =
      (unsigned short *)(lw_self->lw_spans + lw_most_spans) + (lw_low * 0x9e3779b97f4a7c15UL >> 54);
  struct lw_span *lw_last = lw_self->lw_spans + lw_self->lw_length - 1;
  if (*lw_place < lw_self->lw_length && lw_self->lw_spans[*lw_place].lw_low == lw_low)
    lw_last = lw_self->lw_spans + *lw_place;
  if (!lw_self->lw_length || lw_low >= lw_last->lw_high + LW_LEAST_GAP ||
      lw_low < lw_last->lw_low) {
    if (lw_self->lw_length == lw_most_spans)
      return 0;
    *lw_place = (unsigned short)lw_self->lw_length++;
    lw_last = lw_self->lw_spans + *lw_place;
    *lw_last = (struct lw_span){lw_low, lw_high};
  }
  lw_last->lw_high = LW_MAX(lw_last->lw_high, lw_high);
  return 1;
}

#define LW_SEE_ROW(group)                                                                          \
  LW_SEE(group)                                                                                    \
  if (__builtin_expect(lw_is_listing, 0) &&                                                        \
      !lw_list_span(lw_chunk->lw_sets + group, lw_low, lw_high))                                   \
    return lw_overflowed;

LW_OUTLINE void lw_sort_spans(struct lw_set *lw_self) {
  struct lw_span *const lw_all = lw_self->lw_spans;
  for (long lw_gap = lw_self->lw_length; lw_gap > 1;) {
    lw_gap = lw_gap < 5 ? 1 : lw_gap * 5 / 11;
    for (long lw_i = lw_gap, lw_j; lw_i < lw_self->lw_length; lw_i++) {
      const struct lw_span lw_moved = lw_all[lw_i];
      for (lw_j = lw_i; lw_j >= lw_gap && lw_all[lw_j - lw_gap].lw_low > lw_moved.lw_low;
           lw_j -= lw_gap)
        lw_all[lw_j] = lw_all[lw_j - lw_gap];
      lw_all[lw_j] = lw_moved;
    }
  }
}
LW_OUTLINE _Bool lw_sets_meet(const struct lw_set *lw_a, const struct lw_set *lw_b) {
  if (lw_a->lw_bounds.lw_high <= lw_b->lw_bounds.lw_low ||
      lw_b->lw_bounds.lw_high <= lw_a->lw_bounds.lw_low)
    return 0;
  const struct lw_span *lw_x = lw_a->lw_spans ? lw_a->lw_spans : &lw_a->lw_bounds,
                       *lw_y = lw_b->lw_spans ? lw_b->lw_spans : &lw_b->lw_bounds;
  for (long lw_i = lw_a->lw_spans ? lw_a->lw_length : 1,
            lw_j = lw_b->lw_spans ? lw_b->lw_length : 1;
       lw_i && lw_j;)
    if (lw_x->lw_high <= lw_y->lw_low)
      lw_x++, lw_i--;
    else if (lw_y->lw_high <= lw_x->lw_low)
      lw_y++, lw_j--;
    else
      return 1;
  return 0;
}

/* ThreadSanitizer would see a race with the commit of bytes that lie beside ours. */
#if defined __SANITIZE_THREAD__ || defined __SANITIZE_ADDRESS__ || defined LOOPWRIGHT_MIN_WORK
#define LW_PEEK(to, from, bytes)                                                                   \
  for (unsigned long lw_i = 0; lw_i < (bytes); lw_i++)                                             \
  ((char *)(to))[lw_i] = ((const volatile char *)(from))[lw_i]
#else
#define LW_PEEK(to, from, bytes) __builtin_memcpy((void *)(to), (const void *)(from), bytes)
#endif

LW_UNCHECKED void lw_fill_window(const struct lw_window *lw_self, int lw_kind, unsigned long lw_low,
                                 unsigned long lw_high) {
  char *const lw_copy = (char *)(lw_low + lw_self->lw_shift);
  if (lw_kind == lw_copied) {
    LW_PEEK(lw_copy, lw_low, lw_high - lw_low);
    /* clang would fill the twin from the original, which a commit may change meanwhile. */
    __asm__ volatile("" : : "r"(lw_copy) : "memory");
    __builtin_memcpy(lw_copy + LW_TWIN, lw_copy, lw_high - lw_low);
  } else {
    __builtin_memset(lw_copy + (lw_kind == lw_scratch ? LW_TWIN : 0), 0, lw_high - lw_low);
  }
}
/* Returns 0 if the window cannot be that wide. */
LW_OUTLINE _Bool lw_widen(struct lw_window *lw_self, int lw_kind, unsigned long lw_low,
                          unsigned long lw_high) {
  if (lw_high < lw_low || lw_high - lw_low > LW_ROOM / 2)
    return 0;
  lw_low &= -(unsigned long)lw_granule;
  lw_high = (lw_high + lw_granule - 1) & -(unsigned long)lw_granule;
  if (lw_self->lw_low > lw_self->lw_high) {
    lw_self->lw_low = lw_self->lw_high = lw_low;
    lw_self->lw_shift = lw_self->lw_memory + LW_ROOM / 4 - lw_low;
  }
  lw_low = LW_MIN(lw_low, lw_self->lw_low);
  lw_high = LW_MAX(lw_high, lw_self->lw_high);
  if (lw_low + lw_self->lw_shift - lw_self->lw_memory > LW_ROOM ||
      lw_high + lw_self->lw_shift - lw_self->lw_memory > LW_ROOM)
    return 0;
  lw_fill_window(lw_self, lw_kind, lw_low, lw_self->lw_low);
  lw_fill_window(lw_self, lw_kind, lw_self->lw_high, lw_high);
  lw_self->lw_low = lw_low;
  lw_self->lw_high = lw_high;
  return 1;
}

#define LW_OPEN(group, kind)                                                                       \
  if (__builtin_expect(lw_low < lw_allowed[group].lw_low || lw_high > lw_allowed[group].lw_high || \
                           lw_high < lw_low,                                                       \
                       0)) {                                                                       \
    struct lw_window *const lw_view = lw_chunk->lw_windows + group;                                \
    if (!lw_widen(lw_view, kind, lw_low, lw_high))                                                 \
      return lw_overflowed;                                                                        \
    lw_allowed[group] = (struct lw_span){lw_view->lw_low, lw_view->lw_high};                       \
    lw_shifts[group] = lw_view->lw_shift;                                                          \
  }

/* One cell among bins, all of one size, which soon stop spreading. */
#define LW_SEE_BIN(group)                                                                          \
  if (__builtin_expect(lw_low < ~lw_seen[group].lw_low || lw_low >= lw_seen[group].lw_high, 0)) {  \
    LW_SEE(group) LW_OPEN(group, lw_bins)                                                          \
  }

#define LW_MARK(copy, bytes) __builtin_memset((void *)((unsigned long)(copy) + LW_TWIN), 255, bytes)

#define LW_NEED_MARKS(group)                                                                       \
  lw_unmarked |= lw_is_unmarked(lw_low + lw_shifts[group], lw_high - lw_low);

/* Whether some of these bytes of scratch have not been written in this chunk. */
LW_INLINE __attribute__((__always_inline__)) unsigned long lw_is_unmarked(unsigned long lw_copy,
                                                                          unsigned long lw_bytes) {
  unsigned long lw_marks = ~0UL;
  if (!__builtin_constant_p(lw_bytes) || lw_bytes > 8)
    return __builtin_memchr((const void *)(lw_copy + LW_TWIN), 0, lw_bytes) != 0;
  __builtin_memcpy(&lw_marks, (const void *)(lw_copy + LW_TWIN), lw_bytes);
  return ~lw_marks;
}

#define LW_COMMIT_CELLS(type, lw_value, lw_has_changed)                                            \
  for (long lw_i = 0; lw_i < lw_granule / (long)sizeof(type); lw_i++) {                            \
    typedef type __attribute__((__may_alias__)) lw_cell;                                           \
    lw_cell *const lw_real = (lw_cell *)lw_at + lw_i;                                              \
    const lw_cell lw_mine = ((const lw_cell *)lw_copy)[lw_i];                                      \
    const lw_cell lw_twin LW_UNUSED = ((const lw_cell *)(lw_copy + LW_TWIN))[lw_i];                \
    if (lw_has_changed)                                                                            \
      *lw_real = (type)(lw_value);                                                                 \
  }
#define LW_COMMIT_GRANULE(type)                                                                    \
  if (lw_how.lw_width == sizeof(type) && lw_how.lw_kind == lw_copied)                              \
    LW_COMMIT_CELLS(type, lw_mine, lw_mine != lw_twin)                                             \
  if (lw_how.lw_width == sizeof(type) && lw_how.lw_kind == lw_scratch)                             \
    LW_COMMIT_CELLS(type, lw_mine, lw_twin)                                                        \
  if (lw_how.lw_width == sizeof(type) && lw_how.lw_kind == lw_bins)                                \
  LW_COMMIT_CELLS(type, *lw_real + lw_mine, lw_mine)

/* Touches only the cells that have changed, as others may be another thread's. */
LW_INLINE __attribute__((__always_inline__)) void lw_commit_window(const struct lw_window *lw_self,
                                                                   struct lw_group lw_how) {
  for (unsigned long lw_at = lw_self->lw_low; lw_at < lw_self->lw_high; lw_at += lw_granule) {
    const char *const lw_copy = (const char *)(lw_at + lw_self->lw_shift);
    LW_COMMIT_GRANULE(unsigned char)
    LW_COMMIT_GRANULE(unsigned short)
    LW_COMMIT_GRANULE(unsigned)
    LW_COMMIT_GRANULE(unsigned long)
  }
}

/* For a store of the commit whose address the work could not know. Finds the widest stretch round
   it that nothing in conflict with the group has touched; it is empty if the store lies in none. */
LW_OUTLINE struct lw_span lw_find_gap(const struct lw_chunk *lw_self, int lw_number,
                                      unsigned long lw_low) {
  struct lw_span lw_gap = {0, ~0UL};
  for (int lw_i = 0; lw_i < lw_self->lw_job->lw_pair_count; lw_i++) {
    const unsigned char *const lw_pair = lw_self->lw_job->lw_pairs[lw_i];
    const struct lw_set *const lw_other = lw_self->lw_sets + lw_pair[lw_pair[0] == lw_number];
    const struct lw_span *const lw_all =
        lw_other->lw_spans ? lw_other->lw_spans : &lw_other->lw_bounds;
    for (long lw_j = lw_other->lw_spans ? lw_other->lw_length : 1;
         lw_j-- && (lw_pair[0] == lw_number || lw_pair[1] == lw_number);)
      if (lw_all[lw_j].lw_high <= lw_low)
        lw_gap.lw_low = LW_MAX(lw_gap.lw_low, lw_all[lw_j].lw_high);
      else
        lw_gap.lw_high = LW_MIN(lw_gap.lw_high, lw_all[lw_j].lw_low);
  }
  return lw_gap;
}

/* A commit that may fail keeps the old bytes of what it stores, in the room after the log. */
struct lw_old {
  void *lw_address;
  unsigned long lw_bytes, lw_contents[2];
};
LW_OUTLINE int lw_undo(struct lw_old *lw_first, struct lw_old *lw_end, int lw_outcome) {
  while (lw_end-- > lw_first)
    __builtin_memcpy(lw_end->lw_address, lw_end->lw_contents, lw_end->lw_bytes);
  return lw_outcome;
}

#define LW_UNDO(outcome) lw_undo((void *)lw_log_end, lw_next_old, outcome)

#define LW_KEEP_OLD(cell)                                                                          \
  struct lw_old *const lw_saved = lw_next_old;                                                     \
  if ((char *)lw_saved >= lw_log_end + LW_ROOM)                                                    \
    return LW_UNDO(lw_overflowed);                                                                 \
  lw_next_old = lw_saved + 1;                                                                      \
  lw_saved->lw_address = (void *)&(cell);                                                          \
  lw_saved->lw_bytes = sizeof(cell);                                                               \
  __builtin_memcpy(lw_saved->lw_contents, &(cell), sizeof(cell))

#define LW_SEE_LATE(group)                                                                         \
  if (__builtin_expect(lw_low < lw_allowed[group].lw_low || lw_high > lw_allowed[group].lw_high,   \
                       0)) {                                                                       \
    lw_allowed[group] = lw_find_gap(lw_chunk, group, lw_low);                                      \
    if (lw_high > lw_allowed[group].lw_high)                                                       \
      return LW_UNDO(lw_conflicted);                                                               \
  }                                                                                                \
  LW_SEE(group)
