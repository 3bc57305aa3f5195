/* The functions whose results IEEE 754 fixes, in lanes. See lanes_math.h. Each macro that is a
 * kernel's body takes the member of lw_piece_any to work on. */

/* All ones in the lanes, of so many bytes, whose bits are set. */
LW_LANES_INLINE lw_piece_i32 lw_piece_mask(unsigned lw_bits, int lw_bytes) {
  static const int lw_powers[2][16] = {
      {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768},
      {1, 1, 2, 2, 4, 4, 8, 8, 16, 16, 32, 32, 64, 64, 128, 128}};
  const lw_piece_i32 lw_own = *(const lw_piece_part *)lw_powers[lw_bytes == 8];
  return ((int)lw_bits & lw_own) == lw_own;
}

/* Under SSE2, gcc would combine comparisons of doubles lane by lane. */
#define LW_PIECE_WHERE(test) LW_PIECE_OPAQUE((lw_piece_i32)(test))

/* Declares lw_x, which is zero in inactive lanes, and constants of its type. */
#define LW_PIECE_TAKE(member)                                                                      \
  typedef __typeof__(+lw_in.member) lw_real;                                                       \
  const lw_piece_i32 lw_on = lw_piece_mask(lw_active, sizeof lw_in.member[0]);                     \
  const lw_piece_i32 lw_sign LW_UNUSED = (lw_piece_i32)(-(lw_real){0});                            \
  lw_real lw_x = LW_PIECE_KEEP(lw_on, +lw_in.member)

#define LW_PIECE_SIGN(member, signs)                                                               \
  const lw_piece_i32 lw_sign = sizeof lw_in.member[0] == 4                                         \
                                   ? (lw_piece_i32)((lw_piece_u32){0} + (1u << 31))                \
                                   : (lw_piece_i32)((lw_piece_u64){0} + (1ul << 63));              \
  lw_out->lw_i32 = (lw_in.lw_i32 & ~lw_sign) | ((signs) & lw_sign);                                \
  return ~0u

/* The library sets errno for the negative lanes. */
#ifdef __AVX__
#define LW_PIECE_IN_PLACE(instruction, x) __asm__("v" instruction " %0, %0" : "+v"(x))
#elif defined __x86_64__
#define LW_PIECE_IN_PLACE(instruction, x) __asm__(instruction " %0, %0" : "+x"(x))
#else
#define LW_PIECE_IN_PLACE(instruction, x) (void)0
#endif
#define LW_PIECE_ROOT(member, instruction)                                                         \
  LW_PIECE_TAKE(member);                                                                           \
  const unsigned lw_negative = LW_PIECE_BITS(lw_x);                                                \
  LW_PIECE_IN_PLACE(instruction, lw_x);                                                            \
  lw_out->member = lw_x;                                                                           \
  return ~lw_negative

/* Of two zeros, glibc returns the second and clang's own code the first. C allows either, and gcc
   may swap the arguments of a call, so the caller passes them in the order that it wants. */
#ifdef __clang__
#define LW_PIECE_ORDERED(instruction, x, y) LW_PIECE_BUILT_IN(instruction)(y, x)
#define LW_LANES_EXTREME(name, library) __builtin_##name
#else
#define LW_PIECE_ORDERED(instruction, x, y) LW_PIECE_BUILT_IN(instruction)(x, y)
#define LW_LANES_EXTREME(name, library) library
#endif
#define LW_PIECE_EXTREME(member, instruction)                                                      \
  LW_PIECE_TAKE(member);                                                                           \
  lw_real lw_y = LW_PIECE_KEEP(lw_on, +lw_other->member);                                          \
  const lw_piece_i32 lw_numbers = LW_PIECE_WHERE(lw_x == lw_x) & LW_PIECE_WHERE(lw_y == lw_y);     \
  lw_x = LW_PIECE_KEEP(lw_numbers, lw_x);                                                          \
  lw_y = LW_PIECE_KEEP(lw_numbers, lw_y);                                                          \
  lw_out->member = LW_PIECE_ON_X86(LW_PIECE_ORDERED(instruction, lw_x, lw_y), lw_x);               \
  return LW_PIECE_BITS((lw_real)lw_numbers)

/* Rounds the size of x to the nearest by an addition, then moves it by 1 where `up` or `down`
   holds. The library takes NaNs, and numbers too large for a fraction. */
