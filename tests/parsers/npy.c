/* .npy headers. One that is accepted describes the same array when it is written and read again. */
#include "target.h"

#include "../../runtime/ooc/npy.h"

#include <glib.h>

enum { WRITTEN_BYTES = 4096 };

/* The header stands in a file of `file_bytes`. An exact copy lets the sanitizer see overruns. */
static bool parse(NpyFile *file, const void *data, size_t size, long file_bytes) {
  g_autofree char *start = g_malloc(size + 1);
  memcpy(start, data, size);
  *file = (NpyFile){.data_bytes = file_bytes};
  return npy_parse(file, start, (long)size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const long file_bytes = 1L << 50;
  NpyFile file, again;
  if (!parse(&file, data, MIN(size, NPY_HEADER_LIMIT), file_bytes)) {
    g_assert(*file.cause);
    return 0;
  }
  g_assert(file.data_offset <= (long)size);
  g_assert(layout_bytes(&file.layout) <= file_bytes - file.data_offset);
  char header[WRITTEN_BYTES];
  npy_format_header(&file.layout, header, sizeof header);
  g_assert(parse(&again, header, sizeof header, file_bytes + WRITTEN_BYTES));
  g_assert(npy_matches(&again, &file.layout, "a"));
  g_assert(again.layout.is_fortran == file.layout.is_fortran);
  g_assert(npy_matches(&file, &(Layout){'f', 8, 2, {3, 4}, false}, "a") || *file.cause);
  return 0;
}
