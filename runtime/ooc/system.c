#include "system.h"

Traffic traffic;
const char *advice_on_failure = "";

const char *line_eraser(void) { return isatty(STDERR_FILENO) ? "\r\033[K" : ""; }

void die(const char *format, ...) {
  char message[2 * PATH_MAX];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  fprintf(stderr, "%sloopwright: %s%s\n", line_eraser(), message, advice_on_failure);
#ifdef OOC_MPI
  MPI_Abort(MPI_COMM_WORLD, 1);
#endif
  _exit(1);
}

void *allocate(long bytes) {
  void *memory;
  if (posix_memalign(&memory, BLOCK, bytes + 1) != 0)
    die("out of memory: %ld bytes were refused", bytes);
  return memory;
}

Path path_of(const char *format, ...) {
  Path path;
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(path.text, sizeof path.text, format, arguments);
  va_end(arguments);
  if (length >= PATH_MAX)
    die("a path is longer than %d bytes", PATH_MAX - 1);
  return path;
}

double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