#define LW_PIECE_BY_ADDITION(member, up, down)                                                     \
  LW_PIECE_TAKE(member);                                                                           \
  const lw_real lw_one = 1 - (lw_real){0};                                                         \
  const lw_real lw_large = sizeof lw_x[0] == 4 ? lw_one * 0x1p23f : lw_one * 0x1p52f;              \
  const lw_piece_i32 lw_numbers = LW_PIECE_WHERE(lw_x == lw_x);                                    \
  lw_x = LW_PIECE_KEEP(lw_numbers, lw_x);                                                          \
  const lw_piece_i32 lw_small =                                                                    \
      LW_PIECE_WHERE((lw_real)((lw_piece_i32)lw_x & ~lw_sign) < lw_large);                         \
  const lw_real lw_size = LW_PIECE_KEEP(lw_small, (lw_real)((lw_piece_i32)lw_x & ~lw_sign));       \
  const lw_real lw_near = LW_PIECE_OPAQUE(LW_PIECE_OPAQUE(lw_size + lw_large) - lw_large);         \
  const lw_real lw_moved =                                                                         \
      lw_near + (lw_real)((up) & (lw_piece_i32)lw_one) - (lw_real)((down) & (lw_piece_i32)lw_one); \
  lw_out->lw_i32 = (lw_piece_i32)lw_moved | ((lw_piece_i32)lw_x & lw_sign);                        \
  return LW_PIECE_BITS((lw_real)(lw_numbers & lw_small))

#define LW_PIECE_ROUND(member)                                                                     \
  LW_PIECE_BY_ADDITION(member, LW_PIECE_WHERE(lw_size - lw_near == 0.5f), lw_sign & 0)

/* `mode` is the operand of SSE4.1's instruction: 9 down, 10 up, 11 to zero, 4 as the modes say. */
#ifdef __SSE4_1__
#define LW_LANES_IF_ROUNDING(ready) 1, (void)(ready)
#define LW_PIECE_ROUNDING(member, instruction, mode)                                               \
  LW_PIECE_TAKE(member);                                                                           \
  lw_out->member = LW_PIECE_BUILT_IN(instruction)(lw_x, mode);                                     \
  return ~0u
#else
#define LW_LANES_IF_ROUNDING(ready) ready, (ready) = LW_LANES_ARE_READY
#define LW_PIECE_OUTWARD(mode)                                                                     \
  ((mode) == 9 ? LW_PIECE_WHERE(lw_x < 0) : (mode) == 10 ? LW_PIECE_WHERE(lw_x > 0) : lw_sign & 0)
#define LW_PIECE_ROUNDING(member, instruction, mode)                                               \
  LW_PIECE_BY_ADDITION(member, LW_PIECE_WHERE(lw_near < lw_size) & LW_PIECE_OUTWARD(mode),         \
                       LW_PIECE_WHERE(lw_near > lw_size) & ~LW_PIECE_OUTWARD(mode) &               \
                           -((mode) != 4))
#endif

#define LW_LANES_FABSF(ready, active, x)                                                           \
  LW_LANES_MAP(lw_piece_fabsf, lw_each_fabsf, 1, (void)(ready), active, x, lw_lanes_x)
LW_LANES_EACH(lw_each_fabsf, float, lw_r[lw_i] = __builtin_fabsf(lw_x[lw_i]))
LW_PIECE_KERNEL(lw_piece_fabsf) { LW_PIECE_SIGN(lw_f32, 0); }

#define LW_LANES_COPYSIGNF(ready, active, x, y)                                                    \
  LW_LANES_MAP(lw_piece_copysignf, lw_each_copysignf, 1, (void)(ready), active, x, y)
LW_LANES_EACH(lw_each_copysignf, float, lw_r[lw_i] = __builtin_copysignf(lw_x[lw_i], lw_y[lw_i]))
LW_PIECE_KERNEL(lw_piece_copysignf) { LW_PIECE_SIGN(lw_f32, lw_other->lw_i32); }

#define LW_LANES_SQRTF(ready, active, x)                                                           \
  LW_LANES_MAP(lw_piece_sqrtf, lw_each_sqrtf, LW_PIECE_ON_X86(1, 0), (void)(ready), active, x,     \
               lw_lanes_x)
LW_LANES_EACH(lw_each_sqrtf, float, lw_r[lw_i] = __builtin_sqrtf(lw_x[lw_i]))
LW_PIECE_KERNEL(lw_piece_sqrtf) { LW_PIECE_ROOT(lw_f32, "sqrtps"); }

#define LW_LANES_FMINF(ready, active, x, y)                                                        \
  LW_LANES_MAP(lw_piece_fminf, lw_each_fminf, LW_PIECE_ON_X86(1, 0), (void)(ready), active, x, y)
