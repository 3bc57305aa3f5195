/* The macros of generated regions, one to a paragraph. A file gets the paragraphs that it uses. */

#define LW_MIN(a, b) ((a) < (b) ? (a) : (b))

#define LW_MAX(a, b) ((a) > (b) ? (a) : (b))

#define LW_FLOOR_DIV(a, d) (((a) - ((long)(a) >> 63 & ((d) - 1))) / (d))

#define LW_UNUSED __attribute__((__unused__))

#define LW_INLINE static inline __attribute__((__no_instrument_function__))

#define LW_OUTLINE static __attribute__((__noinline__, __unused__, __no_instrument_function__))

/* As in region_opening.inc, for those who include this file without it. */
#define LW_QUOTE(...) #__VA_ARGS__

#define LW_SPELLS(text, ...) (__builtin_strcmp(text, LW_QUOTE(__VA_ARGS__)) == 0)

/* For expressions; #if cannot use it. */
#define LW_IS_DEFINED(macro) (!LW_SPELLS(#macro, macro))

#define LW_HAS_TYPE(object, type)                                                                  \
  __builtin_types_compatible_p(__typeof__(object) *, __typeof__(type) *)

#define LW_IS_CONSTANT(value, type)                                                                \
  (__builtin_constant_p(value) && __builtin_types_compatible_p(__typeof__(value), type))

/* Under -fno-builtin, `sin` may be anybody's. gcc forgets a built-in once a header declares it. */
#ifndef __has_builtin
#define LW_HAS_BUILT_INS 1
#elif __has_builtin(cimagl) || __has_builtin(isalnum) || __has_builtin(abort) || __has_builtin(sin)
#define LW_HAS_BUILT_INS 1
#else
#define LW_HAS_BUILT_INS 0
#endif

/* Whether the compiler takes objects of different types to be apart, as -fno-strict-aliasing
   forbids. It then answers without looking. */
#define LW_TYPES_ARE_APART                                                                         \
  __extension__({                                                                                  \
    long lw_cell;                                                                                  \
    void *lw_one = &lw_cell, *lw_other = &lw_cell;                                                 \
    __asm__ volatile("" : "+r"(lw_one), "+r"(lw_other) : : "memory");                              \
    *(int *)lw_one = 1;                                                                            \
    *(float *)lw_other = 0;                                                                        \
    *(int *)lw_one == 1;                                                                           \
  })

#define LW_IS_ARRAY(object)                                                                        \
  (!__builtin_types_compatible_p(__typeof__(object), __typeof__(&(object)[0])))

#define LW_IS_MODEST(value) ((value) >= -(1L << 40) && (value) <= 1L << 40)

#define LW_IS_SIZE(value) ((value) >= 0 && (value) <= 1L << 40)

#define LW_FITS(index, row) ((long)(index) < (long)(sizeof(row) / sizeof(row)[0]))

#define LW_BYTES(count, element) ((unsigned long)(count) * sizeof(element))

/* With cells that are never touched, a span may start below address 0. */
#define LW_OVERLAP(a, b) ((long)(a)[0] < (long)(b)[1] && (long)(b)[0] < (long)(a)[1])

/* malloc can put nothing in a gap of fewer bytes. Spans that close are joined, for short lists. */
#define LW_LEAST_GAP 40

#define LW_ADD_SPAN(spans, count, start, end, is_written)                                          \
  {                                                                                                \
    const unsigned long lw_lowest = start, lw_to = end,                                            \
                        lw_from = lw_lowest < lw_to ? lw_lowest : 0;                               \
    if ((long)lw_lowest < (long)lw_to) {                                                           \
      if (!count || lw_from - spans[count - 1][1] >= LW_LEAST_GAP ||                               \
          spans[count - 1][2] != is_written)                                                       \
        spans[count][0] = lw_from, spans[count++][2] = is_written;                                 \
      spans[count - 1][1] = lw_to;                                                                 \
    }                                                                                              \
  }

