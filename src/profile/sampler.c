/* Samples from outside, with ptrace. That needs no privilege and no counters, and puts no signal,
   thread or library into the program. The pause between samples follows their cost. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for __WALL */
#include "profile/sampler.h"

#include "profile/tracee.h"

#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Times are in seconds. */
static const double shortest_pause = 0.001, cost_share = 0.03, longest_sample = 0.25,
                    refresh_period = 0.1, idle_children = 0.2;
/* The pause grows with the run, so that a day's samples fit in memory. */
enum { SAMPLES_OF_LONG_RUN = 10000, SIGNAL_STATUS_BASE = 128 };

typedef struct {
  pid_t pid;
  Image *image;
  int thread_count;
  double refreshed;
  bool is_busy;
  GArray *moment; /* Frame: of the sample being taken */
} Process;

typedef struct {
  pid_t tid;
  Process *process;
  bool is_awaited, is_asleep, is_ending;
} Thread;

typedef struct {
  const SampledProgram *program;
  Recording *recording;
  GError **error;
  pid_t root; /* 0 once it has ended */
  bool has_started;
  GHashTable *threads, *processes; /* by id */
  int awaited, interruptions;
  double start, sampled, sampled_on_cpu, due, last_busy, cost;
} Sampler;

static double clock_seconds(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double now(void) { return clock_seconds(CLOCK_MONOTONIC); }

static void process_free(Process *process) {
  image_free(process->image);
  g_array_unref(process->moment);
  g_free(process);
}

static void read_proc(pid_t tid, const char *name, char *text, gsize size) {
  g_autofree char *path = g_strdup_printf("/proc/%d/%s", tid, name);
  int file = open(path, O_RDONLY | O_CLOEXEC);
  ssize_t length = file < 0 ? 0 : read(file, text, size - 1);
  text[MAX(length, 0)] = '\0';
  if (file >= 0)
    close(file);
}

static Thread *add_thread(Sampler *sampler, pid_t tid) {
  char status[512];
  read_proc(tid, "status", status, sizeof status);
  const char *field = strstr(status, "\nTgid:");
  pid_t pid = field ? (pid_t)strtol(field + strlen("\nTgid:"), NULL, 10) : tid;
  Process *process = g_hash_table_lookup(sampler->processes, GINT_TO_POINTER(pid));
  if (!process) {
    process = g_new(Process, 1);
    *process = (Process){pid, image_new(pid, sampler->recording->tallies),
                         .moment = g_array_new(FALSE, FALSE, sizeof(Frame))};
    g_hash_table_insert(sampler->processes, GINT_TO_POINTER(pid), process);
    if (sampler->has_started)
      image_inherit(process->image);
  }
  process->thread_count++;
  Thread *thread = g_new(Thread, 1);
  *thread = (Thread){.tid = tid, .process = process};
  g_hash_table_insert(sampler->threads, GINT_TO_POINTER(tid), thread);
  return thread;
}

static void schedule_sample(Sampler *sampler) {
  /* On a busy machine, the clock also counts the turns of other programs. */
  double on_cpu = clock_seconds(CLOCK_THREAD_CPUTIME_ID) - sampler->sampled_on_cpu;
  double cost = MIN(now() - sampler->sampled, 2 * on_cpu);
  sampler->cost += (MIN(cost, 4 * sampler->cost) - sampler->cost) / 8;
  double pause = MAX(MAX(shortest_pause, sampler->cost / cost_share),
                     MIN((now() - sampler->start) / SAMPLES_OF_LONG_RUN, longest_sample / 2));
  sampler->due = now() + pause * g_random_double_range(0.75, 1.25); /* out of step with loops */
}

static void stop_awaiting(Sampler *sampler, Thread *thread) {
  if (thread->is_awaited && --sampler->awaited == 0)
    schedule_sample(sampler);
  thread->is_awaited = false;
}

static void remove_thread(Sampler *sampler, pid_t tid) {
  Thread *thread = g_hash_table_lookup(sampler->threads, GINT_TO_POINTER(tid));
  if (!thread)
    return;
  stop_awaiting(sampler, thread);
  if (--thread->process->thread_count == 0)
    g_hash_table_remove(sampler->processes, GINT_TO_POINTER(thread->process->pid));
  g_hash_table_remove(sampler->threads, GINT_TO_POINTER(tid));
}

/* A sample stands for the time until the next, which processes that run at once share. */
static void close_sample(Sampler *sampler) {
  Recording *recording = sampler->recording;
  g_autoptr(GPtrArray) sampled = g_ptr_array_new();
  GHashTableIter processes;
  g_hash_table_iter_init(&processes, sampler->processes);
  for (Process *process; g_hash_table_iter_next(&processes, NULL, (void **)&process);) {
    process->is_busy = false;
    if (process->moment->len)
      g_ptr_array_add(sampled, process->moment);
  }
  double seconds = MIN(now() - sampler->sampled, longest_sample);
  for (guint i = 0; i < sampled->len; i++) {
    GArray *moment = sampled->pdata[i];
    g_autoptr(GBytes) key = g_bytes_new(moment->data, moment->len * sizeof(Frame));
    double *total = g_hash_table_lookup(recording->moments, key);
    if (!total)
      g_hash_table_insert(recording->moments, g_bytes_ref(key), total = g_new0(double, 1));
    *total += seconds / sampled->len;
    g_array_set_size(moment, 0);
  }
  recording->busy_seconds += sampled->len ? seconds : 0;
  recording->sample_count += sampled->len > 0;
}

static void interrupt(Sampler *sampler, Thread *thread) {
  thread->is_awaited = ptrace(PTRACE_INTERRUPT, thread->tid, 0, 0) == 0;
  sampler->awaited += thread->is_awaited;
}

/* A sleeping thread is left alone, as some system calls would fail. But a main thread may be
   waiting for its team, and a futex is restarted. */
static void open_sample(Sampler *sampler) {
  sampler->sampled = now();
  sampler->sampled_on_cpu = clock_seconds(CLOCK_THREAD_CPUTIME_ID);
  g_autoptr(GPtrArray) chosen = g_ptr_array_new();
  GHashTableIter threads;
  g_hash_table_iter_init(&threads, sampler->threads);
  for (Thread *thread; g_hash_table_iter_next(&threads, NULL, (void **)&thread);) {
    if (thread->is_ending)
      continue;
    char call[16];
    read_proc(thread->tid, "syscall", call, sizeof call);
    thread->is_asleep = !g_str_has_prefix(call, "running");
    thread->process->is_busy |= !thread->is_asleep;
    if (!thread->is_asleep ||
        (thread->tid == thread->process->pid && strtol(call, NULL, 10) == SYS_futex))
      g_ptr_array_add(chosen, thread);
  }
  for (guint i = 0; i < chosen->len; i++)
    if (((Thread *)chosen->pdata[i])->process->is_busy)
      interrupt(sampler, chosen->pdata[i]);
  if (sampler->awaited)
    sampler->last_busy = sampler->sampled;
  else
    schedule_sample(sampler);
}

static void take_stack(const Thread *thread) {
  Process *process = thread->process;
  Frame start = {.address = (thread->tid == process->pid ? THREAD_IS_MAIN : 0) |
                            (thread->is_asleep ? THREAD_IS_ASLEEP : 0)};
  g_array_append_val(process->moment, start);
  image_unwind(process->image, thread->tid, process->moment);
}

/* The thread that called exec has taken the process's id. */
static void on_exec(Sampler *sampler, Thread *thread) {
  unsigned long former;
  if (ptrace(PTRACE_GETEVENTMSG, thread->tid, 0, &former) == 0 && (pid_t)former != thread->tid)
    remove_thread(sampler, (pid_t)former);
  thread->is_ending = false;
  image_free(thread->process->image);
  thread->process->image = image_new(thread->tid, sampler->recording->tallies);
  if (!sampler->has_started)
    sampler->start = sampler->sampled = now();
  sampler->has_started = true;
}

static void on_stop(Sampler *sampler, pid_t tid, int signal, int event) {
  Thread *thread = g_hash_table_lookup(sampler->threads, GINT_TO_POINTER(tid));
  thread = thread ? thread : add_thread(sampler, tid);
  Process *process = thread->process;
  bool was_sampled = thread->is_awaited && event != PTRACE_EVENT_EXEC;
  if (was_sampled)
    take_stack(thread);
  if (event == PTRACE_EVENT_EXEC)
    on_exec(sampler, thread);
  thread->is_ending |= event == PTRACE_EVENT_EXIT;
  if (thread->is_ending && (tid == process->pid || process->thread_count <= 2))
    image_refresh(process->image, tid);
  if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) /* as after Ctrl-Z */
    ptrace(PTRACE_LISTEN, tid, 0, 0);
  else
    ptrace(PTRACE_CONT, tid, 0, (long)(event ? 0 : signal));
  stop_awaiting(sampler, thread);
  /* An exec, a dlclose or SIGKILL gives no notice. */
  if (was_sampled && !thread->is_ending && now() > process->refreshed + refresh_period) {
    process->refreshed = now();
    image_refresh(process->image, tid);
  }
}

