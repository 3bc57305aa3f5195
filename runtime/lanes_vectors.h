/* What a loop uses whose neighbouring iterations run in the lanes of vectors. Paragraphs are chosen
   as those of region_macros.h are. A mask has all ones in the lanes that are active. */

/* The size of a register, or 0 if no loop is to run in lanes. */
#if !defined __OPTIMIZE__ || defined __OPTIMIZE_SIZE__ || defined LOOPWRIGHT_NO_LANES ||           \
    (defined __clang__ ? __clang_major__ < 10 : __GNUC__ < 9)
#define LW_LANES_BYTES 0
#elif defined __AVX512DQ__ && defined __AVX512VL__
#define LW_LANES_BYTES 64
#elif defined __AVX2__
#define LW_LANES_BYTES 32
#else
#define LW_LANES_BYTES 16
#endif

/* A loop defines LW_FOR_LANES as one of the last two: a list with a value for each lw_lane. */
#define LW_FOR_1(first, value)                                                                     \
  __extension__({                                                                                  \
    enum { lw_lane = first };                                                                      \
    value;                                                                                         \
  })
#define LW_FOR_2(first, value) LW_FOR_1(first, value), LW_FOR_1(first + 1, value)
#define LW_FOR_4(first, value) LW_FOR_2(first, value), LW_FOR_2(first + 2, value)
#define LW_FOR_8(first, value) LW_FOR_4(first, value), LW_FOR_4(first + 4, value)
#if LW_LANES_BYTES == 64
#define LW_FOR_NARROW_LANES(value) LW_FOR_8(0, value), LW_FOR_8(8, value)
#define LW_FOR_WIDE_LANES(value) LW_FOR_8(0, value)
#elif LW_LANES_BYTES == 32
#define LW_FOR_NARROW_LANES(value) LW_FOR_8(0, value)
#define LW_FOR_WIDE_LANES(value) LW_FOR_4(0, value)
#else
#define LW_FOR_NARROW_LANES(value) LW_FOR_4(0, value)
#define LW_FOR_WIDE_LANES(value) LW_FOR_2(0, value)
#endif

#define LW_VECTOR(type) type __attribute__((__vector_size__(lw_width * sizeof(type)), __unused__))

/* `lane` is the integer whose vector fills a register. The compiler must not know lw_nought, or it
   could compute with what an inactive lane held before. */
#define LW_LANES_OF(lane)                                                                          \
  enum { lw_width = LW_LANES_BYTES / sizeof(lane) };                                               \
  typedef LW_VECTOR(float) lw_f32;                                                                 \
  typedef LW_VECTOR(double) lw_f64;                                                                \
  typedef LW_VECTOR(int) lw_i32;                                                                   \
  typedef LW_VECTOR(long) lw_i64;                                                                  \
  typedef LW_VECTOR(unsigned) lw_u32;                                                              \
  typedef LW_VECTOR(unsigned long) lw_u64;                                                         \
  typedef LW_VECTOR(lane) lw_mask;                                                                 \
  const lw_i32 lw_lanes LW_UNUSED = {LW_FOR_LANES(lw_lane)};                                       \
  lw_mask lw_nought = {0};                                                                         \
  __asm__("" : "+m"(lw_nought))

#define LW_TO(vector, value) __builtin_convertvector(value, vector)

#define LW_ALL(vector, value)                                                                      \
  __extension__({                                                                                  \
    const __typeof__((vector){0}[0]) lw_same = (__typeof__(lw_same))(value);                       \
    (vector){LW_FOR_LANES(lw_same)};                                                               \
  })

/* The integers that have the size of a value's lanes. */
#define LW_SIZED(value, narrow, wide)                                                              \
  __typeof__(__builtin_choose_expr(sizeof(value) == sizeof(lw_i32), (narrow){0}, (wide){0}))

#define LW_RAMP(vector, first, step)                                                               \
  __extension__({                                                                                  \
    typedef LW_SIZED(vector, lw_u32, lw_u64) lw_wrapping;                                          \
    (vector)(LW_ALL(lw_wrapping, first) + LW_TO(lw_wrapping, lw_lanes) * LW_ALL(lw_wrapping, step)); \
  })

#define LW_BLEND(mask, active, inactive)                                                           \
  __extension__({                                                                                  \
    const __auto_type lw_active = active;                                                          \
    typedef LW_SIZED(lw_active, lw_i32, lw_i64) lw_raw;                                            \
    const lw_raw lw_which = LW_TO(lw_raw, mask);                                                   \
    (__typeof__(+lw_active))(((lw_raw)lw_active & lw_which) | ((lw_raw)(inactive) & ~lw_which));   \
  })

