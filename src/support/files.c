/* Reading and writing whole files, with errors that name them. */
#include "support/files.h"

#include "support/cleanup.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

enum { LINK_DEPTH_LIMIT = 40 };

/* GLib's messages end in the system's reason, after a path that may be a temporary one. */
static const char *reason_of(const GError *cause) {
  const char *colon = g_strrstr(cause->message, ": ");
  return colon ? colon + 2 : cause->message;
}

GString *file_read(const char *path, GError **error) {
  g_autofree char *contents = NULL;
  gsize length = 0;
  g_autoptr(GError) cause = NULL;
  if (g_file_get_contents(path, &contents, &length, &cause))
    return g_string_new_len(contents, (gssize)length);
  fail(error, ERROR_INPUT, "cannot read %s: %s", path, reason_of(cause));
  return NULL;
}

static bool same_node(const struct stat *a, const struct stat *b) {
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool file_same(const char *first, const char *second) {
  struct stat a, b;
  return stat(first, &a) == 0 && stat(second, &b) == 0 && same_node(&a, &b);
}

static bool cannot_write(const char *path, GError **error) {
  return fail(error, ERROR_INPUT, "cannot write %s: %s", path, g_strerror(errno));
}

static bool write_stream(FILE *stream, const char *name, const GString *text, GError **error) {
  bool written = fwrite(text->str, 1, text->len, stream) == text->len && fflush(stream) == 0;
  return written || cannot_write(name, error);
}

static bool write_device(const char *path, const GString *text, GError **error) {
  FILE *stream = fopen(path, "wb");
  if (!stream)
    return cannot_write(path, error);
  bool written = write_stream(stream, path, text, error);
  fclose(stream);
  return written;
}

/* Unlike realpath, this works when the last target does not exist yet. */
static char *follow_links(const char *path) {
  char *current = g_strdup(path);
  for (int depth = 0; depth < LINK_DEPTH_LIMIT; depth++) {
    g_autofree char *target = g_file_read_link(current, NULL);
    if (!target)
      break;
    g_autofree char *folder = g_path_get_dirname(current);
    g_free(current);
    current =
        g_path_is_absolute(target) ? g_strdup(target) : g_build_filename(folder, target, NULL);
  }
  return current;
}

bool file_write(const char *path, const GString *text, GError **error) {
  if (!path || g_str_equal(path, "-"))
    return write_stream(stdout, "standard output", text, error);
  struct stat old, output;
  bool exists = stat(path, &old) == 0;
  if (!exists && errno != ENOENT)
    return cannot_write(path, error);
  /* /dev/stdout may lead to a file that the shell opened for appending. */
  if (exists && fstat(STDOUT_FILENO, &output) == 0 && same_node(&old, &output))
    return write_stream(stdout, path, text, error);
  if (exists && !S_ISREG(old.st_mode))
    return write_device(path, text, error);

  g_autofree char *target = follow_links(path);
  if (exists && access(target, W_OK) != 0)
    return cannot_write(path, error);
  int mode = exists ? (int)(old.st_mode & 0777) : 0666;
  g_autoptr(GError) cause = NULL;
  cleanup_defer_signals(true); /* or Ctrl-C would leave GLib's temporary file */
  bool written = g_file_set_contents_full(
      target, text->str, (gssize)text->len,
      G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, mode, &cause);
  cleanup_defer_signals(false);
  if (!written)
    return fail(error, ERROR_INPUT, "cannot write %s: %s", path, reason_of(cause));
  if (exists)
    g_chmod(target, mode); /* the umask may have removed some */
  return true;
}

bool file_replace(const char *path, const GString *text, GError **error) {
  struct stat old;
  bool is_removed = lstat(path, &old) == 0 && S_ISREG(old.st_mode) && g_unlink(path) == 0;
  return file_write(path, text, error) &&
         (!is_removed || !(old.st_mode & S_IXUSR) || g_chmod(path, old.st_mode & 0777) == 0 ||
          cannot_write(path, error));
}

char *path_for_people(const char *path) {
  g_autofree char *here = realpath(".", NULL);
  bool is_inside = here && g_str_has_prefix(path, here) && path[strlen(here)] == '/';
  return g_strdup(is_inside ? path + strlen(here) + 1 : path);
}
