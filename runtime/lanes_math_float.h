/* Approximations of floats, in lanes. See lanes_math.h. glibc computes most of these in double, and
 * so do we. Where our value, plus or minus a margin that covers the distance to glibc's, rounds to
 * one float, that is glibc's too. Its tanhf and erff work in float and err by a unit or more, so
 * those kernels round each step as it does. The coefficients of those two are from Sun's fdlibm,
 * and those of logf, sinf and cosf from Arm's Optimized Routines, as in glibc. */

/* The lanes of a piece of floats, as two pieces of doubles. */
#ifndef LW_PIECE_WIDEN
#define LW_PIECE_WIDEN(piece) ((lw_piece_pair){__builtin_convertvector(piece, lw_piece_wide)})
typedef double lw_piece_wide __attribute__((__vector_size__(2 * LW_PIECE_BYTES)));
typedef union {
  lw_piece_wide lw_whole;
  lw_piece_f64 lw_half[2];
} lw_piece_pair;
#define LW_PIECE_HALVES LW_UNROLL for (int lw_h = 0; lw_h < lw_halves; lw_h++)
/* Rounds twice, and returns the mask of the lanes where both agree. */
LW_LANES_INLINE lw_piece_i32 lw_piece_settle(lw_piece_f32 *lw_result, const lw_piece_f64 *lw_value,
                                             const lw_piece_f64 *lw_margin, int lw_halves) {
  lw_piece_pair lw_low, lw_high;
  lw_low.lw_half[1] = lw_high.lw_half[1] = (lw_piece_f64){0};
  LW_PIECE_HALVES {
    lw_low.lw_half[lw_h] = lw_value[lw_h] - lw_margin[lw_h];
    lw_high.lw_half[lw_h] = lw_value[lw_h] + lw_margin[lw_h];
  }
  *lw_result = __builtin_convertvector(lw_low.lw_whole, lw_piece_f32);
  return (lw_piece_i32)*lw_result ==
         (lw_piece_i32) __builtin_convertvector(lw_high.lw_whole, lw_piece_f32);
}
#endif

/* For |x| < 87, with a relative error below 2^-36.5. */
LW_LANES_INLINE lw_piece_f64 lw_piece_rough_exp(lw_piece_f64 lw_x) {
  const lw_piece_f64 lw_shifted = LW_PIECE_FMA(lw_x, 0x1.71547652b82fep0, LW_PIECE_SHIFT);
  const lw_piece_f64 lw_r = LW_PIECE_FMA(lw_shifted - LW_PIECE_SHIFT, -0x1.62e42fefa39efp-1, lw_x);
  const lw_piece_f64 lw_series = LW_PIECE_POLYNOMIAL(lw_r, 1, 1, 1. / 2, 1. / 6, 1. / 24, 1. / 120,
                                                     1. / 720, 1. / 5040, 1. / 40320, 1. / 362880);
  return (lw_piece_f64)((lw_piece_u64)lw_series + ((lw_piece_u64)lw_shifted << 52));
}

/* glibc's relative error is 1.69 * 2^-34. */
LW_LANES_INLINE lw_piece_i32 lw_piece_settle_exp(lw_piece_f32 *lw_result, lw_piece_f32 lw_x,
                                                 int lw_halves) {
  const lw_piece_pair lw_wide = LW_PIECE_WIDEN(lw_x);
  lw_piece_f64 lw_value[2], lw_margin[2];
  LW_PIECE_HALVES {
    lw_value[lw_h] = lw_piece_rough_exp(lw_wide.lw_half[lw_h]);
    lw_margin[lw_h] = lw_value[lw_h] * 0x1p-33;
  }
  return lw_piece_settle(lw_result, lw_value, lw_margin, lw_halves);
}

#define LW_LANES_EXPF(ready, active, x)                                                            \
  LW_LANES_MAP(LW_LANES_IF_TRUSTED(lw_trusts_expf, lw_piece_expf, lw_each_expf, 1, lw_each_expf,   \
                                   256, 432, 0x0008a264, ready),                                   \
               active, x, lw_lanes_x)
