/* The parts of a Scop in a C programmer's words. All text belongs to `arena`. */
#pragma once

#include "model/verdict.h"

Mention mention_of(Arena *arena, const Node *node, const char *role);
Mention access_mention(Arena *arena, const Access *access);

/* Why a loop that carries this, and nothing weightier, is not parallel. */
const char *carried_reason(Arena *arena, const Carried *carried, const Dependence *dependence);

/* Why a loop is parallel whose iterations each have these temporaries. */
const char *independence_text(Arena *arena, const GPtrArray *privates);

/* `reason`, with the place of `at` unless that is the statement `first`. */
const char *obstacle_text(Arena *arena, const Source *source, const Node *first, const Node *at,
                          const char *reason);

const char *stride_text(Arena *arena, const Scop *scop, const Access *access, const Loop *loop);

/* Adds a sentence for each thing that the Scop's run-time tests establish. */
void describe_assumptions(Arena *arena, const Scop *scop, GPtrArray *sentences);

/* "`a`, `b` and `c`" */
const char *names_text(Arena *arena, const GPtrArray *names);
void add_distinct(GPtrArray *texts, const char *text);
