/* Which loops `cc` leaves for the sake of the build's time, when no profile says what matters. */
#pragma once

#include "driver/sharer.h"
#include "driver/small_calls.h"

typedef struct Thrift Thrift;

Thrift *thrift_new(Arena *arena, const Source *source, Sharer *sharer, CallTable *calls);

/* Why new code for this loop is unlikely to repay its compilation; or NULL. */
const char *thrift_objection(Thrift *thrift, const Node *loop);
