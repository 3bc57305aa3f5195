/* Errors and located messages. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define LOOPWRIGHT_ERROR (loopwright_error_quark())
GQuark loopwright_error_quark(void);

/* The message of an error in this domain is ready to print. */
typedef enum {
  ERROR_INPUT = 1, /* the codes are the exit statuses */
  ERROR_USAGE = 2,
} ErrorCode;

/* Sets `error` to "loopwright: MESSAGE" and returns false. */
bool fail(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* A message without our name before it. */
const char *message_body(const char *message);

/* Two lines: the line of `text` that holds `offset`, and a caret under `length` bytes there. */
char *diagnostic_excerpt(const char *text, gsize text_length, gsize offset, gsize length);
