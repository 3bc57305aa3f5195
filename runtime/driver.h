/* How a generated driver describes a function's data to driver.c. This text follows the user's, so
   it includes nothing. */

typedef enum {
  LOOPWRIGHT_INTEGER,
  LOOPWRIGHT_BOOL,
  LOOPWRIGHT_REAL,
  LOOPWRIGHT_POINTER, /* its one child is what it points to */
  LOOPWRIGHT_RECORD,  /* its children are the members */
  LOOPWRIGHT_PADDING, /* not compared */
} LoopwrightKind;

/* An argument, a global or the returned value; or a member of a part, or a pointer's target. */
typedef struct {
  const char *lw_name;
  int lw_parent; /* an earlier part, or -1 */
  LoopwrightKind lw_kind;
  __SIZE_TYPE__ lw_offset, lw_width; /* in its record; of one element */
  __SIZE_TYPE__ lw_count; /* of elements; 0 for a target that has as many as are reached */
  void *lw_global;
  _Bool lw_is_needed; /* the user must give its value */
  _Bool lw_is_given;
  unsigned long long lw_integer;
  double lw_real;
} LoopwrightPart;

/* `words` are main's: the file of sizes, then the file for the report. If there are no sizes yet,
   this run finds them. Returns the address of each part that has no parent. */
void **loopwright_prepare(const LoopwrightPart *lw_parts, int lw_count, char **lw_words);
void loopwright_start(void);
void loopwright_stop(void);

/* Prints the data, or digests of it, and writes the report: the nanoseconds, then what changed. */
void loopwright_finish(void);
