/* What the write_*.c files share. A loop becomes functions at the end of its file: one for each
   part of a chunk, an estimate of the cost, and the entry, which tests and starts the others. */
#pragma once

#include "parallel/sharing.h"
#include "support/writer.h"

typedef enum { PART_ENTRY, PART_HEAD, PART_WORK, PART_COMMIT } Part;

struct LoopWriter {
  Arena *arena;
  Sharing *sharing;
  Body *body;
  const char *name; /* that those of its functions and structs start with */
  bool may_thread;
  bool is_paced; /* as runtime/loop_pace.h tells */
  Writer lines;
  GHashTable *names, *taken;
  int *first_mention, *last_mention; /* by Local: the indices of statements */
  /* The rest is of the function in hand. */
  Part part;
  bool *is_used, *is_declared; /* by Local */
  const Stmt *stmt;
  const Node *bare;   /* a cell to print as it stands */
  GHashTable *ranges; /* Quantity -> the variable that holds its range */
  const char *labels; /* what their names start with */
  /* While a lane is written: its text for a node, or NULL. */
  const char *(*stand_in)(void *lane_writer, const Node *node);
  void *lane_writer;
  const char *bounds; /* the test for the private cell in hand, if the lanes have it elsewhere */
  GPtrArray *watched; /* Group: those whose bytes are noted for each lane too */
};

#define put(writer, ...) writer_line(&(writer)->lines, __VA_ARGS__)
#define put_open(writer, ...) writer_open(&(writer)->lines, formatted(writer, __VA_ARGS__))
#define put_directive(writer, ...) writer_directive(&(writer)->lines, __VA_ARGS__)
#define put_close(writer) writer_close(&(writer)->lines, "")
#define formatted(writer, ...) arena_printf((writer)->arena, __VA_ARGS__)

/* write_names.c */
LoopWriter *loop_writer_new(Sharing *sharing, const char *name, bool may_thread);
const char *local_name(LoopWriter *writer, const Local *local); /* notes it as used */
const char *derived_name(LoopWriter *writer, const Local *local, const char *suffix);
const char *field_name(LoopWriter *writer, Field *field);
const char *declarator(LoopWriter *writer, const Type *type, const char *name);
void mark_origin(LoopWriter *writer, const Node *origin);

/* Sets the lines so far aside, so that what they need can be declared before them. */
Writer begin_contents(LoopWriter *writer, Part part);
Writer end_contents(LoopWriter *writer, Writer outer);

/* write_cells.c: expressions of the statement in hand, whose cells may be noted or stood in for. */
const char *rvalue_text(LoopWriter *writer, const Node *node);
const char *lvalue_text(LoopWriter *writer, const Node *cell, bool is_write);
const char *bare_text(LoopWriter *writer, const Node *cell); /* where the loop as written has it */
const char *span_text(LoopWriter *writer, const Node *cell, bool is_write, const char *cells);
const char *noting_text(LoopWriter *writer, const Touch *touch); /* of lw_low up to lw_high */
bool touch_is_marked(const LoopWriter *writer, const Touch *touch);
const char *bail_outcome(const LoopWriter *writer); /* what the part in hand returns */
const char *group_kind(const Group *group);
void write_claim(LoopWriter *writer, const Stmt *loop, guint index); /* of a Touch, if it has one */
void write_claims(LoopWriter *writer, const Stmt *loop);
void write_foreseen(LoopWriter *writer, const Stmt *stmt);

/* write_quantities.c */
const char *quantity_text(LoopWriter *writer, const Quantity *quantity); /* an unsigned long */
const char *range_text(LoopWriter *writer, Quantity *quantity); /* declares what it needs */

/* write_statements.c: those of the part in hand. */
void write_list(LoopWriter *writer, const GPtrArray *list);
bool loop_needs_fuel(const LoopWriter *writer, const Stmt *loop);
void write_store(LoopWriter *writer, const Stmt *stmt, bool is_short); /* as in `a += b` */
void write_statement(LoopWriter *writer, const Stmt *stmt);
int allocation_number(const Body *body, const Stmt *stmt); /* NULL for their count */

/* write_parts.c */
bool local_is_kept(const Sharing *sharing, const Local *local);  /* in the loop's struct */
bool local_has_flag(const Sharing *sharing, const Local *local); /* that tells if a chunk set it */
bool local_needs_first(const Sharing *sharing, const Local *local); /* beside the newest value */
const char *counter_text(LoopWriter *writer, const Local *counter, const char *iterations);
const char *sum_identity(const Role *role);
void write_declaration(LoopWriter *writer, const Local *local);
bool sharing_has_commit(const Sharing *sharing);
void write_values_struct(LoopWriter *writer);
void write_parts(LoopWriter *writer);

/* write_tests.c: each may leave the entry, with an Ending. */
void write_tests(LoopWriter *writer);
void write_tables(LoopWriter *writer);
const char *log_bytes_text(LoopWriter *writer, const Stmt *loop); /* for an iteration, at most */

/* write_layouts.c */
void write_redeclarations(LoopWriter *writer);
void write_layout_test(LoopWriter *writer);

/* write_entry.c */
GPtrArray *write_estimate(LoopWriter *writer); /* returns the Locals that it must be given */
void write_entry(LoopWriter *writer);

/* Whether the loop as written may hand back to the new one. */
bool loop_has_rounds(const LoopWriter *writer);

/* Whether the new loop runs all the iterations or none. The loop as written then starts where the
   user had it start, which the compiler needs to know in order to make the same code of it. */
bool loop_is_all_or_none(const LoopWriter *writer);
