/* The processor that Plans are chosen for. Generated code is right on any other. */
#pragma once

/* The rows of a register kernel's tile. Their sums take 12 of 16 registers, or 24 of 32. */
#define KERNEL_ROWS 6

/* Sizes of tiles, in iterations. */
typedef struct {
  int square;        /* two such tiles leave half of the first cache free */
  int strip;         /* of a row, if several streams are to stay in the first cache */
  int narrow_strip;  /* the same, if each iteration has a line or an array to itself */
  int shared_strip;  /* of a single loop, for a thread to take */
  int product[2];    /* rows and columns of a matrix product */
  int ragged;        /* either, if the sum's bounds depend on it */
  int panel_bytes;   /* for each column: the packed panels fill half of the second cache */
  int stencil[5][3]; /* by the number of loops: all sides but the rows, which the cache decides */
  int sweep[2];      /* of a recurrence in two loops */
} Tiles;

typedef struct {
  long l1_bytes, l2_bytes; /* of one core */
  int line_bytes;
  int vector_bytes;
  int summed_bytes; /* the widest cells of which one instruction adds up a whole vector */
  Tiles tiles;
  /* The operations that a job must have before it pays to: */
  long guard_price;   /* test the assumptions */
  long lone_price;    /* call OpenMP for a team of one */
  long packing_price; /* pack operands, or walk the bounds of skewed tiles */
  long library_price; /* be a program's first: load OpenMP, and touch new code and memory */
  long team_price;    /* start threads, and wait for them at the barrier */
} Target;

/* The caches are this machine's, as hwloc reports them. */
const Target *target_here(void);