extern float lw_library_fminf(float, float) __asm__("fminf");
LW_LANES_EACH(lw_each_fminf, float,
              lw_r[lw_i] = LW_LANES_EXTREME(fminf, lw_library_fminf)(lw_x[lw_i], lw_y[lw_i]))
LW_PIECE_KERNEL(lw_piece_fminf) { LW_PIECE_EXTREME(lw_f32, minps); }

#define LW_LANES_FMAXF(ready, active, x, y)                                                        \
  LW_LANES_MAP(lw_piece_fmaxf, lw_each_fmaxf, LW_PIECE_ON_X86(1, 0), (void)(ready), active, x, y)
extern float lw_library_fmaxf(float, float) __asm__("fmaxf");
LW_LANES_EACH(lw_each_fmaxf, float,
              lw_r[lw_i] = LW_LANES_EXTREME(fmaxf, lw_library_fmaxf)(lw_x[lw_i], lw_y[lw_i]))
LW_PIECE_KERNEL(lw_piece_fmaxf) { LW_PIECE_EXTREME(lw_f32, maxps); }

#define LW_LANES_FLOORF(ready, active, x)                                                          \
  LW_LANES_MAP(lw_piece_floorf, lw_each_floorf, LW_LANES_IF_ROUNDING(ready), active, x, lw_lanes_x)
LW_LANES_EACH(lw_each_floorf, float, lw_r[lw_i] = __builtin_floorf(lw_x[lw_i]))
LW_PIECE_KERNEL(lw_piece_floorf) { LW_PIECE_ROUNDING(lw_f32, roundps, 9); }

#define LW_LANES_CEILF(ready, active, x)                                                           \
  LW_LANES_MAP(lw_piece_ceilf, lw_each_ceilf, LW_LANES_IF_ROUNDING(ready), active, x, lw_lanes_x)
LW_LANES_EACH(lw_each_ceilf, float, lw_r[lw_i] = __builtin_ceilf(lw_x[lw_i]))
LW_PIECE_KERNEL(lw_piece_ceilf) { LW_PIECE_ROUNDING(lw_f32, roundps, 10); }

#define LW_LANES_TRUNCF(ready, active, x)                                                          \
  LW_LANES_MAP(lw_piece_truncf, lw_each_truncf, LW_LANES_IF_ROUNDING(ready), active, x, lw_lanes_x)
LW_LANES_EACH(lw_each_truncf, float, lw_r[lw_i] = __builtin_truncf(lw_x[lw_i]))
LW_PIECE_KERNEL(lw_piece_truncf) { LW_PIECE_ROUNDING(lw_f32, roundps, 11); }

#define LW_LANES_RINTF(ready, active, x)                                                           \
  LW_LANES_MAP(lw_piece_rintf, lw_each_rintf, LW_LANES_IF_ROUNDING(ready), active, x, lw_lanes_x)
LW_LANES_EACH(lw_each_rintf, float, lw_r[lw_i] = __builtin_rintf(lw_x[lw_i]))
LW_PIECE_KERNEL(lw_piece_rintf) { LW_PIECE_ROUNDING(lw_f32, roundps, 4); }

#define LW_LANES_ROUNDF(ready, active, x)                                                          \
  LW_LANES_MAP(lw_piece_roundf, lw_each_roundf, ready, (ready) = LW_LANES_ARE_READY, active, x,    \
               lw_lanes_x)
LW_LANES_EACH(lw_each_roundf, float, lw_r[lw_i] = __builtin_roundf(lw_x[lw_i]))
LW_PIECE_KERNEL(lw_piece_roundf) { LW_PIECE_ROUND(lw_f32); }

#define LW_LANES_FABS(ready, active, x)                                                            \
  LW_LANES_MAP(lw_piece_fabs, lw_each_fabs, 1, (void)(ready), active, x, lw_lanes_x)
LW_LANES_EACH(lw_each_fabs, double, lw_r[lw_i] = __builtin_fabs(lw_x[lw_i]))
LW_PIECE_KERNEL(lw_piece_fabs) { LW_PIECE_SIGN(lw_f64, 0); }

#define LW_LANES_COPYSIGN(ready, active, x, y)                                                     \
  LW_LANES_MAP(lw_piece_copysign, lw_each_copysign, 1, (void)(ready), active, x, y)
