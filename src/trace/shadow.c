/* For each cell of the traced program's memory: its last writer and the readers since. */
#include "trace/shadow.h"

#include "trace/pages.h"

#include <string.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 1 << PAGE_SHIFT, BLOCK_BYTES = 2 << 20 };

Shadow *shadow_new(void) {
  Shadow *shadow = g_new0(Shadow, 1);
  shadow->addresses = g_array_new(FALSE, FALSE, sizeof(guint64));
  shadow->blocks = g_ptr_array_new_with_free_func(g_aligned_free);
  shadow->pool_length = 1;
  shadow->pool = pages_grow(NULL, &shadow->pool_bytes, PAGE_BYTES);
  return shadow;
}

void shadow_free(Shadow *shadow) {
  for (guint i = 0; i < shadow->addresses->len; i++) {
    guint64 address = g_array_index(shadow->addresses, guint64, i);
    g_clear_pointer(&shadow->tables[address >> (PAGE_SHIFT + TABLE_SHIFT)], g_free);
  }
  g_array_unref(shadow->addresses);
  g_ptr_array_unref(shadow->blocks);
  pages_free(shadow->pool, shadow->pool_bytes);
  g_free(shadow);
}

/* From huge pages: faults on small ones would cost more than the tracing itself. */
static Cell *new_cells(Shadow *shadow, guint64 shift) {
  gsize bytes = (PAGE_BYTES >> shift) * sizeof(Cell);
  if (bytes > (gsize)(shadow->spare_end - shadow->spare)) {
    shadow->spare = g_aligned_alloc(1, BLOCK_BYTES, BLOCK_BYTES);
    shadow->spare_end = shadow->spare + BLOCK_BYTES;
    madvise(shadow->spare, BLOCK_BYTES, MADV_HUGEPAGE);
    g_ptr_array_add(shadow->blocks, shadow->spare);
  }
  shadow->bytes += bytes;
  shadow->spare += bytes;
  return memset(shadow->spare - bytes, 0, bytes);
}

static guint32 new_readers(Shadow *shadow, Readers readers) {
  guint32 index = shadow->first_free;
  if (index) {
    shadow->first_free = shadow->pool[index].next;
    __builtin_prefetch(&shadow->pool[shadow->first_free]);
  } else {
    index = shadow->pool_length++;
    shadow->pool =
        pages_grow(shadow->pool, &shadow->pool_bytes, shadow->pool_length * sizeof(Readers));
    shadow->bytes += sizeof(Readers);
  }
  shadow->pool[index] = readers;
  return index;
}

void shadow_push_reader(Shadow *shadow, Cell *cell) {
  cell->older = new_readers(shadow, (Readers){cell->reader, 0, 1, cell->older});
}

static Cell copy_cell(Shadow *shadow, Cell cell) {
  guint32 copy = 0;
  for (guint32 index = cell.older; index; index = shadow->pool[index].next) {
    Readers readers = shadow->pool[index];
    readers.next = copy;
    copy = new_readers(shadow, readers);
  }
  return (Cell){cell.writer, cell.reader, copy, cell.name};
}

static void refine(Shadow *shadow, Page *page, guint64 shift) {
  Cell *cells = new_cells(shadow, shift);
  guint pieces = 1U << (page->shift - shift);
  for (guint i = 0; i < (guint)PAGE_BYTES >> shift; i++)
    cells[i] = i % pieces ? copy_cell(shadow, page->cells[i / pieces]) : page->cells[i / pieces];
  *page = (Page){cells, shift};
}

Cell *shadow_cells(Shadow *shadow, guint64 *address, guint64 end, guint *count) {
  guint64 start = *address, base = start & -(guint64)PAGE_BYTES;
  *address = MIN(end, base + PAGE_BYTES);
  guint64 shift = __builtin_ctzll(start | *address | 1 << WIDEST_CELL_SHIFT);
  if (!shadow_page(shadow, start))
    shadow->tables[start >> (PAGE_SHIFT + TABLE_SHIFT)] = g_new0(Page, 1 << TABLE_SHIFT);
  Page *page = shadow_page(shadow, start);
  if (!page->cells) {
    *page = (Page){new_cells(shadow, shift), shift};
    g_array_append_val(shadow->addresses, base);
  } else if (shift < page->shift) {
    refine(shadow, page, shift);
  }
  *count = (*address - start) >> page->shift;
  return &page->cells[(start - base) >> page->shift];
}

bool shadow_was_written(const Shadow *shadow, guint64 address, guint64 end) {
  for (guint i = 0; i < shadow->addresses->len; i++) {
    guint64 base = g_array_index(shadow->addresses, guint64, i);
    if (base >= end || base + PAGE_BYTES <= address)
      continue;
    const Page *page = shadow_page(shadow, base);
    guint64 last = (MIN(end, base + PAGE_BYTES) - 1 - base) >> page->shift;
    for (guint64 cell = (MAX(address, base) - base) >> page->shift; cell <= last; cell++)
      if (page->cells[cell].writer)
        return true;
  }
  return false;
}
