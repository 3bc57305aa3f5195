/* A step in the making: it reads its arguments and changes a private copy of the Plan. None of
   them judges legality; that is left to the verifier. Each returns false once it has refused. */
#pragma once

#include "transform/parts.h"
#include "transform/step.h"

enum { MAX_COEFFICIENT = 1000, MAX_TILE = 1 << 20, MAX_COPIES = 64, MAX_PIECES = 400 };

struct Edit {
  Plan *plan;
  const StepKind *kind;
  const char *text;
  const char *next; /* what is still to be read */
  Refusal *refusal; /* its offset and length follow the last word read */
  /* The loops that the step is about, outermost or earliest first: where to seek a remedy. */
  int subject_count;
  const char *subjects[MAX_LEVELS];
};

bool refuse(Edit *edit, RefusalKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool refuse_expecting(Edit *edit, const char *what);

/* Words belong to the Plan's arena. At the end they are empty. */
const char *read_word(Edit *edit);
const char *read_until(Edit *edit, const char *stops);
char peek(Edit *edit);
bool read_keyword(Edit *edit, const char *keyword); /* if it comes next */
bool read_number(Edit *edit, int least, int greatest, int *number);
bool read_loop(Edit *edit, Nest *nest);
bool read_statement(Edit *edit, const Statement **statement);

/* A loop, or a statement that is in one piece; its level is then the depth of that piece. */
bool read_part(Edit *edit, Nest *part);

/* Refuses unless `count` loops, from this one inwards, hold nothing but each other. */
bool require_band(Edit *edit, Nest nest, int count);

/* Runs the step on a copy, unverified. The caller frees `edit->plan`. */
bool edit_run(Edit *edit, const Plan *plan, const char *step, Refusal *refusal);

bool require_sound_marks(Edit *edit);
bool require_small_numbers(Edit *edit);

/* Fills in the conflict and the message. */
bool refuse_for_fault(Edit *edit, const Fault *fault);

typedef bool StepEdit(Edit *edit);
StepEdit step_interchange, step_permute, step_reverse, step_skew, step_shift, step_matrix,
    step_wavefront;
StepEdit step_fuse, step_fission, step_move, step_split, step_peel;
StepEdit step_strip_mine, step_tile, step_unroll, step_unroll_and_jam, step_parallel, step_follow,
    step_vectorize, step_pack, step_serial, step_name;
StepEdit step_privatize, step_expand, step_contract;
StepEdit step_schedule, step_fusion_score, step_execution_cost, step_simd_weight;
