/* A mask tells which lanes are active. It is a vector with all ones in those, except under gcc with
   AVX-512, which would move each comparison to a vector and back: there it has a bit for each lane.
   Masks are joined by &, | and ~. Paragraphs are chosen as those of region_macros.h are. */

#define LW_WORDS(type, bytes)                                                                      \
  type __attribute__((__vector_size__(bytes), __aligned__(1), __may_alias__))

#if LW_LANES_BYTES == 64 && !defined __clang__
#define LW_HAS_BIT_MASKS 1
#else
#define LW_HAS_BIT_MASKS 0
#endif

/* LW_BITS gives a mask as a number, and LW_SIGNS as a vector. LW_WHERE takes a vector's signs. */
#if LW_LANES_BYTES == 64
#define LW_SIGN_BITS(signs)                                                                        \
  (lw_width == 16 ? __builtin_ia32_cvtd2mask512((LW_WORDS(int, 64))(signs))                        \
                  : __builtin_ia32_cvtq2mask512((LW_WORDS(long long, 64))(signs)))
#else
#define LW_SIGN_BITS(signs) LW_PIECE_BITS(signs)
#endif
#if LW_HAS_BIT_MASKS
#define LW_MASK_TYPE                                                                               \
  __typeof__(__builtin_choose_expr(lw_width == 16, (unsigned short)0, (unsigned char)0))
#define LW_BITS(mask) (unsigned)(lw_mask)(mask)
#define LW_SIGNS(mask)                                                                             \
  (lw_signs) __builtin_choose_expr(lw_width == 16, __builtin_ia32_cvtmask2d512,                    \
                                   __builtin_ia32_cvtmask2q512)(mask)
#define LW_WHERE(test)                                                                             \
  __extension__({                                                                                  \
    const lw_signs lw_tested = LW_TO(lw_signs, test);                                              \
    (lw_mask) LW_SIGN_BITS(lw_tested);                                                             \
  })
#define LW_FIRST_LANES(count) ((1 << (count)) - 1)
#else
#define LW_MASK_TYPE lw_signs
#define LW_BITS(mask) (unsigned)LW_SIGN_BITS(mask)
#define LW_SIGNS(mask) (mask)
#define LW_WHERE(test) LW_TO(lw_mask, test)
#define LW_FIRST_LANES(count) LW_WHERE(lw_lanes < (int)(count))
#endif

/* Compares vectors that fill at most a register. `kind` is the instruction's, such as cmpq512, and
   `type` its operands'. Inactive lanes of reals go through LW_COMPARED, and raise no exception:
   that takes an asm, as compilers regroup the mask of a builtin with the masks around it. */
#if LW_HAS_BIT_MASKS
#define LW_COMPARED(mask, value) value
#define LW_PREDICATE(op, greater)                                                                  \
  ((0 op 1) ? ((1 op 0) ? 4 : 1 + (0 op 0)) : (1 op 0) ? greater - (0 op 0) : 0)
#define LW_COMPARE(kind, type, mask, a, op, b)                                                     \
  __builtin_ia32_##kind##_mask((LW_VECTOR(type))(a), (LW_VECTOR(type))(b), LW_PREDICATE(op, 6),    \
                               mask)
#define LW_COMPARE_REALS(kind, mask, a, op, b)                                                     \
  __extension__({                                                                                  \
    lw_mask lw_holds;                                                                              \
    __asm__(#kind " {%4, %2, %1, %0%{%3%}|%0%{%3%}, %1, %2, %4}"                                   \
            : "=k"(lw_holds)                                                                       \
            : "v"(a), "v"(b), "Yk"((lw_mask)(mask)), "n"(LW_PREDICATE(op, 14)));                   \
    lw_holds;                                                                                      \
  })
#else
#define LW_COMPARED(mask, value) LW_CLEAR(mask, value)
#define LW_COMPARE(kind, type, mask, a, op, b) LW_WHERE(a op b)
#define LW_COMPARE_REALS(kind, mask, a, op, b) LW_WHERE(a op b)
#endif

