/* What a loop uses whose neighbouring iterations run in the lanes of vectors. Paragraphs are chosen
   as those of region_macros.h are. */

/* A loop defines LW_FOR_LANES as one of the last two: a list with an item for each lane. */
#define LW_FOR_2(item, first, value) item(first, value), item(first + 1, value)
#define LW_FOR_4(item, first, value) LW_FOR_2(item, first, value), LW_FOR_2(item, first + 2, value)
#define LW_FOR_8(item, first, value) LW_FOR_4(item, first, value), LW_FOR_4(item, first + 4, value)
#if LW_LANES_BYTES == 64
#define LW_FOR_NARROW_LANES(item, value) LW_FOR_8(item, 0, value), LW_FOR_8(item, 8, value)
#define LW_FOR_WIDE_LANES(item, value) LW_FOR_8(item, 0, value)
#elif LW_LANES_BYTES == 32
#define LW_FOR_NARROW_LANES(item, value) LW_FOR_8(item, 0, value)
#define LW_FOR_WIDE_LANES(item, value) LW_FOR_4(item, 0, value)
#else
#define LW_FOR_NARROW_LANES(item, value) LW_FOR_4(item, 0, value)
#endif
#define LW_ITS_NUMBER(lane, value) lane
#define LW_THE_SAME(lane, value) value
#define LW_ITS_OWN(lane, value)                                                                    \
  __extension__({                                                                                  \
    enum { lw_lane = lane };                                                                       \
    value;                                                                                         \
  })

#define LW_VECTOR(type) type __attribute__((__vector_size__(lw_width * sizeof(type)), __unused__))

/* `lane` is the integer whose vector fills a register. The compiler must not know lw_nought, or it
   could compute with what an inactive lane held before. */
#define LW_LANES_OF(lane)                                                                          \
  enum { lw_width = LW_LANES_BYTES / sizeof(lane), lw_full = (1 << lw_width) - 1 };                \
  typedef LW_VECTOR(float) lw_f32;                                                                 \
  typedef LW_VECTOR(double) lw_f64;                                                                \
  typedef LW_VECTOR(int) lw_i32;                                                                   \
  typedef LW_VECTOR(long) lw_i64;                                                                  \
  typedef LW_VECTOR(unsigned) lw_u32;                                                              \
  typedef LW_VECTOR(unsigned long) lw_u64;                                                         \
  typedef LW_VECTOR(lane) lw_signs;                                                                \
  typedef LW_MASK_TYPE lw_mask;                                                                    \
  const lw_i32 lw_lanes LW_UNUSED = {LW_FOR_LANES(LW_ITS_NUMBER, )};                               \
  const lw_mask lw_every LW_UNUSED = ~(lw_mask){0};                                                \
  lw_signs lw_nought = {0};                                                                        \
  __asm__("" : "+m"(lw_nought))

/* These settle lw_count, the iterations of the next vector, or else leave the loop. */
#define LW_TAKE_ALL(left)                                                                          \
  enum { lw_count = lw_width };                                                                    \
  if ((left) < lw_width)                                                                           \
  break

#define LW_TAKE_SOME(left)                                                                         \
  const long lw_count = LW_MIN(left, lw_width);                                                    \
  const lw_mask lw_taken = LW_FIRST_LANES(lw_count);                                               \
  if (lw_count <= lw_width / 4)                                                                    \
  break

/* How many steps there are from `low` up to `high`, which may be one of them. */
#define LW_STEPS(low, high, is_included, step)                                                     \
  (long)LW_MIN(((unsigned long)(high) - (unsigned long)(low) - !is_included) / step, 64) + 1

