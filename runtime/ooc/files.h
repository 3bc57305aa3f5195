/* Reads and writes at an offset: through MPI-IO, or past the page cache with direct I/O. Both take
   a buffer whose address is congruent to the offset modulo BLOCK, in whole blocks of memory. */
#pragma once

#include "boxes.h"
#include "system.h"

typedef enum { FILE_READ, FILE_WRITE, FILE_CREATE } FileMode;

typedef struct {
  Path path;
  Layout layout;
  long data_offset;
  bool is_open;
  bool
      is_mirrored; /* memory holds its bytes as they lie, at addresses congruent to their offsets */
  bool is_swapped; /* it has the other byte order */
#ifdef OOC_MPI
  MPI_File handle;
#else
  int direct;
#endif
  int cached;
} File;

#ifdef OOC_MPI
enum { IO_THREADS = 1, SHORT_CALL_THREADS = 1 };
#else
enum { IO_THREADS = 4, SHORT_CALL_THREADS = 16 };
#endif

long block_floor(long offset);

/* All ranks open, sync and close a shared file together. */
void file_open(File *file, FileMode mode, bool is_shared);

void file_read(const File *file, char *bytes, long offset, long size, Traffic *counts);
void file_write(const File *file, const char *bytes, long offset, long size, Traffic *counts);

/* Starts to write back a stretch that is complete, so that the next sync finds less to do. */
void file_start_sync(const File *file, long offset, long end);

void file_sync(const File *file);
void file_close(File *file);

/* Makes a file's contents, or a folder's entries, survive a loss of power. */
void path_sync(const char *path);
