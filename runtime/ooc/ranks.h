/* The processes of a run: MPI's ranks, or just this one. Only the main thread calls MPI. */
#pragma once

#include "system.h"

extern int my_rank, rank_count;

void ranks_start(void);
void ranks_end(void);

/* Ranks on one machine share its cores. */
void ranks_limit_threads(void);

/* Also a barrier. */
void ranks_add(double *values, int count);

void ranks_broadcast(void *bytes, int size);
void ranks_finish_send(void);

/* Starts a send, and frees `bytes` when it has finished. */
void ranks_send(int rank, char *bytes, long size);

void ranks_receive(int rank, char *bytes, long size);

/* Waits for all ranks, and tells whether any of them says yes. */
bool ranks_any(bool mine);

void ranks_barrier(void);
