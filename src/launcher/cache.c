/* An entry is its checksum and its contents, and comes into being by a rename. The entries are
   spread over folders that each have a share of the limit, so that a writer trims only its own. */
#include "launcher/cache.h"

#include "support/arena.h"

#include <glib/gstdio.h>
#include <utime.h>

enum { DEFAULT_LIMIT_MIB = 1024, SHARES = 64, CHECKSUM_LENGTH = 32 };

typedef struct {
  const char *path;
  GStatBuf status;
} Entry;

static guint64 limit_in_bytes(void) {
  const char *text = g_getenv("LOOPWRIGHT_CACHE_MB");
  guint64 limit = DEFAULT_LIMIT_MIB;
  if (text)
    g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT32, &limit, NULL);
  return limit << 20;
}

bool cache_is_on(void) { return limit_in_bytes() > 0; }

static char *folder_for(const char *key) {
  const char *chosen = g_getenv("LOOPWRIGHT_CACHE_DIR");
  g_autofree char *usual = g_build_filename(g_get_user_cache_dir(), "loopwright", NULL);
  int share = (g_ascii_xdigit_value(key[0]) * 16 + g_ascii_xdigit_value(key[1])) % SHARES;
  return g_strdup_printf("%s/objects-1/%02x", chosen && *chosen ? chosen : usual, share);
}

GBytes *cache_get(const char *key) {
  g_autofree char *folder = folder_for(key), *path = g_build_filename(folder, key, NULL);
  g_autofree char *text = NULL;
  gsize length = 0;
  if (!g_file_get_contents(path, &text, &length, NULL) || length < CHECKSUM_LENGTH)
    return NULL;
  g_autoptr(GBytes) contents = g_bytes_new(text + CHECKSUM_LENGTH, length - CHECKSUM_LENGTH);
  g_autofree char *checksum = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, contents);
  if (memcmp(checksum, text, CHECKSUM_LENGTH) != 0)
    return NULL;
  g_utime(path, NULL);
  return g_steal_pointer(&contents);
}

static int compare_ages(const void *a, const void *b) {
  const struct timespec *first = &((const Entry *)a)->status.st_mtim;
  const struct timespec *second = &((const Entry *)b)->status.st_mtim;
  if (first->tv_sec != second->tv_sec)
    return first->tv_sec > second->tv_sec ? -1 : 1;
  return (first->tv_nsec < second->tv_nsec) - (first->tv_nsec > second->tv_nsec);
}

/* What a killed writer has left counts too, and goes in its turn. */
static void trim(const char *folder, guint64 limit) {
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  for (const char *name; listing && (name = g_dir_read_name(listing));) {
    Entry entry = {.path = arena_printf(arena, "%s/%s", folder, name)};
    if (g_lstat(entry.path, &entry.status) == 0)
      g_array_append_val(entries, entry);
  }
  g_array_sort(entries, compare_ages);
  guint64 bytes = 0;
  for (guint i = 0; i < entries->len; i++)
    if ((bytes += g_array_index(entries, Entry, i).status.st_size) > limit)
      g_unlink(g_array_index(entries, Entry, i).path);
}

void cache_put(const char *key, GBytes *contents) {
  g_autofree char *folder = folder_for(key), *path = g_build_filename(folder, key, NULL);
  guint64 share = limit_in_bytes() / SHARES;
  if (g_bytes_get_size(contents) + CHECKSUM_LENGTH > share ||
      g_mkdir_with_parents(folder, S_IRWXU) != 0)
    return;
  g_autoptr(GString) text = g_string_new(NULL);
  g_autofree char *checksum = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, contents);
  g_string_append_len(g_string_append(text, checksum), g_bytes_get_data(contents, NULL),
                      (gssize)g_bytes_get_size(contents));
  g_unlink(path); /* or GLib would wait for the disk */
  g_file_set_contents_full(path, text->str, (gssize)text->len,
                           G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                           S_IRUSR | S_IWUSR, NULL);
  trim(folder, share);
}
