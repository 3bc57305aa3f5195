/* Literals that are subscripted, walked and compared keep their own contents and addresses. */
// expect: parallel
// rebuild: '-DDIGITS="9876543210"'
#include "case.h"
#include <wchar.h>

enum { N = 400000 };
#ifndef DIGITS
#define DIGITS "01234" /* joined */ "56789"
#endif

/* This gives our own names a number, and must not change a string that spells one. */
int lw_kept;

static char letter(const char *alphabet, int k) { return alphabet[k]; }

static int length(const char *text) {
  int n = 0;
  while (text[n])
    n++;
  return n;
}

static const char *name_of(int k) { return k & 1 ? "odd" : "even"; }

int main(void) {
  const int *in = ints(N, 1, 1 << 20);
  char *text = zeroed(2 * N);
  int *out = zeroed(N * sizeof *out);
  const char **names = zeroed(N * sizeof *names);

  for (int i = 0; i < N; i++) {
    text[2 * i] = "0123456789abcdef"[in[i] & 15];
    text[2 * i + 1] = "0123456789ABCDEF"[in[i] & 15];
  }
  digest("two tables", text, 2 * N);
  for (int i = 0; i < N; i++)
    out[i] = "ab\0cd"[in[i] % 5] * 256 + "ab\0ef"[in[i] % 5] + "xy"[1] - "xz"[1];
  digest("nulls", out, N * sizeof *out);
  for (int i = 0; i < N; i++)
    out[i] = (in[i] & 1 ? "ACGT" : "TGCA")[in[i] >> 1 & 3] + (in[i] & 3)["wxyz"];
  digest("chosen", out, N * sizeof *out);
  for (int i = 0; i < N; i++)
    out[i] = letter("ACGT", in[i] & 3) * 256 + letter(DIGITS, in[i] % 10) + *("pq" + (i & 1));
  digest("passed", out, N * sizeof *out);
  for (int i = 0; i < N; i++)
    out[i] = (int)L"a\x3b1z"[in[i] % 3] + u"a\x3b2z"[in[i] % 3] + "\xff\"?\?/"[in[i] % 5] +
             __func__[i & 3] + "LW_MIN lw_x"[in[i] % 11];
  digest("spellings", out, N * sizeof *out);
  for (int i = 0; i < N; i++) {
    out[i] = 0;
    for (int k = 0; k < 8; k++)
      out[i] += "abcdefgh"[k] * (in[i] >> k & 1) - "hgfedcba"[k] * (in[i] >> k & 2);
  }
  digest("inner loop", out, N * sizeof *out);
  for (int i = 0; i < N; i++) {
    const char *start = in[i] & 1 ? "one,two" : "three,four", *p = start;
    while (*p != ',')
      p++;
    out[i] = (int)(p - start) + length(name_of(in[i] >> 1)) * 16;
  }
  digest("walked", out, N * sizeof *out);
  for (int i = 0; i < N; i++) {
    const char *start = "abcdefgh", *end = start + 4 + (in[i] & 3);
    int sum = 0;
    for (const char *p = start; p != end; p++)
      sum += *p;
    out[i] = sum + (int)(end - start);
  }
  digest("bounded", out, N * sizeof *out);

  /* One literal is one object, however often it is reached. */
  for (int i = 0; i < N; i++)
    names[i] = name_of(in[i]);
  long same = 0;
  for (int i = 0; i < N; i++)
    same += names[i] == name_of(in[i] >> 1);
  printf("same %ld\n", same);
}
