/* Reading requests and writing answers. */
#pragma once

#include "trace/report.h"

/* Null for NULL. Source text and paths need not be UTF-8. */
json_t *json_from_text(const char *text);
json_t *json_from_owned_text(char *text);

/* `otherwise` if the field is missing or of another type. */
const char *field_text(const json_t *object, const char *name, const char *otherwise);
long field_number(const json_t *object, const char *name, long otherwise);

/* Fails unless the field is missing, which leaves `value` alone, or an integer in the range. */
bool field_in_range(const json_t *object, const char *name, int least, int greatest, int *value,
                    GError **error);