#ifdef LOOPWRIGHT_MIN_WORK
#define LW_IS_WORTH(work, least) ((work) >= LOOPWRIGHT_MIN_WORK || (work) >= (least))
#else
#define LW_IS_WORTH(work, least) ((work) >= (least))
#endif

#define LW_PRAGMA(...) _Pragma(LW_QUOTE(__VA_ARGS__))

#define LW_SCALAR(value)                                                                           \
  if (LW_IS_DEFINED(__clang__) && LW_IS_DEFINED(__x86_64__))                                       \
    __asm__("" : "+x"(value));

#if defined __clang__
#define LW_GCC_SIMD(...)
#elif defined _OPENMP
#define LW_GCC_SIMD(...) LW_PRAGMA(omp simd __VA_ARGS__)
#else
#define LW_GCC_SIMD(...) _Pragma("GCC ivdep")
#endif

/* A loop that clang cannot vectorize is no fault. Only a pragma for the whole file can say so, and
   older versions do not heed even that within threads. */
#if defined __clang__ && __clang_major__ >= 19
#define LW_SIMD _Pragma("clang loop vectorize(assume_safety)")
#elif defined __clang__
#define LW_SIMD
#elif defined _OPENMP
#define LW_SIMD _Pragma("omp simd")
#else
#define LW_SIMD _Pragma("GCC ivdep")
#endif

#ifdef __clang__
#define LW_APART
#define LW_SIMD_UPDATES LW_SIMD
#else
#define LW_APART _Pragma("GCC ivdep")
#define LW_SIMD_UPDATES LW_APART
#endif

#define LW_WHOLE_LINES(bytes) (((long)LW_MIN(LW_MAX(bytes, 0), 1L << 40) + 63) / 64 * 64)

#if defined __clang__
#define LW_UNROLL _Pragma("unroll")
#else
#define LW_UNROLL _Pragma("GCC unroll 16")
#endif

#if defined _OPENMP && !defined __clang__ && defined __AVX512F__
#define LW_WINDOWS 1
#else
#define LW_WINDOWS 0
#endif

#define LW_IN_CHUNK(counter, start, lanes, ...)                                                    \
  {                                                                                                \
    const long lw_chunk_start = start;                                                             \
    LW_SIMD for (long lw_lane = 0; lw_lane < lanes; lw_lane++) {                                   \
      const long counter = lw_chunk_start + lw_lane;                                               \
      __VA_ARGS__;                                                                                 \
    }                                                                                              \
  }

#define LW_SLIDE_8(a, b, by)                                                                       \
  __builtin_shuffle(a, b,                                                                          \
                    (long __attribute__((__vector_size__(64)))){0, 1, 2, 3, 4, 5, 6, 7} + (by))

#define LW_SLIDE_4(a, b, by)                                                                       \
  __builtin_shuffle(a, b,                                                                          \
                    (int __attribute__((__vector_size__(64)))){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,   \
                                                               11, 12, 13, 14, 15} +               \
                        (by))

#define LW_FETCH(address) __builtin_prefetch((void *)(address))

/* While so many rows are read, `step` bytes at a time, fetches from each of the next in turn. The
   processor follows long rows by itself. */
#define LW_FETCH_ROWS(rows, step, first, second)                                                   \
  do {                                                                                             \
    const unsigned long lw_here = (unsigned long)(first),                                          \
                        lw_pitch = (unsigned long)(second) - lw_here;                              \
    __builtin_prefetch((void *)(lw_here + (lw_pitch < 4096 ? lw_pitch : 0) *                       \
                                              ((rows) + lw_here / (step) % (rows))));              \
  } while (0)

#define LW_LANES(bytes) (lw_vector_bytes / (bytes))

#define LW_LANE_OF(cell) (long)((unsigned long)&(cell) % lw_vector_bytes / sizeof(cell))

#define LW_VECTOR_OF(bytes)                                                                        \
  __attribute__((__vector_size__(lw_vector_bytes), __aligned__(bytes), __may_alias__))