#define LW_ADVANCE(counter, step)                                                                  \
  counter = (__typeof__(counter))((unsigned long)counter + lw_count * step##UL)

#define LW_LEAVE_LAST(variable, values, bits)                                                      \
  if (bits) {                                                                                      \
    LW_SPILL(__typeof__(values), lw_values_left, values);                                          \
    variable = (__typeof__(variable))lw_values_left[LW_LAST_LANE(bits)];                           \
  }

/* A long body keeps the processor from looking ahead by itself. */
#define LW_PREFETCH(cell)                                                                          \
  __builtin_prefetch((const void *)((unsigned long)&(cell) + 16 * lw_width * sizeof(cell)))

/* A few iterations are better spread over threads. */
#define LW_GRAIN(count, lane) (count >= 2 * LW_LANES_BYTES / lane ? LW_LANES_BYTES / lane : 1)

#define LW_LANES_ARE_APART(a, term_a, b, term_b, may_share)                                        \
  (!lw_may_meet(lw_all + a, lw_all + b, lw_task.lw_count, 0) ||                                    \
   !lw_lanes_may_meet(lw_all + a, term_a, lw_all + b, term_b, may_share))

/* Gives each thread so many bytes for each lane. */
#define LW_ADD_ROOM(room, bytes) lw_add_room(&lw_task, bytes, lw_values->lw_rooms + room)
LW_INLINE _Bool lw_add_room(struct lw_job *lw_self, unsigned long lw_bytes,
                            unsigned long *lw_room) {
  *lw_room = lw_self->lw_block_bytes;
  lw_self->lw_block_bytes += lw_bytes <= 1 << 16 ? LW_WHOLE_LINES(lw_bytes * 16) + 192 : 0;
  return lw_bytes <= 1 << 16;
}

/* Each lane logs by itself, and at the end of a vector the logs are joined in order. The two rooms
   tell where they start, and how far apart. Odd gaps keep them from sharing the sets of a cache. */
#define LW_LOG_OF(room)                                                                            \
  ((char *)LW_BLOCK(lw_values->lw_rooms[room]) + lw_lane * lw_values->lw_rooms[room + 1])
#define LW_BEGIN_LOGS(room)                                                                        \
  char *lw_logs[lw_width];                                                                         \
  LW_EVERY_LANE lw_logs[lw_lane] = LW_LOG_OF(room)
#define LW_LAST_LOGGED(type, event) type *const event = (type *)lw_log - 1
#define LW_JOIN_LOGS(room)                                                                         \
  LW_EVERY_LANE {                                                                                  \
    const unsigned long lw_bytes = lw_logs[lw_lane] - LW_LOG_OF(room);                             \
    __builtin_memcpy(lw_log, LW_LOG_OF(room), lw_bytes);                                           \
    lw_log += lw_bytes;                                                                            \
  }
LW_INLINE _Bool lw_add_logs(struct lw_job *lw_self, unsigned long lw_bytes,
                            unsigned long *lw_rooms) {
  enum { lw_most_lanes = 16 };
  if (lw_bytes > LW_ROOM / lw_most_lanes)
    return 0;
  lw_rooms[0] = lw_self->lw_block_bytes;
  lw_rooms[1] = LW_WHOLE_LINES(lw_bytes) | 64;
  lw_self->lw_block_bytes += lw_most_lanes * (long)lw_rooms[1];
  return 1;
}

#define LW_INTEGER(bits, a, operation, b) (lw_i##bits)((lw_u##bits)a operation(lw_u##bits) b)

/* Scalar code reads the lanes of a vector fastest from memory. */
#define LW_SPILL(vector, name, value)                                                              \
  vector name = value;                                                                             \
  __asm__("" : "+m"(name))

#define LW_TO(vector, value) __builtin_convertvector(value, vector)

#define LW_ALL(vector, value)                                                                      \
  __extension__({                                                                                  \
    const __typeof__((vector){0}[0]) lw_same = (__typeof__(lw_same))(value);                       \
    (vector){LW_FOR_LANES(LW_THE_SAME, lw_same)};                                                  \
  })

/* The integers that have the size of a value's lanes. */
#define LW_SIZED(value, narrow, wide)                                                              \
  __typeof__(__builtin_choose_expr(sizeof(value) == sizeof(lw_i32), (narrow){0}, (wide){0}))

#define LW_RAMP(vector, first, step)                                                               \
  __extension__({                                                                                  \
    typedef LW_SIZED(vector, lw_u32, lw_u64) lw_wrapping;                                          \
    (vector)(LW_ALL(lw_wrapping, first) +                                                          \
             LW_TO(lw_wrapping, lw_lanes) * LW_ALL(lw_wrapping, step));                            \
  })

#define LW_IS_FULL(mask) (LW_BITS(mask) == lw_full)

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

#define LW_PACKED(type, value) LW_TO(LW_WORDS(type, lw_width * sizeof(type)), value)

#define LW_STORE_ALL(type, cell, value)                                                            \
  do {                                                                                             \
    const LW_VECTOR(type) lw_stored = value;                                                       \
    LW_CELLS(type, cell) = lw_stored;                                                              \
  } while (0)

/* gcc would widen bytes one by one. */
#define LW_WIDENED(vector, cells)                                                                  \
  __extension__({                                                                                  \
    typedef LW_VECTOR(short) lw_halves;                                                            \
    LW_TO(vector, LW_TO(lw_halves, cells));                                                        \
  })

#define LW_GATHER(vector, value) ((vector){LW_FOR_LANES(LW_ITS_OWN, value)})

/* Inactive lanes get the value of an active one, and so may do what that does. */
#define LW_FILLED(mask, value)                                                                     \
  __extension__({                                                                                  \
    const __auto_type lw_some = value;                                                             \
    __typeof__(+lw_some) lw_stored = lw_some;                                                      \
    LW_BLEND(mask, lw_some,                                                                        \
             LW_ALL(__typeof__(+lw_some), lw_stored[__builtin_ctz(LW_BITS(mask))]));               \
  })

/* The cells at `start + scale * place`. Places are ints, or longs in a vector of one register.
   Processors from before BF16 may take far longer for a gather than for its loads. */
#if LW_LANES_BYTES == 64 && defined __AVX512BF16__
#define LW_GATHER_BY(name, type, place, bytes, place_bytes, scale)                                 \
  *(LW_WORDS(type, bytes) *)&lw_found = __builtin_ia32_gather##name(                               \
      (LW_WORDS(type, bytes)){0}, lw_start, *(const LW_WORDS(place, place_bytes) *)&lw_places,     \
      lw_bits, scale)
