/* Temporary folders and child processes that do not outlive a Ctrl-C. */
#include "support/cleanup.h"

#include <glib-unix.h>
#include <glib/gstdio.h>

enum { GRACE_STEPS = 50, GRACE_STEP_MICROSECONDS = 10000 };

/* Signals belong to the whole process, so this is the program's one piece of global state. */
static struct {
  GMutex lock;
  bool watching;
  GSList *folders, *children;
} pending;

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};

void cleanup_defer_signals(bool defers) {
  sigset_t set;
  sigemptyset(&set);
  for (gsize i = 0; i < G_N_ELEMENTS(ending_signals); i++)
    sigaddset(&set, ending_signals[i]);
  pthread_sigmask(defers ? SIG_BLOCK : SIG_UNBLOCK, &set, NULL);
}

bool cleanup_signal_is_waiting(void) {
  sigset_t waiting;
  sigpending(&waiting);
  for (gsize i = 0; i < G_N_ELEMENTS(ending_signals); i++)
    if (sigismember(&waiting, ending_signals[i]))
      return true;
  return false;
}

static void remove_tree(const char *path) {
  if (g_remove(path) == 0)
    return;
  g_autoptr(GDir) folder =
      g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open(path, 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    g_autofree char *entry = g_build_filename(path, name, NULL);
    remove_tree(entry);
  }
  g_rmdir(path);
}

void cleanup_signal_child(GSubprocess *child, int number) {
  pid_t pid = GPOINTER_TO_INT(g_object_get_data(G_OBJECT(child), "pid"));
  if (pid > 0 && kill(-pid, number) != 0)
    g_subprocess_send_signal(child, number);
}

/* A compiler that is asked first removes its own temporary and half-written files. */
static void end_child(GSubprocess *child) {
  cleanup_signal_child(child, SIGTERM);
  for (int step = 0; step < GRACE_STEPS && g_subprocess_get_identifier(child); step++)
    g_usleep(GRACE_STEP_MICROSECONDS);
  cleanup_signal_child(child, SIGKILL);
}

/* Keeps the lock, so that nothing new starts, and dies of the same signal, as shells expect. */
static gboolean on_signal(gpointer number) {
  g_mutex_lock(&pending.lock);
  for (GSList *child = pending.children; child; child = child->next)
    end_child(child->data);
  for (GSList *folder = pending.folders; folder; folder = folder->next) {
    /* Moved away first, since other threads may still be filling it. */
    g_autofree char *moved = g_strconcat(folder->data, "-ending", NULL);
    remove_tree(g_rename(folder->data, moved) == 0 ? moved : folder->data);
  }
  signal(GPOINTER_TO_INT(number), SIG_DFL);
  cleanup_defer_signals(false);
  raise(GPOINTER_TO_INT(number));
  return G_SOURCE_REMOVE;
}

static gpointer watch(gpointer context) {
  cleanup_defer_signals(true); /* or this thread would take what another defers */
  g_main_loop_run(g_main_loop_new(context, FALSE));
  return NULL;
}

static void lock_and_watch(void) {
  g_mutex_lock(&pending.lock);
  if (pending.watching)
    return;
  pending.watching = true;
  GMainContext *context = g_main_context_new();
  for (gsize i = 0; i < G_N_ELEMENTS(ending_signals); i++) {
    struct sigaction current;
    if (sigaction(ending_signals[i], NULL, &current) == 0 && current.sa_handler == SIG_IGN)
      continue; /* as under nohup */
    g_autoptr(GSource) source = g_unix_signal_source_new(ending_signals[i]);
    g_source_set_callback(source, on_signal, GINT_TO_POINTER(ending_signals[i]), NULL);
    g_source_attach(source, context);
  }
  g_thread_unref(g_thread_new("signals", watch, context));
}

static void forget(GSList **list, gconstpointer item) {
  g_mutex_lock(&pending.lock);
  *list = g_slist_remove(*list, item);
  g_mutex_unlock(&pending.lock);
}

Scratch *scratch_new(GError **error) {
  g_autofree char *parent = g_canonicalize_filename(g_get_tmp_dir(), NULL);
  g_autofree char *folder = g_build_filename(parent, "loopwright-XXXXXX", NULL);
  lock_and_watch();
  bool made =
      g_mkdtemp(folder) || fail(error, ERROR_INPUT, "cannot make a temporary folder in %s: %s",
                                parent, g_strerror(errno));
  if (made)
    pending.folders = g_slist_prepend(pending.folders, folder);
  g_mutex_unlock(&pending.lock);
  if (!made)
    return NULL;
  Scratch *scratch = g_new(Scratch, 1);
  scratch->folder = g_steal_pointer(&folder);
  return scratch;
}

char *scratch_path(const Scratch *scratch, const char *name) {
  return g_build_filename(scratch->folder, name, NULL);
}

void scratch_free(Scratch *scratch) {
  if (!scratch)
    return;
  remove_tree(scratch->folder);
  forget(&pending.folders, scratch->folder);
  g_free(scratch->folder);
  g_free(scratch);
}

GSubprocess *cleanup_spawn(GSubprocessLauncher *launcher, char *const *words, GError **error) {
  lock_and_watch();
  GSubprocess *child = g_subprocess_launcher_spawnv(launcher, (const char *const *)words, error);
  if (child) {
    /* GLib forgets the number when the child exits, but its group may live on. */
    const char *identifier = g_subprocess_get_identifier(child);
    int pid = identifier ? (int)g_ascii_strtoll(identifier, NULL, 10) : 0;
    g_object_set_data(G_OBJECT(child), "pid", GINT_TO_POINTER(pid));
    pending.children = g_slist_prepend(pending.children, child);
  }
  g_mutex_unlock(&pending.lock);
  return child;
}

void cleanup_forget(GSubprocess *child) { forget(&pending.children, child); }
