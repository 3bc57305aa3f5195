/* Mathematics in vector lanes, with the bits, errno and exception flags of the user's C library.
 *
 *   _Bool ready = LW_LANES_ARE_READY;            once for each loop, on each thread
 *   r = LW_LANES_EXPF(ready, active, x);         the library's name in capitals
 *   r = LW_LANES_POW(ready, active, x, y);
 *   s = LW_LANES_SINCOS(ready, active, x, c);    assigns c
 *
 * x and y are vectors of one type, with 4, 8 or 16 floats or doubles. Bit i of `active` is lane i:
 * ~0u for all, or LW_LANES_BITS(mask) for a vector comparison. An inactive lane may hold anything,
 * has no effect, and gets any value. Every macro but the first evaluates x, y and `active` once.
 *
 * A kernel settles the lanes of which it is sure, and the library is called for the others, in
 * order. Most kernels raise FE_INEXACT at will, so `ready` means that this flag is already up and
 * that the modes are the default. While it is 0 the library takes every lane, and `ready` is tested
 * again. An approximation also needs a library whose error is known: see lw_lanes_examine.
 *
 * The paragraphs of this file follow those of lanes_target.h and are chosen alike. After them come
 * lanes_math_exact.h, lanes_math_tables.h, lanes_math_float.h and lanes_math_double.h. A function
 * has a form in lanes if its macro exists. They need gcc 9 or clang. The approximations run in
 * lanes on x86-64 alone, and powf and those of doubles only with AVX2 and FMA. Under gcc, a vector
 * that is wider than a register passes through memory. */

#define LW_LANES_INLINE LW_INLINE __attribute__((__always_inline__, __unused__))

/* Kernels work on pieces of one register, so no vector is too wide for the compiler. */
#ifndef LW_PIECE_BYTES
#if defined __AVX512DQ__ && defined __AVX512VL__
#define LW_PIECE_BYTES 64
#define LW_PIECE_BUILT_IN(name) LW_PIECE_512_##name
#define LW_PIECE_512_movmskps(x) __builtin_ia32_cvtd2mask512((lw_piece_i32)x)
#define LW_PIECE_512_movmskpd(x)                                                                   \
  __builtin_ia32_cvtq2mask512((long long __attribute__((__vector_size__(64))))x)
#define LW_PIECE_512_vfmaddpd(a, b, c) __builtin_ia32_vfmaddpd512_mask(a, b, c, 255, 4)
#define LW_PIECE_512_minps(x, y) LW_PIECE_512_OF("vminps", x, "v"(x), "v"(y))
#define LW_PIECE_512_minpd(x, y) LW_PIECE_512_OF("vminpd", x, "v"(x), "v"(y))
#define LW_PIECE_512_maxps(x, y) LW_PIECE_512_OF("vmaxps", x, "v"(x), "v"(y))
#define LW_PIECE_512_maxpd(x, y) LW_PIECE_512_OF("vmaxpd", x, "v"(x), "v"(y))
#define LW_PIECE_512_roundps(x, mode) LW_PIECE_512_OF("vrndscaleps", x, "v"(x), "i"(mode))
#define LW_PIECE_512_roundpd(x, mode) LW_PIECE_512_OF("vrndscalepd", x, "v"(x), "i"(mode))
/* The compilers name these instructions differently. */
#define LW_PIECE_512_OF(instruction, like, ...)                                                    \
  __extension__({                                                                                  \
    __typeof__(+like) lw_made;                                                                     \
    __asm__(instruction " {%2, %1, %0|%0, %1, %2}" : "=v"(lw_made) : __VA_ARGS__);                 \
    lw_made;                                                                                       \
  })