LW_LANES_EACH(lw_each_copysign, double, lw_r[lw_i] = __builtin_copysign(lw_x[lw_i], lw_y[lw_i]))
LW_PIECE_KERNEL(lw_piece_copysign) { LW_PIECE_SIGN(lw_f64, lw_other->lw_i32); }

#define LW_LANES_SQRT(ready, active, x)                                                            \
  LW_LANES_MAP(lw_piece_sqrt, lw_each_sqrt, LW_PIECE_ON_X86(1, 0), (void)(ready), active, x,       \
               lw_lanes_x)
LW_LANES_EACH(lw_each_sqrt, double, lw_r[lw_i] = __builtin_sqrt(lw_x[lw_i]))
LW_PIECE_KERNEL(lw_piece_sqrt) { LW_PIECE_ROOT(lw_f64, "sqrtpd"); }

#define LW_LANES_FMIN(ready, active, x, y)                                                         \
  LW_LANES_MAP(lw_piece_fmin, lw_each_fmin, LW_PIECE_ON_X86(1, 0), (void)(ready), active, x, y)
extern double lw_library_fmin(double, double) __asm__("fmin");
LW_LANES_EACH(lw_each_fmin, double,
              lw_r[lw_i] = LW_LANES_EXTREME(fmin, lw_library_fmin)(lw_x[lw_i], lw_y[lw_i]))
LW_PIECE_KERNEL(lw_piece_fmin) { LW_PIECE_EXTREME(lw_f64, minpd); }

#define LW_LANES_FMAX(ready, active, x, y)                                                         \
  LW_LANES_MAP(lw_piece_fmax, lw_each_fmax, LW_PIECE_ON_X86(1, 0), (void)(ready), active, x, y)
extern double lw_library_fmax(double, double) __asm__("fmax");
LW_LANES_EACH(lw_each_fmax, double,
              lw_r[lw_i] = LW_LANES_EXTREME(fmax, lw_library_fmax)(lw_x[lw_i], lw_y[lw_i]))
LW_PIECE_KERNEL(lw_piece_fmax) { LW_PIECE_EXTREME(lw_f64, maxpd); }

#define LW_LANES_FLOOR(ready, active, x)                                                           \
  LW_LANES_MAP(lw_piece_floor, lw_each_floor, LW_LANES_IF_ROUNDING(ready), active, x, lw_lanes_x)
LW_LANES_EACH(lw_each_floor, double, lw_r[lw_i] = __builtin_floor(lw_x[lw_i]))
LW_PIECE_KERNEL(lw_piece_floor) { LW_PIECE_ROUNDING(lw_f64, roundpd, 9); }

#define LW_LANES_CEIL(ready, active, x)                                                            \
  LW_LANES_MAP(lw_piece_ceil, lw_each_ceil, LW_LANES_IF_ROUNDING(ready), active, x, lw_lanes_x)
LW_LANES_EACH(lw_each_ceil, double, lw_r[lw_i] = __builtin_ceil(lw_x[lw_i]))
LW_PIECE_KERNEL(lw_piece_ceil) { LW_PIECE_ROUNDING(lw_f64, roundpd, 10); }

#define LW_LANES_TRUNC(ready, active, x)                                                           \
  LW_LANES_MAP(lw_piece_trunc, lw_each_trunc, LW_LANES_IF_ROUNDING(ready), active, x, lw_lanes_x)
LW_LANES_EACH(lw_each_trunc, double, lw_r[lw_i] = __builtin_trunc(lw_x[lw_i]))
LW_PIECE_KERNEL(lw_piece_trunc) { LW_PIECE_ROUNDING(lw_f64, roundpd, 11); }

#define LW_LANES_RINT(ready, active, x)                                                            \
  LW_LANES_MAP(lw_piece_rint, lw_each_rint, LW_LANES_IF_ROUNDING(ready), active, x, lw_lanes_x)
LW_LANES_EACH(lw_each_rint, double, lw_r[lw_i] = __builtin_rint(lw_x[lw_i]))
LW_PIECE_KERNEL(lw_piece_rint) { LW_PIECE_ROUNDING(lw_f64, roundpd, 4); }

#define LW_LANES_ROUND(ready, active, x)                                                           \
  LW_LANES_MAP(lw_piece_round, lw_each_round, ready, (ready) = LW_LANES_ARE_READY, active, x,      \
               lw_lanes_x)
LW_LANES_EACH(lw_each_round, double, lw_r[lw_i] = __builtin_round(lw_x[lw_i]))
LW_PIECE_KERNEL(lw_piece_round) { LW_PIECE_ROUND(lw_f64); }
