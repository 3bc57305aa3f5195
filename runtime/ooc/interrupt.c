#include "interrupt.h"

#include <pthread.h>
#include <signal.h>
#include <sys/file.h>

enum { INTERRUPTION_LOCK_ATTEMPTS = 50 };

static struct {
  pthread_t main_thread;
  Path work, lock, checkpoint, advice;
} interruption;

/* False if another run, or a rank of this one, goes on using the folder. */
static bool interruption_take_folder(void) {
  int descriptor = open(interruption.lock.text, O_RDWR | O_CREAT, 0666);
  for (int attempts = 0; flock(descriptor, LOCK_EX | LOCK_NB) != 0; attempts++) {
    if (errno != EWOULDBLOCK || attempts == INTERRUPTION_LOCK_ATTEMPTS)
      return rank_count == 1 && folder_lock_descriptor >= 0;
    usleep(LOCK_PAUSE_MICROSECONDS);
  }
  return true;
}

static void interruption_tidy(void) {
  if (access(interruption.checkpoint.text, F_OK) == 0) {
    (void)!write(STDERR_FILENO, interruption.advice.text, strlen(interruption.advice.text));
    return;
  }
  if (folder_lock_descriptor >= 0) /* only then is it known that no input lies there */
    remove_working_files(interruption.work.text);
  remove_emptied_folder(interruption.work.text);
}

static void on_interruption(int number) {
  if (!pthread_equal(pthread_self(), interruption.main_thread)) {
    pthread_kill(interruption.main_thread, number);
    return;
  }
  close(folder_lock_descriptor);
  if (my_rank > 0)
    sleep(1); /* as soon as one rank ends, mpirun kills rank 0 */
  else if (interruption_take_folder())
    interruption_tidy();
  signal(number, SIG_DFL);
  raise(number);
}

void interruption_expect(const Job *job) {
  interruption.main_thread = pthread_self();
  interruption.work = work_path(job, "");
  interruption.lock = work_path(job, "lock");
  interruption.checkpoint = work_path(job, CHECKPOINT_NAME);
  interruption.advice = path_of("%sloopwright: interrupted\nThe same command resumes from the "
                                "checkpoint in %s; delete that folder to give up.\n",
                                line_eraser(), interruption.work.text);
  const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
  struct sigaction action = {.sa_handler = on_interruption, .sa_flags = SA_RESTART}, before;
  sigfillset(&action.sa_mask);
  sigset_t deferred; /* by `loopwright ooc`, until now */
  sigemptyset(&deferred);
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
    if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN) /* nohup */
      sigaction(numbers[i], &action, NULL);
    sigaddset(&deferred, numbers[i]);
  }
  pthread_sigmask(SIG_UNBLOCK, &deferred, NULL);
}
