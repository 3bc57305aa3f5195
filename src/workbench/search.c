/* Runs a tactic in a child, which writes the steps that it took to a pipe. */
#include "workbench/search.h"

#include "workbench/command.h"
#include "workbench/shared_loops.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <sys/prctl.h>
#include <sys/wait.h>

struct TacticSearch {
  pid_t child; /* not positive if there is none, and `output` has the answer */
  int pipe;
  GString *output;
};

static json_t *tactic_answer(const Plan *plan, const char *tactic) {
  g_auto(Trail) trail = trail_start(plan_copy(plan));
  json_t *refusal = NULL;
  return command_take_step(&trail, tactic, &refusal)
             ? json_pack("{so}", "steps", json_from_text(trail.steps->str))
             : json_pack("{so}", "refusal", refusal);
}

static char *answer_text(const Document *document, const Plan *plan, const char *tactic) {
  g_autoptr(json_t) answer =
      plan ? tactic_answer(plan, tactic)
           : json_pack("{so}", "steps", json_from_owned_text(default_share_steps(document)));
  return json_dumps(answer, JSON_COMPACT);
}

static G_NORETURN void be_child(const Document *document, const Plan *plan, const char *tactic,
                                int pipe) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(pipe, STDOUT_FILENO);
  closefrom(STDERR_FILENO + 1); /* or the server's connections would last as long as this */
  const char *text = answer_text(document, plan, tactic);
  for (gssize done = 0; *text && done >= 0; text += MAX(done, 0))
    done = write(STDOUT_FILENO, text, strlen(text));
  _exit(0);
}

TacticSearch *search_start(const Document *document, const Plan *plan, const char *tactic) {
  int ends[2] = {-1, -1};
  pid_t child = g_unix_open_pipe(ends, FD_CLOEXEC, NULL) ? fork() : -1;
  if (child == 0)
    be_child(document, plan, tactic, ends[1]);
  if (ends[1] >= 0)
    close(ends[1]);
  g_autofree char *answer = child < 0 ? answer_text(document, plan, tactic) : NULL;
  return g_memdup2(&(TacticSearch){child, ends[0], g_string_new(answer)}, sizeof(TacticSearch));
}

void search_free(TacticSearch *search) {
  if (search->child > 0) {
    kill(search->child, SIGKILL);
    waitpid(search->child, NULL, 0);
  }
  if (search->pipe >= 0)
    close(search->pipe);
  g_string_free(search->output, TRUE);
  g_free(search);
}

json_t *search_await(TacticSearch *search, gint64 deadline) {
  for (gssize count = search->child > 0; count != 0;) {
    GPollFD pipe = {search->pipe, G_IO_IN | G_IO_HUP, 0};
    gint64 left = MAX(deadline - g_get_monotonic_time(), 0);
    if (g_poll(&pipe, 1, (int)(left / G_TIME_SPAN_MILLISECOND)) <= 0)
      return NULL;
    char buffer[BUFSIZ];
    count = read(search->pipe, buffer, sizeof buffer);
    if (count < 0 && errno != EINTR)
      break;
    g_string_append_len(search->output, buffer, MAX(count, 0));
  }
  json_t *answer = json_loadb(search->output->str, search->output->len, 0, NULL), *refusal;
  if (answer)
    return answer;
  refuse_plainly(&refusal, "the tactic ended without an answer; it may have run out of memory");
  return json_pack("{so}", "refusal", refusal);
}
