/* Copies between the rows of an array and a buffer in which each row is a lane. These paragraphs
   follow those of region_macros.h, and are chosen alike. */

#if defined __AVX512F__
#define LW_EACH_WORD(f, k) LW_EIGHT_WORDS(f, k, 0), LW_EIGHT_WORDS(f, k, 8)
#elif defined __AVX__
#define LW_EACH_WORD(f, k) LW_EIGHT_WORDS(f, k, 0)
#else
#define LW_EACH_WORD(f, k) LW_FOUR_WORDS(f, k, 0)
#endif
#define LW_EIGHT_WORDS(f, k, at) LW_FOUR_WORDS(f, k, at), LW_FOUR_WORDS(f, k, at + 4)
#define LW_FOUR_WORDS(f, k, at) f((at), k), f((at + 1), k), f((at + 2), k), f((at + 3), k)

#ifdef __clang__
#define LW_SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define LW_SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (__typeof__(a)){__VA_ARGS__})
#endif

/* One stage of a transposition: pairs of vectors swap their runs of k words. */
#define LW_FIRST_OF_PAIR(at, k) ((at & k ? LW_LANES(4) + at - k : at) % LW_LANES(2))
#define LW_SECOND_OF_PAIR(at, k) ((at & k ? LW_LANES(4) + at : at + k) % LW_LANES(2))
#define LW_SWAP_RUNS(square, bytes, k)                                                             \
  LW_UNROLL for (long lw_i = 0; lw_i < LW_LANES(8); lw_i++) {                                      \
    const long lw_gap = 4 * k / bytes, lw_j = lw_i + (lw_i & -lw_gap);                             \
    if (lw_gap && lw_j + lw_gap < LW_LANES(bytes)) {                                               \
      const __typeof__(*square) lw_one = square[lw_j], lw_other = square[lw_j + lw_gap];           \
      square[lw_j] = LW_SHUFFLE(lw_one, lw_other, LW_EACH_WORD(LW_FIRST_OF_PAIR, k));              \
      square[lw_j + lw_gap] = LW_SHUFFLE(lw_one, lw_other, LW_EACH_WORD(LW_SECOND_OF_PAIR, k));    \
    }                                                                                              \
  }

#ifndef LW_TAKE_CELLS
#define LW_TAKE_CELLS(row, cell, first, last)                                                      \
  lw_take_cells(&row, (unsigned long)&(cell) - (unsigned long)(first) * sizeof(cell), first, last)
/* The positions that are used in a row, and the address that position 0 would have. */
struct lw_stretch {
  unsigned long lw_origin;
  long lw_first, lw_end;
};
LW_INLINE void lw_take_cells(struct lw_stretch *lw_row, unsigned long lw_origin, long lw_first,
                             long lw_last) {
  const _Bool lw_is_new = lw_row->lw_first == lw_row->lw_end;
  lw_row->lw_origin = lw_origin;
  lw_row->lw_first = lw_is_new ? lw_first : LW_MIN(lw_row->lw_first, lw_first);
  lw_row->lw_end = lw_is_new ? lw_last + 1 : LW_MAX(lw_row->lw_end, lw_last + 1);
}
LW_INLINE __attribute__((__always_inline__)) void
lw_copy_cells(char *lw_copy, long lw_pitch, unsigned long lw_cells, long lw_first, long lw_end,
              unsigned long lw_bytes, _Bool lw_is_loading) {
  for (long lw_i = lw_first; lw_i < lw_end; lw_i++) {
    char *const lw_ends[2] = {lw_copy + lw_i * lw_pitch, (char *)(lw_cells + lw_i * lw_bytes)};
    __builtin_memcpy(lw_ends[!lw_is_loading], lw_ends[lw_is_loading], lw_bytes);
  }
}
/* Copies so many positions, each a pitch apart in the buffer. Those that a vector's worth of rows
   share go as squares. What lies so far ahead is fetched for the next call. */
