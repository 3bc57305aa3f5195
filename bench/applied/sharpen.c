/* Unsharp masking of an RGB image: a separable blur, then a clamped difference. Bytes, arrays. */
#include "../bench.h"

KERNEL void sharpen(int height, int width, uint8_t in[height][width][3],
                    uint16_t blurred[height][width][3], uint8_t out[height][width][3]) {
  for (int y = 0; y < height; y++)
    for (int x = 1; x < width - 1; x++)
      for (int c = 0; c < 3; c++)
        blurred[y][x][c] = in[y][x - 1][c] + 2 * in[y][x][c] + in[y][x + 1][c];
  for (int y = 1; y < height - 1; y++)
    for (int x = 1; x < width - 1; x++)
      for (int c = 0; c < 3; c++) {
        int smooth = (blurred[y - 1][x][c] + 2 * blurred[y][x][c] + blurred[y + 1][x][c]) / 16;
        int value = 2 * in[y][x][c] - smooth;
        out[y][x][c] = value < 0 ? 0 : value > 255 ? 255 : value;
      }
}

int main(void) {
  int frames = size(12), height = size(2160), width = size(3840), count = height * width * 3;
  void *in = bytes(count, 1, 256), *blurred = bytes(2 * count, 2, 1), *out = bytes(count, 3, 256);
  double start = now();
  for (int frame = 0; frame < frames; frame++)
    sharpen(height, width, in, blurred, out);
  print_seconds_since(start);
  digest("out", out, count);
}
