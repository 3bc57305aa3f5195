/* Approximations of doubles, in lanes. See lanes_math.h. A value is computed as the sum of two
 * doubles, which takes fused multiply-add. Where the sum, plus or minus glibc's error and our own,
 * rounds to one double, that is glibc's too. */

#ifndef LW_PIECE_SETTLE
#define LW_PIECE_SETTLE(result, sum, margin) lw_piece_round_twice(result, sum, margin)
LW_LANES_INLINE unsigned lw_piece_round_twice(lw_piece_f64 *lw_result, lw_piece_sum lw_sum,
                                              lw_piece_f64 lw_margin) {
  *lw_result = lw_sum.lw_high + (lw_sum.lw_low - lw_margin);
  return LW_PIECE_BITS(*lw_result == lw_sum.lw_high + (lw_sum.lw_low + lw_margin));
}
/* a b + c and its rounding error, where the result is within a factor of 2 of c, or c is 0. */
LW_LANES_INLINE lw_piece_sum lw_piece_exact_fma(lw_piece_f64 lw_a, lw_piece_f64 lw_b,
                                                lw_piece_f64 lw_c) {
  const lw_piece_f64 lw_high = LW_PIECE_FMA(lw_a, lw_b, lw_c);
  return (lw_piece_sum){lw_high, LW_PIECE_FMA(lw_a, lw_b, lw_c - lw_high)};
}
#define LW_PIECE_LEAST(a, b) LW_PIECE_CHOOSE((a) < (b), +(a), (b) - (lw_piece_f64){0})
#endif

/* e^(x + tail) for |x| < 700, with a relative error below 2^-64. x is k/32 log 2 + r. */
LW_LANES_INLINE unsigned lw_piece_fine_exp(lw_piece_f64 *lw_result, lw_piece_f64 lw_x,
                                           lw_piece_f64 lw_tail, lw_piece_f64 lw_relative_margin) {
  const lw_piece_f64 lw_shifted = LW_PIECE_FMA(lw_x, 0x1.71547652b82fep5, LW_PIECE_SHIFT);
  const lw_piece_f64 lw_k = lw_shifted - LW_PIECE_SHIFT;
  const lw_piece_f64 lw_r_high = LW_PIECE_FMA(lw_k, -0x1.62e42fefa39efp-6, lw_x);
  const lw_piece_f64 lw_r_low = LW_PIECE_FMA(lw_k, -0x1.abc9e3b39803fp-61, lw_tail),
                     lw_r = lw_r_high + lw_r_low;
  const lw_piece_sum lw_power =
      lw_piece_look_up(lw_table_of_powers(), ((lw_piece_u32)lw_shifted & 31) * 2, 0, 2);
  const lw_piece_f64 lw_rest = LW_PIECE_FMA(
      lw_r * lw_r,
      LW_PIECE_POLYNOMIAL(lw_r, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040), lw_r_low);
  lw_piece_sum lw_sum = lw_piece_exact_fma(lw_power.lw_high, lw_r_high, lw_power.lw_high);
  lw_sum.lw_low =
      LW_PIECE_FMA(lw_power.lw_high, lw_rest,
                   LW_PIECE_FMA(lw_power.lw_low, lw_r, lw_power.lw_low) + lw_sum.lw_low);
  const unsigned lw_sure = LW_PIECE_SETTLE(lw_result, lw_sum, lw_sum.lw_high * lw_relative_margin);
  *lw_result = (lw_piece_f64)((lw_piece_u64)*lw_result + ((lw_piece_u64)lw_shifted >> 5 << 52));
  return lw_sure;
}

#define LW_LANES_EXP(ready, active, x)                                                             \
  LW_LANES_MAP(LW_LANES_IF_TRUSTED(lw_trusts_exp, lw_piece_exp, lw_each_exp, LW_PIECE_FUSES,       \
                                   lw_each_exp, 256, 106, 0xdee83abf, ready),                      \
               active, x, lw_lanes_x)
static signed char lw_trusts_exp LW_UNUSED;
LW_LANES_EACH(lw_each_exp, double, lw_r[lw_i] = __builtin_exp(lw_x[lw_i]))
/* glibc states 0.511 units. Its roundings before the last add up to a relative 7 * 2^-62. */
LW_PIECE_KERNEL(lw_piece_exp) {
  const lw_piece_f64 lw_size = LW_PIECE_ABS(lw_in.lw_f64), lw_zero = {0};
  const lw_piece_f64 lw_x =
      LW_PIECE_KEEP(LW_PIECE_WITHIN(lw_piece_i64, lw_size, 0x1p-60, 700.), +lw_in.lw_f64);
  return LW_PIECE_BITS(LW_PIECE_BELOW(lw_piece_i64, lw_size, 700.)) &
         lw_piece_fine_exp(&lw_out->lw_f64, lw_x, lw_zero, 0x1p-59 - lw_zero);
}