#ifdef __clang__
#define LW_UNKNOWN(mask) ((mask) | lw_nought)
#else
#define LW_UNKNOWN(mask) (mask)
#endif
#define LW_WITH_BITS(value, operation, mask)                                                       \
  __extension__({                                                                                  \
    const __auto_type lw_whole = value;                                                            \
    typedef LW_SIZED(lw_whole, lw_i32, lw_i64) lw_raw;                                             \
    (__typeof__(+lw_whole))((lw_raw)lw_whole operation LW_TO(lw_raw, LW_UNKNOWN(mask)));           \
  })
/* Inactive lanes become quiet NaNs, on which arithmetic raises no exception. */
#define LW_MUTE(mask, value) LW_WITH_BITS(value, |, ~(mask))
/* Or zeros, for comparisons and conversions. */
#define LW_CLEAR(mask, value) LW_WITH_BITS(value, &, mask)

/* A mask as a number, with a bit for each lane. */
#if LW_LANES_BYTES == 64
#define LW_BITS(mask)                                                                              \
  (unsigned)(lw_width == 16 ? __builtin_ia32_cvtd2mask512((LW_WORDS(int, 64))(mask))               \
                            : __builtin_ia32_cvtq2mask512((LW_WORDS(long long, 64))(mask)))
#else
#define LW_BITS(mask) LW_PIECE_BITS(mask)
#endif
#define LW_WORDS(type, bytes)                                                                      \
  type __attribute__((__vector_size__(bytes), __aligned__(1), __may_alias__))

#define LW_IS_FULL(mask) (LW_BITS(mask) == (1u << lw_width) - 1)

#define LW_EACH_LANE(bits)                                                                         \
  for (unsigned lw_left = bits, lw_lane; lw_left && (lw_lane = __builtin_ctz(lw_left), 1);         \
       lw_left &= lw_left - 1)

#define LW_EVERY_LANE for (int lw_lane = 0; lw_lane < lw_width; lw_lane++)

/* A vector as it lies in memory from this cell on. */
#define LW_CELLS(type, cell)                                                                       \
  (*__extension__({                                                                                \
    typedef LW_WORDS(type, lw_width * sizeof(type)) lw_cells;                                      \
    (lw_cells *)&(cell);                                                                           \
  }))

/* gcc would widen bytes one by one. */
#define LW_WIDENED(vector, cells)                                                                  \
  __extension__({                                                                                  \
    typedef LW_VECTOR(short) lw_halves;                                                            \
    LW_TO(vector, LW_TO(lw_halves, cells));                                                        \
  })

#define LW_GATHER(vector, value) ((vector){LW_FOR_LANES(value)})

/* Inactive lanes get the value of an active one, and so may do what that does. */
#define LW_FILLED(mask, value)                                                                     \
  __extension__({                                                                                  \
    const __auto_type lw_some = value;                                                             \
    __typeof__(+lw_some) lw_stored = lw_some;                                                      \
    LW_BLEND(mask, lw_some, LW_ALL(__typeof__(+lw_some), lw_stored[__builtin_ctz(LW_BITS(mask))])); \
  })

/* Copies the words of a vector whose words in the mask are set. The others are not touched. */
#define LW_MOVE_WORDS(type, bytes, load, store)                                                    \
  for (; lw_bytes >= bytes; lw_bytes -= bytes, lw_at += bytes) {                                   \
    typedef LW_WORDS(int, bytes) lw_words;                                                         \
    lw_words *const lw_ours = (lw_words *)((char *)lw_vector + lw_at);                             \
    type *const lw_theirs = (type *)((char *)lw_memory + lw_at);                                   \
    const lw_words lw_on = *(const lw_words *)((const char *)lw_chosen + lw_at);                   \
    if (lw_stores)                                                                                 \
      store;                                                                                       \
    else                                                                                           \
      *lw_ours = load;                                                                             \
  }
LW_LANES_INLINE void lw_move_some(void *lw_vector, void *lw_memory, const void *lw_chosen,
                                  int lw_bytes, _Bool lw_stores) {
  int lw_at = 0;
#if LW_LANES_BYTES == 64
  LW_MOVE_WORDS(int, 64,
                __builtin_ia32_loaddqusi512_mask(lw_theirs, (lw_words){0},
                                                 __builtin_ia32_cvtd2mask512(lw_on)),
                __builtin_ia32_storedqusi512_mask(lw_theirs, *lw_ours,
                                                  __builtin_ia32_cvtd2mask512(lw_on)))
#endif
#if LW_LANES_BYTES >= 32
  LW_MOVE_WORDS(void, 32, __builtin_ia32_maskloadd256(lw_theirs, lw_on),
                __builtin_ia32_maskstored256(lw_theirs, lw_on, *lw_ours))
  LW_MOVE_WORDS(void, 16, __builtin_ia32_maskloadd(lw_theirs, lw_on),
                __builtin_ia32_maskstored(lw_theirs, lw_on, *lw_ours))
#endif
}

