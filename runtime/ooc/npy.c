#include "npy.h"

#define NPY_MAGIC "\x93NUMPY"

#define NPY_NATIVE_ORDER (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>')

#define NPY_FAIL(file, ...) (snprintf((file)->cause, NPY_CAUSE_SIZE, __VA_ARGS__), false)

long layout_bytes(const Layout *layout) {
  long bytes = layout->element_bytes;
  for (int d = 0; d < layout->rank; d++)
    if (__builtin_mul_overflow(bytes, layout->shape[d], &bytes))
      return LONG_MAX;
  return bytes;
}

char *layout_shape_text(const Layout *layout, char text[NPY_TEXT_SIZE]) {
  int length = snprintf(text, NPY_TEXT_SIZE, "(");
  for (int d = 0; d < layout->rank; d++)
    length +=
        snprintf(text + length, NPY_TEXT_SIZE - length, d ? ", %ld" : "%ld", layout->shape[d]);
  snprintf(text + length, NPY_TEXT_SIZE - length, layout->rank == 1 ? ",)" : ")");
  return text;
}

char *layout_type_text(const Layout *layout, char text[NPY_TEXT_SIZE]) {
  const char *name = layout->kind == 'f'   ? "float"
                     : layout->kind == 'i' ? "int"
                     : layout->kind == 'u' ? "uint"
                                           : "complex";
  snprintf(text, NPY_TEXT_SIZE, layout->kind == 'b' ? "bool" : "%s%ld", name,
           8 * layout->element_bytes);
  return text;
}

/* What follows `'key':` in the header's dictionary, or "". */
static inline const char *npy_value(const char *header, const char *key) {
  const char *found = strstr(header, key);
  found = found ? strchr(found, ':') : NULL;
  return found ? found + 1 + strspn(found + 1, " \t") : "";
}

static inline bool npy_parse_type(NpyFile *file, const char *text) {
  char *end = NULL;
  if (strlen(text) > 3 && strchr("'\"", text[0]) && strchr("<>|=", text[1]) &&
      strchr("fiubc", text[2]))
    file->layout.element_bytes = strtol(text + 3, &end, 10);
  if (!end || *end != text[0] || file->layout.element_bytes < 1 || file->layout.element_bytes > 32)
    return NPY_FAIL(file, "does not hold plain numbers");
  file->layout.kind = text[2];
  file->is_swapped = strchr("<>", text[1]) && text[1] != NPY_NATIVE_ORDER;
  return true;
}

static inline bool npy_parse_shape(NpyFile *file, const char *text) {
  Layout *layout = &file->layout;
  if (*text++ != '(')
    return NPY_FAIL(file, "has no shape in its header");
  for (char *end; *(text += strspn(text, ", L")) != ')'; text = end) {
    long extent = strtol(text, &end, 10);
    if (end == text || extent < 0)
      return NPY_FAIL(file, "has a damaged shape in its header");
    if (layout->rank == MAX_RANK)
      return NPY_FAIL(file, "has more than %d dimensions", MAX_RANK);
    layout->shape[layout->rank++] = extent;
  }
  return true;
}

