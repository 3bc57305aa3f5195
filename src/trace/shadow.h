/* For each cell of the traced program's memory: its last writer and the readers since. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Who made an access: (iteration + 1) << 4 | the number of loops round it. */
typedef guint32 Stamp;
enum { STAMP_SHIFT = 4, STAMP_DEPTH_MASK = (1 << STAMP_SHIFT) - 1 };
enum { STAMP_CREATED = 1 }; /* a writer that is no iteration: the object has just begun its life */

typedef struct {
  Stamp writer;
  Stamp reader;  /* the latest */
  guint32 older; /* its Readers before that, or 0 */
  guint32 name;  /* 1 + the array that it was last reached as, or 0 */
} Cell;

/* A progression of readers, in a list. */
typedef struct {
  Stamp last;
  guint32 stride, count;
  guint32 next;
} Readers;

enum { PAGE_SHIFT = 12, TABLE_SHIFT = 18, WIDEST_CELL_SHIFT = 3 };

/* A page's cells are as wide as the accesses to it have allowed. */
typedef struct {
  Cell *cells;
  guint64 shift;
} Page;

typedef struct {
  Page *tables[1 << TABLE_SHIFT];
  GArray *addresses; /* guint64: of the pages that have cells */
  Readers *pool;
  guint32 pool_length, first_free;
  gsize pool_bytes;
  GPtrArray *blocks;
  char *spare, *spare_end;
  gsize bytes;
} Shadow;

Shadow *shadow_new(void);
void shadow_free(Shadow *shadow);

static inline Page *shadow_page(const Shadow *shadow, guint64 address) {
  Page *table = shadow->tables[address >> (PAGE_SHIFT + TABLE_SHIFT)];
  return table ? &table[address >> PAGE_SHIFT & ((1 << TABLE_SHIFT) - 1)] : NULL;
}

/* The cell that is exactly these bytes, if there is one already. */
static inline Cell *shadow_cell(const Shadow *shadow, guint64 address, guint64 bytes) {
  const Page *page = shadow_page(shadow, address);
  if (!page || !page->cells || bytes != (guint64)1 << page->shift || address & (bytes - 1))
    return NULL;
  return &page->cells[(address & ((1 << PAGE_SHIFT) - 1)) >> page->shift];
}

/* The cell that holds this byte, if there is one. */
static inline const Cell *shadow_peek(const Shadow *shadow, guint64 address) {
  const Page *page = shadow_page(shadow, address);
  return page && page->cells ? &page->cells[(address & ((1 << PAGE_SHIFT) - 1)) >> page->shift]
                             : NULL;
}

/* The cells of the bytes from `*address` to `end` or the end of its page, where it is moved to. */
Cell *shadow_cells(Shadow *shadow, guint64 *address, guint64 end, guint *count);

void shadow_push_reader(Shadow *shadow, Cell *cell);

static inline void shadow_add_reader(Shadow *shadow, Cell *cell, Stamp stamp) {
  Readers *older = &shadow->pool[cell->older];
  if (cell->older && (older->count == 1 || cell->reader - older->last == older->stride)) {
    older->stride = cell->reader - older->last;
    older->last = cell->reader;
    older->count++;
  } else if (cell->reader) {
    shadow_push_reader(shadow, cell);
  }
  cell->reader = stamp;
}

/* Takes the latest progression out of a cell's older readers. */
static inline Readers shadow_pop_readers(Shadow *shadow, Cell *cell) {
  Readers readers = shadow->pool[cell->older];
  shadow->pool[cell->older].next = shadow->first_free;
  shadow->first_free = cell->older;
  cell->older = readers.next;
  return readers;
}

bool shadow_was_written(const Shadow *shadow, guint64 address, guint64 end);
