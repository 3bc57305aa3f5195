/* A register kernel. codegen/kernel.c prints its loops over blocks, bands and panels, with these:
     lw_height, lw_depth                  the rows of a tile; the most steps in a block
     lw_first_column, lw_last_column      the block's
     lw_first_step, lw_steps, lw_step     the block's, and the number of one within it
     lw_first_row, lw_last_row, lw_panel  the band's first, the last of all; a tile's first column
   Paragraphs are chosen as those of region_macros.h are. */

#define LW_KERNEL_TYPES(cell, element, integer)                                                    \
  typedef cell lw_cell;                                                                            \
  typedef element lw_element, lw_vector LW_VECTOR_OF(sizeof(cell));                                \
  typedef integer lw_integer, lw_choice LW_VECTOR_OF(sizeof(cell)) LW_UNUSED;                      \
  enum { lw_width = lw_vectors * lw_vector_bytes / sizeof(cell) };                                 \
  enum { lw_is_floating = __builtin_classify_type((cell)0) == __builtin_classify_type(0.0) }

#define LW_COUNT_UP(counter, count) for (long counter = 0; counter < (count); counter++)

#define LW_IN_PANEL ((lw_panel - lw_first_column) * lw_depth + lw_step * lw_width + lw_lane)

/* A short last panel repeats its last column, so that every lane holds a harmless value. */
#define LW_PACK_PANEL(column, ...)                                                                 \
  if (lw_panel + lw_width - 1 <= lw_last_column) {                                                 \
    LW_SIMD LW_COUNT_UP(lw_lane, lw_width) {                                                       \
      const long column = lw_panel + lw_lane;                                                      \
      __VA_ARGS__;                                                                                 \
    }                                                                                              \
  } else {                                                                                         \
    LW_SIMD LW_COUNT_UP(lw_lane, lw_width) {                                                       \
      const long column = lw_last_column;                                                          \
      __VA_ARGS__;                                                                                 \
    }                                                                                              \
    LW_SIMD LW_COUNT_UP(lw_lane, lw_last_column - lw_panel + 1) {                                  \
      const long column = lw_panel + lw_lane;                                                      \
      __VA_ARGS__;                                                                                 \
    }                                                                                              \
  }

/* So does a short last band its last row. */
#define LW_PACK_BAND(row, ...)                                                                     \
  LW_COUNT_UP(lw_row, lw_height) {                                                                 \
    const long row = LW_MIN(lw_first_row + lw_row, lw_last_row);                                   \
    LW_SIMD LW_COUNT_UP(lw_step, lw_steps) { __VA_ARGS__; }                                        \
  }

/* Each tile of a band fetches two rows of the next, which is then packed from the cache. This is
   where that starts, and how far apart its rows and its steps are. */
#define LW_NEXT_BAND(cell, below, beside)                                                          \
  const unsigned long lw_next_band[] = {lw_height * (unsigned long)&(below) -                      \
                                            (lw_height - 1) * (unsigned long)&(cell),              \
                                        (unsigned long)&(below) - (unsigned long)&(cell),          \
                                        (unsigned long)&(beside) - (unsigned long)&(cell)}

/* By its bits, as arithmetic could flush it to zero. */
#define LW_SPREAD(value)                                                                           \
  ((lw_vector)((union {                                                                            \
                 lw_element lw_value;                                                              \
                 lw_integer lw_bits;                                                               \
               }){(lw_element)(value)}                                                             \
                   .lw_bits |                                                                      \
               (lw_choice){0}))

#define LW_ROW(rows) LW_SPREAD(rows[lw_row][lw_step])

#define LW_COLUMN(columns)                                                                         \
  __builtin_choose_expr(lw_is_redone, LW_SPREAD(columns[LW_IN_PANEL]),                             \
                        ((lw_vector *)&columns[LW_IN_PANEL])[lw_part])

#define LW_CHOOSE(test, a, b)                                                                      \
  (lw_vector)(((lw_choice)(test) & (lw_choice)a) | (~(lw_choice)(test) & (lw_choice)b))

#define LW_EACH_SUM                                                                                \
  LW_UNROLL LW_COUNT_UP(lw_row, lw_height)                                                         \
  LW_UNROLL LW_COUNT_UP(lw_part, lw_vectors)