#elif defined __AVX2__
#define LW_PIECE_BYTES 32
#define LW_PIECE_BUILT_IN(name) __builtin_ia32_##name##256
#else
#define LW_PIECE_BYTES 16
#define LW_PIECE_BUILT_IN(name) __builtin_ia32_##name
#endif
#define LW_PIECE_FLOATS (LW_PIECE_BYTES / 4)
#define LW_PIECE_DOUBLES (LW_PIECE_BYTES / 8)
typedef float lw_piece_f32 __attribute__((__vector_size__(LW_PIECE_BYTES)));
typedef double lw_piece_f64 __attribute__((__vector_size__(LW_PIECE_BYTES)));
typedef int lw_piece_i32 __attribute__((__vector_size__(LW_PIECE_BYTES)));
typedef long lw_piece_i64 __attribute__((__vector_size__(LW_PIECE_BYTES)));
typedef unsigned lw_piece_u32 __attribute__((__vector_size__(LW_PIECE_BYTES)));
typedef unsigned long lw_piece_u64 __attribute__((__vector_size__(LW_PIECE_BYTES)));
#ifdef __x86_64__
#define LW_PIECE_ON_X86(yes, no) yes
#else
#define LW_PIECE_ON_X86(yes, no) no
#endif
/* The compiler can neither fuse an operation with the one that made this value, nor move it up. */
#define LW_PIECE_OPAQUE(value)                                                                     \
  __extension__({                                                                                  \
    __auto_type lw_hidden = (value);                                                               \
    __asm__ volatile("" : LW_PIECE_ON_X86("+v", "+w")(lw_hidden));                                 \
    lw_hidden;                                                                                     \
  })
#define LW_PIECE_KEEP(mask, value)                                                                 \
  LW_PIECE_OPAQUE((__typeof__(value))((mask) & (__typeof__(mask))(value)))
#define LW_PIECE_CHOOSE(mask, yes, no)                                                             \
  (__typeof__(yes))(((mask) & (__typeof__(mask))(yes)) | (~(mask) & (__typeof__(mask))(no)))
/* The signs of a piece's lanes, which have so many bytes. */
LW_LANES_INLINE unsigned lw_piece_signs(lw_piece_i32 lw_piece, int lw_bytes) {
#ifdef __x86_64__
  return lw_bytes == 4 ? LW_PIECE_BUILT_IN(movmskps)((lw_piece_f32)lw_piece)
                       : LW_PIECE_BUILT_IN(movmskpd)((lw_piece_f64)lw_piece);
#else
  unsigned lw_signs = 0;
  for (int lw_i = 0; lw_i < LW_PIECE_BYTES / lw_bytes; lw_i++)
    lw_signs |= (unsigned)(lw_piece[(lw_i + 1) * lw_bytes / 4 - 1] < 0) << lw_i;
  return lw_signs;
#endif
}
#define LW_PIECE_BITS(mask) lw_piece_signs((lw_piece_i32)(mask), sizeof(mask)[0])
/* The piece at an offset in a vector. A short vector is padded with zeros. gcc would split a memcpy
   into halves, and the next whole load would have to wait. */
