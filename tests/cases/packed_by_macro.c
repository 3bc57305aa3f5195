// A macro decides whether structs are packed, and so how far apart their cells lie.
// expect: 15: shared among threads
// rebuild: -DPACKED -march=native
#include "case.h"
#include <math.h>
#ifdef PACKED
#pragma pack(1)
#endif
enum { COUNT = 200000 };
static struct cell { char kind; int count; } cells[COUNT];
static double out[COUNT];
int main(void) {
  for (volatile int i = 0; i < COUNT; i++)
    cells[i] = (struct cell){(char)(i % 100), i % 7};
  for (int i = 0; i < COUNT; i++)
    out[i] = sin(cells[i].kind) + cells[i].count;
  digest("out", out, sizeof out);
}