/* log x, with a relative error below 2^-64. x is 2^k m, and r = m / c - 1 is exact. Any bits give a
   finite value, and raise no flag but FE_INEXACT. */
#define LW_PIECE_IS_NORMAL(x) LW_PIECE_WITHIN(lw_piece_i64, x, 0x1p-1022, __builtin_inf())
LW_LANES_INLINE lw_piece_sum lw_piece_fine_log(lw_piece_f64 lw_x) {
  const lw_piece_u64 lw_moved = (lw_piece_u64)lw_x + (0x4000000000000000 - 0x3fe6a00000000000);
  const lw_piece_f64 lw_k = (lw_piece_f64)(lw_moved >> 52 | 0x4330000000000000) - (0x1p52 + 1024);
  const lw_piece_f64 lw_m = (lw_piece_f64)((lw_moved & 0xfffffffffffff) + 0x3fe6a00000000000);
  const lw_piece_sum lw_row =
      lw_piece_look_up(lw_table_of_logarithms(), (lw_piece_u32)(lw_moved >> 45 & 126), 0, 2);
  const lw_piece_f64 lw_inverse = (lw_row.lw_low + 0x1p45) - 0x1p45;
  const lw_piece_f64 lw_r = LW_PIECE_FMA(lw_m, lw_inverse, -1);
  const lw_piece_f64 lw_base = LW_PIECE_FMA(lw_k, 0x1.62e42fefa38p-1, lw_row.lw_high),
                     lw_linear = lw_base + lw_r;
  const lw_piece_f64 lw_tails =
      LW_PIECE_FMA(lw_row.lw_low - lw_inverse, 0x1p-30, lw_k * 0x1.ef35793c7673p-45);
  lw_piece_sum lw_sum = lw_piece_exact_fma(-0.5 * lw_r, lw_r, lw_linear);
  lw_sum.lw_low = LW_PIECE_FMA(lw_r * lw_r * lw_r,
                               LW_PIECE_POLYNOMIAL(lw_r, 1. / 3, -1. / 4, 1. / 5, -1. / 6, 1. / 7,
                                                   -1. / 8, 1. / 9, -1. / 10),
                               ((lw_base - lw_linear) + lw_r) + lw_tails + lw_sum.lw_low);
  return lw_sum;
}

#define LW_LANES_LOG(ready, active, x)                                                             \
  LW_LANES_MAP(LW_LANES_IF_TRUSTED(lw_trusts_log, lw_piece_log, lw_each_log, LW_PIECE_FUSES,       \
                                   lw_each_log, 256, 33, 0x686c0c99, ready),                       \
               active, x, lw_lanes_x)
static signed char lw_trusts_log LW_UNUSED;
LW_LANES_EACH(lw_each_log, double, lw_r[lw_i] = __builtin_log(lw_x[lw_i]))
/* glibc states an absolute error of 0.02 * 2^-56, and 0.007 units for a result below 1/16. */
LW_PIECE_KERNEL(lw_piece_log) {
  const lw_piece_sum lw_sum = lw_piece_fine_log(lw_in.lw_f64);
  const lw_piece_f64 lw_relative = LW_PIECE_ABS(lw_sum.lw_high) * 0x1p-57;
  return LW_PIECE_BITS(LW_PIECE_IS_NORMAL(lw_in.lw_f64)) &
         LW_PIECE_SETTLE(&lw_out->lw_f64, lw_sum, LW_PIECE_LEAST(lw_relative, 0x1p-61));
}

#define LW_LANES_POW(ready, active, x, y)                                                          \
  LW_LANES_MAP(LW_LANES_IF_TRUSTED(lw_trusts_pow, lw_piece_pow, lw_each_pow, LW_PIECE_FUSES,       \
                                   lw_each_pow, 256, 34, 0xadc532c4, ready),                       \
               active, x, y)
