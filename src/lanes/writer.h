/* What the write_*.c files share. A loop in lanes goes just before the loop as the work has it,
   which then runs the iterations that are left. */
#pragma once

#include "lanes/lanes.h"
#include "parallel/writer.h"

/* What scalar text stands for, where lanes differ. */
typedef enum {
  VIEW_FIRST,   /* the first lane of what is uniform or linear */
  VIEW_SECOND,  /* likewise */
  VIEW_LANE,    /* lw_lane, which is active */
  VIEW_ADDRESS, /* likewise, for an address: it is put together lane by lane */
  VIEW_FILLED,  /* an address for any lw_lane: an inactive one takes an active one's */
  VIEW_LATE,    /* lw_lane in an ordered statement, which sees values as they were in their place */
} View;

typedef struct {
  LoopWriter *loop;
  const Lanes *lanes;
  Arena *arena;
  int names;          /* made so far */
  bool keeps_turns;   /* errno must be left as the last lane leaves it */
  const char *mask;   /* the active lanes; NULL for all */
  int epoch, epochs;  /* a number for the stretch in which the mask stays the same */
  int *muted_in;      /* by Local: the epoch in which its inactive lanes hold NaNs */
  const char **masks; /* by Stmt: of a fork's arm in hand, or of a loop or block */
  bool *is_joined;    /* by Stmt: there is a jump to the end of that arm, loop or block */
  View view;
  bool has_varied;      /* some scalar text has named a lane */
  const Node *bin;      /* a cell that each lane updates in turn, as lanes may share it */
  const Node *whole;    /* a call that is being written lane by lane */
  Writer *vectors;      /* takes vector code while scalar text is written; or NULL */
  const char *places;   /* under VIEW_FILLED: the lane that each stands for */
  const Node *replaced; /* a subscript whose first lane is at hand */
  const char *replacement;
  GHashTable *angles; /* a sine or cosine -> its value, which came with its partner's */
  Writer declarations, ordered;
  const Stmt *late;  /* the outermost ordered statement in hand */
  GPtrArray *terms;  /* its own */
  GPtrArray *copies; /* Copy: of values, for the scalar text in hand */
  const char *ran;   /* the bits of the lanes that have ordered statements to run */
} LaneWriter;

#define emit(writer, ...) put((writer)->loop, __VA_ARGS__)
#define emit_open(writer, ...) put_open((writer)->loop, __VA_ARGS__)
#define emit_close(writer) put_close((writer)->loop)

/* write_loop.c: the hooks of InLanes. */
void write_lanes(LoopWriter *loop_writer, const Stmt *loop);
void write_lanes_entry(LoopWriter *loop_writer);

/* write_control.c */
void write_lanes_list(LaneWriter *writer, const GPtrArray *list);

/* write_values.c. Whatever a text needs is written before it is returned. */
const char *vector_type(const Type *type);
const char *lanes_name(LaneWriter *writer, const Local *local);
const char *lane_step_name(LaneWriter *writer, const Local *local);
const char *temporary_name(LaneWriter *writer, const char *stem);
const char *named_value(LaneWriter *writer, const char *type, const char *stem, const char *value);
const char *active_mask(LaneWriter *writer);
const char *active_bits(LaneWriter *writer);
const char *lanes_text(LaneWriter *writer, const Node *node);
const char *muted_text(LaneWriter *writer, const Node *node); /* its inactive lanes are NaNs */
const char *cleared_text(LaneWriter *writer, const Node *node);
const char *mask_text(LaneWriter *writer, const Node *node); /* inactive lanes hold anything */
const char *masked_condition(LaneWriter *writer, const Node *node); /* those are 0 */
bool node_is_muted(const LaneWriter *writer, const Node *node);     /* as lanes_text has it */
bool node_needs_a_lane(const Lanes *lanes, const Node *node); /* with none active, it may do harm */

/* write_calls.c */
const char *call_vector(LaneWriter *writer, const Node *call);

/* write_scalars.c: text of the work's own printer, for one lane. */
const char *lane_stand_in(void *lane_writer, const Node *node);
const char *first_text(LaneWriter *writer, const Node *node);
const char *cell_in_lane(LaneWriter *writer, const Node *cell, View view);
const char *lane_step_text(LaneWriter *writer, const Node *node); /* of a uniform or linear value */

/* Between these, lines are set aside, and the vector code that they need is written. */
typedef struct {
  View view;
  Writer lines, *vectors;
  GPtrArray *copies;
  const char *places;
  const Node *whole;
} Aside;
void begin_scalar(LaneWriter *writer, Aside *aside, View view);
const char *end_scalar(LaneWriter *writer, Aside *aside); /* the lines */
void write_for_each_lane(LaneWriter *writer, const char *lines);

/* write_fetches.c: before a gather. */
void write_row_fetch(LaneWriter *writer, const Node *cell, const Touch *touch);

/* write_memory.c */
const char *load_vector(LaneWriter *writer, const Node *cell);
const char *address_vector(LaneWriter *writer, const Node *cell, const char *type);
const char *own_cells(LaneWriter *writer, const Node *cell); /* a pointer to the lanes' copies */
const char *own_room(LaneWriter *writer, const Local *owner);
const char *own_bounds(LaneWriter *writer, const Node *cell); /* NULL if lanes have no copies */
const char *own_bytes(LaneWriter *writer, const Local *owner);
void write_lanes_store(LaneWriter *writer, const Stmt *stmt);
void declare_memos(LaneWriter *writer);
void forget_memos(LaneWriter *writer, const Stmt *loop);