LW_INLINE __attribute__((__always_inline__)) void
lw_transpose(char *lw_buffer, long lw_pitch, const struct lw_stretch *lw_rows, long lw_count,
             long lw_from, long lw_length, long lw_ahead, long lw_bytes, _Bool lw_is_loading) {
  typedef int lw_words LW_VECTOR_OF(1);
  const long lw_side = LW_LANES(lw_bytes);
  for (; lw_count > 0; lw_count -= lw_side, lw_rows += lw_side, lw_buffer += lw_vector_bytes) {
    long lw_first = 0, lw_end = lw_count < lw_side ? 0 : lw_length;
    for (long lw_i = 0; lw_i < lw_side && lw_end > 0; lw_i++) {
      lw_first = LW_MAX(lw_first, lw_rows[lw_i].lw_first - lw_from);
      lw_end = LW_MIN(lw_end, lw_rows[lw_i].lw_end - lw_from);
    }
    if (lw_end - lw_first < lw_side)
      lw_first = lw_end = 0;
    for (long lw_next = lw_first; lw_next < lw_end; lw_next += lw_side) {
      const long lw_at = LW_MIN(lw_next, lw_end - lw_side);
      lw_words lw_square[LW_LANES(4)];
      LW_UNROLL for (long lw_i = 0; lw_i < lw_side; lw_i++) {
        const unsigned long lw_cell = lw_rows[lw_i].lw_origin + (lw_from + lw_at) * lw_bytes;
        if (lw_ahead)
          LW_FETCH(lw_cell + lw_ahead);
        lw_square[lw_i] =
            *(lw_words *)(lw_is_loading ? (char *)lw_cell : lw_buffer + (lw_at + lw_i) * lw_pitch);
      }
      LW_SWAP_RUNS(lw_square, lw_bytes, 1)
      LW_SWAP_RUNS(lw_square, lw_bytes, 2)
      LW_SWAP_RUNS(lw_square, lw_bytes, 4)
      LW_SWAP_RUNS(lw_square, lw_bytes, 8)
      LW_UNROLL for (long lw_i = 0; lw_i < lw_side; lw_i++) {
        const unsigned long lw_cell = lw_rows[lw_i].lw_origin + (lw_from + lw_at) * lw_bytes;
        *(lw_words *)(lw_is_loading ? lw_buffer + (lw_at + lw_i) * lw_pitch : (char *)lw_cell) =
            lw_square[lw_i];
      }
    }
    for (long lw_i = 0; lw_end - lw_first < lw_length && lw_i < LW_MIN(lw_side, lw_count); lw_i++) {
      const unsigned long lw_cells = lw_rows[lw_i].lw_origin + lw_from * lw_bytes;
      const long lw_start = LW_MAX(lw_rows[lw_i].lw_first - lw_from, 0);
      const long lw_stop = LW_MIN(lw_rows[lw_i].lw_end - lw_from, lw_length);
      char *const lw_lane = lw_buffer + lw_i * lw_bytes;
      lw_copy_cells(lw_lane, lw_pitch, lw_cells, lw_start, lw_first, lw_bytes, lw_is_loading);
      lw_copy_cells(lw_lane, lw_pitch, lw_cells, LW_MAX(lw_start, lw_end), lw_stop, lw_bytes,
                    lw_is_loading);
    }
  }
}
#define LW_TRANSPOSER(name, bytes, is_loading)                                                     \
  LW_OUTLINE void name(void *lw_buffer, long lw_pitch, const struct lw_stretch *lw_rows,           \
                       long lw_count, long lw_from, long lw_length, long lw_ahead) {               \
    lw_transpose(lw_buffer, lw_pitch *bytes, lw_rows, lw_count, lw_from, lw_length,                \
                 lw_ahead *bytes, bytes, is_loading);                                              \
  }
#endif

/* Cells that are written before they are read are not loaded: fresh pages would fault twice. */
#define LW_DROP_WRITTEN(read, written)                                                             \
  for (unsigned long lw_i = 0; lw_i < sizeof read / sizeof *read; lw_i++)                          \
    if (written[lw_i].lw_first < written[lw_i].lw_end &&                                           \
        read[lw_i].lw_end <= written[lw_i].lw_end)                                                 \
  read[lw_i].lw_end = LW_MIN(read[lw_i].lw_end, written[lw_i].lw_first)

#ifndef LW_LOAD_LANES_4
#define LW_LOAD_LANES_4 lw_load_lanes_4
LW_TRANSPOSER(lw_load_lanes_4, 4, 1)
#endif

#ifndef LW_LOAD_LANES_8
#define LW_LOAD_LANES_8 lw_load_lanes_8
LW_TRANSPOSER(lw_load_lanes_8, 8, 1)
#endif

#ifndef LW_STORE_LANES_4
#define LW_STORE_LANES_4 lw_store_lanes_4
LW_TRANSPOSER(lw_store_lanes_4, 4, 0)
#endif

#ifndef LW_STORE_LANES_8
#define LW_STORE_LANES_8 lw_store_lanes_8
LW_TRANSPOSER(lw_store_lanes_8, 8, 0)
#endif
