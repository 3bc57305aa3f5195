/* The processes of a run: MPI's ranks, or just this one. Only the main thread calls MPI. */
#pragma once

#include "ooc_system.h"

static int my_rank = 0, rank_count = 1;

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

static void ranks_start(void) {
  int provided;
  MPI_Comm machine;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &my_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_size(machine, &ranks_on_this_machine);
  MPI_Comm_free(&machine);
}

static void ranks_end(void) { MPI_Finalize(); }

/* Ranks on one machine share its cores. */
static void ranks_limit_threads(void) {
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

/* Also a barrier. */
static void ranks_add(double *values, int count) {
  MPI_Request request;
  MPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request);
  ranks_await(&request);
}

static void ranks_broadcast(void *bytes, int size) {
  MPI_Bcast(bytes, size, MPI_BYTE, 0, MPI_COMM_WORLD);
}

static void ranks_finish_send(void) {
  for (int i = 0; i < outbox.count; i++)
    ranks_await(&outbox.requests[i]);
  free(outbox.bytes);
  free(outbox.requests);
  memset(&outbox, 0, sizeof outbox);
}

static int message_part(long remaining) {
  return remaining < MESSAGE_LIMIT ? (int)remaining : MESSAGE_LIMIT;
}

/* Starts a send, and frees `bytes` when it has finished. */
static void ranks_send(int rank, char *bytes, long size) {
  ranks_finish_send();
  outbox.bytes = bytes;
  outbox.requests = allocate((size / MESSAGE_LIMIT + 1) * (long)sizeof(MPI_Request));
  for (long sent = 0; sent < size; sent += MESSAGE_LIMIT)
    MPI_Isend(bytes + sent, message_part(size - sent), MPI_BYTE, rank, 0, MPI_COMM_WORLD,
              &outbox.requests[outbox.count++]);
  traffic.messages += outbox.count;
  traffic.message_bytes += (double)size;
}

static void ranks_receive(int rank, char *bytes, long size) {
  for (long received = 0; received < size; received += MESSAGE_LIMIT) {
    MPI_Request request;
    MPI_Irecv(bytes + received, message_part(size - received), MPI_BYTE, rank, 0, MPI_COMM_WORLD,
              &request);
    ranks_await(&request);
  }
}
#else
#define ranks_start() ((void)0)
#define ranks_end() ((void)0)
#define ranks_limit_threads() ((void)0)
#define ranks_add(values, count) ((void)(values))
#define ranks_broadcast(bytes, size) ((void)0)
#define ranks_finish_send() ((void)0)
#define ranks_send(rank, bytes, size) free(bytes)
#define ranks_receive(rank, bytes, size) ((void)0)
#endif

/* Waits for all ranks, and tells whether any of them says yes. */
static bool ranks_any(bool mine) {
  double votes = mine;
  ranks_add(&votes, 1);
  return votes > 0;
}

static void ranks_meet(void) { ranks_any(false); }