#define LW_LOOK_UP(vector, mask, start, places, scale)                                             \
  __extension__({                                                                                  \
    const __auto_type lw_places = places;                                                          \
    const void *const lw_start = (const void *)(start);                                            \
    const unsigned lw_bits = LW_BITS(mask);                                                        \
    vector lw_found;                                                                               \
    if (lw_width == 16)                                                                            \
      LW_GATHER_BY(siv16si, int, int, 64, 64, scale);                                              \
    else if (sizeof lw_places == 32 && sizeof lw_found == 32)                                      \
      LW_GATHER_BY(3siv8si, int, int, 32, 32, scale);                                              \
    else if (sizeof lw_places == 32)                                                               \
      LW_GATHER_BY(siv8di, long long, int, 64, 32, scale);                                         \
    else if (sizeof lw_found == 32)                                                                \
      LW_GATHER_BY(div16si, int, long long, 32, 64, scale);                                        \
    else                                                                                           \
      LW_GATHER_BY(div8di, long long, long long, 64, 64, scale);                                   \
    lw_found;                                                                                      \
  })
#else
#define LW_LOOK_UP(vector, mask, start, places, scale)                                             \
  __extension__({                                                                                  \
    typedef __typeof__((vector){0}[0]) __attribute__((__may_alias__, __aligned__(1))) lw_cell;     \
    const __auto_type lw_filled = LW_FILLED(mask, places);                                         \
    LW_SPILL(__typeof__(+lw_filled), lw_places, lw_filled);                                        \
    const unsigned long lw_start = (unsigned long)(start);                                         \
    LW_GATHER(vector, *(const lw_cell *)(lw_start + lw_places[lw_lane] * scale##UL));              \
  })
#endif

#define LW_CAN_MASK(type) (LW_LANES_BYTES >= 32 && sizeof(type) >= 4)

#define LW_MOVE_SOME(type, mask, cell, stores, whole, one)                                         \
  typedef type __attribute__((__may_alias__, __aligned__(1))) lw_cell;                             \
  lw_cell *const lw_first = (lw_cell *)&(cell);                                                    \
  if (LW_CAN_MASK(type))                                                                           \
    LW_MOVE_UNDER(mask, lw_moved, lw_first, stores);                                               \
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

/* Whether the active lanes count up by one from the first, as a subscript mostly does that is
   clamped. */
#define LW_COUNTS_UP(mask, value)                                                                  \
  !LW_BITS((mask) & LW_WHERE(LW_TO(lw_u32, value) != LW_RAMP(lw_u32, value[0], 1))) &&             \
      LW_IS_TAME(mask, value)
#define LW_IS_TAME(mask, value)                                                                    \
  (sizeof value[0] == 4                                                                            \
       ? (unsigned)value[0] < 0x7fffff00                                                           \
       : !LW_BITS((mask) & LW_WHERE(value >> 31 != 0)) && (unsigned long)value[0] < 0x7fffff00)

#define LW_CELL_AFTER(type, cell, bytes)                                                           \
  __extension__({                                                                                  \
    typedef type __attribute__((__may_alias__, __aligned__(1))) lw_cell;                           \
    *(const lw_cell *)((unsigned long)&(cell) + (bytes));                                          \
  })

#define LW_OFFSET(cell, start) ((unsigned long)&(cell) - (unsigned long)(start))

/* The lanes' copies of private memory are interleaved. This points to those of the cell at an
   offset, which must lie below `limit` unless that is -1. */
#define LW_OWN(type, copies, offset, limit)                                                        \
  __extension__({                                                                                  \
    typedef type __attribute__((__may_alias__)) lw_cell;                                           \
    const unsigned long lw_offset = offset;                                                        \
    LW_BAIL_UNLESS((limit) == -1UL ||                                                              \
                   (lw_offset < (limit) && lw_offset + sizeof(type) <= (limit)))                   \
    (lw_cell *)((char *)(copies) + lw_offset * lw_width);                                          \
  })

#define LW_STORE_OWN_ROW(type, copies, offset, limit, mask, value)                                 \
  do {                                                                                             \
    const LW_VECTOR(type) lw_new = value;                                                          \
    type *const lw_row = (type *)LW_OWN(type, copies, offset, limit);                              \
    LW_CELLS(type, *lw_row) = LW_MERGED(type, mask, lw_new, LW_CELLS(type, *lw_row));              \
  } while (0)
#define LW_MERGED(type, mask, active, inactive)                                                    \
  __extension__({                                                                                  \
    typedef __typeof__(active == active) lw_raw;                                                   \
    const lw_raw lw_which = LW_TO(lw_raw, LW_SIGNS(mask));                                         \
    (LW_WORDS(type, sizeof active))(((lw_raw)active & lw_which) | ((lw_raw)inactive & ~lw_which)); \
  })

/* The active lanes often have one offset. */
#define LW_IF_TOGETHER(offsets, mask)                                                              \
  LW_SPILL(lw_u32, lw_offsets, offsets);                                                           \
  const unsigned lw_shared_offset = lw_offsets[__builtin_ctz(LW_BITS(mask))];                      \
  if (!LW_BITS((mask) & LW_WHERE(lw_offsets != lw_shared_offset)))

#define LW_LOAD_OWN(type, copies, offsets, limit, mask)                                            \
  __extension__({                                                                                  \
    LW_VECTOR(type) lw_got;                                                                        \
    LW_IF_TOGETHER(offsets, mask)                                                                  \
    lw_got = LW_CELLS(type, *LW_OWN(type, copies, lw_shared_offset, limit));                       \
    else {                                                                                         \
      LW_SPILL(lw_u32, lw_spread, LW_CLEAR(mask, lw_offsets));                                     \
      lw_got =                                                                                     \
          LW_GATHER(__typeof__(lw_got), LW_OWN(type, copies, lw_spread[lw_lane], limit)[lw_lane]); \
    }                                                                                              \
    lw_got;                                                                                        \
  })

#define LW_STORE_OWN(type, copies, offsets, limit, mask, value)                                    \
  do {                                                                                             \
    const LW_VECTOR(type) lw_given = value;                                                        \
    LW_IF_TOGETHER(offsets, mask)                                                                  \
    LW_STORE_OWN_ROW(type, copies, lw_shared_offset, limit, mask, lw_given);                       \
    else {                                                                                         \
      LW_SPILL(LW_VECTOR(type), lw_spread, lw_given);                                              \
      LW_EACH_LANE(LW_BITS(mask))                                                                  \
      LW_OWN(type, copies, lw_offsets[lw_lane], limit)[lw_lane] = lw_spread[lw_lane];              \
    }                                                                                              \
  } while (0)

/* Whether some of these lanes have not yet loaded a value that stays. They count as having it. */
#define LW_IS_NEW(known, bits) __builtin_expect((bits) & ~known, 0) && (known |= (bits))

/* Vectors that have been gathered. A tag for each slot comes first, with the era in its low bits.
 */
struct lw_memo {
  unsigned long *lw_tags;
  unsigned short lw_era;
};
LW_INLINE void lw_new_era(struct lw_memo *lw_self, int lw_slots) {
  if (++lw_self->lw_era)
    return;
  __builtin_memset(lw_self->lw_tags, 0, lw_slots * sizeof(long));
  lw_self->lw_era = 1;
}
#define LW_UNLESS_RECALLED(vector, slot, memo, slots, cell_size, bits, cell)                       \
  const unsigned long slot##_key = __extension__({                                                 \
    const int lw_lane = __builtin_ctz(bits);                                                       \
    (unsigned long)&(cell);                                                                        \
  });                                                                                              \
  const unsigned long slot##_at = slot##_key / cell_size % slots;                                  \
  LW_WORDS(__typeof__((vector){0}[0]), sizeof(vector)) *const slot =                               \
      (void *)((char *)(memo.lw_tags + slots) + slot##_at * sizeof(vector));                       \
  if (__builtin_expect(memo.lw_tags[slot##_at] != (slot##_key << 16 | memo.lw_era), 0) &&          \
      (memo.lw_tags[slot##_at] = slot##_key << 16 | memo.lw_era))

/* Each iteration has lw_entry_bytes in the head's queue. */
#define LW_DEQUEUE_ALL(vector, type, mask)                                                         \
  __extension__({                                                                                  \
    typedef type __attribute__((__may_alias__, __aligned__(1))) lw_cell;                           \
    lw_queue += sizeof(type);                                                                      \
    LW_GATHER(vector,                                                                              \
              ((lw_cell *)(lw_queue + LW_MIN(lw_lane, lw_count - 1) * lw_entry_bytes))[-1]);       \
  })

/* The bytes that each lane has touched of one group. */
#define LW_BEGIN_WATCH(spans) struct lw_span spans[lw_width] = {LW_FOR_LANES(LW_NOTHING_YET, )}
#define LW_NOTHING_YET(lane, value) {~0UL, 0}
LW_OUTLINE _Bool lw_spans_meet(const struct lw_span *lw_all, int lw_count) {
  unsigned long lw_top = 0;
  for (int lw_i = 0; lw_i < lw_count; lw_i++) {
    for (int lw_j = 0; lw_j < lw_i && lw_all[lw_i].lw_low < lw_top; lw_j++)
      if (lw_all[lw_i].lw_low < lw_all[lw_j].lw_high && lw_all[lw_j].lw_low < lw_all[lw_i].lw_high)
        return 1;
    lw_top = LW_MAX(lw_top, lw_all[lw_i].lw_high);
  }
  return 0;
}

/* A subscript that wraps round is rarely far out. The dividend is 0 in inactive lanes. */
#define LW_WRAP(dividend, divisor)                                                                 \
  __extension__({                                                                                  \
    const __auto_type lw_number = dividend;                                                        \
    const __typeof__(lw_number) lw_by = LW_ALL(__typeof__(+lw_number), divisor);                   \
    typedef LW_SIZED(lw_number, lw_u32, lw_u64) lw_size;                                           \
    const lw_size lw_less = (lw_size)lw_number - (lw_size)(lw_by & (lw_number >= lw_by));          \
    lw_by[0] > 0 && LW_IS_FULL(LW_WHERE(lw_less < (lw_size)lw_by))                                 \
        ? (__typeof__(+lw_number))lw_less                                                          \
        : lw_number % lw_by;                                                                       \
  })

#define LW_ABSOLUTE(value)                                                                         \
  __extension__({                                                                                  \
    const __auto_type lw_signed = value;                                                           \
    typedef LW_SIZED(lw_signed, lw_u32, lw_u64) lw_raw;                                            \
    (__typeof__(+lw_signed))((lw_raw)lw_signed & ~(lw_raw){0} >> 1);                               \
  })

#define LW_MAGNITUDE(value)                                                                        \
  __extension__({                                                                                  \
    const __auto_type lw_signed = value;                                                           \
    typedef LW_SIZED(lw_signed, lw_u32, lw_u64) lw_raw;                                            \
    (__typeof__(+lw_signed))((lw_raw)(lw_signed ^ (lw_signed < 0)) - (lw_raw)(lw_signed < 0));     \
  })

/* gcc does not see a maximum in a blend. */
#if LW_LANES_BYTES >= 32 && !defined __clang__
#define LW_PICK(instruction, test)                                                                 \
  __asm__("{" instruction " %2, %1, %0|" instruction " %0, %1, %2}"                                \
          : "=v"(lw_one)                                                                           \
          : "v"(lw_one), "v"(lw_other))
#else
#define LW_PICK(instruction, test) lw_one = (lw_one & (test)) | (lw_other & ~(test))
#endif
#define LW_EXTREME(instruction, comparison, a, b)                                                  \
  __extension__({                                                                                  \
    lw_i32 lw_one, lw_other, lw_both[] = {a, b};                                                   \
    lw_one = lw_both[0], lw_other = lw_both[1];                                                    \
    LW_PICK(instruction, lw_one comparison lw_other);                                              \
    lw_one;                                                                                        \
  })
#define LW_LARGER(a, b) LW_EXTREME("vpmaxsd", >, a, b)
#define LW_SMALLER(a, b) LW_EXTREME("vpminsd", <, a, b)

/* fmin or fmax with a constant, which both compilers return where it ties. */
#ifdef __clang__
#define LW_LIMITED(extreme, bits, value, limit) extreme(lw_ready, bits, limit, value)
#else
#define LW_LIMITED(extreme, bits, value, limit) extreme(lw_ready, bits, value, limit)
#endif

/* As LW_UNTIED. */
#define LW_UNTIED_LANES(extreme, mask, a, b)                                                       \
  __extension__({                                                                                  \
    const __auto_type lw_this = a;                                                                 \
    const __auto_type lw_that = b;                                                                 \
    typedef LW_SIZED(lw_this, lw_u32, lw_u64) lw_raw;                                              \
    const lw_raw lw_odd = (lw_raw)lw_this ^ (lw_raw)lw_that ^ ~(~(lw_raw){0} >> 1);                \
    LW_BAIL_UNLESS(!LW_BITS((mask) & LW_WHERE((lw_odd | (lw_raw)lw_this << 1) == 0)))              \
    extreme(lw_ready, LW_BITS(mask), lw_this, lw_that);                                            \
  })

/* gcc calls sincos for both, and so does clang if it need not keep errno. Otherwise each half holds
   the angle until its own call is due. */
#if defined __clang__ && !defined __NO_MATH_ERRNO__
#define LW_SINE_AND_COSINE(both, bits, angle, sines, cosines) sines = cosines = angle
#define LW_HALF_OF_PAIR(function, bits, half) function(lw_ready, bits, half)
#else
#define LW_SINE_AND_COSINE(both, bits, angle, sines, cosines)                                      \
  sines = both(lw_ready, bits, angle, cosines)
#define LW_HALF_OF_PAIR(function, bits, half) half
#endif

#define LW_LAST_LANE(bits) (31 - __builtin_clz(bits))

/* The square root of a vector that fills a register. The library sets errno for negative lanes. */
#define LW_SQUARE_ROOT(otherwise, instruction, mask, value)                                        \
  __extension__({                                                                                  \
    const __auto_type lw_given_square = value;                                                     \
    __typeof__(+lw_given_square) lw_square = lw_given_square;                                      \
    if (__builtin_expect(LW_BITS(LW_WHERE((lw_signs)lw_square) & (mask)), 0))                      \
      lw_square = otherwise(lw_ready, LW_BITS(mask), lw_square);                                   \
    else                                                                                           \
      LW_PIECE_IN_PLACE(instruction, lw_square);                                                   \
    lw_square;                                                                                     \
  })