#define LW_EACH_CELL(row, column, has_sum, ...)                                                    \
  LW_COUNT_UP(lw_row, lw_real_rows) LW_SIMD LW_COUNT_UP(lw_lane, lw_real_lanes) {                  \
    const long row = lw_first_row + lw_row, column = lw_panel + lw_lane;                           \
    if (has_sum)                                                                                   \
      __VA_ARGS__;                                                                                 \
  }

/* gcc 12 at -O1 may store whole vectors to a local array that it has not aligned for them. */
#define LW_ALIGNED __attribute__((__aligned__(64)))

/* Takes a tile of `cell` through the block's steps, each of which updates `lw_sum`. One that is cut
   short, or not contiguous, goes through a copy. If its spare lanes then raise flags, those are
   taken back and each real cell is computed alone. */
#define LW_RUN_TILE(row, column, cell, is_filled, has_sum, ...)                                    \
  {                                                                                                \
    LW_ALIGNED lw_cell lw_edge[lw_height][lw_width];                                               \
    lw_cell *lw_cells[lw_height];                                                                  \
    lw_vector lw_sums[lw_height][lw_vectors];                                                      \
    const long lw_real_rows = LW_MIN(lw_height, lw_last_row - lw_first_row + 1);                   \
    const long lw_real_lanes = LW_MIN(lw_width, lw_last_column - lw_panel + 1);                    \
    const int lw_is_whole = lw_real_rows == lw_height && lw_real_lanes == lw_width && (is_filled); \
    unsigned long lw_before = 0;                                                                   \
    LW_UNROLL LW_COUNT_UP(lw_row, lw_height) {                                                     \
      const long row = lw_first_row + lw_row, column = lw_panel;                                   \
      lw_cells[lw_row] = lw_is_whole ? (void *)&cell : lw_edge[lw_row];                            \
    }                                                                                              \
    if (!lw_is_whole) {                                                                            \
      __builtin_memset(lw_edge, 0, sizeof lw_edge);                                                \
      LW_EACH_CELL(row, column, has_sum, lw_edge[lw_row][lw_lane] = cell)                          \
      lw_before = lw_is_floating ? lw_environment_after(lw_edge) : 0;                              \
    }                                                                                              \
    LW_EACH_SUM {                                                                                  \
      lw_sums[lw_row][lw_part] = ((lw_vector *)lw_cells[lw_row])[lw_part];                         \
      LW_FETCH((unsigned long)&((lw_vector *)lw_cells[lw_row])[lw_part] + sizeof *lw_sums);        \
    }                                                                                              \
    LW_COUNT_UP(lw_step, lw_steps) {                                                               \
      enum { lw_is_redone, lw_lane = 0 };                                                          \
      const unsigned long lw_ahead =                                                               \
          lw_next_band[0] + (lw_panel - lw_first_column) / lw_width % 3 * 2 * lw_next_band[1] +    \
          lw_step * lw_next_band[2];                                                               \
      if (!__builtin_constant_p(lw_next_band[0]) || lw_next_band[0])                               \
        LW_FETCH(lw_ahead), LW_FETCH(lw_ahead + lw_next_band[1]);                                  \
      LW_EACH_SUM {                                                                                \
        lw_vector lw_sum = lw_sums[lw_row][lw_part];                                               \
        __VA_ARGS__;                                                                               \
        lw_sums[lw_row][lw_part] = lw_sum;                                                         \
      }                                                                                            \
    }                                                                                              \
    LW_EACH_SUM((lw_vector *)lw_cells[lw_row])[lw_part] = lw_sums[lw_row][lw_part];                \
    if (!lw_is_whole && lw_is_floating && lw_environment_after(lw_edge) != lw_before) {            \
      enum { lw_is_redone = 1, lw_part = 0 };                                                      \
      lw_load_environment(lw_before);                                                              \
      LW_COUNT_UP(lw_row, lw_real_rows) LW_COUNT_UP(lw_lane, lw_real_lanes) {                      \
        const long row = lw_first_row + lw_row, column = lw_panel + lw_lane;                       \
        if (!(has_sum))                                                                            \
          continue;                                                                                \
        lw_vector lw_sum = LW_SPREAD(cell);                                                        \
        LW_COUNT_UP(lw_step, lw_steps) { __VA_ARGS__; }                                            \
        lw_edge[lw_row][lw_lane] = lw_sum[0];                                                      \
      }                                                                                            \
    }                                                                                              \
    if (!lw_is_whole)                                                                              \
      LW_EACH_CELL(row, column, has_sum, cell = lw_edge[lw_row][lw_lane])                          \
  }
