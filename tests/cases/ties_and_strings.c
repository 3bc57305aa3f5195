// Ties of zeros in loops that start over, strings, indexed initializers, and pushes on a stack.
// expect: parallel
// expect: 17: shared among threads
// expect: 31: shared among threads
// expect: 53: shared among threads
// rebuild: -DLOOPWRIGHT_MIN_WORK=0
#include "case.h"
#include <math.h>

enum { N = 6000, WORD = 12 };
typedef struct {
  int count, items[8];
} Stack;

/* In place, a second run of an iteration would add once more. */
__attribute__((noinline)) static void limit(int n, double *y, const double *a, const double *b) {
  for (int i = 0; i < n; i++) {
    double slope = fmin(a[i], b[i]);
    y[i] = slope == 0 ? 1 : exp(slope) + sqrt(b[i] * b[i] + 1);
  }
}

static void *cleared(size_t count, size_t size) {
  void *block = calloc(count, size);
  if (!block)
    abort();
  return block;
}

__attribute__((noinline)) static void rank(int n, const char (*words)[WORD], int *ranks) {
  for (int i = 0; i < n; i++) {
    char own[WORD];
    int *counts = cleared(3 + i % 2, sizeof *counts);
    strcpy(own, words[i]);
    for (int j = 0; j < 40; j++) {
      counts[0] += strcmp(own, words[j]) < 0;
      counts[1] += !strncmp(own, words[j], j % 4);
      if (memcmp(words[i], words[j], j % WORD) > 0)
        counts[2]++;
    }
    ranks[i] = counts[0] + 100 * counts[1] + 10000 * counts[2];
    free(counts);
  }
}

static int pop(Stack *stack) { return stack->items[--stack->count]; }

static void push(Stack *stack, int item) { stack->items[stack->count++] = item; }

/* Later indices may go back, and plain values go on from the last. */
__attribute__((noinline)) static void weigh(int n, const int *keys, double *sums) {
  enum { SECOND = 1, LAST = 5 };
  for (int i = 0; i < n; i++) {
    double weights[LAST + 1] = {[LAST] = 0.5, [SECOND] = i, 3, [0] = keys[i]};
    Stack stack = {0};
    for (int k = 0; k < 1 + keys[i] % 7; k++)
      push(&stack, (keys[i] + k) % (LAST + 1));
    double sum = 0;
    while (stack.count)
      sum = sqrt(sum + weights[pop(&stack)]);
    sums[i] = sum;
  }
}

int main(void) {
  double *a = doubles(N, 1), *b = doubles(N, 2), *y = doubles(N, 3);
  for (int round = 0; round < 3; round++) {
    if (round)
      a[N - 9] = 0.0, b[N - 9] = -0.0;
    limit(N, round < 2 ? y : a, a, b);
    digest("limited", round < 2 ? y : a, sizeof(double[N]));
  }
  char(*words)[WORD] = zeroed(sizeof(char[N][WORD]));
  int *keys = ints(N, 4, 1 << 20), *ranks = ints(N, 5, 9);
  for (int i = 0; i < N; i++)
    for (int k = 0; k < WORD - 1; k++)
      words[i][k] = "a\xe9\0b"[keys[i] >> 2 * k & 3];
  rank(N, words, ranks);
  digest("ranks", ranks, sizeof(int[N]));
  weigh(N, keys, y);
  digest("sums", y, sizeof(double[N]));
}
