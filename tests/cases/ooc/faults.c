/* Preloaded into a run. KILL_AT=N kills the process at its Nth call that changes a file, before the
   call, and INTERRUPT_AT=N sends it a Ctrl-C there; FULL_AT=N makes every write from the Nth on
   find the disk full. With FAULTY_RANK, only that rank is affected.
   COUNT_TO names a file for the number of calls that a whole run makes. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static atomic_long calls;

static int is_past(const char *variable, long call) {
  const char *limit = getenv(variable), *faulty = getenv("FAULTY_RANK");
  const char *rank = getenv("OMPI_COMM_WORLD_RANK");
  return limit && call >= atol(limit) && (!faulty || (rank && strcmp(rank, faulty) == 0));
}

static long count_call(void) {
  long call = ++calls;
  if (is_past("KILL_AT", call))
    kill(getpid(), SIGKILL);
  if (is_past("INTERRUPT_AT", call) && !is_past("INTERRUPT_AT", call - 1))
    kill(getpid(), SIGINT);
  return call;
}

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

ssize_t pwrite(int file, const void *bytes, size_t size, off_t offset) {
  if (!is_past("FULL_AT", count_call()))
    return REAL(pwrite)(file, bytes, size, offset);
  errno = ENOSPC;
  return -1;
}

/* The page cache outlives a process, so these need not wait for the disk. */
int fsync(int file) { return count_call(), 0; }
int fdatasync(int file) { return count_call(), 0; }

int rename(const char *from, const char *to) { return count_call(), REAL(rename)(from, to); }
int unlink(const char *path) { return count_call(), REAL(unlink)(path); }

__attribute__((destructor)) static void report(void) {
  FILE *file = getenv("COUNT_TO") ? fopen(getenv("COUNT_TO"), "w") : NULL;
  if (file) {
    fprintf(file, "%ld", (long)calls);
    fclose(file);
  }
}
