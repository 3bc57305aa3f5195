#include "ranks.h"

int my_rank = 0, rank_count = 1;

#ifdef OOC_MPI
#ifdef _OPENMP
#include <omp.h>
#endif

enum { MESSAGE_LIMIT = 1 << 30, POLL_MICROSECONDS = 100 };

static int ranks_on_this_machine;

static struct {
  char *bytes;
  MPI_Request *requests;
  int count;
} outbox;

void ranks_start(void) {
  int provided;
  MPI_Comm machine;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &my_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_size(machine, &ranks_on_this_machine);
  MPI_Comm_free(&machine);
}

void ranks_end(void) { MPI_Finalize(); }

void ranks_limit_threads(void) {
#ifdef _OPENMP
  long share = sysconf(_SC_NPROCESSORS_ONLN) / ranks_on_this_machine;
  if (!getenv("OMP_NUM_THREADS") && share < omp_get_max_threads())
    omp_set_num_threads(share > 1 ? (int)share : 1);
#endif
}

/* MPI's own waits spin, and would take the core from the computation. */
static void ranks_await(MPI_Request *request) {
  int done;
  for (long polls = 0; MPI_Test(request, &done, MPI_STATUS_IGNORE), !done; polls++)
    if (polls % 32 == 31)
      usleep(POLL_MICROSECONDS);
}

void ranks_add(double *values, int count) {
  MPI_Request request;
  MPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request);
  ranks_await(&request);
}

void ranks_broadcast(void *bytes, int size) { MPI_Bcast(bytes, size, MPI_BYTE, 0, MPI_COMM_WORLD); }

void ranks_finish_send(void) {
  for (int i = 0; i < outbox.count; i++)
    ranks_await(&outbox.requests[i]);
  free(outbox.bytes);
  free(outbox.requests);
  memset(&outbox, 0, sizeof outbox);
}

static int message_part(long remaining) {
  return remaining < MESSAGE_LIMIT ? (int)remaining : MESSAGE_LIMIT;
}

void ranks_send(int rank, char *bytes, long size) {
  ranks_finish_send();
  outbox.bytes = bytes;
  outbox.requests = allocate((size / MESSAGE_LIMIT + 1) * (long)sizeof(MPI_Request));
  for (long sent = 0; sent < size; sent += MESSAGE_LIMIT)
    MPI_Isend(bytes + sent, message_part(size - sent), MPI_BYTE, rank, 0, MPI_COMM_WORLD,
              &outbox.requests[outbox.count++]);
  traffic.messages += outbox.count;
  traffic.message_bytes += (double)size;
}

void ranks_receive(int rank, char *bytes, long size) {
  for (long received = 0; received < size; received += MESSAGE_LIMIT) {
    MPI_Request request;
    MPI_Irecv(bytes + received, message_part(size - received), MPI_BYTE, rank, 0, MPI_COMM_WORLD,
              &request);
    ranks_await(&request);
  }
}
#else
#define UNUSED __attribute__((unused))
void ranks_start(void) {}
void ranks_end(void) {}
void ranks_limit_threads(void) {}
void ranks_add(double *values UNUSED, int count UNUSED) {}
void ranks_broadcast(void *bytes UNUSED, int size UNUSED) {}
void ranks_finish_send(void) {}
void ranks_send(int rank UNUSED, char *bytes, long size UNUSED) { free(bytes); }
void ranks_receive(int rank UNUSED, char *bytes UNUSED, long size UNUSED) {}
#endif

bool ranks_any(bool mine) {
  double votes = mine;
  ranks_add(&votes, 1);
  return votes > 0;
}

void ranks_barrier(void) { ranks_any(false); }
