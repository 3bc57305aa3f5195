/* GLib cannot hold a child until it is traced, and would take its stops for an exit. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for pipe2 and execvpe */
#include "profile/tracee.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_EXECUTE = 127 };

static char **environment_for(const SampledProgram *program) {
  char **environment = g_get_environ();
  for (char *const *setting = program->environment; setting && *setting; setting++) {
    g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
    environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
  }
  return environment;
}

static _Noreturn void become_program(const SampledProgram *program, char **environment, int gate,
                                     int failure) {
  char nothing;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  while (read(gate, &nothing, 1) < 0 && errno == EINTR)
    continue;
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  for (int stream = 0; stream < 3; stream++)
    dup2(program->streams[stream], stream);
  execvpe(program->words[0], program->words, environment);
  int reason = errno;
  _exit(write(failure, &reason, sizeof reason) > 0 ? CANNOT_EXECUTE : 1);
}

pid_t tracee_start(const SampledProgram *program, int *failure, GError **error) {
  g_auto(GStrv) environment = environment_for(program);
  int gate[2], report[2];
  pid_t pid = pipe2(gate, O_CLOEXEC) || pipe2(report, O_CLOEXEC) ? -1 : fork();
  if (pid < 0) {
    fail(error, ERROR_INPUT, "cannot run %s: %s", program->words[0], g_strerror(errno));
    return -1;
  }
  if (pid == 0) {
    close(gate[1]);
    become_program(program, environment, gate[0], report[1]);
  }
  long options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                 PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT;
  if (ptrace(PTRACE_SEIZE, pid, 0, options) != 0) {
    fail(
        error, ERROR_INPUT,
        "cannot watch %s: %s\nA debugger, a sandbox or kernel.yama.ptrace_scope above 1 may forbid "
        "ptrace.",
        program->words[0], g_strerror(errno));
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
    close(report[0]);
    pid = -1;
  }
  close(gate[0]);
  close(gate[1]);
  close(report[1]);
  *failure = report[0];
  return pid;
}

bool tracee_check_start(const SampledProgram *program, int failure, GError **error) {
  int reason = 0;
  bool has_failed = read(failure, &reason, sizeof reason) > 0;
  close(failure);
  const char *name = program->words[0];
  if (!has_failed)
    return true;
  if (reason == ENOENT && !strchr(name, '/') && g_file_test(name, G_FILE_TEST_IS_EXECUTABLE))
    return fail(error, ERROR_INPUT, "cannot run %s: it is not on the path; did you mean ./%s?",
                name, name);
  return fail(error, ERROR_INPUT, "cannot run %s: %s", name,
              reason == ENOENT ? "no such program" : g_strerror(reason));
}
