/* A file is rewound. A pipe or a terminal is read only while a run lasts, as it may never end, and
   what it gave is kept for the later runs. */
#include "profile/replay.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>

enum { CHUNK_BYTES = 1 << 16 };

struct Replay {
  off_t start; /* in a file; else negative */
  GString *seen;
  bool has_ended;
  int ends[2];
  GThread *feeder;
};

Replay *replay_new(void) {
  Replay *replay = g_new(Replay, 1);
  *replay = (Replay){isatty(STDIN_FILENO) ? -1 : lseek(STDIN_FILENO, 0, SEEK_CUR),
                     .seen = g_string_new(NULL)};
  return replay;
}

void replay_free(Replay *replay) {
  g_string_free(replay->seen, TRUE);
  g_free(replay);
}

/* False once our input has ended, or the run has. */
static bool read_more(Replay *replay) {
  struct pollfd watched[] = {{.fd = STDIN_FILENO, .events = POLLIN}, {.fd = replay->ends[1]}};
  if (replay->has_ended || poll(watched, G_N_ELEMENTS(watched), -1) < 0 || watched[1].revents)
    return false;
  char chunk[CHUNK_BYTES];
  ssize_t length = read(STDIN_FILENO, chunk, sizeof chunk);
  g_string_append_len(replay->seen, chunk, MAX(length, 0));
  replay->has_ended = length <= 0;
  return length > 0;
}

static void *feed(void *data) {
  Replay *replay = data;
  ssize_t written = 0;
  for (gsize done = 0; written >= 0 && (done < replay->seen->len || read_more(replay));
       done += written)
    written = write(replay->ends[1], replay->seen->str + done, replay->seen->len - done);
  close(replay->ends[1]);
  return NULL;
}

int replay_begin(Replay *replay, GError **error) {
  if (replay->start >= 0) {
    lseek(STDIN_FILENO, replay->start, SEEK_SET);
    return STDIN_FILENO;
  }
  if (!g_unix_open_pipe(replay->ends, FD_CLOEXEC, error))
    return -1;
  sigset_t all, before; /* it must take neither Ctrl-C nor SIGPIPE */
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  replay->feeder = g_thread_new("input", feed, replay);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return replay->ends[0];
}

void replay_end(Replay *replay) {
  if (!replay->feeder)
    return;
  close(replay->ends[0]);
  g_thread_join(g_steal_pointer(&replay->feeder));
}