static signed char lw_trusts_expf LW_UNUSED;
LW_LANES_EACH(lw_each_expf, float, lw_r[lw_i] = __builtin_expf(lw_x[lw_i]))
LW_PIECE_KERNEL(lw_piece_expf) {
  const lw_piece_i32 lw_plain = LW_PIECE_BELOW(lw_piece_i32, LW_PIECE_ABSF(lw_in.lw_f32), 87.f);
  return LW_PIECE_BITS(lw_plain & lw_piece_settle_exp(&lw_out->lw_f32,
                                                      LW_PIECE_KEEP(lw_plain, +lw_in.lw_f32),
                                                      lw_halves));
}

/* x is 2^k m with m near 1, and log m = 2 atanh((m - 1) / (m + 1)). The relative error is below
   2^-39. Any bits give a finite value, and raise no flag but FE_INEXACT. */
LW_LANES_INLINE void lw_piece_rough_log(lw_piece_f64 *lw_value, lw_piece_f32 lw_x, int lw_halves) {
  const lw_piece_u32 lw_moved = (lw_piece_u32)lw_x - 0x3f3504f3;
  const lw_piece_pair lw_k = LW_PIECE_WIDEN((lw_piece_i32)lw_moved >> 23);
  const lw_piece_pair lw_m = LW_PIECE_WIDEN((lw_piece_f32)((lw_moved & 0x7fffff) + 0x3f3504f3));
  LW_PIECE_HALVES {
    const lw_piece_f64 lw_s = (lw_m.lw_half[lw_h] - 1) / (lw_m.lw_half[lw_h] + 1);
    lw_value[lw_h] = LW_PIECE_FMA(
        lw_s, LW_PIECE_POLYNOMIAL(lw_s * lw_s, 2, 2. / 3, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13),
        lw_k.lw_half[lw_h] * 0x1.62e42fefa39efp-1);
  }
}

#define LW_PIECE_IS_POSITIVE(x) LW_PIECE_WITHIN(lw_piece_i32, x, 0x1p-126f, __builtin_inff())

#define LW_LANES_LOGF(ready, active, x)                                                            \
  LW_LANES_MAP(LW_LANES_IF_TRUSTED(lw_trusts_logf, lw_piece_logf, lw_each_logf, 1, lw_each_logf,   \
                                   256, 401, 0xb168ff5c, ready),                                   \
               active, x, lw_lanes_x)
static signed char lw_trusts_logf LW_UNUSED;
LW_LANES_EACH(lw_each_logf, float, lw_r[lw_i] = __builtin_logf(lw_x[lw_i]))
/* glibc's error, 0.3 of a unit, is that of a short polynomial about one of 16 points. We use the
   same, so the margin need only cover roundings. Any bits raise no flag but FE_INEXACT. */
LW_PIECE_KERNEL(lw_piece_logf) {
  const lw_piece_u32 lw_moved = (lw_piece_u32)lw_in.lw_i32 - 0x3f330000,
                     lw_places = lw_moved >> 18 & 30;
  const lw_piece_pair lw_k = LW_PIECE_WIDEN((lw_piece_i32)lw_moved >> 23);
  const lw_piece_pair lw_m = LW_PIECE_WIDEN((lw_piece_f32)((lw_moved & 0x7fffff) + 0x3f330000));
  lw_piece_f64 lw_value[2], lw_margin[2];
  LW_PIECE_HALVES {
    const lw_piece_sum lw_row =
        lw_piece_look_up(lw_table_of_inverses(), lw_places, (long)lw_h * LW_PIECE_DOUBLES, 1);
    const lw_piece_f64 lw_r = LW_PIECE_FMA(lw_m.lw_half[lw_h], lw_row.lw_high, -1);
    const lw_piece_f64 lw_linear =
        LW_PIECE_FMA(lw_k.lw_half[lw_h], 0x1.62e42fefa39efp-1, lw_row.lw_low) + lw_r;
    lw_value[lw_h] = LW_PIECE_FMA(lw_r * lw_r,
                                  LW_PIECE_POLYNOMIAL(lw_r, -0x1.ffffef20a4123p-2,
                                                      0x1.5575b0be00b6ap-2, -0x1.00ea348b88334p-2),
                                  lw_linear);
    lw_margin[lw_h] = lw_value[lw_h] * 0x1p-44;
  }
  return LW_PIECE_BITS(LW_PIECE_IS_POSITIVE(lw_in.lw_f32) &
                       lw_piece_settle(&lw_out->lw_f32, lw_value, lw_margin, lw_halves));
}

