/* Runs an instrumented program and feeds its events to a recorder, through shared memory. The
   program makes events on one core while we use them on another. */
#include "trace/listener.h"

#include "../../runtime/trace_channel.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

G_STATIC_ASSERT((int)MAX_SITES == (int)MAX_SITE_COUNT);

typedef struct {
  const TraceOptions *options;
  Recorder *recorder;
  const GArray *sites;
  GHashTable *aliased;
  Outcome *outcome;
  Channel *channel;
  atomic_bool has_ended;
} Listener;

static Channel *channel_new(const char *path, GError **error) {
  int file = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  int problem = file < 0 ? errno : posix_fallocate(file, 0, sizeof(Channel));
  Channel *channel = problem
                         ? MAP_FAILED
                         : mmap(NULL, sizeof(Channel), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (channel == MAP_FAILED)
    fail(error, ERROR_INPUT, "cannot create %s: %s", path, g_strerror(problem ? problem : errno));
  if (file >= 0)
    close(file);
  if (channel == MAP_FAILED)
    return NULL;
  sem_init(&channel->filled, 1, 0);
  sem_init(&channel->emptied, 1, CHANNEL_CHUNKS);
  return channel;
}

static void check_watched(const Listener *listener) {
  for (guint i = 0; i < listener->sites->len; i++) {
    const Site *site = &g_array_index(listener->sites, Site, i);
    WatchedRange range = listener->channel->watched[i];
    if (site->kind == SITE_WATCH && range.high &&
        recorder_saw_write(listener->recorder, ~range.inverted_low, range.high + site->bytes)) {
      g_hash_table_add(listener->aliased, GUINT_TO_POINTER(i));
      listener->outcome->saw_alias = true;
    }
  }
}

static void consume(const Listener *listener, guint64 number) {
  Channel *channel = listener->channel;
  Outcome *outcome = listener->outcome;
  const Chunk *chunk = &channel->chunks[number % CHANNEL_CHUNKS];
  outcome->state =
      recorder_feed(listener->recorder, chunk->events, MIN(chunk->length, CHUNK_EVENTS));
  if (is_checkpoint(number + 1))
    check_watched(listener);
  if (outcome->saw_alias || outcome->state > RECORDER_PAST_WINDOW)
    channel->wants_exit = true;
  channel->wants_no_more = outcome->saw_alias || outcome->state != RECORDER_OPEN;
  sem_post(&channel->emptied);
}

static gpointer consume_all(gpointer data) {
  Listener *listener = data;
  const TraceOptions *options = listener->options;
  gint64 start = g_get_monotonic_time();
  for (guint64 number = 0;;) {
    if (sem_wait(&listener->channel->filled) != 0)
      continue;
    bool has_ended = listener->has_ended;
    if (number < listener->channel->chunks_sent)
      consume(listener, number++);
    else if (has_ended)
      break;
    if (options->progress)
      options->progress(&(TraceProgress){recorder_iterations(listener->recorder),
                                         recorder_bytes(listener->recorder),
                                         (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC},
                        options->progress_data);
  }
  if (options->progress)
    options->progress(NULL, options->progress_data);
  return NULL;
}

bool listen_to_program(const Program *program, const TraceOptions *options, Recorder *recorder,
                       const GArray *sites, GHashTable *aliased, Outcome *outcome, GError **error) {
  g_autofree char *path = scratch_path(program->scratch, "channel");
  Channel *channel = channel_new(path, error);
  if (!channel)
    return false;
  channel->chosen_execution = options->execution;
  channel->site_count = sites->len;
  channel->wants_exit = options->stops_program;
  Listener listener = {options, recorder, sites, aliased, outcome, channel, false};
  GThread *consumer = g_thread_new("recorder", consume_all, &listener);

  g_autofree char *setting = g_strconcat(CHANNEL_VARIABLE "=", path, NULL);
  const ProcessOptions how = {.environment = (char *[]){setting, "OMP_NUM_THREADS=1", NULL},
                              .directory = options->directory,
                              .input_path = options->input,
                              .timeout = options->timeout};
  ProcessResult *process = program_run(program, "traced", options->arguments, &how, error);
  /* A program that is killed may have counted a chunk without announcing it. */
  listener.has_ended = true;
  sem_post(&channel->filled);
  sem_post(&channel->filled);
  g_thread_join(consumer);

  check_watched(&listener);
  outcome->process = process;
  outcome->executions = channel->executions;
  outcome->executions_traced = channel->executions_traced;
  outcome->is_finished = channel->is_finished;
  munmap(channel, sizeof *channel);
  return process;
}
