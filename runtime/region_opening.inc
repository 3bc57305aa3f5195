#define LW_QUOTE(...) #__VA_ARGS__
/* Generated code is not written to anybody's rules of style, and its tiles may outgrow an array. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#define LW_QUIET _Pragma("GCC diagnostic push") _Pragma("clang diagnostic ignored \"-Weverything\"")
#else
#define LW_IGNORE(warning) _Pragma(LW_QUOTE(GCC diagnostic ignored warning))
#define LW_QUIET                                                                                   \
  _Pragma("GCC diagnostic push") LW_IGNORE("-Wpragmas") LW_IGNORE("-Wpedantic")                    \
  LW_IGNORE("-Wabsolute-value") LW_IGNORE("-Waddress") LW_IGNORE("-Waggressive-loop-optimizations") \
  LW_IGNORE("-Warray-bounds") LW_IGNORE("-Wbad-function-cast") LW_IGNORE("-Wc++-compat") \
  LW_IGNORE("-Wc90-c99-compat") LW_IGNORE("-Wc99-c11-compat") LW_IGNORE("-Wcast-align") LW_IGNORE("-Wcast-qual") \
  LW_IGNORE("-Wconversion") LW_IGNORE("-Wdeclaration-after-statement") \
  LW_IGNORE("-Wdouble-promotion") LW_IGNORE("-Wduplicated-branches") LW_IGNORE("-Wduplicated-cond") \
  LW_IGNORE("-Wfloat-conversion") LW_IGNORE("-Wfloat-equal") LW_IGNORE("-Wimplicit-fallthrough") \
  LW_IGNORE("-Winline") LW_IGNORE("-Wlogical-op") LW_IGNORE("-Wmaybe-uninitialized") \
  LW_IGNORE("-Wnested-externs") LW_IGNORE("-Wnull-dereference") LW_IGNORE("-Wpadded") LW_IGNORE("-Wredundant-decls") \
  LW_IGNORE("-Wsequence-point") LW_IGNORE("-Wshadow") LW_IGNORE("-Wsign-compare") LW_IGNORE("-Wsign-conversion") \
  LW_IGNORE("-Wstrict-aliasing") LW_IGNORE("-Wstrict-overflow") LW_IGNORE("-Wswitch-default") \
  LW_IGNORE("-Wtautological-compare") LW_IGNORE("-Wtype-limits") LW_IGNORE("-Wunsuffixed-float-constants") \
  LW_IGNORE("-Wunused-function") LW_IGNORE("-Wunused-macros") LW_IGNORE("-Wunused-variable") \
  LW_IGNORE("-Wunused-but-set-variable") LW_IGNORE("-Wmisleading-indentation") LW_IGNORE("-Wmultistatement-macros") \
  LW_IGNORE("-Wdiscarded-qualifiers") LW_IGNORE("-Wincompatible-pointer-types") LW_IGNORE("-Wuninitialized") \
  LW_IGNORE("-Waddress-of-packed-member") LW_IGNORE("-Wmissing-field-initializers") LW_IGNORE("-Wclobbered") \
  LW_IGNORE("-Wvla") LW_IGNORE("-Wjump-misses-init") LW_IGNORE("-Waggregate-return") LW_IGNORE("-Wpointer-arith") \
  LW_IGNORE("-Wdiscarded-array-qualifiers") LW_IGNORE("-Wunused-parameter") LW_IGNORE("-Wbool-compare") \
  LW_IGNORE("-Wint-in-bool-context") LW_IGNORE("-Wstringop-overflow") LW_IGNORE("-Wdiv-by-zero") \
  LW_IGNORE("-Wvector-operation-performance") LW_IGNORE("-Wformat") LW_IGNORE("-Wunknown-pragmas")
#endif
