/* libdw unwinds by the tables that compilers leave for exceptions, so no frame pointer is needed.
 */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for process_vm_readv */
#include "profile/image.h"

#include "codegen/tally.h"
#include "profile/sections.h"
#include "support/intern.h"

#include <elfutils/libdwfl.h>
#include <sys/uio.h>

enum { DEEPEST_STACK = 256, LARGEST_TALLIES = 64 << 20 };

struct Image {
  pid_t pid;
  Dwfl *dwfl;
  bool is_attached;
  bool may_lack_module; /* an address was in none */
  pid_t reader;
  GHashTable *readings; /* module -> TallyReading, or NULL if it has none */
  GPtrArray *tallies;
};

/* libdw's own search may ask a server on the network. */
static int find_no_debug_file(Dwfl_Module *module G_GNUC_UNUSED, void **data G_GNUC_UNUSED,
                              const char *name G_GNUC_UNUSED, Dwarf_Addr base G_GNUC_UNUSED,
                              const char *file G_GNUC_UNUSED, const char *link G_GNUC_UNUSED,
                              GElf_Word checksum G_GNUC_UNUSED, char **found G_GNUC_UNUSED) {
  return -1;
}

Image *image_new(pid_t pid, GPtrArray *tallies) {
  static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                           .find_debuginfo = find_no_debug_file};
  Image *image = g_new(Image, 1);
  *image = (Image){pid, dwfl_begin(&callbacks), .readings = g_hash_table_new(NULL, NULL),
                   .tallies = tallies};
  return image;
}

void image_free(Image *image) {
  dwfl_end(image->dwfl);
  g_hash_table_unref(image->readings);
  g_free(image);
}

void tally_reading_free(TallyReading *reading) {
  g_bytes_unref(reading->inherited);
  g_bytes_unref(reading->last);
  g_free(reading);
}

static int read_tallies(Dwfl_Module *module, void **data G_GNUC_UNUSED, const char *name,
                        Dwarf_Addr start G_GNUC_UNUSED, void *argument) {
  Image *image = argument;
  char *path = (char *)intern(name);
  TallyReading *reading = NULL;
  if (g_hash_table_lookup_extended(image->readings, path, NULL, (void **)&reading) && !reading)
    return DWARF_CB_OK;
  GElf_Addr bias;
  GElf_Shdr header;
  if (!section_next(dwfl_module_getelf(module, &bias), NULL, TALLY_SECTION, &header) ||
      header.sh_size > LARGEST_TALLIES) {
    g_hash_table_insert(image->readings, path, NULL);
    return DWARF_CB_OK;
  }
  g_autofree void *bytes = g_malloc(header.sh_size);
  struct iovec ours = {bytes, header.sh_size},
               theirs = {(void *)(header.sh_addr + bias), header.sh_size};
  if (process_vm_readv(image->reader, &ours, 1, &theirs, 1, 0) != (ssize_t)header.sh_size)
    return DWARF_CB_OK;
  if (!reading) {
    g_ptr_array_add(image->tallies, reading = g_new0(TallyReading, 1));
    g_hash_table_insert(image->readings, path, reading);
    reading->module = path;
  }
  g_bytes_unref(reading->last);
  reading->last = g_bytes_new_take(g_steal_pointer(&bytes), header.sh_size);
  return DWARF_CB_OK;
}

void image_refresh(Image *image, pid_t thread) {
  dwfl_report_begin(image->dwfl);
  dwfl_linux_proc_report(image->dwfl, thread);
  dwfl_report_end(image->dwfl, NULL, NULL);
  image->may_lack_module = false;
  image->reader = thread;
  dwfl_getmodules(image->dwfl, read_tallies, image, 0);
}

void image_inherit(Image *image) {
  image_refresh(image, image->pid);
  GHashTableIter readings;
  g_hash_table_iter_init(&readings, image->readings);
  for (TallyReading *reading; g_hash_table_iter_next(&readings, NULL, (void **)&reading);)
    if (reading)
      reading->inherited = g_bytes_ref(reading->last);
}

typedef struct {
  Image *image;
  GArray *frames;
  guint limit;
} Walk;

static int add_frame(Dwfl_Frame *state, void *argument) {
  Walk *walk = argument;
  Dwarf_Addr address, start = 0, end = 0;
  bool is_interrupted;
  if (!dwfl_frame_pc(state, &address, &is_interrupted))
    return DWARF_CB_ABORT;
  address -= !is_interrupted;
  Dwfl_Module *module = dwfl_addrmodule(walk->image->dwfl, address);
  const char *path = dwfl_module_info(module, NULL, &start, &end, NULL, NULL, NULL, NULL);
  GElf_Addr bias;
  if (address < start || address >= end || !dwfl_module_getelf(module, &bias)) {
    walk->image->may_lack_module = true;
    return DWARF_CB_ABORT;
  }
  g_array_append_val(walk->frames, ((Frame){intern(path), address - bias}));
  return walk->frames->len < walk->limit ? DWARF_CB_OK : DWARF_CB_ABORT;
}

void image_unwind(Image *image, pid_t thread, GArray *frames) {
  if (!image->is_attached) {
    image_refresh(image, thread);
    image->is_attached = dwfl_linux_proc_attach(image->dwfl, image->pid, true) == 0;
  }
  guint start = frames->len;
  Walk walk = {image, frames, start + DEEPEST_STACK};
  dwfl_getthread_frames(image->dwfl, thread, add_frame, &walk);
  if (!image->may_lack_module)
    return;
  image_refresh(image, thread);
  g_array_set_size(frames, start);
  dwfl_getthread_frames(image->dwfl, thread, add_frame, &walk);
}
