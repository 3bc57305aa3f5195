/* Temporary folders and child processes that do not outlive a Ctrl-C. */
#pragma once

#include "support/diagnostic.h"

#include <gio/gio.h>

/* A private temporary folder, removed with its contents when freed or on SIGINT, SIGTERM, SIGHUP.
 */
typedef struct {
  char *folder;
} Scratch;

Scratch *scratch_new(GError **error);
/* The path of `name` in the folder. Free with g_free. */
char *scratch_path(const Scratch *scratch, const char *name);
void scratch_free(Scratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)

/* While the calling thread defers them, those signals wait, even through an exec. */
void cleanup_defer_signals(bool defers);
bool cleanup_signal_is_waiting(void);

/* For the process runner: starts a child that those signals end, until it is forgotten. */
GSubprocess *cleanup_spawn(GSubprocessLauncher *launcher, char *const *words, GError **error);
void cleanup_forget(GSubprocess *child);
/* Signals the child, with its process group if it leads one. */
void cleanup_signal_child(GSubprocess *child, int number);