#define LW_CAN_MASK(type) (LW_LANES_BYTES >= 32 && sizeof(type) >= 4)

/* A cell's neighbour, so many bytes on. */
#define LW_BEYOND(type, cell, bytes) (*(type *)((unsigned long)&(cell) + (unsigned long)(bytes)))

#define LW_MOVE_SOME(type, mask, cell, stores, whole, one)                                         \
  const LW_SIZED(lw_moved, lw_i32, lw_i64) lw_moves = LW_TO(__typeof__(+lw_moves), mask);          \
  type *const lw_first = (type *)&(cell);                                                          \
  if (LW_CAN_MASK(type))                                                                           \
    lw_move_some(&lw_moved, lw_first, &lw_moves, sizeof lw_moved, stores);                         \
  else if (LW_IS_FULL(mask))                                                                       \
    whole;                                                                                         \
  else                                                                                             \
    LW_EACH_LANE(LW_BITS(mask)) one

#define LW_LOAD_SOME(type, mask, cell)                                                             \
  __extension__({                                                                                  \
    LW_VECTOR(type) lw_moved = {0}, lw_spare = {0};                                                \
    LW_MOVE_SOME(type, mask, cell, 0, lw_moved = LW_CELLS(type, *lw_first),                        \
                 (lw_spare[lw_lane] = lw_first[lw_lane], lw_moved = lw_spare));                    \
    lw_moved;                                                                                      \
  })

#define LW_STORE_SOME(type, mask, cell, value)                                                     \
  do {                                                                                             \
    LW_VECTOR(type) lw_moved = value, lw_spare = lw_moved;                                         \
    LW_MOVE_SOME(type, mask, cell, 1, LW_CELLS(type, *lw_first) = lw_moved,                        \
                 lw_first[lw_lane] = lw_spare[lw_lane]);                                           \
  } while (0)

/* Whether the lanes count up by one, as a subscript does that is only now and then clamped. */
#define LW_COUNTS_UP(value)                                                                        \
  LW_IS_FULL(LW_TO(lw_mask, value == LW_RAMP(__typeof__(+value), value[0], 1)))

/* The lanes' copies of private memory are interleaved: this is the first lane's copy of a cell. */
#define LW_OWN(type, start, cell)                                                                  \
  (*(type *)((char *)(start) + ((const char *)&(cell) - (const char *)(start)) * lw_width))

/* A subscript that wraps round is rarely far out. The dividend is 0 in inactive lanes. */
#define LW_WRAP(dividend, divisor)                                                                 \
  __extension__({                                                                                  \
    const __auto_type lw_number = dividend;                                                        \
    const __typeof__(lw_number) lw_by = LW_ALL(__typeof__(+lw_number), divisor);                   \
    typedef LW_SIZED(lw_number, lw_u32, lw_u64) lw_size;                                           \
    const lw_size lw_less = (lw_size)lw_number - (lw_size)(lw_by & (lw_number >= lw_by));          \
    lw_by[0] > 0 && LW_IS_FULL(LW_TO(lw_mask, lw_less < (lw_size)lw_by))                           \
        ? (__typeof__(+lw_number))lw_less                                                          \
        : lw_number % lw_by;                                                                       \
  })

#define LW_ABSOLUTE(value)                                                                         \
  __extension__({                                                                                  \
    const __auto_type lw_signed = value;                                                           \
    typedef LW_SIZED(lw_signed, lw_u32, lw_u64) lw_raw;                                            \
    (__typeof__(+lw_signed))((lw_raw)lw_signed & ~(lw_raw){0} >> 1);                               \
  })

/* The square root of a vector that fills a register. The library sets errno for negative lanes. */
#ifdef __x86_64__
#define LW_ROOT(otherwise, instruction, ready, mask, value)                                        \
  __extension__({                                                                                  \
    __auto_type lw_square = value;                                                                 \
    if (__builtin_expect(LW_BITS((lw_mask)lw_square & (mask)), 0))                                 \
      lw_square = LW_MUTE(mask, otherwise(ready, LW_BITS(mask), lw_square));                       \
    else                                                                                           \
      LW_PIECE_IN_PLACE(instruction, lw_square);                                                   \
    lw_square;                                                                                     \
  })
#else
#define LW_ROOT(otherwise, instruction, ready, mask, value)                                        \
  LW_MUTE(mask, otherwise(ready, LW_BITS(mask), value))
#endif
