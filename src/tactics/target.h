/* The processor that Plans are chosen for. Generated code is right on any other. */
#pragma once

typedef struct {
  long l1_bytes, l2_bytes; /* of one core */
  int line_bytes;
  int vector_bytes, vector_registers;
  /* The operations that a job must have before it pays to: */
  long guard_price;   /* test the assumptions */
  long packing_price; /* pack operands, or walk the bounds of skewed tiles */
  long library_price; /* be a program's first: load OpenMP, and touch new code and memory */
  long team_price;    /* start threads, and wait for them at the barrier */
} Target;

/* The caches are this machine's, as hwloc reports them. */
const Target *target_here(void);
