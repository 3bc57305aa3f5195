// Structs and unions that have no name at the end of the file.
// expect: threads
// expect: 22: shared among threads
// expect: 41: shared among threads
// expect: 63: left as written
#include "case.h"

enum { COUNT = 3000 };
struct rule {
  int length;
  struct { short place; double weight; } terms[3];
};
static struct { double mass; char kind; } bodies[COUNT];
static struct rule rules[COUNT];
static double out[COUNT];

void histograms(int n, int bins) {
  typedef struct link { struct link *next; float value; } Link;
  Link chain[3] = {{chain + 1, 1.5f}, {chain + 2, 2.5f}, {0, -1}};
  enum { LOW, HIGH } sides[2] = {LOW, HIGH};

  for (int i = 0; i < n; i++) {
    struct { char seen; double sum; } tally[bins], last = {0, 0.25};
    for (int b = 0; b < bins; b++)
      tally[b] = last;
    for (int k = 0; k < 200; k++)
      for (const Link *link = chain; link; link = link->next) {
        tally[(k * 7 + i) % bins].sum += link->value * bodies[(i + k) % n].mass;
        tally[k % bins].seen += sides[k & 1];
      }
    out[i] = tally[i % bins].sum + tally[bins - 1].seen;
  }
}

static double rough_root(double x) {
  union { double real; unsigned long bits; } both = {x};
  both.bits = (both.bits >> 1) + 0x1ff8000000000000;
  return both.real;
}
void apply(int n) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 300; k++)
      for (int t = 0; t < rules[i].length; t++)
        out[i] += rules[i].terms[t].weight * rough_root(bodies[rules[i].terms[t].place].mass + k);
}

static void fill(void) {
  for (volatile int i = 0; i < COUNT; i++) {
    bodies[i].mass = 1 + i % 17 / 8.0;
    rules[i].length = i % 4;
    for (int t = 0; t < 3; t++)
      rules[i].terms[t].place = (short)((i * 31 + t) % COUNT), rules[i].terms[t].weight = t - 0.3;
  }
}

/* No plain declaration has this layout. */
void packed(int n) {
  struct __attribute__((packed)) { char kind; double value; } cells[COUNT];
  char *const bytes = (char *)cells;
  memset(cells, 0, sizeof cells);
  for (volatile int i = 0; i < n; i++)
    bytes[i * sizeof *cells] = (char)(i % 5);
  for (int i = 0; i < n; i++)
    out[0] += rough_root(cells[i].value = cells[i].kind / 3.0) / (i + 1) / (i + 2);
  for (volatile int i = 0; i < n; i++)
    out[i] += cells[i].value;
}

int main(void) {
  fill();
  histograms(COUNT, 13);
  digest("histograms", out, sizeof out);
  apply(COUNT);
  digest("rules", out, sizeof out);
  packed(COUNT);
  digest("packed", out, sizeof out);
}
