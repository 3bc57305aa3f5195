#include "worker.h"

#include <pthread.h>
#include <semaphore.h>

enum { WORKER_STACK_BYTES = 256 << 20 }; /* address space, for the function's local arrays */

static struct {
  sem_t started, finished;
  const Stage *stage;
  Tile tile;
  void *buffers[MAX_WINDOWS];
} worker;

static void semaphore_wait(sem_t *semaphore) {
  while (sem_wait(semaphore) != 0)
    continue;
}

static void *worker_main(void *unused) {
  ranks_limit_threads();
  for (;;) {
    semaphore_wait(&worker.started);
    worker.stage->compute(worker.tile.at, worker.buffers);
    sem_post(&worker.finished);
  }
  return unused;
}

void worker_create(void) {
  pthread_t thread;
  pthread_attr_t attributes;
  sem_init(&worker.started, 0, 0);
  sem_init(&worker.finished, 0, 0);
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, WORKER_STACK_BYTES);
  errno = pthread_create(&thread, &attributes, worker_main, NULL);
  check_call(errno == 0, "start", "a thread");
  pthread_attr_destroy(&attributes);
}

void worker_start(const Stage *stage, const Tile *tile, const View *views) {
  worker.stage = stage;
  worker.tile = *tile;
  for (int w = 0; w < stage->window_count; w++)
    worker.buffers[w] = views[w].bytes;
  sem_post(&worker.started);
}

void worker_finish(void) { semaphore_wait(&worker.finished); }
