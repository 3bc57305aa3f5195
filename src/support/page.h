/* Text for a terminal, perhaps in colour. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define STYLE_BOLD "1"
#define STYLE_FAINT "2"
#define STYLE_RED "31"
#define STYLE_GREEN "32"

typedef struct {
  GString *text;
  bool in_colour;
} Page;

/* `style` holds the parameters of a colour sequence, or is NULL. */
void page_put(Page *page, const char *style, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* A unified diff, which may be empty, with so many spaces before each line. */
void page_put_diff(Page *page, const char *diff, int margin);

/* Whether standard output is a terminal that wants colour. */
bool output_wants_colour(void);
