/* Turns the events of an execution into the iteration graph. */
#pragma once

#include "trace/window.h"

typedef enum {
  /* The value is an address and the subject an array. */
  SITE_READ,
  SITE_WRITE,
  SITE_UPDATE,
  SITE_CREATE, /* an object begins its life, so earlier accesses there do not count */
  SITE_WATCH,  /* sends no events */
  /* The subject is a private temporary's array, and `bytes` its slot. */
  SITE_GET,
  SITE_SET,
  /* The subject is a loop. */
  SITE_ITERATE, /* the value is the coordinate; it is raised if it does not grow */
  SITE_TEST,    /* its condition follows; `bytes` counts its sites, or is 0 if it calls */
  SITE_EXIT,
  SITE_EXIT_LAST, /* no other loop can follow in this iteration of its parent */
  /* Others. */
  SITE_NONE,
  SITE_SIZE,   /* the value is the size for the next site that has none */
  SITE_UNSEEN, /* something ran that is not instrumented */
} SiteKind;

typedef struct {
  guint8 kind;
  bool was_reached : 1; /* for SITE_UNSEEN */
  bool is_pointer : 1;  /* which has the name of the array that it leads to */
  guint16 subject;
  guint32 bytes;
} Site;

enum { EVENT_VALUE_BITS = 48, MAX_SITE_COUNT = 1 << (64 - EVENT_VALUE_BITS) };
#define EVENT_VALUE_MASK (((guint64)1 << EVENT_VALUE_BITS) - 1)

typedef enum {
  RECORDER_OPEN,
  RECORDER_PAST_WINDOW,
  RECORDER_TOO_LARGE,
  RECORDER_DISORDERED, /* control jumped back into a loop that had ended */
} RecorderState;

typedef struct Recorder Recorder;

/* Fills `trace`, which has its loops and arrays. All three arguments must outlive it. */
Recorder *recorder_new(Trace *trace, GArray *sites, const Window *window, gsize memory_limit,
                       bool keeps_edges);
void recorder_free(Recorder *recorder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recorder, recorder_free)

/* Events are ignored once the state is not RECORDER_OPEN. */
RecorderState recorder_feed(Recorder *recorder, const guint64 *events, gsize count);

/* Completes the trace; or says why there is none, and what to do about it. */
bool recorder_finish(Recorder *recorder, GError **error);

guint32 recorder_iterations(const Recorder *recorder);
gsize recorder_bytes(const Recorder *recorder);
bool recorder_saw_write(const Recorder *recorder, guint64 address, guint64 end);

/* Whether one of the array's cells was also reached by another name. */
bool recorder_saw_alias(const Recorder *recorder, guint array);
