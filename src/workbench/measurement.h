/* What a run has found, with its basis: all that it depended on. It is shown only while that holds.
 */
#pragma once

#include "workbench/document.h"

/* The options of the job, and a checksum of each file that a build or a run reads: the sources, the
   user's headers, objects and libraries named by their paths, and the standard input. */
json_t *basis_now(const Document *document);

/* Makes it the basis of an earlier run, of which only so much is known. */
void basis_amend(json_t *basis, json_t *setup, const char *path, const char *checksum);

/* `findings`, with the "basis" and the time "at" which they were made. */
json_t *measurement_new(const json_t *findings, json_t *basis);

/* The findings of a measurement, which may be NULL; or NULL if they no longer hold. */
json_t *measurement_findings(const json_t *measurement, const Document *document);
