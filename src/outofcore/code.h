/* The C program that carries out a job's plan. It is printed from the tree, so it needs none of the
   user's files. */
#pragma once

#include "outofcore/tiling.h"

typedef struct {
  const char *folder;
  double checkpoint_seconds;
  bool reassociates;
  bool restarts;
} RunOptions;

/* program.c. The fingerprint tells which checkpoints the program can resume. */
GString *job_program(const JobPlan *job, const RunOptions *options, char **fingerprint,
                     GError **error);
GPtrArray *
flags_for_program(char *const *compiler_words); /* of the user's, those it is built with */

/* launch.c: builds the program among the working files, where every rank can reach it, and returns
   the command that runs it. */
GPtrArray *program_install(const JobPlan *job, const GString *text, const char *fingerprint,
                           const RunOptions *options, GError **error);

/* What the code of the tiles is printed with. */
typedef struct {
  const Problem *problem;
  Arena *arena;
  GString *text;
  GHashTable *taken;
  GHashTable *names; /* of a Variable, a Function, a local Array or a Footprint */
  const Node *unprintable;

  const TiledGroup *tiled;
  const char *firsts[MAX_AXES], *sizes[MAX_AXES]; /* the parameters that bound the tile */
  const char *step;                               /* counts the time steps of a pass */
  const FixedStatement *fixed;                    /* NULL in a called function */
  const char *iterators[MAX_DEPTH];
} Coder;

/* statements.c */
const char *coder_name(Coder *coder, const void *subject, const char *base);
const char *coder_hidden_zero(Coder *coder);
const char *coder_declarator(Coder *coder, const Type *type, const char *name, const Node *where);
void coder_put_statement(Coder *coder, const Node *node, int indent);

/* tiles.c: the functions that compute one tile of each stage, and what they call; */
void coder_put_kernels(Coder *coder, const JobPlan *job);
/* and for each the function that the run-time calls, named compute_NUMBER. */
void coder_put_entry(Coder *coder, const TiledGroup *tiled, int number);