#define LW_LANES_POWF(ready, active, x, y)                                                         \
  LW_LANES_MAP(LW_LANES_IF_TRUSTED(lw_trusts_powf, lw_piece_powf, lw_each_powf, LW_PIECE_FUSES,    \
                                   lw_each_powf, 256, 420, 0xcaf73761, ready),                     \
               active, x, y)
static signed char lw_trusts_powf LW_UNUSED;
LW_LANES_EACH(lw_each_powf, float, lw_r[lw_i] = __builtin_powf(lw_x[lw_i], lw_y[lw_i]))
/* glibc's relative error is 1.69 * 2^-34 + 1.83 * 2^-33 |y log x|. */
LW_PIECE_KERNEL(lw_piece_powf) {
  const lw_piece_i32 lw_plain =
      LW_PIECE_IS_POSITIVE(lw_in.lw_f32) & LW_PIECE_IS_POSITIVE(LW_PIECE_ABSF(lw_other->lw_f32));
  const lw_piece_pair lw_y = LW_PIECE_WIDEN(LW_PIECE_KEEP(lw_plain, +lw_other->lw_f32));
  lw_piece_f64 lw_value[2], lw_margin[2];
  unsigned lw_modest = 0;
  lw_piece_rough_log(lw_value, lw_in.lw_f32, lw_halves);
  LW_PIECE_HALVES {
    const lw_piece_f64 lw_product = lw_y.lw_half[lw_h] * lw_value[lw_h];
    const lw_piece_i64 lw_fits = LW_PIECE_ABS(lw_product) < 87;
    const lw_piece_f64 lw_t = LW_PIECE_KEEP(lw_fits, +lw_product);
    lw_modest |= LW_PIECE_BITS(lw_fits) << lw_h * LW_PIECE_DOUBLES;
    lw_value[lw_h] = lw_piece_rough_exp(lw_t);
    lw_margin[lw_h] = lw_value[lw_h] * LW_PIECE_FMA(LW_PIECE_ABS(lw_t), 0x1.2p-32, 0x1.2p-33);
  }
  return lw_modest &
         LW_PIECE_BITS(lw_plain & lw_piece_settle(&lw_out->lw_f32, lw_value, lw_margin, lw_halves));
}

/* glibc's error, 0.06 of a unit, is all but wholly that of its two polynomials. We use the same, so
   the margin need only cover the reduction. Either result may be left out. */