bool npy_parse(NpyFile *file, char *start, long length) {
  const unsigned char *bytes = (const unsigned char *)start;
  if (length < 12)
    return NPY_FAIL(file, "is truncated: it ends in its header");
  if (bytes[6] < 1 || bytes[6] > 3)
    return NPY_FAIL(file, "has .npy format version %d; versions 1 to 3 are known", bytes[6]);
  long prefix = bytes[6] == 1 ? 10 : 12, header_bytes = 0;
  for (long i = prefix - 1; i >= 8; i--)
    header_bytes = header_bytes << 8 | bytes[i];
  file->data_offset = prefix + header_bytes;
  if (file->data_offset > NPY_HEADER_LIMIT)
    return NPY_FAIL(file, "has a header longer than %d bytes", NPY_HEADER_LIMIT);
  if (file->data_offset > length)
    return NPY_FAIL(file, "is truncated: it ends in its header");
  start[file->data_offset] = 0;
  const char *header = start + prefix, *order = npy_value(header, "fortran_order");
  if (strncmp(order, "True", 4) != 0 && strncmp(order, "False", 5) != 0)
    return NPY_FAIL(file, "has a damaged header");
  if (!npy_parse_type(file, npy_value(header, "descr")) ||
      !npy_parse_shape(file, npy_value(header, "shape")))
    return false;
  file->layout.is_fortran = *order == 'T' && file->layout.rank > 1;
  file->data_bytes -= file->data_offset;
  if (file->data_bytes < layout_bytes(&file->layout))
    return NPY_FAIL(file, "is truncated: it has %ld bytes of data, and its shape needs %ld",
                    file->data_bytes, layout_bytes(&file->layout));
  return true;
}

bool npy_read(const char *path, NpyFile *file) {
  *file = (NpyFile){0};
  struct stat status;
  if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
    return NPY_FAIL(file, "is not a regular file");
  char start[NPY_HEADER_LIMIT + 1];
  int descriptor = open(path, O_RDONLY);
  long length = descriptor < 0 || fstat(descriptor, &status) != 0
                    ? -1
                    : read(descriptor, start, NPY_HEADER_LIMIT);
  int cause = errno;
  if (descriptor >= 0)
    close(descriptor);
  if (length < 0)
    return NPY_FAIL(file, "cannot be read: %s", strerror(cause));
  file->data_bytes = status.st_size;
  if (length >= 6 && memcmp(start, NPY_MAGIC, 6) == 0)
    return npy_parse(file, start, length);
  const char *suffix = strrchr(path, '.');
  file->is_raw = !suffix || (strcmp(suffix, ".npy") != 0 && strcmp(suffix, ".npz") != 0);
  return file->is_raw || NPY_FAIL(file, "is not in the .npy format");
}

bool npy_matches(NpyFile *file, const Layout *wanted, const char *name) {
  const Layout *found = &file->layout;
  char ours[NPY_TEXT_SIZE], theirs[NPY_TEXT_SIZE];
  if (file->is_raw)
    return file->data_bytes == layout_bytes(wanted) ||
           NPY_FAIL(file, "has %ld bytes, but `%s` has shape %s of %s, which takes %ld",
                    file->data_bytes, name, layout_shape_text(wanted, ours),
                    layout_type_text(wanted, theirs), layout_bytes(wanted));
  if (found->kind != wanted->kind || found->element_bytes != wanted->element_bytes)
    return NPY_FAIL(file, "has elements of type %s, but `%s` has %s",
                    layout_type_text(found, theirs), name, layout_type_text(wanted, ours));
  bool same = found->rank == wanted->rank &&
              memcmp(found->shape, wanted->shape, found->rank * sizeof(long)) == 0;
  return same || (found->rank <= 1 && layout_bytes(found) == layout_bytes(wanted)) ||
         NPY_FAIL(file, "has shape %s, but `%s` has shape %s", layout_shape_text(found, theirs),
                  name, layout_shape_text(wanted, ours));
}

void npy_format_header(const Layout *layout, char *header, int size) {
  char shape[NPY_TEXT_SIZE];
  memcpy(header, (char[]){'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0}, 8);
  header[8] = (char)((size - 10) % 256);
  header[9] = (char)((size - 10) / 256);
  int length = 10 + snprintf(header + 10, size - 10,
                             "{'descr': '%c%c%ld', 'fortran_order': %s, 'shape': %s}",
                             layout->element_bytes == 1 ? '|' : NPY_NATIVE_ORDER, layout->kind,
                             layout->element_bytes, layout->is_fortran ? "True" : "False",
                             layout_shape_text(layout, shape));
  memset(header + length, ' ', size - length);
  header[size - 1] = '\n';
}
