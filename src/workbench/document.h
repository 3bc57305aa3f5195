/* The file in the workbench: its source, and the model of each region. */
#pragma once

#include "trace/report.h"
#include "workbench/carriers.h"
#include "workbench/job.h"

typedef struct {
  const Job *job;
  isl_ctx *ctx;
  Source *source;
  GPtrArray *written; /* Plan: each region as written, in the order of the text */
  json_t *left;       /* the nests that cannot be modelled, and why */
  json_t *census;
  CarrierMemo *carriers;
  json_t *checksums; /* of the files that measurement.c has looked at */
} Document;

/* `job` must outlive it. */
Document *document_read(const Job *job, GError **error);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

/* The region that holds this line, or -1. */
int document_region_at(const Document *document, unsigned line);

/* `region` may be any number. */
bool document_region_holds(const Document *document, int region, unsigned line);

/* Why the innermost nest round this line is not modelled; or NULL. */
const char *document_reason_at(const Document *document, unsigned line);

const char *document_function_of(const Document *document, int region);

/* The text, the regions, and what is left. */
json_t *document_json(const Document *document);