LW_LANES_INLINE unsigned lw_piece_circularf(lw_piece_f32 *lw_sine, lw_piece_f32 *lw_cosine,
                                            lw_piece_f32 lw_x, int lw_halves) {
  lw_piece_i32 lw_sure = LW_PIECE_WITHIN(lw_piece_i32, LW_PIECE_ABSF(lw_x), 0x1p-100f, 0x1p17f);
  const lw_piece_pair lw_wide = LW_PIECE_WIDEN(LW_PIECE_KEEP(lw_sure, lw_x));
  lw_piece_f64 lw_value[2][2], lw_margin[2][2];
  LW_PIECE_HALVES {
    const lw_piece_f64 lw_angle = lw_wide.lw_half[lw_h];
    const lw_piece_f64 lw_shifted = LW_PIECE_FMA(lw_angle, 0x1.45f306dc9c883p-1, LW_PIECE_SHIFT);
    const lw_piece_f64 lw_r =
        LW_PIECE_FMA(lw_shifted - LW_PIECE_SHIFT, -0x1.921fb54442d18p0, lw_angle);
    const lw_piece_f64 lw_odd =
        lw_r * LW_PIECE_POLYNOMIAL(lw_r * lw_r, 1, -0x1.555545995a603p-3, 0x1.1107605230bc4p-7,
                                   -0x1.994eb3774cf24p-13);
    const lw_piece_f64 lw_even =
        LW_PIECE_POLYNOMIAL(lw_r * lw_r, 1, -0x1.ffffffd0c621cp-2, 0x1.55553e1068f19p-5,
                            -0x1.6c087e89a359dp-10, 0x1.99343027bf8c3p-16);
    LW_UNROLL for (int lw_i = 0; lw_i < 2; lw_i++) {
      const lw_piece_u64 lw_quadrant = (lw_piece_u64)lw_shifted + lw_i;
      const lw_piece_f64 lw_chosen = LW_PIECE_CHOOSE(-(lw_quadrant & 1), +lw_even, lw_odd);
      lw_value[lw_i][lw_h] = (lw_piece_f64)((lw_piece_u64)lw_chosen ^ (lw_quadrant & 2) << 62);
      lw_margin[lw_i][lw_h] = LW_PIECE_FMA(LW_PIECE_ABS(lw_angle), 0x1p-49, lw_i * 0x1p-49);
    }
  }
  if (lw_sine)
    lw_sure &= lw_piece_settle(lw_sine, lw_value[0], lw_margin[0], lw_halves);
  if (lw_cosine)
    lw_sure &= lw_piece_settle(lw_cosine, lw_value[1], lw_margin[1], lw_halves);
  return LW_PIECE_BITS(lw_sure);
}

#define LW_LANES_SINF(ready, active, x)                                                            \
  LW_LANES_MAP(LW_LANES_IF_TRUSTED(lw_trusts_sinf, lw_piece_sinf, lw_each_sinf, 1, lw_each_sinf,   \
                                   256, 378, 0xaae983f6, ready),                                   \
               active, x, lw_lanes_x)
static signed char lw_trusts_sinf LW_UNUSED;
LW_LANES_EACH(lw_each_sinf, float, lw_r[lw_i] = __builtin_sinf(lw_x[lw_i]))
LW_PIECE_KERNEL(lw_piece_sinf) {
  return lw_piece_circularf(&lw_out->lw_f32, 0, lw_in.lw_f32, lw_halves);
}

#define LW_LANES_COSF(ready, active, x)                                                            \
  LW_LANES_MAP(LW_LANES_IF_TRUSTED(lw_trusts_cosf, lw_piece_cosf, lw_each_cosf, 1, lw_each_cosf,   \
                                   256, 2061, 0x2b68b2af, ready),                                  \
               active, x, lw_lanes_x)
static signed char lw_trusts_cosf LW_UNUSED;
LW_LANES_EACH(lw_each_cosf, float, lw_r[lw_i] = __builtin_cosf(lw_x[lw_i]))
LW_PIECE_KERNEL(lw_piece_cosf) {
  return lw_piece_circularf(0, &lw_out->lw_f32, lw_in.lw_f32, lw_halves);
}

#define LW_LANES_SINCOSF(ready, active, x, cosines)                                                \
  LW_LANES_SINES(cosines,                                                                          \
                 LW_LANES_IF_TRUSTED(lw_trusts_sincosf, lw_piece_sincosf, lw_each_sincosf, 1,      \
                                     lw_each_sincosf, 256, 378, 0x1587a2d3, ready),                \
                 active, x)
