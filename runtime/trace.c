/* Linked into a traced program: sends the events of the nest to Loopwright. */
#include "trace_channel.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

_Thread_local uint64_t *lw_trace_next, *lw_trace_end;
WatchedRange lw_trace_watched[MAX_SITES];

static Channel *channel;
static uint64_t *paused_at; /* between two executions */

static void stop_tracing(void) { lw_trace_next = lw_trace_end = NULL; }

static pid_t parent;

static void note_parent(void) { parent = getpid(); }

/* A child is not traced, and does not outlive the program. */
static void start_child(void) {
  stop_tracing();
  channel = NULL;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent)
    _exit(1);
}

/* Before the program's own constructors, and before it can change its environment. */
__attribute__((constructor(101))) static void connect_channel(void) {
  const char *path = getenv(CHANNEL_VARIABLE);
  int file = path ? open(path, O_RDWR) : -1;
  void *shared = mmap(NULL, sizeof(Channel), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  channel = shared == MAP_FAILED ? NULL : shared;
  pthread_atfork(note_parent, NULL, start_child);
}

static Chunk *current_chunk(void) {
  return &channel->chunks[channel->chunks_sent % CHANNEL_CHUNKS];
}

static void take_chunk(void) {
  while (sem_wait(&channel->emptied) != 0)
    continue;
  lw_trace_next = current_chunk()->events;
  lw_trace_end = lw_trace_next + CHUNK_EVENTS;
}

static void publish_watched(void) {
  for (uint32_t site = 0; site < channel->site_count; site++)
    channel->watched[site] = lw_trace_watched[site];
}

static void give_chunk(void) {
  current_chunk()->length = (uint32_t)(lw_trace_next - current_chunk()->events);
  stop_tracing();
  if (is_checkpoint(++channel->chunks_sent))
    publish_watched();
  sem_post(&channel->filled);
}

static void finish(void) {
  publish_watched();
  channel->is_finished = 1;
  if (channel->wants_exit)
    _exit(0);
}

void lw_trace_send(void) {
  give_chunk();
  if (channel->wants_no_more)
    finish();
  else
    take_chunk();
}

static void resume(void) {
  lw_trace_next = paused_at;
  lw_trace_end = current_chunk()->events + CHUNK_EVENTS;
  paused_at = NULL;
}

/* An execution inside another, or beside it on a second thread, is not traced by itself. */
int lw_trace_enter(void) {
  unsigned long number = channel ? ++channel->executions : 0;
  if (!channel || (channel->chosen_execution && number != channel->chosen_execution) ||
      atomic_exchange(&channel->is_taken, 1))
    return 0;
  if (paused_at)
    resume();
  else
    take_chunk();
  return (int)++channel->executions_traced;
}

/* Also runs if the nest calls exit. */
__attribute__((destructor)) static void send_rest(void) {
  if (channel && !atomic_exchange(&channel->is_taken, 1) && paused_at)
    resume();
  if (!lw_trace_next)
    return;
  give_chunk();
  finish();
}

void lw_trace_leave(const int *is_chosen) {
  if (!*is_chosen || !lw_trace_next)
    return;
  if (channel->chosen_execution) {
    send_rest();
    return;
  }
  paused_at = lw_trace_next;
  stop_tracing();
  channel->is_taken = 0;
}