#if LW_HAS_BIT_MASKS
#define LW_BLEND_BY(mask)                                                                          \
  __builtin_choose_expr(sizeof lw_active == sizeof(lw_i32),                                        \
                        __builtin_choose_expr(lw_width == 16, __builtin_ia32_blendmd_512_mask,     \
                                              __builtin_ia32_blendmd_256_mask)(                    \
                            *(const LW_WORDS(int, sizeof(lw_i32)) *)&lw_inactive,                  \
                            *(const LW_WORDS(int, sizeof(lw_i32)) *)&lw_active, mask),             \
                        __builtin_choose_expr(lw_width == 8,                                       \
                                              __builtin_ia32_blendmq_512_mask(                     \
                                                  *(const LW_WORDS(long long, 64) *)&lw_inactive,  \
                                                  *(const LW_WORDS(long long, 64) *)&lw_active,    \
                                                  (unsigned char)(mask)),                          \
                                              LW_BLEND_BY_SIGNS(mask)))
#else
#define LW_BLEND_BY LW_BLEND_BY_SIGNS
#endif
#define LW_BLEND_BY_SIGNS(mask)                                                                    \
  __extension__({                                                                                  \
    typedef LW_SIZED(lw_active, lw_i32, lw_i64) lw_raw;                                            \
    const lw_raw lw_which = LW_TO(lw_raw, LW_SIGNS(mask));                                         \
    ((lw_raw)lw_active & lw_which) | ((lw_raw)lw_inactive & ~lw_which);                            \
  })
#define LW_BLEND(mask, active, inactive)                                                           \
  __extension__({                                                                                  \
    const __auto_type lw_active = active;                                                          \
    const __typeof__(lw_active) lw_inactive = inactive;                                            \
    (__typeof__(+lw_active))LW_BLEND_BY(mask);                                                     \
  })

/* LW_MUTE makes inactive lanes quiet NaNs, on which arithmetic raises no exception. LW_CLEAR makes
   them zeros, for comparisons and conversions. */
#if LW_HAS_BIT_MASKS
#define LW_MUTE(mask, value) LW_WITH_BITS(value, ~, mask)
#define LW_CLEAR(mask, value) LW_WITH_BITS(value, +, mask)
#define LW_WITH_BITS(value, sign, mask)                                                            \
  __extension__({                                                                                  \
    const __auto_type lw_whole = value;                                                            \
    typedef LW_SIZED(lw_whole, lw_i32, lw_i64) lw_filler;                                          \
    LW_BLEND(mask, lw_whole, (__typeof__(+lw_whole))sign(lw_filler){0});                           \
  })
#else
#ifdef __clang__
#define LW_UNKNOWN(mask) ((mask) | lw_nought)
#else
#define LW_UNKNOWN(mask) (mask)
#endif
#define LW_MUTE(mask, value) LW_WITH_BITS(value, |, ~(mask))
#define LW_CLEAR(mask, value) LW_WITH_BITS(value, &, mask)
#define LW_WITH_BITS(value, operation, mask)                                                       \
  __extension__({                                                                                  \
    const __auto_type lw_whole = value;                                                            \
    typedef LW_SIZED(lw_whole, lw_i32, lw_i64) lw_raw;                                             \
    (__typeof__(+lw_whole))((lw_raw)lw_whole operation LW_TO(lw_raw, LW_UNKNOWN(mask)));           \
  })
#endif

/* Copies the active lanes of a vector to or from memory. The others are not touched. */
#if LW_HAS_BIT_MASKS
#define LW_MOVE_UNDER(mask, vector, memory, stores)                                                \
  lw_move_by_bits(&vector, memory, LW_BITS(mask), sizeof vector[0], sizeof vector, stores)