static signed char lw_trusts_sincosf LW_UNUSED;
extern void lw_library_sincosf(float, float *, float *) __asm__("sincosf");
LW_LANES_EACH(lw_each_sincosf, float, lw_library_sincosf(lw_x[lw_i], &lw_r[lw_i], &lw_y[lw_i]))
LW_PIECE_KERNEL(lw_piece_sincosf) {
  return lw_piece_circularf(&lw_out->lw_f32, &lw_other->lw_f32, lw_in.lw_f32, lw_halves);
}

#define LW_PIECE_TIMES(a, b) LW_PIECE_OPAQUE((a) * (b))

/* For an odd function that is 1 from `limit` on: |x|, at most the limit. Lanes that are tiny or not
   finite become zero, and are left out of lw_plain. */
LW_LANES_INLINE lw_piece_f32 lw_piece_saturate(lw_piece_f32 lw_x, float lw_limit,
                                               lw_piece_i32 *lw_plain) {
  const lw_piece_f32 lw_size = LW_PIECE_ABSF(lw_x);
  *lw_plain = LW_PIECE_WITHIN(lw_piece_i32, lw_size, 0x1p-27f, __builtin_inff()) |
              ((lw_piece_i32)lw_size == 0);
  const lw_piece_f32 lw_kept = LW_PIECE_KEEP(*lw_plain, +lw_size);
  return LW_PIECE_CHOOSE(lw_kept < lw_limit, +lw_kept, lw_limit - (lw_piece_f32){0});
}

#define LW_PIECE_SIGNED_AS(size, x)                                                                \
  ((lw_piece_f32)((lw_piece_u32)LW_PIECE_ABSF(size) | ((lw_piece_u32)(x) & 1u << 31)))

/* Horner's rule, never fused, with the first row of coefficients where the mask is set. */
LW_LANES_INLINE lw_piece_f32 lw_piece_horner(lw_piece_f32 lw_x, lw_piece_i32 lw_which,
                                             const float *lw_yes, const float *lw_no, int lw_n) {
  lw_piece_f32 lw_sum = LW_PIECE_CHOOSE(lw_which, lw_yes[lw_n - 1] - (lw_piece_f32){0},
                                        lw_no[lw_n - 1] - (lw_piece_f32){0});
  LW_UNROLL for (int lw_i = lw_n - 2; lw_i >= 0; lw_i--) lw_sum =
      LW_PIECE_TIMES(lw_sum, lw_x) +
      LW_PIECE_CHOOSE(lw_which, lw_yes[lw_i] - (lw_piece_f32){0}, lw_no[lw_i] - (lw_piece_f32){0});
  return lw_sum;
}

#define LW_LANES_TANHF(ready, active, x)                                                           \
  LW_LANES_MAP(LW_LANES_IF_TRUSTED(lw_trusts_tanhf, lw_piece_tanhf, lw_each_tanhf, 1,              \
                                   lw_probe_tanhf, 2048, 16, 0xa22db30b, ready),                   \
               active, x, lw_lanes_x)
static signed char lw_trusts_tanhf LW_UNUSED;
LW_LANES_EACH(lw_each_tanhf, float, lw_r[lw_i] = __builtin_tanhf(lw_x[lw_i]))
/* Fusing in expm1f seldom shows through tanhf, so the fingerprint takes both. */
LW_LANES_EACH(lw_probe_tanhf, float,
              (lw_r[lw_i] = __builtin_tanhf(lw_x[lw_i]),
               lw_y[lw_i] = __builtin_expm1f(lw_y[lw_i] / 4)))
