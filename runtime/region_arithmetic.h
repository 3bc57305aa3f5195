/* Tests of how the build rounds, and mathematics that leaves errno to the region. Paragraphs are
   chosen as those of region_macros.h are. */

/* No macro tells how the compiler rounds in this very function, so we try it. */
#define LW_PROBE(test)                                                                             \
  __extension__({                                                                                  \
    const unsigned long lw_before = lw_environment();                                              \
    volatile double lw_x = 1 + (double)1 / (1L << 30), lw_tiny LW_UNUSED = (double)1 / (1L << 60); \
    volatile _Bool lw_holds = test;                                                                \
    if (!(lw_before & lw_inexact))                                                                 \
      lw_load_environment(lw_before);                                                              \
    lw_holds;                                                                                      \
  })

/* Whether the build itself asks for speed over bits. */
#if defined __FAST_MATH__ || defined __ASSOCIATIVE_MATH__ || defined LOOPWRIGHT_MAY_FUSE
#define LW_IS_LOOSE 1
#else
#define LW_IS_LOOSE 0
#endif

#define LW_ROUNDS(test) (LW_IS_LOOSE || ((__FLT_EVAL_METHOD__ & 15) == 0 && (test)))

#if defined __FMA__ || defined __FMA4__ || defined __AVX512F__ || defined __ARM_FEATURE_COMPLEX
#define LW_HAS_FMA 1
#else
#define LW_HAS_FMA 0
#endif

#define LW_KEPT(value) (*(volatile double[]){value})

#define LW_EACH_OPERATION LW_PROBE(lw_x *lw_x - LW_KEPT(lw_x * lw_x) == 0)

#define LW_EACH_STATEMENT                                                                          \
  LW_PROBE(__extension__({                                                                         \
    const double lw_product = lw_x * lw_x;                                                         \
    lw_product - LW_KEPT(lw_x *lw_x) == 0;                                                         \
  }))

#define LW_EACH_CONSTANT                                                                           \
  LW_PROBE(__extension__({                                                                         \
    double lw_known = 1 + (double)1 / (1L << 30);                                                  \
    lw_known *lw_known - (1 + (double)1 / (1L << 29)) == 0;                                        \
  }))

#define LW_TO_DOUBLE LW_PROBE(lw_x + lw_tiny == LW_KEPT(lw_x + lw_tiny))

#define LW_REASSOCIATES                                                                            \
  LW_PROBE(__extension__({                                                                         \
    const double lw_large = lw_x, lw_small = lw_tiny * lw_tiny;                                    \
    (lw_small + lw_large) - lw_large == LW_KEPT(lw_tiny *lw_tiny);                                 \
  }))

#ifdef __NO_MATH_ERRNO__
#define LW_NOTE_ERRNO(state, length, ...)
#define LW_NOTE_ROOTS(state, negative)
#else
#define LW_NOTE_ERRNO(state, length, ...)                                                          \
  if (__builtin_expect(LW_ERRNO, 0))                                                               \
  lw_fail(state, LW_ERRNO, (const long[]){__VA_ARGS__}, length)
#define LW_NOTE_ROOTS(state, negative)                                                             \
  if (negative)                                                                                    \
  lw_fail(state, lw_domain_error, 0, 0)
#endif

/* A square root that leaves errno to LW_NOTE_ROOTS, and so can run in vector lanes. gcc's forms for
   _Float32 and _Float64 serve, since what is declared here holds for the whole file. */
#if !defined __clang__ && __GNUC__ >= 8 && defined __OPTIMIZE__
#define LW_ROOT(name, bits, x)                                                                     \
  __extension__({                                                                                  \
    extern _Float##bits __builtin_sqrtf##bits(_Float##bits) __attribute__((__const__));            \
    __builtin_sqrtf##bits(x);                                                                      \
  })
#elif defined __clang__ && __clang_major__ >= 18
#define LW_ROOT(name, bits, x) __builtin_elementwise_sqrt(x)
#else
#define LW_ROOT(name, bits, x) __builtin_##name(x)
#endif

#define LW_NOTED_ROOT(type, name, bits, negative, x)                                               \
  __extension__({                                                                                  \
    const type lw_square = x;                                                                      \
    negative |= __builtin_isless(lw_square, (type)0);                                              \
    (type) LW_ROOT(name, bits, lw_square);                                                         \
  })

#define LW_SQRT(negative, ...) LW_NOTED_ROOT(double, sqrt, 64, negative, (__VA_ARGS__))

#define LW_SQRTF(negative, ...) LW_NOTED_ROOT(float, sqrtf, 32, negative, (__VA_ARGS__))
