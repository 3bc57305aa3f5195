/* What instrument.c and accesses.c share. */
#pragma once

#include "model/scop.h"
#include "trace/insertions.h"
#include "trace/instrument.h"

/* A site that touches an array or a temporary. */
typedef struct {
  guint array;
  Update update;
  int loop;
  bool is_called; /* it is in a function, and so may run in any loop */
} ArrayMention;

typedef struct {
  Instrumented *result;
  const GPtrArray *units;
  const Nest *nest;
  Trace *trace;
  GPtrArray *insertions;   /* for each unit */
  GHashTable *reached;     /* Function */
  GPtrArray *pending;      /* Pending */
  GHashTable *temporaries; /* Variable -> its slot */
  bool has_reached_all;    /* since a call through a pointer may lead anywhere */
  guint unit;              /* the one being walked */
  bool in_nest;
  int loop;            /* the one of the nest that is being walked, or -1 */
  GHashTable *updates; /* Node -> Update */
  const Node *object;  /* that is getting its sites, or NULL */
  GArray *mentions;    /* ArrayMention */
} Prober;

#define TEXT(prober, ...) arena_printf((prober)->result->arena, __VA_ARGS__)

/* instrument.c */
guint site_add(Prober *prober, SiteKind kind, guint subject, long bytes);
void probe_wrap(Prober *prober, guint start, guint end, const char *before, const char *after);
void probe_node(Prober *prober, const Node *node);

/* accesses.c */
bool is_object(const Node *node);
void probe_read(Prober *prober, const Node *object);
void probe_address(Prober *prober, const Node *object); /* only what finds the object */
void probe_change(Prober *prober, const Node *change);  /* an assignment or increment */
void probe_declaration(Prober *prober, const Node *declaration);
const char *temporary_event(Prober *prober, SiteKind kind, const Variable *variable);
const char *parameter_probes(Prober *prober, const Function *function);

/* The name and number of the array that an object lies in or that a pointer leads to. */
const char *probe_name(Prober *prober, const Node *node);
guint probe_array(Prober *prober, const Node *node);