/* From t = expm1(u), where u is 2 |x| from 1 on and -2 |x| below. u is k log 2 + r + c. */
LW_PIECE_KERNEL(lw_piece_tanhf) {
  static const float lw_q[] = {1,
                               -3.3333335072e-02f,
                               1.5873016091e-03f,
                               -7.9365076090e-05f,
                               4.0082177293e-06f,
                               -2.0109921195e-07f};
  const lw_piece_f32 lw_one = 1 - (lw_piece_f32){0};
  lw_piece_i32 lw_plain;
  const lw_piece_f32 lw_size = lw_piece_saturate(lw_in.lw_f32, 10, &lw_plain),
                     lw_twice = lw_size + lw_size;
  const lw_piece_i32 lw_below = lw_size < 1;
  const lw_piece_f32 lw_u = LW_PIECE_CHOOSE(lw_below, -lw_twice, lw_twice);
  const lw_piece_i32 lw_count =
      __builtin_convertvector(LW_PIECE_TIMES(lw_twice, 1.4426950216f) + 0.5f, lw_piece_i32) &
      (lw_twice > 0x1.62e43p-2f);
  const lw_piece_i32 lw_k = (lw_count ^ lw_below) - lw_below;
  const lw_piece_f32 lw_steps = __builtin_convertvector(lw_k, lw_piece_f32);
  const lw_piece_f32 lw_high = lw_u - LW_PIECE_TIMES(lw_steps, 6.9313812256e-01f);
  const lw_piece_f32 lw_low = LW_PIECE_TIMES(lw_steps, 9.0580006145e-06f);
  const lw_piece_f32 lw_r = lw_high - lw_low, lw_c = (lw_high - lw_r) - lw_low;
  const lw_piece_f32 lw_h = LW_PIECE_TIMES(lw_r, lw_r * 0.5f);
  const lw_piece_f32 lw_p = lw_piece_horner(lw_h, (lw_piece_i32){0}, lw_q, lw_q, 6);
  const lw_piece_f32 lw_w = 3 - LW_PIECE_TIMES(lw_p, lw_r * 0.5f);
  const lw_piece_f32 lw_e = LW_PIECE_TIMES(lw_h, (lw_p - lw_w) / (6 - LW_PIECE_TIMES(lw_r, lw_w)));
  const lw_piece_f32 lw_reduced = lw_r - (LW_PIECE_TIMES(lw_r, lw_e - lw_c) - lw_c - lw_h);
  /* 2^k (1 + reduced) - 1. The 1 is taken off before the scaling, unless k < -1. */
  const lw_piece_i32 lw_late = lw_k < -1;
  const lw_piece_f32 lw_before = (lw_piece_f32)((127 - lw_k) << 23 & ~lw_late);
  const lw_piece_f32 lw_t =
      LW_PIECE_TIMES((1 - lw_before) + lw_reduced, (lw_piece_f32)((127 + lw_k) << 23)) -
      (lw_piece_f32)(lw_late & (lw_piece_i32)lw_one);
  const lw_piece_f32 lw_ratio = LW_PIECE_CHOOSE(lw_below, +lw_t, lw_one + lw_one) / (lw_t + 2);
  lw_out->lw_f32 =
      LW_PIECE_SIGNED_AS(LW_PIECE_CHOOSE(lw_below, +lw_ratio, 1 - lw_ratio), lw_in.lw_f32);
  return LW_PIECE_BITS(lw_plain);
}

#define LW_LANES_ERFF(ready, active, x)                                                            \
  LW_LANES_MAP(LW_LANES_IF_TRUSTED(lw_trusts_erff, lw_piece_erff, lw_each_erff, 1, lw_each_erff,   \
                                   2048, 13, 0xbafd24ff, ready),                                   \
               active, x, lw_lanes_x)