static void on_end(Sampler *sampler, pid_t tid, int status) {
  remove_thread(sampler, tid);
  if (tid != sampler->root)
    return;
  ProcessResult *result = sampler->recording->result;
  result->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  result->status = result->signal ? SIGNAL_STATUS_BASE + result->signal : WEXITSTATUS(status);
  result->seconds = now() - sampler->start;
  sampler->root = 0;
  sampler->last_busy = now();
}

static void signal_all(const Sampler *sampler, int number) {
  GHashTableIter processes;
  g_hash_table_iter_init(&processes, sampler->processes);
  for (void *pid; g_hash_table_iter_next(&processes, &pid, NULL);)
    kill(GPOINTER_TO_INT(pid), number);
}

static sigset_t awaited_signals(void) {
  static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGCHLD);
  for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++) {
    struct sigaction current;
    if (sigaction(numbers[i], NULL, &current) == 0 && current.sa_handler != SIG_IGN)
      sigaddset(&set, numbers[i]);
  }
  return set;
}

/* A terminal has sent its signal to the program too. One that ignores it is ended by the third. */
static void wait_for_signal(Sampler *sampler, const sigset_t *signals) {
  double seconds = sampler->awaited ? shortest_pause : MAX(sampler->due - now(), 0);
  struct timespec timeout = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
  siginfo_t about;
  int number = sigtimedwait(signals, &about, &timeout);
  if (number <= 0 || number == SIGCHLD)
    return;
  sampler->recording->was_interrupted = true;
  if (++sampler->interruptions > 2)
    signal_all(sampler, SIGKILL);
  else if (about.si_code != SI_KERNEL)
    signal_all(sampler, number);
}

