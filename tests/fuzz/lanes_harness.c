/* Calls each kernel of lanes.py on several sizes, and prints a hash of all that it leaves, errno,
   the exception flags, and whether a vector has run. Arrays lie against unmapped pages, so a stray
   lane faults. */
#include "lanes_harness.h"
#include <errno.h>
#include <fenv.h>
#include <stdio.h>
#include <sys/mman.h>

enum { PAGE = 4096, ROOM = 16 * PAGE, BLOCKS = 12 };

_Atomic int has_used_lanes;
static char *blocks[BLOCKS];
static int taken, is_at_end;
static unsigned long state, hash;

static void *take(int bytes) {
  if (!blocks[taken]) {
    blocks[taken] = mmap(0, ROOM + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(blocks[taken] += PAGE, ROOM, PROT_READ | PROT_WRITE);
  }
  return blocks[taken++] + (is_at_end ? ROOM - bytes : 0);
}
#define TAKE(pointer, count) ((pointer) = take((count) * (int)sizeof *(pointer)))

static int draw(int limit) {
  state = state * 6364136223846793005UL + 1442695040888963407UL;
  return (int)(state >> 33) % limit;
}

static double real(void) { return draw(9) ? (draw(20001) - 7000) / 3001.0 : draw(99) ? 0 : -0.0; }

static void fill(struct data *d, int n) {
  taken = 0;
  TAKE(d->f, n * ROW), TAKE(d->g, n * ROW), TAKE(d->k, n), TAKE(d->c, n), TAKE(d->items, n);
  TAKE(d->f_out, n), TAKE(d->g_out, n * ROW), TAKE(d->k_out, n), TAKE(d->c_out, n);
  TAKE(d->items_out, n), TAKE(d->rows, n);
  double *cells = take(n * ROW * (int)sizeof *cells);
  for (int i = 0; i < n * ROW; i++)
    d->f[i] = (float)real(), d->g[i] = real(), d->g_out[i] = real(), cells[i] = real();
  for (int i = 0; i < n; i++) {
    d->k[i] = draw(n), d->c[i] = (unsigned char)draw(256);
    d->f_out[i] = (float)real(), d->k_out[i] = draw(99), d->c_out[i] = (signed char)draw(99);
    d->items[i] = d->items_out[i] =
        (struct item){(float)real(), real(), draw(999) - 400, (short)(draw(999) - 400)};
    d->rows[i] = cells + (n % 2 ? i : n % 4 ? n - 1 - i : i - (i == n / 2)) * (long)ROW;
  }
}

static void mix(double value) {
  union {
    double real;
    unsigned long bits;
  } both = {value != value ? 12345 : value};
  hash = (hash ^ both.bits ^ hash >> 29) * 1099511628211UL;
}

static void mix_all(const struct data *d, int n) {
  for (int i = 0; i < n * ROW; i++)
    mix(d->g_out[i]), mix(d->rows[i / ROW][i % ROW]);
  for (int i = 0; i < n; i++) {
    const struct item *item = d->items_out + i;
    mix(d->f_out[i]), mix(d->k_out[i]), mix(d->c_out[i]);
    mix(item->x), mix(item->y), mix(item->k), mix(item->s);
  }
}

int main(void) {
  static const int sizes[] = {1, 7, 16, 33, 50, 64, 131};
  setvbuf(stdout, NULL, _IOLBF, 0);
  for (int number = 0; kernels[number]; number++)
    for (unsigned i = 0; i < sizeof sizes / sizeof *sizes; i++) {
      struct data data;
      state = i + 100 * number, hash = 0, is_at_end = (number + (int)i) % 2;
      fill(&data, sizes[i]);
      errno = has_used_lanes = 0;
      feclearexcept(FE_ALL_EXCEPT);
      double result = kernels[number](&data, sizes[i], 1 + draw(ROW));
      int error = errno, flags = fetestexcept(FE_ALL_EXCEPT);
      mix(result);
      mix_all(&data, sizes[i]);
      printf("%d %d %lx %d %d %d\n", number, sizes[i], hash, error, flags, has_used_lanes);
    }
}