static signed char lw_trusts_pow LW_UNUSED;
LW_LANES_EACH(lw_each_pow, double, lw_r[lw_i] = __builtin_pow(lw_x[lw_i], lw_y[lw_i]))
/* glibc's error is that of its exp with one more rounding, and a relative 1.5 * 2^-68 |y log x|. */
LW_PIECE_KERNEL(lw_piece_pow) {
  const lw_piece_i64 lw_plain =
      LW_PIECE_IS_NORMAL(lw_in.lw_f64) &
      LW_PIECE_WITHIN(lw_piece_i64, LW_PIECE_ABS(lw_other->lw_f64), 0x1p-60, 0x1p60);
  const lw_piece_f64 lw_y = LW_PIECE_KEEP(lw_plain, +lw_other->lw_f64);
  const lw_piece_sum lw_log = lw_piece_fine_log(lw_in.lw_f64);
  const lw_piece_f64 lw_high = lw_log.lw_high + lw_log.lw_low,
                     lw_low = (lw_log.lw_high - lw_high) + lw_log.lw_low;
  const lw_piece_f64 lw_t = LW_PIECE_OPAQUE(lw_y * lw_high);
  const lw_piece_f64 lw_tail = LW_PIECE_FMA(lw_y, lw_low, LW_PIECE_FMA(lw_y, lw_high, -lw_t));
  const lw_piece_i64 lw_fits = LW_PIECE_ABS(lw_t) < 700;
  const lw_piece_f64 lw_kept = LW_PIECE_KEEP(lw_fits, +lw_t);
  return LW_PIECE_BITS(lw_plain & lw_fits) &
         lw_piece_fine_exp(&lw_out->lw_f64, lw_kept, LW_PIECE_KEEP(lw_fits, +lw_tail),
                           LW_PIECE_FMA(LW_PIECE_ABS(lw_kept), 0x1p-63, 0x1.4p-59));
}

/* x as k pi/32 + r, with the sine and cosine of the first part. */
#ifndef LW_PIECE_ANGLE
#define LW_PIECE_ANGLE(x) lw_piece_reduce_angle(x)
typedef struct {
  lw_piece_sum lw_sine, lw_cosine;
  lw_piece_f64 lw_size, lw_r_high, lw_r, lw_odd, lw_even; /* sin r - r_high, and cos r - 1 */
  unsigned lw_plain;
} lw_piece_angle;
LW_LANES_INLINE lw_piece_angle lw_piece_reduce_angle(lw_piece_f64 lw_any) {
  const lw_piece_i64 lw_plain =
      LW_PIECE_WITHIN(lw_piece_i64, LW_PIECE_ABS(lw_any), 0x1p-60, 0x1p20);
  const lw_piece_f64 lw_x = LW_PIECE_KEEP(lw_plain, lw_any);
  const lw_piece_f64 lw_shifted = LW_PIECE_FMA(lw_x, 0x1.45f306dc9c883p3, LW_PIECE_SHIFT),
                     lw_k = lw_shifted - LW_PIECE_SHIFT;
  const lw_piece_f64 lw_r_high = LW_PIECE_FMA(lw_k, -0x1.921fb54442d18p-4, lw_x);
  const lw_piece_f64 lw_r_low = lw_k * -0x1.1a62633145c07p-58, lw_r = lw_r_high + lw_r_low,
                     lw_square = lw_r * lw_r;
  const lw_piece_u32 lw_place = ((lw_piece_u32)lw_shifted & 63) * 2;
  return (lw_piece_angle){
      lw_piece_look_up(lw_table_of_sines(), lw_place, 0, 2),
      lw_piece_look_up(lw_table_of_sines() + 32, lw_place, 0, 2),
      LW_PIECE_ABS(lw_x),
      lw_r_high,
      lw_r,
      LW_PIECE_FMA(lw_r * lw_square,
                   LW_PIECE_POLYNOMIAL(lw_square, -1. / 6, 1. / 120, -1. / 5040, 1. / 362880),
                   lw_r_low),
      lw_square *
          LW_PIECE_POLYNOMIAL(lw_square, -1. / 2, 1. / 24, -1. / 720, 1. / 40320, -1. / 3628800),
      LW_PIECE_BITS(lw_plain)};
}
/* a cos r + b sin r. glibc states 0.548 units for a small result and otherwise 0.518; ours adds
   0.01. The last term of the margin is for the reduction, where the result is all but zero. */
