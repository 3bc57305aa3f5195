/* The files of runtime/, which are compiled into the program. */
#include "support/embedded.h"

#include <gio/gio.h>

GResource *embedded_get_resource(void); /* written by cmake/Embed.cmake */

const char *embedded_text(const char *path) {
  g_autofree char *name = g_strconcat("/", path, NULL);
  g_autoptr(GBytes) bytes = g_resource_lookup_data(embedded_get_resource(), name, 0, NULL);
  g_assert(bytes);
  /* Uncompressed data lies in the executable itself, followed by a zero byte. */
  return g_bytes_get_data(bytes, NULL);
}