static signed char lw_trusts_erff LW_UNUSED;
LW_LANES_EACH(lw_each_erff, float, lw_r[lw_i] = __builtin_erff(lw_x[lw_i]))
/* A ratio of polynomials for each of four ranges: the numerators come first. */
LW_PIECE_KERNEL(lw_piece_erff) {
  static const float lw_c[8][9] = {
      {0x1.06eba8p-3f, -0x1.4cd7d6p-2f, -0x1.d2a51ep-6f, -0x1.7a2912p-8f, -0x1.8ead62p-16f},
      {-0x1.359b8cp-9f, 0x1.a8d00ap-2f, -0x1.7d241p-2f, 0x1.45fca8p-2f, -0x1.c63984p-4f,
       0x1.22a366p-5f, -0x1.1bf38p-9f},
      {-0x1.434126p-7f, -0x1.63416ep-1f, -0x1.51e044p+3f, -0x1.f300aep+5f, -0x1.44cb18p+7f,
       -0x1.7135cep+7f, -0x1.452656p+6f, -0x1.3a0efcp+3f},
      {-0x1.434124p-7f, -0x1.993ba8p-1f, -0x1.1c2096p+4f, -0x1.4145d4p+7f, -0x1.3ec882p+9f,
       -0x1.004616p+10f, -0x1.e384eap+8f},
      {1, 0x1.97779cp-2f, 0x1.0a54c6p-4f, 0x1.4d022cp-8f, 0x1.15dc92p-13f, -0x1.09c434p-18f},
      {1, 0x1.b3e662p-4f, 0x1.14af0ap-1f, 0x1.2635cep-4f, 0x1.02660ep-3f, 0x1.bedc26p-7f,
       0x1.88b546p-7f},
      {1, 0x1.3a6b9cp+4f, 0x1.1350c6p+7f, 0x1.b290dep+8f, 0x1.42b192p+9f, 0x1.ad0216p+8f,
       0x1.b28a3ep+6f, 0x1.a47ef8p+2f, -0x1.eeff2ep-5f},
      {1, 0x1.e568b2p+4f, 0x1.45cae2p+8f, 0x1.802eb2p+10f, 0x1.8ffb76p+11f, 0x1.3f219cp+11f,
       0x1.da874ep+8f, -0x1.670e24p+4f}};
  lw_piece_i32 lw_plain;
  const lw_piece_f32 lw_size = lw_piece_saturate(lw_in.lw_f32, 4, &lw_plain);
  const lw_piece_i32 lw_first = lw_size < 0.84375f, lw_far = lw_size >= 1.25f;
  const lw_piece_f32 lw_s = LW_PIECE_CHOOSE(lw_first, lw_size * lw_size, lw_size - 1);
  const lw_piece_f32 lw_ratio = lw_piece_horner(lw_s, lw_first, lw_c[0], lw_c[1], 7) /
                                lw_piece_horner(lw_s, lw_first, lw_c[4], lw_c[5], 7);
  lw_piece_f32 lw_value = LW_PIECE_CHOOSE(lw_first, lw_size + LW_PIECE_TIMES(lw_size, lw_ratio),
                                          8.4506291151e-01f + lw_ratio);
  if (LW_PIECE_BITS(lw_far)) {
    const lw_piece_f32 lw_x =
        LW_PIECE_OPAQUE(LW_PIECE_CHOOSE(lw_far, +lw_size, 2 - (lw_piece_f32){0}));
    const lw_piece_f32 lw_v = 1 / (lw_x * lw_x),
                       lw_head = (lw_piece_f32)((lw_piece_i32)lw_x & ~0xfff);
    const lw_piece_i32 lw_third = (lw_piece_i32)lw_x < 0x4036db6e;
    const lw_piece_f32 lw_rest = lw_piece_horner(lw_v, lw_third, lw_c[2], lw_c[3], 8) /
                                 lw_piece_horner(lw_v, lw_third, lw_c[6], lw_c[7], 9);
    lw_piece_f32 lw_a, lw_b;
    lw_plain &=
        ~lw_far |
        (lw_piece_settle_exp(&lw_a, -0.5625f - LW_PIECE_TIMES(lw_head, lw_head), lw_halves) &
         lw_piece_settle_exp(&lw_b, LW_PIECE_TIMES(lw_head - lw_x, lw_head + lw_x) + lw_rest,
                             lw_halves));
    lw_value = LW_PIECE_CHOOSE(lw_far, 1 - lw_a * lw_b / lw_x, lw_value);
  }
  lw_out->lw_f32 = LW_PIECE_SIGNED_AS(lw_value, lw_in.lw_f32);
  return LW_PIECE_BITS(lw_plain);
}
