#include "files.h"

long block_floor(long offset) { return offset / BLOCK * BLOCK; }

#ifdef OOC_MPI
static void check_mpi(int code, const char *verb, const File *file) {
  char cause[MPI_MAX_ERROR_STRING];
  int length;
  if (code != MPI_SUCCESS && MPI_Error_string(code, cause, &length) == MPI_SUCCESS)
    die("cannot %s %s: %s", verb, file->path.text, cause);
}

void file_open(File *file, FileMode mode, bool is_shared) {
  int flags = mode == FILE_READ ? MPI_MODE_RDONLY : MPI_MODE_WRONLY;
  /* Given a name with a colon, ROMIO would take the first part for a file system's. */
  if (strchr(file->path.text, ':'))
    die("MPI-IO cannot open %s, which has a colon in its path", file->path.text);
  check_mpi(MPI_File_open(is_shared ? MPI_COMM_WORLD : MPI_COMM_SELF, file->path.text,
                          mode == FILE_CREATE ? flags | MPI_MODE_CREATE : flags, MPI_INFO_NULL,
                          &file->handle),
            "open", file);
  file->cached = open(file->path.text, O_RDONLY);
  file->is_open = true;
}

void file_read(const File *file, char *bytes, long offset, long size, Traffic *counts) {
  MPI_Status status;
  int moved;
  check_mpi(MPI_File_read_at(file->handle, offset, bytes, (int)size, MPI_BYTE, &status), "read",
            file);
  if (MPI_Get_count(&status, MPI_BYTE, &moved), moved != size)
    die("%s has been truncated", file->path.text);
  counts->read_calls++;
  counts->bytes_read += (double)size;
}

void file_write(const File *file, const char *bytes, long offset, long size, Traffic *counts) {
  MPI_Status status;
  int moved;
  check_mpi(MPI_File_write_at(file->handle, offset, bytes, (int)size, MPI_BYTE, &status), "write",
            file);
  if (MPI_Get_count(&status, MPI_BYTE, &moved), moved != size)
    die("cannot write all of %s: is the disk full?", file->path.text);
  counts->write_calls++;
  counts->bytes_written += (double)size;
}

void file_sync(const File *file) { check_mpi(MPI_File_sync(file->handle), "sync", file); }

void file_close(File *file) {
  if (file->is_open) {
    check_mpi(MPI_File_close(&file->handle), "close", file);
    close(file->cached);
  }
  file->is_open = false;
}
#else
static long block_ceiling(long offset) { return block_floor(offset + BLOCK - 1); }

void file_open(File *file, FileMode mode, bool is_shared __attribute__((unused))) {
  int flags = mode == FILE_READ ? O_RDONLY : O_WRONLY;
  file->cached = open(file->path.text, mode == FILE_CREATE ? flags | O_CREAT : flags, 0666);
  check_call(file->cached >= 0, "open", file->path.text);
  file->direct = open(file->path.text, flags | O_DIRECT);
  if (file->direct < 0) /* as on tmpfs */
    file->direct = dup(file->cached);
  check_call(file->direct >= 0, "open", file->path.text);
  file->is_open = true;
}

void file_read(const File *file, char *bytes, long offset, long size, Traffic *counts) {
  long end = offset + size;
  for (long at = block_floor(offset), moved; at < end; at += moved) {
    moved = pread(file->direct, bytes + (at - offset), block_ceiling(end) - at, at);
    check_call(moved >= 0, "read", file->path.text);
    if (moved == 0)
      die("%s has been truncated", file->path.text);
    counts->read_calls++;
    counts->bytes_read += (double)moved;
  }
}

static void write_part(const File *file, int descriptor, const char *bytes, long offset, long end,
                       Traffic *counts) {
  for (long moved; offset < end; offset += moved, bytes += moved) {
    moved = pwrite(descriptor, bytes, end - offset, offset);
    check_call(moved > 0, "write", file->path.text);
    counts->write_calls++;
    counts->bytes_written += (double)moved;
  }
}

/* The pages at either end are shared with other writes, and so go through the cache. */
void file_write(const File *file, const char *bytes, long offset, long size, Traffic *counts) {
  long page = sysconf(_SC_PAGESIZE), end = offset + size;
  long first = size < SHORT_WRITE ? end : (offset + page - 1) / page * page;
  long last = greatest(first, end / page * page);
  write_part(file, file->cached, bytes, offset, first, counts);
  write_part(file, file->direct, bytes + (first - offset), first, last, counts);
  write_part(file, file->cached, bytes + (last - offset), last, end, counts);
}

void file_sync(const File *file) {
  check_call(fdatasync(file->cached) == 0, "sync", file->path.text);
  posix_fadvise(file->cached, 0, 0, POSIX_FADV_DONTNEED);
}

void file_close(File *file) {
  if (file->is_open)
    check_call(close(file->direct) == 0 && close(file->cached) == 0, "close", file->path.text);
  file->is_open = false;
}
#endif

void file_start_sync(const File *file, long offset, long end) {
  sync_file_range(file->cached, offset, end - offset, SYNC_FILE_RANGE_WRITE);
}

void path_sync(const char *path) {
  int descriptor = open(path, O_RDONLY);
  check_call(descriptor >= 0 && fsync(descriptor) == 0, "sync", path);
  close(descriptor);
}
