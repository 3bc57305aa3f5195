/* Whether loops run in the lanes of vectors. The paragraphs of the other lanes_*.h files are
   compiled only if they do. */

/* The size of a register, or 0. */
#if !defined __OPTIMIZE__ || defined __OPTIMIZE_SIZE__ || defined LOOPWRIGHT_NO_LANES ||           \
    !defined __x86_64__ || !defined __SSE2_MATH__ ||                                               \
    (defined __clang__ ? __clang_major__ < 14 : __GNUC__ < 9)
#define LW_LANES_BYTES 0
#elif defined __AVX512DQ__ && defined __AVX512VL__
#define LW_LANES_BYTES 64
#elif defined __AVX2__
#define LW_LANES_BYTES 32
#else
#define LW_LANES_BYTES 16
#endif