/* Children that outlive the program are followed for as long as they work. */
static bool is_over(const Sampler *sampler) {
  return !sampler->root &&
         (!g_hash_table_size(sampler->threads) || sampler->recording->was_interrupted ||
          now() > sampler->last_busy + idle_children);
}

static void follow(Sampler *sampler) {
  const sigset_t signals = awaited_signals();
  while (!is_over(sampler)) {
    if (!sampler->awaited && now() >= sampler->due) {
      close_sample(sampler);
      if (sampler->has_started)
        open_sample(sampler);
      else
        sampler->due = now() + shortest_pause;
    }
    wait_for_signal(sampler, &signals);
    int status;
    pid_t tid;
    while ((tid = waitpid(-1, &status, WNOHANG | __WALL | __WNOTHREAD)) > 0)
      if (WIFSTOPPED(status))
        on_stop(sampler, tid, WSTOPSIG(status), status >> 16);
      else
        on_end(sampler, tid, status);
  }
  close_sample(sampler);
}

/* The end of this thread lets go of whatever is still traced. */
static void *trace(void *data) {
  Sampler *sampler = data;
  int failure;
  sampler->start = now();
  if ((sampler->root = tracee_start(sampler->program, &failure, sampler->error)) < 0)
    return NULL;
  add_thread(sampler, sampler->root);
  follow(sampler);
  return tracee_check_start(sampler->program, failure, sampler->error) ? sampler : NULL;
}

Recording *sampler_run(const SampledProgram *program, GError **error) {
  g_autoptr(Recording) recording = g_new(Recording, 1);
  *recording =
      (Recording){.result = g_new(ProcessResult, 1),
                  .moments = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                                   (GDestroyNotify)g_bytes_unref, g_free),
                  .tallies = g_ptr_array_new_with_free_func((GDestroyNotify)tally_reading_free)};
  *recording->result = (ProcessResult){.out = g_string_new(NULL), .err = g_string_new(NULL)};
  g_autoptr(GHashTable) threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autoptr(GHashTable) processes =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)process_free);
  Sampler sampler = {program,
                     recording,
                     error,
                     .threads = threads,
                     .processes = processes,
                     .cost = shortest_pause * cost_share};
  sigset_t signals = awaited_signals(), before;
  pthread_sigmask(SIG_BLOCK, &signals, &before);
  bool has_run = g_thread_join(g_thread_new("sampler", trace, &sampler));
  /* The Ctrl-C that ended the program may not have been taken yet. */
  for (int number; (number = sigtimedwait(&signals, NULL, &(struct timespec){0})) > 0;)
    recording->was_interrupted |= number != SIGCHLD;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return has_run ? g_steal_pointer(&recording) : NULL;
}

void recording_free(Recording *recording) {
  process_result_free(recording->result);
  g_hash_table_unref(recording->moments);
  g_ptr_array_unref(recording->tallies);
  g_free(recording);
}
