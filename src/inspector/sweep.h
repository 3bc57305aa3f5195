/* What the files of the inspector share. */
#pragma once

#include "codegen/arithmetic.h"

enum { MAX_SWEPT_ARRAYS = 32 };

/* for (counter = start; counter < bound; counter += step), or the same downwards. */
typedef struct {
  const Node *loop, *start, *bound;
  const Variable *counter;
  const Type *compared; /* the type in which the counter meets the bound */
  gint64 step;          /* negative when it falls */
  bool is_strict;
} Header;

/* The elements of one type that are reached under one name. */
typedef struct {
  const char *name;
  const Type *type;
  const Node *member; /* the last that selects them, or NULL */
  bool is_written;
  bool is_index; /* the inspector reads its values */
} SweptArray;

typedef struct Sweep {
  Arena *arena;
  const Source *source;
  Header headers[2]; /* the second, if it has a loop, is directly inside the first */
  const Node *loop, *body;
  GPtrArray *arrays; /* SweptArray, the written ones first */
  guint written_count;
  /* Private variables and loops that depend on computed data, which the inspector does not have. */
  GHashTable *unknown;
  /* Set by sweep_slice: */
  GHashTable *needed; /* the variables whose values the inspector uses */
  GHashTable *named;  /* and those whose addresses it does */
  GPtrArray *loads;   /* the objects in memory whose values it uses */
  const Node *slice;
  Node *levels, *abandon; /* in it: the state, and the jump out. The executor gives them names */
  GHashTable *taken;
  Pins pins;
  Arithmetic arithmetic;
  bool relies_on_types; /* to know that its subscripts stand */
  const char *refusal;
} Sweep;

#define TEXT(sweep, ...) arena_printf((sweep)->arena, __VA_ARGS__)

/* shape.c */
bool header_read(const Node *loop, Header *header);
bool call_matches(const Node *call, const char *pattern); /* its function's whole name does */
/* Whether it only makes a number from numbers, and sets errno only if it `may_fail`. Without a
   source, a function's definition is trusted. */
bool call_is_pure(const Source *source, const Node *call, bool may_fail);
bool can_be_repeated(const Node *expression);
void sweep_refuse(Sweep *sweep, const Node *node,
                  const char *reason); /* its %s is the node's text */
const char *sweep_text(const Sweep *sweep, const Node *expression);
/* False if it does not even look like one. Otherwise it may still have a refusal. */
bool sweep_read(Sweep *sweep);

/* data.c */
bool is_place(const Node *node);
const Node *place_whole(const Node *place); /* what it is a part of, as far as any pointer */
bool sweep_owns(const Sweep *sweep, const Variable *variable);
bool is_shared_memory(const Sweep *sweep, const Node *place);
guint sweep_array(Sweep *sweep, const Node *place);
bool value_is_unknown(Sweep *sweep, const Node *node);
bool address_is_unknown(Sweep *sweep, const Node *place);
void sweep_find_unknown(Sweep *sweep);
guint32 array_clashes(const Sweep *sweep, guint index);
bool sweep_is_indirect(Sweep *sweep); /* an array that it writes is subscripted from a table */
bool sweep_is_recurrence(Sweep *sweep);
bool sweep_only_repeats(Sweep *sweep); /* it is rather the time loop round such accesses */

/* slice.c: the inspector's code for one iteration. */
void sweep_slice(Sweep *sweep);

/* reuse.c: the outermost loop round the sweep that leaves its levels valid, or else its own loop.
   That holds if the calls added to `overwrites` are seen at run time to spare the indexes. */
const Node *sweep_time_loop(Sweep *sweep, GPtrArray *overwrites);