typedef lw_piece_i32 lw_piece_part __attribute__((__aligned__(4), __may_alias__));
typedef int lw_piece_short __attribute__((__vector_size__(16), __aligned__(4), __may_alias__));
typedef int lw_piece_half __attribute__((__vector_size__(32), __aligned__(4), __may_alias__));
LW_LANES_INLINE lw_piece_i32 lw_piece_at(const void *lw_vector, int lw_size, int lw_offset) {
  if (lw_size >= LW_PIECE_BYTES)
    return *(const lw_piece_part *)((const char *)lw_vector + lw_offset);
#if LW_PIECE_BYTES == 64 && defined __clang__ /* which gets %t wrong from register 16 on */
  if (lw_size == 32)
    return __builtin_shufflevector(*(const lw_piece_half *)lw_vector, (lw_piece_half){0}, 0, 1, 2,
                                   3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
#elif LW_PIECE_BYTES == 64
  lw_piece_i32 lw_piece;
  if (lw_size == 32) {
    __asm__("vmovaps {%1, %t0|%t0, %1}" : "=v"(lw_piece) : "v"(*(const lw_piece_half *)lw_vector));
    return lw_piece;
  }
#endif
  const lw_piece_short lw_words = *(const lw_piece_short *)lw_vector;
  return (lw_piece_i32){lw_words[0], lw_words[1], lw_words[2], lw_words[3]};
}
LW_LANES_INLINE void lw_piece_put(void *lw_vector, int lw_size, int lw_offset,
                                  lw_piece_i32 lw_piece) {
  if (lw_size >= LW_PIECE_BYTES)
    *(lw_piece_part *)((char *)lw_vector + lw_offset) = lw_piece;
#if LW_PIECE_BYTES == 64 && defined __clang__
  else if (lw_size == 32)
    *(lw_piece_half *)lw_vector =
        __builtin_shufflevector(lw_piece, lw_piece, 0, 1, 2, 3, 4, 5, 6, 7);
#elif LW_PIECE_BYTES == 64
  else if (lw_size == 32)
    __asm__("vmovaps {%t1, %0|%0, %t1}" : "=v"(*(lw_piece_half *)lw_vector) : "v"(lw_piece));
#endif
  else
    *(lw_piece_short *)lw_vector =
        (lw_piece_short){lw_piece[0], lw_piece[1], lw_piece[2], lw_piece[3]};
}
/* A number held as two doubles. */
typedef struct {
  lw_piece_f64 lw_high, lw_low;
} lw_piece_sum;
/* A kernel's arguments and results. It returns the bits of the lanes that it has settled. A short
   vector fills only one of the two halves of a piece. */
typedef union {
  lw_piece_f32 lw_f32;
  lw_piece_f64 lw_f64;
  lw_piece_i32 lw_i32;
} lw_piece_any;
#define LW_PIECE_KERNEL(name)                                                                      \
  LW_LANES_INLINE unsigned name(lw_piece_any *lw_out, lw_piece_any *lw_other LW_UNUSED,            \
                                const lw_piece_any lw_in, unsigned lw_active LW_UNUSED,            \
                                int lw_halves LW_UNUSED)
#endif

#define LW_LANES_BITS(mask)                                                                        \
  __extension__({                                                                                  \
    const __auto_type lw_lanes_mask = (mask);                                                      \
    unsigned lw_lanes_set = 0;                                                                     \
    LW_UNROLL for (unsigned lw_at = 0; lw_at < sizeof lw_lanes_mask; lw_at += LW_PIECE_BYTES)      \
        lw_lanes_set |= lw_piece_signs(lw_piece_at(&lw_lanes_mask, sizeof lw_lanes_mask, lw_at),   \
                                       sizeof lw_lanes_mask[0])                                    \
                        << lw_at / sizeof lw_lanes_mask[0];                                        \
    lw_lanes_set;                                                                                  \
  })

/* To the nearest, with no traps and no flushing to zero, and FE_INEXACT up. */
#ifdef __x86_64__
#define LW_LANES_ARE_READY ((lw_environment() & 0xffe0) == 0x1fa0)
#else
#define LW_LANES_ARE_READY 0
#endif

/* Defines a function that calls the library for the given lanes. `call` reads lw_x[lw_i]. */
#define LW_LANES_EACH(name, type, call)                                                            \
  LW_OUTLINE void name(unsigned lw_lanes, void *lw_results, const void *lw_xs, void *lw_ys) {      \
    typedef type __attribute__((__may_alias__)) lw_cell;                                           \
    const lw_cell *const lw_x = lw_xs;                                                             \
    lw_cell *const lw_y LW_UNUSED = lw_ys, *const lw_r = lw_results;                               \
    for (; lw_lanes; lw_lanes &= lw_lanes - 1) {                                                   \
      const int lw_i = __builtin_ctz(lw_lanes);                                                    \
      call;                                                                                        \
    }                                                                                              \
  }

/* Where calls may fail in different ways, a loop has its own lw_failed: the last lane that has set
   errno. An earlier lane's failure then leaves errno alone. */
static int *const lw_failed LW_UNUSED = 0;
#define LW_IN_TURN(lane, call)                                                                     \
  __extension__({                                                                                  \
    const int lw_earlier = LW_ERRNO;                                                               \
    LW_ERRNO = 0;                                                                                  \
    const __auto_type lw_answer = call;                                                            \
    if (LW_ERRNO && (int)(lane) >= *lw_failed)                                                     \
      *lw_failed = lane;                                                                           \
    else                                                                                           \
      LW_ERRNO = lw_earlier;                                                                       \
    lw_answer;                                                                                     \
  })
typedef void lw_lanes_caller(unsigned, void *, const void *, void *);
LW_OUTLINE void lw_call_in_turn(int *lw_failed, lw_lanes_caller *lw_each, unsigned lw_lanes,
                                void *lw_results, const void *lw_xs, void *lw_ys) {
  for (; lw_lanes; lw_lanes &= lw_lanes - 1)
    (void)LW_IN_TURN(__builtin_ctz(lw_lanes),
                     (lw_each(lw_lanes & -lw_lanes, lw_results, lw_xs, lw_ys), 0));
}

/* Leaves the results in lw_lanes_r, and any second ones in lw_lanes_y. The library works on copies,
   so that the vectors themselves can stay in registers. */
#define LW_LANES_RUN(kernel, each, is_usable, otherwise, active, x, y)                             \
  __auto_type lw_lanes_x = (x);                                                                    \
  __auto_type lw_lanes_y = (y);                                                                    \
  enum {                                                                                           \
    lw_lanes_size = sizeof lw_lanes_x,                                                             \
    lw_lanes_lane = sizeof lw_lanes_x[0],                                                          \
    lw_lanes_step = LW_MIN(lw_lanes_size, LW_PIECE_BYTES),                                         \
    lw_lanes_pieces = lw_lanes_size / lw_lanes_step                                                \
  };                                                                                               \
  const unsigned lw_lanes_on = (active) & ((1u << lw_lanes_size / lw_lanes_lane) - 1);             \
  const _Bool lw_lanes_fast = is_usable;                                                           \
  unsigned lw_lanes_left = lw_lanes_on;                                                            \
  lw_piece_i32 lw_lanes_a[lw_lanes_pieces], lw_lanes_b[lw_lanes_pieces],                           \
      lw_lanes_c[lw_lanes_pieces];                                                                 \
  LW_LANES_PIECES {                                                                                \
    lw_lanes_c[lw_at] = lw_lanes_a[lw_at] =                                                        \
        lw_piece_at(&lw_lanes_x, lw_lanes_size, lw_at * LW_PIECE_BYTES);                           \
    lw_lanes_b[lw_at] = lw_piece_at(&lw_lanes_y, lw_lanes_size, lw_at * LW_PIECE_BYTES);           \
  }                                                                                                \
  if (__builtin_expect(lw_lanes_fast, 1))                                                          \
    LW_LANES_PIECES {                                                                              \
      const int lw_first = lw_at * LW_PIECE_BYTES / lw_lanes_lane;                                 \
      lw_piece_any lw_result, lw_second = {.lw_i32 = lw_lanes_b[lw_at]};                           \
      const unsigned lw_sure = kernel(                                                             \
          &lw_result, &lw_second, (lw_piece_any){.lw_i32 = LW_PIECE_OPAQUE(lw_lanes_a[lw_at])},    \
          lw_lanes_on >> lw_first, 1 + (lw_lanes_step == LW_PIECE_BYTES));                         \
      lw_lanes_left &= ~((lw_sure & ((1u << lw_lanes_step / lw_lanes_lane) - 1)) << lw_first);     \
      lw_lanes_c[lw_at] = lw_result.lw_i32;                                                        \
      lw_lanes_b[lw_at] = lw_second.lw_i32;                                                        \
    }                                                                                              \
  if (__builtin_expect(lw_lanes_left != 0, 0)) {                                                   \
    lw_piece_i32 lw_copies[3][lw_lanes_pieces];                                                    \
    LW_LANES_PIECES {                                                                              \
      lw_copies[0][lw_at] = lw_lanes_c[lw_at];                                                     \
      lw_copies[1][lw_at] = lw_lanes_a[lw_at];                                                     \
      lw_copies[2][lw_at] = lw_lanes_b[lw_at];                                                     \
    }                                                                                              \
    if (lw_failed)                                                                                 \
      lw_call_in_turn(lw_failed, each, lw_lanes_left, lw_copies[0], lw_copies[1], lw_copies[2]);   \
    else                                                                                           \
      each(lw_lanes_left, lw_copies[0], lw_copies[1], lw_copies[2]);                               \
    if (!lw_lanes_fast)                                                                            \
      otherwise;                                                                                   \
    LW_LANES_PIECES {                                                                              \
      lw_lanes_c[lw_at] = lw_copies[0][lw_at];                                                     \
      lw_lanes_b[lw_at] = lw_copies[2][lw_at];                                                     \
    }                                                                                              \
  }                                                                                                \
  __typeof__(lw_lanes_x) lw_lanes_r;                                                               \
  LW_LANES_PIECES {                                                                                \
    lw_piece_put(&lw_lanes_r, lw_lanes_size, lw_at *LW_PIECE_BYTES, lw_lanes_c[lw_at]);            \
    lw_piece_put(&lw_lanes_y, lw_lanes_size, lw_at *LW_PIECE_BYTES, lw_lanes_b[lw_at]);            \
  }
#define LW_LANES_PIECES LW_UNROLL for (int lw_at = 0; lw_at < lw_lanes_pieces; lw_at++)

#define LW_LANES_MAP(...)                                                                          \
  __extension__({                                                                                  \
    LW_LANES_RUN(__VA_ARGS__)                                                                      \
    lw_lanes_r;                                                                                    \
  })

/* A hash of a function's results at so many points from 1/16 to 4. */
LW_OUTLINE unsigned lw_lanes_fingerprint(lw_lanes_caller *lw_each, int lw_bytes, int lw_points,
                                         unsigned lw_seed) {
  unsigned lw_hash = 0;
  for (int lw_i = 0; lw_i < lw_points; lw_i++) {
    union {
      float lw_f32;
      double lw_f64;
      unsigned lw_words[2];
    } lw_cells[3] = {{.lw_words = {0, 0}}};
    for (int lw_k = 1; lw_k < 3; lw_k++) {
      lw_seed = lw_seed * 1664525 + 1013904223;
      const float lw_point = (float)((lw_seed >> 8) % 0xfc0000 + 0x40000) / 0x400000;
      if (lw_bytes == 4)
        lw_cells[lw_k].lw_f32 = lw_point;
      else
        lw_cells[lw_k].lw_f64 = lw_point;
    }
    lw_each(1, &lw_cells[0], &lw_cells[1], &lw_cells[2]);
    lw_hash = (lw_hash ^ lw_cells[0].lw_words[0] ^ lw_cells[2].lw_words[0]) * 16777619 + 1;
  }
  return lw_hash;
}
/* Decides, once, whether a function is the one whose error we know: 1 or -1. The version does not
   tell, since another library may stand in front. So the points of the fingerprint include several
   that glibc rounds the wrong way, with fused multiply-add and without. A kernel that follows each
   rounding has more points, which tell a glibc that was compiled to fuse. */
static const char *lw_lanes_version(void) __attribute__((__weakref__("gnu_get_libc_version")));
LW_OUTLINE void lw_lanes_examine(signed char *lw_trust, lw_lanes_caller *lw_each, int lw_bytes,
                                 int lw_points, unsigned lw_seed, unsigned lw_expected) {
  const char *const lw_version = lw_lanes_version ? lw_lanes_version() : "";
  const _Bool lw_is_known =
      __builtin_strlen(lw_version) == 4 && __builtin_strcmp(lw_version, "2.28") >= 0 &&
      __builtin_strcmp(lw_version, "2.39") <= 0 && sizeof 1.0 == 8 && !LW_REASSOCIATES &&
      lw_lanes_fingerprint(lw_each, lw_bytes, lw_points, lw_seed) == lw_expected;
  __atomic_store_n(lw_trust, lw_is_known ? 1 : -1, __ATOMIC_RELAXED);
}

/* The arguments of LW_LANES_RUN for an approximation. `pays` is a constant. `probe` is like `each`.
 */
#define LW_LANES_IF_TRUSTED(trust, kernel, each, pays, probe, points, seed, fingerprint, ready)    \
  kernel, each, (pays) && (ready) && __atomic_load_n(&trust, __ATOMIC_RELAXED) > 0,                \
      __extension__({                                                                              \
        if ((pays) && ((ready) || ((ready) = LW_LANES_ARE_READY)) &&                               \
            !__atomic_load_n(&trust, __ATOMIC_RELAXED))                                            \
          lw_lanes_examine(&trust, probe, lw_lanes_lane, points, seed, fingerprint);               \
      })

#define LW_LANES_SINES(cosines, ...)                                                               \
  __extension__({                                                                                  \
    LW_LANES_RUN(__VA_ARGS__, lw_lanes_x)                                                          \
    (cosines) = lw_lanes_y;                                                                        \
    lw_lanes_r;                                                                                    \
  })

#if defined __AVX2__ && defined __FMA__
#define LW_PIECE_FUSES 1
#else
#define LW_PIECE_FUSES 0
#endif

/* a b + c, rounded once where LW_PIECE_FUSES. Each is a piece or a number. */
#define LW_PIECE_FMA(a, b, c)                                                                      \
  lw_piece_fma((a) - (lw_piece_f64){0}, (b) - (lw_piece_f64){0}, (c) - (lw_piece_f64){0})
LW_LANES_INLINE lw_piece_f64 lw_piece_fma(lw_piece_f64 lw_a, lw_piece_f64 lw_b, lw_piece_f64 lw_c) {
#if LW_PIECE_FUSES && defined __clang__ && __clang_major__ >= 17
  return __builtin_elementwise_fma(lw_a, lw_b, lw_c);
#elif LW_PIECE_FUSES
  return LW_PIECE_BUILT_IN(vfmaddpd)(lw_a, lw_b, lw_c);
#else
  return lw_a * lw_b + lw_c;
#endif
}

/* Estrin's scheme, for up to 12 coefficients that rise from the constant term. */
#define LW_PIECE_POLYNOMIAL(x, ...)                                                                \
  lw_piece_polynomial(x, (const double[]){__VA_ARGS__},                                            \
                      sizeof(const double[]){__VA_ARGS__} / sizeof(double))
LW_LANES_INLINE lw_piece_f64 lw_piece_polynomial(lw_piece_f64 lw_x, const double *lw_c, int lw_n) {
  lw_piece_f64 lw_terms[12];
  LW_UNROLL for (int lw_i = 0; lw_i < lw_n; lw_i += 2) lw_terms[lw_i] =
      lw_i + 1 < lw_n ? LW_PIECE_FMA(lw_x, lw_c[lw_i + 1], lw_c[lw_i])
                      : lw_c[lw_i] - (lw_piece_f64){0};
  lw_x *= lw_x;
  LW_UNROLL for (int lw_i = 0; lw_i + 2 < lw_n; lw_i += 4) lw_terms[lw_i] =
      lw_piece_fma(lw_terms[lw_i + 2], lw_x, lw_terms[lw_i]);
  lw_x *= lw_x;
  if (lw_n > 8)
    lw_terms[4] = lw_piece_fma(lw_terms[8], lw_x, lw_terms[4]);
  return lw_n > 4 ? lw_piece_fma(lw_terms[4], lw_x, lw_terms[0]) : lw_terms[0];
}

/* Reads two columns of a table, at the places in every lw_step-th word from lw_first. Plain loads,
   of the places too, are faster than most processors' gathers. */
LW_LANES_INLINE lw_piece_sum lw_piece_look_up(const double *lw_table, lw_piece_u32 lw_words,
                                              long lw_first, long lw_step) {
  const volatile lw_piece_u32 lw_stored = lw_words;
  const volatile unsigned *const lw_places = (const volatile unsigned *)&lw_stored + lw_first;
  typedef double lw_two
      __attribute__((__vector_size__(16), __aligned__(8), __may_alias__, __unused__));
#if LW_PIECE_DOUBLES == 8
  lw_piece_f64 lw_rows[2];
  LW_UNROLL for (int lw_i = 0; lw_i < 2; lw_i++) __asm__(
      "vbroadcastf64x2 {%1, %0|%0, %1}\n\tvinsertf64x2 {$1, %2, %0, %0|%0, %0, %2, 1}\n\t"
      "vinsertf64x2 {$2, %3, %0, %0|%0, %0, %3, 2}\n\tvinsertf64x2 {$3, %4, %0, %0|%0, %0, %4, 3}" :
      "=v"(lw_rows[lw_i]) : "m"(*(const lw_two *)(lw_table + lw_places[lw_i * lw_step])),
      "m"(*(const lw_two *)(lw_table + lw_places[(lw_i + 2) * lw_step])),
      "m"(*(const lw_two *)(lw_table + lw_places[(lw_i + 4) * lw_step])),
      "m"(*(const lw_two *)(lw_table + lw_places[(lw_i + 6) * lw_step])));
  return (lw_piece_sum){LW_PIECE_512_OF("vunpcklpd", *lw_rows, "v"(lw_rows[0]), "v"(lw_rows[1])),
                        LW_PIECE_512_OF("vunpckhpd", *lw_rows, "v"(lw_rows[0]), "v"(lw_rows[1]))};
#elif LW_PIECE_DOUBLES == 4
  const lw_two lw_a = LW_PIECE_OPAQUE(+*(const lw_two *)(lw_table + lw_places[0])),
               lw_b = LW_PIECE_OPAQUE(+*(const lw_two *)(lw_table + lw_places[lw_step]));
  const lw_two lw_c = LW_PIECE_OPAQUE(+*(const lw_two *)(lw_table + lw_places[2 * lw_step])),
               lw_d = LW_PIECE_OPAQUE(+*(const lw_two *)(lw_table + lw_places[3 * lw_step]));
  const lw_piece_f64 lw_even =
      LW_PIECE_OPAQUE(((lw_piece_f64){lw_a[0], lw_a[1], lw_c[0], lw_c[1]}));
  const lw_piece_f64 lw_odd = LW_PIECE_OPAQUE(((lw_piece_f64){lw_b[0], lw_b[1], lw_d[0], lw_d[1]}));
  return (lw_piece_sum){{lw_even[0], lw_odd[0], lw_even[2], lw_odd[2]},
                        {lw_even[1], lw_odd[1], lw_even[3], lw_odd[3]}};
#else
  return (lw_piece_sum){{lw_table[lw_places[0]], lw_table[lw_places[lw_step]]},
                        {lw_table[lw_places[0] + 1], lw_table[lw_places[lw_step] + 1]}};
#endif
}

/* Added to a double, it leaves the nearest integer in the low bits. */
#define LW_PIECE_SHIFT 0x1.8p52

#define LW_PIECE_ABS(x) ((lw_piece_f64)((lw_piece_i64)(x) & 0x7fffffffffffffff))

#define LW_PIECE_ABSF(x) ((lw_piece_f32)((lw_piece_i32)(x) & 0x7fffffff))

/* x < high for an x without a sign, by the bits, so that no NaN raises a flag. */
#define LW_PIECE_BELOW(mask, x, high) ((mask)((high) - (__typeof__(x)){0}) > (mask)(x))

#define LW_PIECE_WITHIN(mask, x, low, high)                                                        \
  (~LW_PIECE_BELOW(mask, x, low) & LW_PIECE_BELOW(mask, x, high))