LW_LANES_INLINE unsigned lw_piece_rotate(lw_piece_f64 *lw_result, const lw_piece_angle *lw_angle,
                                         lw_piece_sum lw_a, lw_piece_sum lw_b) {
  lw_piece_sum lw_sum = lw_piece_exact_fma(lw_b.lw_high, lw_angle->lw_r_high, lw_a.lw_high);
  lw_sum.lw_low += LW_PIECE_FMA(lw_b.lw_low, lw_angle->lw_r, lw_a.lw_low);
  lw_sum.lw_low = LW_PIECE_FMA(lw_a.lw_high, lw_angle->lw_even,
                               LW_PIECE_FMA(lw_b.lw_high, lw_angle->lw_odd, lw_sum.lw_low));
  const lw_piece_f64 lw_units =
      (lw_piece_f64)((lw_piece_i64)(lw_sum.lw_high + lw_sum.lw_low) & 0x7ff0000000000000) * 0x1p-56;
  return lw_angle->lw_plain & LW_PIECE_SETTLE(lw_result, lw_sum,
                                              LW_PIECE_FMA(lw_angle->lw_size, 0x1p-90,
                                                           LW_PIECE_LEAST(lw_units, 0x1p-58)));
}
LW_LANES_INLINE unsigned lw_piece_sine(lw_piece_f64 *lw_result, const lw_piece_angle *lw_angle) {
  return lw_piece_rotate(lw_result, lw_angle, lw_angle->lw_sine, lw_angle->lw_cosine);
}
LW_LANES_INLINE unsigned lw_piece_cosine(lw_piece_f64 *lw_result, const lw_piece_angle *lw_angle) {
  return lw_piece_rotate(lw_result, lw_angle, lw_angle->lw_cosine,
                         (lw_piece_sum){-lw_angle->lw_sine.lw_high, -lw_angle->lw_sine.lw_low});
}
#endif

#define LW_LANES_SIN(ready, active, x)                                                             \
  LW_LANES_MAP(LW_LANES_IF_TRUSTED(lw_trusts_sin, lw_piece_sin, lw_each_sin, LW_PIECE_FUSES,       \
                                   lw_each_sin, 256, 1143, 0x6c63390b, ready),                     \
               active, x, lw_lanes_x)
static signed char lw_trusts_sin LW_UNUSED;
LW_LANES_EACH(lw_each_sin, double, lw_r[lw_i] = __builtin_sin(lw_x[lw_i]))
LW_PIECE_KERNEL(lw_piece_sin) {
  const lw_piece_angle lw_angle = LW_PIECE_ANGLE(lw_in.lw_f64);
  return lw_piece_sine(&lw_out->lw_f64, &lw_angle);
}

#define LW_LANES_COS(ready, active, x)                                                             \
  LW_LANES_MAP(LW_LANES_IF_TRUSTED(lw_trusts_cos, lw_piece_cos, lw_each_cos, LW_PIECE_FUSES,       \
                                   lw_each_cos, 256, 2344, 0x5404a210, ready),                     \
               active, x, lw_lanes_x)
static signed char lw_trusts_cos LW_UNUSED;
LW_LANES_EACH(lw_each_cos, double, lw_r[lw_i] = __builtin_cos(lw_x[lw_i]))
LW_PIECE_KERNEL(lw_piece_cos) {
  const lw_piece_angle lw_angle = LW_PIECE_ANGLE(lw_in.lw_f64);
  return lw_piece_cosine(&lw_out->lw_f64, &lw_angle);
}

/* gcc calls this for the sine and cosine of one angle, and its bits are not always theirs. */
#define LW_LANES_SINCOS(ready, active, x, cosines)                                                 \
  LW_LANES_SINES(cosines,                                                                          \
                 LW_LANES_IF_TRUSTED(lw_trusts_sincos, lw_piece_sincos, lw_each_sincos,            \
                                     LW_PIECE_FUSES, lw_each_sincos, 256, 1143, 0x9cf4b39d,        \
                                     ready),                                                       \
                 active, x)
static signed char lw_trusts_sincos LW_UNUSED;
extern void lw_library_sincos(double, double *, double *) __asm__("sincos");
LW_LANES_EACH(lw_each_sincos, double, lw_library_sincos(lw_x[lw_i], &lw_r[lw_i], &lw_y[lw_i]))
LW_PIECE_KERNEL(lw_piece_sincos) {
  const lw_piece_angle lw_angle = LW_PIECE_ANGLE(lw_in.lw_f64);
  return lw_piece_sine(&lw_out->lw_f64, &lw_angle) & lw_piece_cosine(&lw_other->lw_f64, &lw_angle);
}
