/* The memory that a traced program shares with Loopwright: a ring of chunks of events. An event is
   the number of a site in its top 16 bits, over an address or a counter's value. */
#ifndef TRACE_CHANNEL_H
#define TRACE_CHANNEL_H

#include <semaphore.h>
#include <stdatomic.h>
#include <stdint.h>

#define CHANNEL_VARIABLE "LOOPWRIGHT_TRACE_CHANNEL"

enum { CHANNEL_CHUNKS = 16, CHUNK_EVENTS = 1 << 14, MAX_SITES = 1 << 16 };

typedef struct {
  uint32_t length;
  _Alignas(64) uint64_t events[CHUNK_EVENTS];
} Chunk;

/* The addresses that a watched site has read. Both are 0 until it has. */
typedef struct {
  uint64_t inverted_low, high;
} WatchedRange;

typedef struct {
  sem_t filled, emptied;
  atomic_ulong chunks_sent;
  atomic_ulong executions; /* of the nest, so far */
  atomic_ulong executions_traced;
  uint64_t chosen_execution; /* 0 for all */
  atomic_bool is_taken;      /* by an execution that has not ended */
  uint32_t site_count;
  atomic_bool wants_no_more; /* the window has passed */
  atomic_bool wants_exit;    /* the program is to end as soon as the trace does */
  atomic_bool is_finished;
  Chunk chunks[CHANNEL_CHUNKS];
  WatchedRange watched[MAX_SITES];
} Channel;

/* The watched ranges are also published early, so that a wrong guess costs little. */
static inline int is_checkpoint(unsigned long chunks) { return (chunks & (chunks - 1)) == 0; }

#endif
