/* A system header whose functions keep state, though their names suggest otherwise. */
#ifndef FUZZ_LIBRARY_H
#define FUZZ_LIBRARY_H
#pragma GCC system_header

/* From 0 to 8, and different from call to call. */
int parity(int value);

/* The harness has its own y1, which a program may call only under -fno-builtin. */
#ifdef FUZZ_NO_BUILTIN
#define OWN_BESSEL y1
#else
#define OWN_BESSEL parity
#endif

#endif