/* gcc may turn its own masked moves into instructions that fault on the inactive lanes. */
#define LW_MOVE_PIECE(bytes, move)                                                                 \
  do {                                                                                             \
    typedef LW_WORDS(int, bytes) lw_words;                                                         \
    lw_words *const lw_ours = (void *)((char *)lw_vector + lw_at);                                 \
    lw_words *const lw_theirs = (void *)((char *)lw_memory + lw_at);                               \
    const unsigned short lw_on = lw_bits >> lw_at / 8;                                             \
    if (lw_stores)                                                                                 \
      __asm__(move " {%1, %0%{%2%}|%0%{%2%}, %1}"                                                  \
              : "+m"(*lw_theirs)                                                                   \
              : "v"(*lw_ours), "Yk"(lw_on));                                                       \
    else                                                                                           \
      __asm__(move " {%1, %0%{%2%}%{z%}|%0%{%2%}%{z%}, %1}"                                        \
              : "=v"(*lw_ours)                                                                     \
              : "m"(*lw_theirs), "Yk"(lw_on));                                                     \
  } while (0)
LW_LANES_INLINE void lw_move_by_bits(void *lw_vector, void *lw_memory, unsigned lw_bits,
                                     int lw_cell_bytes, int lw_bytes, _Bool lw_stores) {
  for (int lw_at = 0; lw_at < lw_bytes; lw_at += 64)
    if (lw_cell_bytes == 8)
      LW_MOVE_PIECE(64, "vmovdqu64");
    else if (lw_bytes == 64)
      LW_MOVE_PIECE(64, "vmovdqu32");
    else
      LW_MOVE_PIECE(32, "vmovdqu32");
}
#else
#define LW_MOVE_UNDER(mask, vector, memory, stores)                                                \
  do {                                                                                             \
    const LW_SIZED(vector, lw_i32, lw_i64) lw_moves = LW_TO(__typeof__(+lw_moves), mask);          \
    lw_move_some(&vector, memory, &lw_moves, sizeof vector, stores);                               \
  } while (0)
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
  LW_MOVE_WORDS(
      int, 64,
      __builtin_ia32_loaddqusi512_mask(lw_theirs, (lw_words){0},
                                       __builtin_ia32_cvtd2mask512(lw_on)),
      __builtin_ia32_storedqusi512_mask(lw_theirs, *lw_ours, __builtin_ia32_cvtd2mask512(lw_on)))
#endif
#if LW_LANES_BYTES >= 32
  LW_MOVE_WORDS(void, 32, __builtin_ia32_maskloadd256(lw_theirs, lw_on),
                __builtin_ia32_maskstored256(lw_theirs, lw_on, *lw_ours))
  LW_MOVE_WORDS(void, 16, __builtin_ia32_maskloadd(lw_theirs, lw_on),
                __builtin_ia32_maskstored(lw_theirs, lw_on, *lw_ours))
#endif
}
#endif

/* Every second, third or fourth cell from this one on: picked from whole vectors if that is cheap.
 */
#if LW_HAS_BIT_MASKS && defined __BMI2__
#define LW_LOAD_EVERY(stride, vector, mask, cell, otherwise)                                       \
  __extension__({                                                                                  \
    vector lw_rows[4] = {{0}}, *const lw_from = (void *)&(cell);                                   \
    const unsigned long lw_wanted =                                                                \
        __builtin_ia32_pdep_di(LW_BITS(mask), (~0UL >> (64 - 16 * stride)) / ((1 << stride) - 1)); \
    for (int lw_row = 0; lw_row < stride; lw_row++)                                                \
      lw_move_by_bits(lw_rows + lw_row, lw_from + lw_row, lw_wanted >> lw_row * lw_width,          \
                      sizeof(cell), sizeof(vector), 0);                                            \
    const LW_SIZED(vector, lw_i32, lw_i64) lw_picks =                                              \
        LW_TO(__typeof__(+lw_picks), lw_lanes * stride);                                           \
    const vector lw_lower = __builtin_shuffle(lw_rows[0], lw_rows[1], lw_picks);                   \
    stride == 2 ? lw_lower                                                                         \
                : LW_BLEND(LW_FIRST_LANES((2 * lw_width - 1) / stride + 1), lw_lower,              \
                           __builtin_shuffle(lw_rows[2], lw_rows[3], lw_picks));                   \
  })
#else
#define LW_LOAD_EVERY(stride, vector, mask, cell, otherwise) otherwise
#endif
