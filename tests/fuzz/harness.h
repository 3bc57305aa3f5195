/* What a random program needs around it: seeded memory, and a digest of all that it left there. */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include "library.h"

#include <assert.h>
#include <complex.h>
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL __attribute__((noinline))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define FOR(type, i, from, to) for (type i = (from); i < (to); i++)
#define SET(place, value)                                                                          \
  do {                                                                                             \
    (place) = (value);                                                                             \
  } while (0)

/* Values in (-1, 1), in (0, 1), from -100 to 100, and of any bits. */
typedef enum { FUZZ_REAL, FUZZ_POSITIVE, FUZZ_SIGNED, FUZZ_BITS } FuzzKind;

/* The arguments of one call. `overlap` is 0 where arrays lie apart. A forbidden page
   follows each array, or under `fence` precedes it. */
typedef struct {
  long n, m, p, q, steps, stride, flag, pad, spill, overlap, fence;
} FuzzCall;

/* Makes each call and prints "NUMBER CALL DIGEST ERRNO EXCEPTIONS ENTERED NUMBERS NOT-FINITE" for
   it. The memory below belongs to the current call, and its final content goes into the digest.
   Numbers below $FUZZ_FIRST are skipped, so that a run can go on after a crash. */
void fuzz_run(long number, void (*driver)(const FuzzCall *), const FuzzCall *calls, int count);

void *fuzz_array(FuzzKind kind, size_t width, long count);
void fuzz_adopt(FuzzKind kind, size_t width, long count, void *global);

/* Two arrays that share memory in the way that `overlap` selects. */
void fuzz_pair(FuzzKind kind, size_t width, long first_count, long second_count, long unit,
               long overlap, void *pair[2]);

/* Integers from 0 to `largest`. */
void *fuzz_indices(size_t width, long count, long largest, int ascending);

/* Pointers to the rows of `data`, out of order; under `overlap` some rows appear twice. */
void *fuzz_rows(void *data, long rows, long row_bytes, long overlap);

/* Add to the digest, in the order of the calls, as output would. */
void fuzz_keep(unsigned long value);
void fuzz_keep_real(double value);

/* What is written to it goes into the digest at the end of the call. */
FILE *fuzz_stream(void);

/* Rounds up, down or toward zero until the call ends. */
void fuzz_round(int mode);

/* The target of LOOPWRIGHT_ON_ENTRY. */
void fuzz_entered(int line);

#endif
