// A flag that the loop never changes chooses how the scratch is used. What is left in it counts.
// expect: 11: shared among threads.*, with copies of `line`(?!,)
#include <stdio.h>
#include <string.h>

enum { N = 400000 };

/* Either way fills as much of the scratch in every iteration, but not the same. */
__attribute__((noinline)) void smooth(int width, int is_wide, double *line, double *x) {
  const int rows = N / width;
  for (int row = 0; row < rows; row++)
    if (is_wide) {
      memcpy(line, x + row * width, width * sizeof *line);
      for (int i = 1; i < width; i++)
        x[row * width + i] = line[i - 1] / (1 + line[i] * line[i]);
    } else {
      for (int i = 0; i < width / 2; i++)
        line[i] = x[row * width + 2 * i] / 5;
      for (int i = 0; i < width / 2; i++)
        x[row * width + i] = line[width / 2 - 1 - i] / 7;
    }
}

int main(void) {
  static double x[N], line[50];
  for (int i = 0; i < N; i++)
    x[i] = 1.0 / (i % 97 + 1);
  for (int is_wide = 1; is_wide >= 0; is_wide--) {
    smooth(50, is_wide, line, x);
    printf("%a %a %a %a\n", x[77], x[N - 40], line[3], line[40]);
  }
}
